"""The puzzle formats that are read, and how a file's format is told."""

import re
from collections.abc import Callable
from pathlib import Path

from crossword_cp.formats.puzzles import across_lite, grids, p99
from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.puzzles.hackerrank import read_hackerrank
from crossword_cp.formats.puzzles.ipuz import read_ipuz
from crossword_cp.formats.puzzles.result_json import read_result
from crossword_cp.formats.puzzles.spreadsheet import read_spreadsheet
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing import files
from crossword_cp.plumbing.text import decode

TEXT_READERS: dict[str, Callable[[str], Document]] = {
    "plain": grids.read_plain,
    "dotted": grids.read_dotted,
    "p99": p99.read_p99,
    "cs50": grids.read_cs50,
    "hackerrank": read_hackerrank,
    "orca": grids.read_orca,
    "csv": read_spreadsheet,
    "tsv": read_spreadsheet,
    "across": across_lite.read_across_text,
    "ipuz": read_ipuz,
    "json": read_result,
}
FORMATS = [*TEXT_READERS, "puz", "dzn", "xcsp3", "pzl"]
# By extension, and by how they start.
_NOT_READ = {
    ".jpz": rb"(?s)\W*<(\?xml.{0,400}<)?crossword-compiler",
    ".xd": rb"\W*(## Metadata|Title: .*\s+(Author|Editor|Date|Copyright): )",
    ".qxw": rb"#QXW",
    ".xlsx": rb"(?s)PK\x03\x04.*(xl/|\[Content_Types)",
    ".pdf": rb"%PDF-",
    ".html": rb"(?i)\W*<(!doctype )?html",
    ".svg": rb"\W*<svg",
}
_DIRECTIONS = {"a", "d", "h", "v", "across", "down", "horizontal", "vertical"}
_MAX_GRID_TEXT = 1 << 20  # the largest grid, spaced out and quoted, takes far less


def read_document(
    data: bytes, name: str, format_name: str | None, encoding: str | None
) -> tuple[str, Document]:
    """Return a file's format, which is told from the file unless it is given, and its content."""
    if format_name is not None and format_name not in FORMATS:
        raise InputError(f"no format is named {format_name!r}; choose {', '.join(FORMATS)}")
    if not data:
        raise InputError("the file is empty")
    extension = files.extension(name)
    format_name = format_name or _detect_in_bytes(data, extension)
    if format_name == "dzn":
        from crossword_cp.formats.puzzles.dzn import read_dzn

        return "dzn", read_dzn(data)
    if format_name == "puz":
        return "puz", across_lite.read_puz(data)
    notes: list[str] = []
    text = decode(data, encoding, notes.append)
    _refuse_list_of_slots(text)
    format_name = format_name or _detect(text, extension, notes)
    if not text.strip() and not ("\t" in text and format_name in ("csv", "tsv")):
        raise InputError("the file is empty")  # though tabs alone are a grid of open cells
    if format_name == "xcsp3":
        from crossword_cp.formats.puzzles.xcsp3 import read_xcsp3

        document = read_xcsp3(text)
    elif format_name == "pzl":
        from crossword_cp.formats.puzzles.pzl import read_pzl

        document = read_pzl(text, Path(name).parent, encoding)
    else:
        document = TEXT_READERS[format_name](text)
    document.notes = [*notes, *document.notes]
    return format_name, document


def refuse_unread_format(data: bytes, extension: str) -> None:
    """Raise InputError for a file in a well-known format that we do not read."""
    for kind, start in _NOT_READ.items():
        if extension == kind or re.match(start, data[:4096]):
            raise InputError(f"this format ({kind}) is not read; save it as .ipuz, .puz or .csv")


def _detect_in_bytes(data: bytes, extension: str) -> str | None:
    """Return the format if it is one that is not decoded as a whole. Refuse one that we lack."""
    refuse_unread_format(data, extension)
    has_dzn_names = re.search(rb"(?m)^\s*(width|height|grid)\s*=", data[: 1 << 16])
    if (extension == ".dzn" or has_dzn_names) and not data.startswith(b"{"):
        return "dzn"
    if across_lite.MAGIC in data[:4096] or (extension == ".puz" and b"\0" in data[:64]):
        return "puz"
    return None


def _refuse_list_of_slots(text: str) -> None:
    """Refuse the form that many courses use, with a line such as `0 0 3 A` for each site."""
    words, drawing = p99.split(text[:_MAX_GRID_TEXT])
    lines = [(number, line) for number, line in grids.numbered(drawing) if line.strip()]
    slots = [number for number, line in lines if _is_slot(line)]
    # The first line may be a heading, or the grid's size.
    if slots and all(_is_slot(line) for _, line in lines[1:]):
        raise InputError(
            "this looks like a list of slots, and a grid has to be drawn: a line for each row, "
            "with . for an open cell and # for a block",
            line=slots[0] + (words.count("\n") + 1 if words else 0),
        )


def _is_slot(line: str) -> bool:
    """Return whether a line is only a direction and a few numbers."""
    fields = re.findall(r"[^\s,;()\[\]\"']+", line[:200].lower())
    directions = [field for field in fields if field in _DIRECTIONS]
    numbers = [field for field in fields if field.isdecimal()]
    return len(directions) == 1 and len(numbers) in (2, 3, 4) and len(fields) == len(numbers) + 1


def _detect(text: str, extension: str, notes: list[str]) -> str:
    """Return the format of a text, from its start, its extension and the marks in it."""
    start = text.lstrip()[:100]
    if start.startswith(across_lite.TEXT_MAGIC):
        return "across"
    if re.match(r"<[?!a-z]", start) or extension == ".xml":
        return "xcsp3"
    if extension == ".pzl" or re.match(r"(-?\d+ *\n){5}[ \na-z]*@", text[:1000]):
        return "pzl"
    if re.match(r"\{|ipuz\s*\(|\[\s*[\[{\"]", start) or extension == ".ipuz":
        return "json" if '"fills"' in text and '"puzzle"' not in text else "ipuz"
    words, _ = p99.split(text)
    lines = [line.strip() for line in text[:_MAX_GRID_TEXT].split("\n") if line.strip()]
    if _is_orca(lines):
        return "orca"
    if _is_hackerrank(lines):
        return "hackerrank"
    if extension in (".csv", ".tsv") and re.search("[,;\t]", text):
        return "tsv" if "\t" in text else "csv"
    tabs = {line.count("\t") for line in text[:_MAX_GRID_TEXT].strip("\n").split("\n")}
    if words and _are_words(words) and (len(tabs) > 1 or tabs == {0}):
        return "p99"
    if re.search(r"[,;]|\S\t+\S|\t\t|\A\t\n|\n\t\n", text) or not lines:
        return "tsv" if "\t" in text else "csv"
    if extension == ".dat" and not words and len(lines) > 1 and lines[0].isalnum():
        raise InputError(
            "a blank line must come between the words and the grid; "
            "if this is all grid, give --format plain"
        )
    return _detect_grid(lines, notes)


def _is_orca(lines: list[str]) -> bool:
    """Return whether a size comes first, after any comments, and something else follows."""
    first = next((at for at, line in enumerate(lines) if not line.startswith("#")), None)
    if first is None or not grids.ORCA_SIZE.fullmatch(lines[first]):
        return False
    return first + 1 < len(lines) and not all(map(grids.ORCA_SIZE.fullmatch, lines))


def _is_hackerrank(lines: list[str]) -> bool:
    """Return whether the lines are rows of `-` and of `+` or `X`, and perhaps a line of words."""
    if not lines or not re.search("[-+]", "".join(lines[:-1] or lines)):
        return False
    *rows, last = lines
    if not all(re.fullmatch(r"[-+\w]+", row) and "_" not in row for row in rows):
        return False
    if "+" in "".join(lines):
        return "." not in last or ";" in last
    is_word_line = ";" in last or (len(last) != len(rows[0] if rows else last) and "-" not in last)
    return is_word_line and all(set(row) <= set("-Xx") for row in rows)


def _are_words(text: str) -> bool:
    """Return whether the lines before a blank one are a word list, and not the top of a grid."""
    lines = [line.strip() for line in text[:_MAX_GRID_TEXT].split("\n") if line.strip()]
    entries = [line for line in lines if not line.startswith("#")]
    wordlike = [
        line
        for line in entries
        if re.match(r"[\"']?[^\W_]", line) and not re.search(r"#|\.\.|^.[,;\t].[,;\t]", line)
    ]
    return len(wordlike) > len(entries) / 2


def _detect_grid(lines: list[str], notes: list[str]) -> str:
    """Return the format of a bare grid. Refuse it where a mark could mean two things."""
    marks = set("".join(lines))
    has_blocks = not marks.isdisjoint(grids.BLOCK_MARKS)
    other_opens = sorted(marks & set("-_?"))
    if "." in marks and other_opens and not has_blocks:
        raise InputError(
            f"with both . and {other_opens[0]} and no #, a dot may be open or a block; "
            "give --format plain if it is open, or --format dotted if it is a block"
        )
    letters = [mark for line in lines for mark in line if mark.isalnum()]
    rows = lines if "-" in lines[-1] else lines[:-1]  # the last line may be a word
    if set("".join(rows).upper()) == set("-X"):
        raise InputError(
            "X may be a block or a letter here; give --format hackerrank if it is a block, "
            "or --format plain if it is a letter"
        )
    if not has_blocks and not marks.isdisjoint("._-?"):
        if set(letters) <= set("Xx") and len(letters) > 1:
            notes.append("each X is read as a given letter; write # for a block")
        elif "." in marks and _looks_finished(lines, len(letters)):
            raise InputError(
                "this looks like a finished crossword with . for blocks; give --format dotted "
                "if so, or --format plain if the dots are open cells"
            )
    return "cs50" if "_" in marks and marks <= set("_#") else "plain"


def _looks_finished(lines: list[str], letter_count: int) -> bool:
    """Return whether it is mostly letters, with dots that are symmetric as blocks would be."""
    dots = [mark == "." for line in lines for mark in line if not mark.isspace()]
    return len(dots) >= 25 and letter_count >= 0.6 * len(dots) and dots == dots[::-1]
