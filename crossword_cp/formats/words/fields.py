"""Which part of each line of a word list is the word, which its score, and which its clue.

docs/formats.md states the grammar. `phrases.py` has the part of it that is about the word itself.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from crossword_cp.formats.words.layouts import (
    HEAD_THE_COLUMNS,
    Clues,
    Layout,
    are_most,
    take_layout,
)
from crossword_cp.formats.words.lines import NUMBER, Lines, field_at, fields_of, meaningful_lines
from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_SCORE
from crossword_cp.plumbing.text import Note

# No spreadsheet puts such a field in quotes by itself, so they are the clue's own.
_CLUE_IN_QUOTES = re.compile(r'[^"].*\t *("[^",;\t\r]*")\s*')


class Row(NamedTuple):
    """One line of a list."""

    line: int
    word: str  # as it is written
    score: int | None
    is_bare: bool = False  # no score, and no further column, shows where the word ends
    clue: str = ""


def read_rows(
    text: str,
    first_line: int,
    note: Note,
    clues: Clues = Clues(),  # noqa: B008
) -> tuple[list[Row], Layout]:
    """Split a list into its words, their scores and their clues."""
    lines = dict(meaningful_lines(text, first_line, note))
    if _is_hunspell(list(lines.values())):
        note("read as a Hunspell dictionary: these are its stems, without their inflections")
        return list(_hunspell_stems(lines)), Layout("", has_heading=True)
    layout = take_layout(lines, clues, note)
    rows = []
    scores: dict[str, int | None] = {}  # most lists have only a few
    for number, line in lines.items():
        fields = fields_of(line, layout.separator, number)
        word = field_at(fields, layout.word_column)
        if not word and not "".join(fields).strip():
            continue
        score = field_at(fields, layout.score_column)
        if score not in scores:
            scores[score] = _score(score, number)
        if score and word.isdecimal() and not layout.has_heading:
            _refuse_row_of_numbers(fields, number)
        clue = "" if layout.clue_column is None else _clue(line, fields, layout, number)
        has_columns = layout.has_heading and len(fields) > 1
        rows.append(Row(number, word, scores[score], not (score or clue or has_columns), clue))
    if layout.clue_column == 1 and not layout.has_heading:
        _refuse_swapped_columns(rows)
    return rows, layout


def _clue(line: str, fields: list[str], layout: Layout, number: int) -> str:
    """Return the clue on a line. Refuse one that may have lost a part, or swallowed a line."""
    if layout.has_heading and layout.clue_column != layout.columns - 1:
        clue = field_at(fields, layout.clue_column)
        is_split = any(map(str.strip, fields[layout.columns :]))
    elif layout.has_heading or layout.score_column:  # the clue is the rest of the line
        clue = layout.separator.join(fields[layout.clue_column :]).strip(f"{layout.separator} ")
        is_split = False
    else:
        clue, *rest = [*filter(None, map(str.strip, fields[1:]))] or [""]
        is_split = bool(rest)
    if is_split:
        advice = "put the clue in quotes" + (
            "" if layout.has_heading else f", or {HEAD_THE_COLUMNS}"
        )
        raise InputError(f"this line has too many columns; {advice}", line=number)
    if "\t" in clue.partition("\r")[2]:
        raise InputError("the clue's quotes close only in a later entry's line", line=number)
    in_quotes = _CLUE_IN_QUOTES.fullmatch(line)
    return in_quotes[1] if in_quotes and in_quotes[1] == f'"{clue}"' else clue


def _refuse_swapped_columns(rows: list[Row]) -> None:
    """Refuse a list whose words seem to be in its second column, after a number or a clue."""

    def is_swapped(row: Row) -> bool:
        is_no_word = len(row.word.split()) > 2 or not any(map(str.isalpha, row.word))
        return is_no_word and row.clue.isalpha()

    if are_most(map(is_swapped, rows)):
        cause = f"the words seem to be in the second column; {HEAD_THE_COLUMNS}"
        raise InputError(cause, line=rows[0].line)


def _is_hunspell(lines: list[str]) -> bool:
    """Return whether a count comes first, and then words with flags or that many words."""
    count = re.fullmatch(r"([1-9]\d{0,8})(\s+#.*)?", lines[0].strip()) if lines else None
    if not count or all(line.strip().isdecimal() for line in lines):
        return False
    return any("/" in line for line in lines) or int(count[1]) == len(lines) - 1


def _hunspell_stems(lines: Lines) -> Iterator[Row]:
    for number, line in islice(lines.items(), 1, None):
        if line[0] not in "/\t ":
            yield Row(number, re.split(r"(?<!\\)/|\t| \w\w:", line)[0], None)


def _refuse_row_of_numbers(fields: list[str], line: int) -> None:
    """Refuse `012;034;256`, which would pass for a word, its score and a comment."""
    score = field_at(fields, 1)
    comment = field_at(fields, 2)
    if comment.isdecimal() or re.match(r"0\d", score):
        cause = "this line may be several entries; write each on a line of its own"
        raise InputError(f"{cause}, or head the columns `word` and `score`", line=line)


def _score(written: str, line: int) -> int | None:
    """Return the score in a field, or None if it is empty."""
    if not written:
        return None
    if not NUMBER.fullmatch(written):
        advice = "write WORD;SCORE, or set a clue off with a tab"
        raise InputError(f"the score {written!r:.40} is not a number; {advice}", line=line)
    value = Decimal(written.replace(",", ".").replace("\u2212", "-"))
    may_be_thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]000", written)
    if value != value.to_integral() or may_be_thousands:
        raise InputError(f"the score {written} is not a plain whole number", line=line)
    if abs(value) > MAX_SCORE:
        raise InputError(f"the score {written} is beyond the limit of {MAX_SCORE:,}", line=line)
    return int(value)
