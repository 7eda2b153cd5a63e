"""Grids typed as text, with a character for each cell."""

import re
from collections.abc import Sequence

from crossword_cp.formats.letters import cell_letter
from crossword_cp.formats.puzzles.document import Document
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, WILD, Cell, Grid, require_size
from crossword_cp.plumbing.text import content_lines

OPEN_MARKS = "._?-□·\uff0e\uff1f\uff3f"  # with the full-width forms of a Chinese keyboard
BLOCK_MARKS = "#■█\uff03"
SPACES = " \t\u00a0\u3000"
ORCA_SIZE = re.compile(r"\s*(\d{1,9})[ \t]+(\d{1,9})\s*", re.ASCII)

_WRITE_MARKS = "write # for each block and . for each open cell, with no numbers"

Line = tuple[int, str]  # its number, and its text


def numbered(text: str) -> list[Line]:
    """The lines from the first to the last that is not blank."""
    rest = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(rest))
    start = text.rfind("\n", 0, len(text) - len(rest)) + 1
    if (count := text.count("\n", start, len(text.rstrip()))) > 100_000:
        require_size(count + 1, 1)
    return list(enumerate(content_lines(text[start:]), skipped + 1))


def grid_of(rows: Sequence[tuple[int, Sequence[str]]], opens: str, blocks: str) -> Grid:
    """`rows` pairs a line number with that row's cells."""
    if not any(cells for _, cells in rows):
        raise InputError("there is no grid in it")
    try:
        require_size(len(rows), max(len(cells) for _, cells in rows))
    except InputError as error:
        raise InputError(error.cause, line=max(rows, key=lambda row: len(row[1]))[0]) from None
    meaning = dict.fromkeys(opens, OPEN) | dict.fromkeys(blocks, BLOCK)
    return Grid.of(
        "".join(
            meaning.get(mark) or cell_letter(mark, row, col, line) for col, mark in enumerate(cells)
        )
        for row, (line, cells) in enumerate(rows)
    )


def _unspaced(lines: list[Line]) -> list[Line]:
    """Without the spaces after each row, before every row, or between all cells."""
    lines = [(number, line.rstrip(SPACES)) for number, line in lines]
    if blank := [number for number, line in lines if not line]:
        if len(blank) * 2 + 1 == len(lines) and not any(line for _, line in lines[1::2]):
            return _unspaced(lines[::2])  # double-spaced
        above = [line for number, line in lines if number < blank[0]]
        are_words = all(line.isalpha() for line in above)
        advice = "if words come before it, give --format p99" if are_words else _WRITE_MARKS
        raise InputError(f"a blank line inside the grid; {advice}", line=blank[0])
    indent = min((len(line) - len(line.lstrip(SPACES)) for _, line in lines), default=0)
    lines = [(number, line[indent:]) for number, line in lines]
    split = [(number, line.split()) for number, line in lines]
    is_spaced = all(len(cell) == 1 for _, cells in split for cell in cells)
    is_even = len({len(cells) for _, cells in split}) == 1
    if is_spaced and is_even and not any(line[0] in SPACES for _, line in lines):
        return [(number, "".join(cells)) for number, cells in split]
    # P-99's format has dots for open cells, and no other mark for a block.
    text = "".join(line for _, line in lines)
    may_be_p99 = OPEN in text and not re.search(f"[\\d{BLOCK_MARKS}]", text)
    for number, line in lines:
        if any(space in line for space in SPACES):
            cause = f"a space here may be a block, an open cell or a mere gap; {_WRITE_MARKS}"
            if may_be_p99:
                cause += ", or give --format p99 if every space is a block"
            raise InputError(cause, line=number)
    return lines


def _document(lines: list[Line], opens: str, blocks: str) -> Document:
    document = Document(grid_of(lines, opens, blocks))
    if short := [number for number, line in lines if len(line) < document.grid.width]:
        document.notes.append(
            f"{len(short)} of the rows are short, the first at line {short[0]}; "
            "their missing cells are blocks"
        )
    return document


def read_plain(text: str) -> Document:
    if " " in text and not text.strip(f"{BLOCK_MARKS}{SPACES}\n"):
        raise InputError(f"there are only blocks and spaces; {_WRITE_MARKS}")
    return _document(_unspaced(numbered(text)), OPEN_MARKS, BLOCK_MARKS)


def read_dotted(text: str) -> Document:
    """The grid of an Across Lite file on its own: `.` is a block."""
    return _document(_unspaced(numbered(text)), OPEN_MARKS.replace(".", ""), BLOCK_MARKS + ".")


def read_cs50(text: str) -> Document:
    lines = [(number, line.rstrip(SPACES)) for number, line in numbered(text)]
    return _document(lines, "_", BLOCK_MARKS + SPACES)


def read_orca(text: str) -> Document:
    lines = [(number, line.strip()) for number, line in numbered(text) if line.strip()]
    start = next((at for at, (_, line) in enumerate(lines) if not line.startswith("#")), None)
    size = None if start is None else ORCA_SIZE.fullmatch(lines[start][1])
    if start is None or size is None:
        raise InputError("an Orca grid starts with `ROWS COLUMNS`", line=lines[start or 0][0])
    height, width = int(size[1]), int(size[2])
    require_size(height, width)
    rows = [(number, line) for number, line in lines[start + 1 :] if not re.match(r"# \w\w", line)]
    sets: dict[Cell, str] = {}
    for row, (number, line) in enumerate(rows):
        for col, mark in enumerate(re.findall(r"\[[^\]]*\]|\S", line)):
            if len(mark) > 1:
                letters = [cell_letter(letter, row, col, number) for letter in mark[1:-1]]
                if not letters:
                    raise InputError(f"the letter set in column {col + 1} is empty", line=number)
                sets[row, col] = "".join(dict.fromkeys(letters))
    rows = _unspaced([(number, re.sub(r"\[[^\]]*\]", OPEN, line)) for number, line in rows])
    for number, line in rows:
        if len(line) != width:
            raise InputError(f"the row has {len(line)} cells, not {width}", line=number)
    if len(rows) != height:
        cause = f"the size says {height} rows, but {len(rows)} follow"
        raise InputError(cause, line=lines[start][0])
    wild = {(r, c) for r, (_, line) in enumerate(rows) for c in range(width) if line[c] == WILD}
    grid = grid_of(rows, OPEN_MARKS + WILD, BLOCK_MARKS)
    marks = grid.filled(dict.fromkeys(wild, WILD))
    return Document(Grid(marks, wild=frozenset(wild), letter_sets=sets))


def write_orca(grid: Grid) -> str:
    rows = grid.filled({cell: f"[{letters}]" for cell, letters in grid.letter_sets.items()})
    return "".join(f"{line}\n" for line in [f"{grid.height} {grid.width}", *rows])
