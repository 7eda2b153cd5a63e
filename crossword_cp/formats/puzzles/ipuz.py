"""The open `.ipuz` format (ipuz.org), which has bars, shapes and any script."""

import copy
import json
import re
from typing import Any

from crossword_cp.formats.letters import is_letter, upper
from crossword_cp.formats.puzzles.across_lite import unusable_cell
from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.puzzles.ipuz_clues import (
    each_clue,
    linked_sites,
    placed_clues,
    read_clues,
    require_plain_entries,
    without_text,
)
from crossword_cp.formats.puzzles.prose import as_html
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Direction, Grid, Site, require_size
from crossword_cp.model.puzzle import Presentation, Puzzle
from crossword_cp.plumbing.json_text import parse_json

_TEXTS = ("title", "author", "copyright", "notes")
_UNDERSTOOD = {*_TEXTS, "version", "kind", "dimensions", "puzzle", "solution", "clues", "styles"}
_UNDERSTOOD |= {"block", "empty"}


def unwrap(text: str) -> str:
    """Without the `ipuz(...)` that may surround the JSON."""
    bare = text.strip().removesuffix(";")
    if re.match(r"ipuz\s*\(", bare) and bare.endswith(")"):
        return text[: text.index("ipuz")] + bare[bare.index("(") + 1 : -1]
    return text


def read_ipuz(text: str) -> Document:
    data = parse_json(unwrap(text))
    if not isinstance(data, dict) or "puzzle" not in data:
        raise InputError('this JSON is no ipuz crossword: it has no "puzzle"')
    if "kind" in data and "crossword" not in str(data["kind"]).lower():
        raise InputError(f"only crosswords are supported, and its kind is {data['kind']!s:.80}")
    return _Reader(data).document()


class _Reader:
    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.block, self.empty = str(data.get("block", "#")), str(data.get("empty", 0))
        size = data.get("dimensions")
        try:
            self.height, self.width = (int(size[key]) for key in ("height", "width"))  # type: ignore[index]
        except (TypeError, KeyError, ValueError, OverflowError):
            raise InputError('"dimensions" needs a "width" and a "height"') from None
        require_size(self.height, self.width)
        if min(self.height, self.width) < 1:
            raise InputError("there is no grid in it")
        self.layout = self._table("puzzle")
        self.solution = self._table("solution") if data.get("solution") else {}
        self.labels = {
            cell: _member(item, "cell", self.empty) for cell, item in self.layout.items()
        }
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.strays: list[str] = []

    def _table(self, key: str) -> dict[Cell, Any]:
        rows = self.data[key]
        if not isinstance(rows, list) or len(rows) != self.height:
            raise InputError(f'"{key}" does not have the {self.height} rows of "dimensions"')
        for number, row in enumerate(rows, 1):
            if not isinstance(row, list) or len(row) > self.width:
                raise InputError(f'row {number} of "{key}" is not a list of {self.width} cells')
        return {(r, c): item for r, row in enumerate(rows) for c, item in enumerate(row)}

    def document(self) -> Document:
        cells = [[(row, col) for col in range(self.width)] for row in range(self.height)]
        written = {cell: self._written(cell) for cell in self.layout}
        # Some programs save an unfilled grid with its clue numbers in the place of a solution.
        if any(type(item) is int and item for item in self.solution.values()) and all(
            not text or text == str(self.labels[cell]) for cell, text in written.items()
        ):
            written = {}
        if any(text.isdecimal() for text in written.values()):
            zeros = {cell: "0" for cell in written if self.solution.get(cell) == "0" != self.block}
            if zeros:
                self.notes.append('"0" is read as a digit, since other answers are digits')
            written |= zeros
        rows = tuple(
            "".join(self._mark(cell, written.get(cell, "")) for cell in row) for row in cells
        )
        grid = Grid(rows, self._bars("R", "L", (0, 1), rows), self._bars("B", "T", (1, 0), rows))
        if self.strays:
            self.notes.append(
                f'letters of "solution" where "puzzle" has no cell are ignored: '
                f"{len(self.strays)}, the first at {self.strays[0]}"
            )
        title, author, rights, notes = (str(self.data.get(key) or "") for key in _TEXTS)
        presentation = Presentation(
            title,
            author,
            rights,
            notes,
            read_clues(self.data.get("clues"), grid, self.labels, self.notes.append),
            voids=frozenset(cell for cell in grid.cells() if self.labels.get(cell) is None),
            circles=frozenset(c for c in self.layout if self._style(c).get("shapebg") == "circle"),
            text_form="html",
            source_format=".ipuz",
            source=self.data,
            extras=self._extras(),
        )
        require_plain_entries(self.data, grid)
        problem = self.problems[0] if self.problems else None
        return Document(grid, None, presentation, self.notes, problem)

    def _extras(self) -> tuple[str, ...]:
        found = [key for key, value in self.data.items() if key not in _UNDERSTOOD and value]
        styles = {key for cell in self.layout for key in self._style(cell)} - {"barred", "shapebg"}
        details = {key for _, clue in each_clue(self.data) if type(clue) is dict for key in clue}
        if styles:
            found.append("the cells' styles")
        return (*found, *(f"the clues' {key}" for key in sorted(details - {"number", "clue"})))

    def _written(self, cell: Cell) -> str:
        item = self.solution.get(cell)
        value = _member(item, "value", None)
        if isinstance(item, dict) and value is None:
            value = item.get("Across") or item.get("Down")
        if isinstance(value, list):
            value = "/".join(map(str, value))
        is_digit = isinstance(item, dict) and value == "0"  # how a zero is told from an empty cell
        if value is None or (str(value) in (self.empty, self.block) and not is_digit):
            given = self.layout[cell]
            value = given.get("value") if isinstance(given, dict) else None
        return "" if value is None else str(value).strip()

    def _mark(self, cell: Cell, written: str) -> str:
        label = self.labels.get(cell)
        answer = _member(self.solution.get(cell), "value", None)
        place = f"row {cell[0] + 1}, column {cell[1] + 1}"
        has_letter = isinstance(answer, str) and answer.isalpha() and answer != self.block
        if label == "." and label not in (self.block, self.empty) and not has_letter:
            raise InputError(f'"puzzle" has a dot at {place}: declare it as "block" or as "empty"')
        if label is None and has_letter:
            self.strays.append(place)
        if label is None or self.block in (str(label), str(answer)):
            return BLOCK
        letter = upper(written)
        if len(letter) == 1 and is_letter(letter):
            return letter
        if letter not in ("", "?", "-", "_", "."):
            self.problems.append(unusable_cell(letter, cell))
        return OPEN

    def _style(self, cell: Cell) -> dict[str, Any]:
        item, named = self.layout.get(cell), self.data.get("styles")
        style = item.get("style") if isinstance(item, dict) else None
        if isinstance(style, str) and isinstance(named, dict):
            style = named.get(style)
        return style if isinstance(style, dict) else {}

    def _bars(self, own: str, next_ones: str, step: Cell, rows: tuple[str, ...]) -> frozenset[Cell]:
        """Only a bar between two cells that take letters divides anything."""
        found = set()
        for row, col in self.layout:
            beyond = (row + step[0], col + step[1])
            if beyond in self.layout and BLOCK not in (rows[row][col], rows[beyond[0]][beyond[1]]):
                sides = [
                    str(self._style(at).get("barred", "")).upper() for at in ((row, col), beyond)
                ]
                if own in sides[0] or next_ones in sides[1]:
                    found.add((row, col))
        return frozenset(found)


def _member(item: Any, key: str, default: Any) -> Any:
    """A cell is either a bare value or an object that holds it."""
    return item.get(key, default) if isinstance(item, dict) else item


def _refilled(puzzle: Puzzle, rows: tuple[str, ...]) -> dict[str, Any]:
    """The file that was read, with other letters, and without the clues that those outdate."""
    data, grid = copy.deepcopy(puzzle.presentation.source), puzzle.grid
    reader = _Reader(data)
    before = reader.document().grid.rows
    if rows == before:
        return dict(data)
    for site, heading, position in placed_clues(data.get("clues"), grid, reader.labels):
        linked = linked_sites(data["clues"][heading][position], heading, grid, reader.labels)
        if site and any(each.read(rows) != each.read(before) for each in [site, *linked]):
            data["clues"][heading][position] = without_text(data["clues"][heading][position])

    def answer(cell: Cell) -> Any:
        mark, old = rows[cell[0]][cell[1]], reader.solution.get(cell)
        if mark == BLOCK:
            return old if cell in reader.solution else reader.labels.get(cell) and reader.block
        value = data.get("empty", 0) if mark == OPEN else mark
        given = reader.layout[cell]
        if isinstance(given, dict) and "value" in given and upper(str(given["value"])) != mark:
            del given["value"]
        if isinstance(old, dict) or (mark != OPEN and mark == reader.empty):
            kept = old.items() if isinstance(old, dict) else ()
            return {k: v for k, v in kept if k not in ("Across", "Down")} | {"value": value}
        return value

    data["solution"] = [[answer((r, c)) for c in range(grid.width)] for r in range(grid.height)]
    # These describe the old letters.
    return {key: value for key, value in data.items() if key not in ("checksum", "saved")}


def write_ipuz(puzzle: Puzzle, rows: tuple[str, ...]) -> str:
    if puzzle.presentation.source_format == ".ipuz":
        return json.dumps(_refilled(puzzle, rows), ensure_ascii=False) + "\n"
    grid, shown, numbers = puzzle.grid, as_html(puzzle.presentation), puzzle.grid.numbers

    def layout(cell: Cell) -> Any:
        if grid[cell] == BLOCK:
            return None if cell in shown.voids else BLOCK
        bars = ("R" if cell in grid.bars_right else "") + ("B" if cell in grid.bars_below else "")
        style = {"barred": bars, "shapebg": "circle" if cell in shown.circles else ""}
        style = {key: value for key, value in style.items() if value}
        return {"cell": numbers.get(cell, 0), "style": style} if style else numbers.get(cell, 0)

    def answer(cell: Cell) -> Any:
        mark = rows[cell[0]][cell[1]]
        return None if cell in shown.voids else {OPEN: 0, "0": {"value": "0"}}.get(mark, mark)

    def clues(direction: Direction) -> list[list[Any]]:
        sites: list[Site] = sorted(site for site in grid.sites if site.direction == direction)
        return [[numbers[site.cells[0]], shown.clue(site, rows)] for site in sites]

    cells = [[(row, col) for col in range(grid.width)] for row in range(grid.height)]
    data = {
        "version": "http://ipuz.org/v2",
        "kind": ["http://ipuz.org/crossword#1"],
        **{key: getattr(shown, key) for key in _TEXTS if getattr(shown, key)},
        "dimensions": {"width": grid.width, "height": grid.height},
        "puzzle": [list(map(layout, row)) for row in cells],
        "solution": [list(map(answer, row)) for row in cells],
        "clues": {"Across": clues("across"), "Down": clues("down")},
    }
    return json.dumps(data, ensure_ascii=False) + "\n"
