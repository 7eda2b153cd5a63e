"""Data files for the MiniZinc Challenge's `crossword_opt.mzn`."""

import re
from string import ascii_lowercase
from typing import NamedTuple

from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.words.entries import Entries
from crossword_cp.formats.words.letter_values import SCRABBLE_VALUES
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Grid, require_size
from crossword_cp.model.words import DEFAULT_SCORE
from crossword_cp.plumbing.text import decode
from crossword_cp.plumbing.wording import counted

_COMMENT = re.compile(rb"%[^\r\n]*|/\*.*?(\*/|\Z)", re.DOTALL)
_NAME = re.compile(r"width|height|grid|number_of_clues|start(row|col)|down|leng|(words|dict)\d\d?")
_BOOLEANS = {"true": True, "false": False}


class _Value(NamedTuple):
    text: str  # without white space
    line: int


def read_dzn(data: bytes) -> Document:
    values = _Values(data)
    height, width = values.number("height"), values.number("width")
    require_size(height, width)
    rows = [row.split(",") for row in values.rows("grid", "(true|false)", width, height)]
    grid = Grid.of("".join(OPEN if _BOOLEANS[cell] else BLOCK for cell in row) for row in rows)
    if not grid.rows:
        raise values.error("grid", "has no cells")
    _require_clues_to_be_the_sites(values, grid)
    _require_single_cells_to_be_free(values, grid)
    listed = {int(name[4:]) for name in values.by_name if name.startswith("dict")}
    words = []
    for size in sorted({site.length for site in grid.sites} | listed - {0, 1}):
        table = values.rows(f"dict{size}", "[a-z]", size, values.number(f"words{size}"))
        words += [row[::2].upper() for row in table]
    entries = Entries(words, [DEFAULT_SCORE] * len(words))
    blocks = "".join(grid.rows).count(BLOCK)  # the model puts an `a` in each
    return Document(grid, entries, letter_values=SCRABBLE_VALUES, base_score=blocks)


def _require_clues_to_be_the_sites(values: "_Values", grid: Grid) -> None:
    clues = values.number("number_of_clues")
    rows, cols, sizes = (
        map(int, values.items(name, r"\d{1,9}", clues)) for name in ("startrow", "startcol", "leng")
    )
    down = map(_BOOLEANS.__getitem__, values.items("down", "(true|false)", clues))
    stated = [clue for clue in zip(rows, cols, down, sizes, strict=True) if clue[3] != 1]
    found = [
        (s.cells[0][0] + 1, s.cells[0][1] + 1, s.direction == "down", s.length) for s in grid.sites
    ]
    if sorted(stated) != sorted(found):
        raise values.error("leng", "and the other lists of clues are not the sites of the grid")


def _require_single_cells_to_be_free(values: "_Values", grid: Grid) -> None:
    """The model fills a clue of one cell from `dict1`, while here it is no site."""
    if grid.lone_cells:
        raise values.error(
            "grid", "has an open cell in no clue of two cells; that is not supported"
        )
    if "1" in re.findall(r"\d+", values.text("leng")) and "dict1" in values.by_name:
        letters = values.rows("dict1", "[a-z]", 1, values.number("words1"))
        if set(letters) != set(ascii_lowercase):
            raise values.error("dict1", "lacks some letters; clues of one cell must take any")


class _Values:
    def __init__(self, data: bytes) -> None:
        # Comments hold bytes of any encoding, so they go first. Their line ends stay.
        bare = _COMMENT.sub(lambda comment: _line_ends(comment, data), data)
        *statements, rest = decode(bare, None, lambda _note: None).split(";")
        self.by_name: dict[str, _Value] = {}
        line = 1
        for statement in [*statements, rest] if rest.strip() else statements:
            start = line + statement.count("\n", 0, len(statement) - len(statement.lstrip()))
            name, _, text = "".join(statement.split()).partition("=")
            if not _NAME.fullmatch(name):
                cause = f"{name!r:.40} is not part of the Challenge's crossword data"
                raise InputError(f"{cause}; the file is damaged, or for another model", line=start)
            if name in self.by_name:
                raise InputError(f"{name} is given twice", line=start)
            self.by_name[name], line = _Value(text, start), line + statement.count("\n")

    def error(self, name: str, cause: str) -> InputError:
        return InputError(f"{name} {cause}", line=self.by_name[name].line)

    def text(self, name: str) -> str:
        if name not in self.by_name:
            raise InputError(f"{name} is missing; the file is cut short, or for another model")
        text = self.by_name[name].text
        listed = re.fullmatch(r"array1d\(1\.\.\w+,(.*)\)", text)
        return listed[1] if listed else text

    def number(self, name: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", self.text(name)):
            raise self.error(name, "is not a whole number")
        return int(self.text(name))

    def items(self, name: str, item: str, size: int) -> list[str]:
        found = re.findall(r"[^\[\],]+", self.text(name))
        if (
            not re.fullmatch(rf"\[(?:{item},)*+(?:{item})?\]", self.text(name))
            or len(found) != size
        ):
            raise self.error(
                name, f"is not a list with an item for each of {counted(size, 'clue')}"
            )
        return found

    def rows(self, name: str, item: str, width: int, height: int) -> list[str]:
        text = self.text(name).replace(",|", "|")
        if height == 0 and re.fullmatch(r"array2d\(1\.\.0,.*|\[\|\|\]", text):
            return []
        if flat := re.fullmatch(r"array2d\(1\.\.\w+,1\.\.\w+,\[([^|]*?),?\]\)", text):
            items, step = flat[1].split(","), max(1, width)
            rows = (",".join(items[at : at + step]) for at in range(0, len(items), step))
            text = f"[|{'|'.join(rows)}|]"
        elif wrapped := re.fullmatch(r"array2d\(1\.\.\w+,1\.\.\w+,(.*)\)", text):
            text = wrapped[1]
        row = rf"{item}(?:,{item}){{{max(0, width - 1)}}}"
        if not re.fullmatch(rf"\[\|(?:{row}\|)++\]", text) or text.count("|") != height + 1:
            shape = f"{counted(height, 'row')} of {width}"
            raise self.error(name, f"is not a table of {shape}, written out item by item")
        return text[2:-2].split("|")


def _line_ends(comment: re.Match[bytes], data: bytes) -> bytes:
    if comment[1] == b"":
        line = data.count(b"\n", 0, comment.start()) + 1
        raise InputError("this comment never ends; the file is cut short", line=line)
    return b"\n" * comment[0].count(b"\n")
