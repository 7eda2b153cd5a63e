"""The lines of a word list, and the fields of a line."""

import csv
import re
from collections.abc import Iterator

from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.text import Note

SEPARATORS = ";\t,"
NUMBER = re.compile(r"[+\-\u2212]?\d{1,30}(?:[.,]\d{0,30})?(?:[eE]\+\d\d)?", re.ASCII)
# A quoted field of a spreadsheet may have line ends in it.
_QUOTED = re.compile(r'(?m)(?:^|(?<=[,;\t]))"(?:[^"]|"")*+"(?=[,;\t]|$)')

Lines = dict[int, str]  # by their numbers


def meaningful_lines(text: str, first_line: int, note: Note) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines, but for blank ones, comments and a spreadsheet's `sep=`."""
    for number, line in _records(text, first_line, note):
        bare = line.strip()
        if bare and not bare.startswith("#") and not re.fullmatch(r'"?sep=[,;]?"?[,;]*', bare):
            yield number, line


def _records(text: str, number: int, note: Note) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines. Line ends inside a quoted field become carriage returns."""
    joined = _QUOTED.sub(lambda field: field[0].replace("\n", "\r"), text) if '"' in text else text
    if "\r" not in joined:
        yield from enumerate(joined.split("\n"), number)
        return
    first = number + joined.count("\n", 0, joined.index("\r"))
    note(f"line {first}: a field in quotes goes on in the next line")
    for line in joined.split("\n"):
        yield number, line
        number += 1 + line.count("\r")


def fields_of(line: str, separator: str, number: int) -> list[str]:
    """Split a line at its separator, with CSV's quotes."""
    if not separator:
        return [line.rstrip(", \t").strip(",")]  # a spreadsheet's empty columns
    try:
        return _csv_fields(line, separator)
    except csv.Error as error:
        if separator == ",":
            raise InputError(f"the quotes do not pair up ({error})", line=number) from None
        return line.split(separator)  # a quotation mark as mere punctuation


def lenient_fields(line: str, separator: str) -> list[str]:
    """Split a line at its separator, whether or not its quotes pair up."""
    try:
        return _csv_fields(line, separator)
    except csv.Error:
        return line.split(separator)


def _csv_fields(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))


def field_at(fields: list[str], column: int | None) -> str:
    """Return the text in a column, which is empty if the line has no such column."""
    return fields[column].strip() if column is not None and column < len(fields) else ""
