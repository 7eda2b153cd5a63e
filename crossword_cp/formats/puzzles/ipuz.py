"""Reads the open `.ipuz` format (ipuz.org), which has bars, shapes and any script."""

import re
from dataclasses import replace
from typing import Any

from crossword_cp.formats.letters import is_letter, upper
from crossword_cp.formats.puzzles.document import Document, unusable_cell
from crossword_cp.formats.puzzles.ipuz_clues import (
    each_clue,
    read_clues,
    read_phrases,
    require_plain_entries,
)
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Grid, place_name, require_size
from crossword_cp.model.puzzle import Presentation
from crossword_cp.plumbing.text import parse_json

TEXT_KEYS = ("title", "author", "copyright", "notes")
_UNDERSTOOD = {*TEXT_KEYS, "version", "kind", "dimensions", "puzzle", "solution", "clues", "styles"}
_UNDERSTOOD |= {"block", "empty"}


def unwrap(text: str) -> str:
    """Return the JSON without the `ipuz(...)` that may surround it."""
    bare = text.strip().removesuffix(";")
    if re.match(r"ipuz\s*\(", bare) and bare.endswith(")"):
        return text[: text.index("ipuz")] + bare[bare.index("(") + 1 : -1]
    return text


def read_ipuz(text: str) -> Document:
    """Read an `.ipuz` crossword."""
    data = parse_json(unwrap(text))
    if not isinstance(data, dict) or "puzzle" not in data:
        raise InputError('this JSON is no ipuz crossword: it has no "puzzle"')
    if "kind" in data and "crossword" not in str(data["kind"]).lower():
        raise InputError(f"only crosswords are supported, and its kind is {data['kind']!s:.80}")
    return IpuzReader(data).document()


class IpuzReader:
    """Reads one file's JSON. `layout` is its table "puzzle", and a label is a cell's number."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.block = str(data.get("block", "#"))
        self.empty = str(data.get("empty", 0))
        size: Any = data.get("dimensions")
        try:
            self.height = int(size["height"])
            self.width = int(size["width"])
        except (TypeError, KeyError, ValueError, OverflowError):
            raise InputError('"dimensions" needs a "width" and a "height"') from None
        require_size(self.height, self.width)
        if min(self.height, self.width) < 1:
            raise InputError("there is no grid in it")
        self.layout = self._table("puzzle")
        self.solution = self._table("solution") if data.get("solution") else {}
        self.labels = {cell: member(item, "cell", self.empty) for cell, item in self.layout.items()}
        self.unusable: list[str] = []
        self.notes: list[str] = []
        self.strays: list[str] = []

    def _table(self, key: str) -> dict[Cell, Any]:
        """Return the items of "puzzle" or of "solution", by cell."""
        rows = self.data[key]
        if not isinstance(rows, list) or len(rows) != self.height:
            raise InputError(f'"{key}" does not have the {self.height} rows of "dimensions"')
        for number, row in enumerate(rows, 1):
            if not isinstance(row, list) or len(row) > self.width:
                raise InputError(f'row {number} of "{key}" is not a list of {self.width} cells')
        return {
            (row, col): item for row, items in enumerate(rows) for col, item in enumerate(items)
        }

    def document(self) -> Document:
        """Return all that the file holds."""
        answers = self._answers()
        rows = []
        for row in range(self.height):
            cells = [(row, col) for col in range(self.width)]
            rows.append("".join(self._mark(cell, answers.get(cell, "")) for cell in cells))
        grid = Grid(tuple(rows))
        grid = replace(
            grid,
            bars_right=self._bars(grid, step=(0, 1), own_side="R", other_side="L"),
            bars_below=self._bars(grid, step=(1, 0), own_side="B", other_side="T"),
        )
        if self.strays:
            self.notes.append(
                f'letters of "solution" where "puzzle" has no cell are ignored: '
                f"{len(self.strays)}, the first at {self.strays[0]}"
            )
        presentation = self._presentation(grid)
        require_plain_entries(self.data, grid)
        return Document(grid, None, presentation, self.notes, next(iter(self.unusable), None))

    def _answers(self) -> dict[Cell, str]:
        """Return what is written in each cell, which is nothing where it is open."""
        answers = {cell: self._written(cell) for cell in self.layout}
        # Some programs save an unfilled grid with its clue numbers in the place of a solution.
        has_numbers = any(type(item) is int and item for item in self.solution.values())
        are_labels = all(text in ("", str(self.labels[cell])) for cell, text in answers.items())
        if has_numbers and are_labels:
            return {}
        if self.block != "0" and any(text.isdecimal() for text in answers.values()):
            zeros = {cell: "0" for cell in answers if self.solution.get(cell) == "0"}
            if zeros:
                self.notes.append('"0" is read as a digit, since other answers are digits')
            answers |= zeros
        return answers

    def _presentation(self, grid: Grid) -> Presentation:
        """Return the file's texts, clues and shape."""
        texts: dict[str, Any] = {key: str(self.data.get(key) or "") for key in TEXT_KEYS}
        circles = (cell for cell in self.layout if self._style(cell).get("shapebg") == "circle")
        hints = (
            cell for cell, item in self.layout.items() if type(item) is dict and item.get("value")
        )
        return Presentation(
            **texts,
            clues=read_clues(self.data.get("clues"), grid, self.labels, self.notes.append),
            voids=frozenset(cell for cell in grid.cells() if self.labels.get(cell) is None),
            circles=frozenset(circles),
            glossary=read_phrases(self.data.get("clues"), grid, self.labels),
            hints=frozenset(hints),
            text_form="html",
            source_format=".ipuz",
            source=self.data,
            extras=self._extras(),
        )

    def _extras(self) -> tuple[str, ...]:
        """Name what the file has that only a copy of it would keep."""
        found = [key for key, value in self.data.items() if key not in _UNDERSTOOD and value]
        styles = {key for cell in self.layout for key in self._style(cell)} - {"barred", "shapebg"}
        details = {key for _, clue in each_clue(self.data) if type(clue) is dict for key in clue}
        if styles:
            found.append("the cells' styles")
        return (*found, *(f"the clues' {key}" for key in sorted(details - {"number", "clue"})))

    def _written(self, cell: Cell) -> str:
        """Return a cell's answer, or else any letter that the puzzle gives there."""
        item = self.solution.get(cell)
        value = member(item, "value", None)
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
        """Return a cell's mark in our grid: a block, a letter or open."""
        label = self.labels.get(cell)
        answer = member(self.solution.get(cell), "value", None)
        place = place_name(cell)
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
            self.unusable.append(unusable_cell(letter, cell))
        return OPEN

    def _style(self, cell: Cell) -> dict[str, Any]:
        """Return a cell's style, which may be given by its name."""
        item = self.layout.get(cell)
        named = self.data.get("styles")
        style = item.get("style") if isinstance(item, dict) else None
        if isinstance(style, str) and isinstance(named, dict):
            style = named.get(style)
        return style if isinstance(style, dict) else {}

    def _bars(self, grid: Grid, step: Cell, own_side: str, other_side: str) -> frozenset[Cell]:
        """Return the open cells with a bar towards the next open one. Either cell may state it."""

        def is_barred(cell: Cell, side: str) -> bool:
            return side in str(self._style(cell).get("barred", "")).upper()

        found = set()
        for cell in self.layout:
            beyond = (cell[0] + step[0], cell[1] + step[1])
            divides = beyond in self.layout and BLOCK not in (grid[cell], grid[beyond])
            if divides and (is_barred(cell, own_side) or is_barred(beyond, other_side)):
                found.add(cell)
        return frozenset(found)


def member(item: Any, key: str, default: Any) -> Any:
    """Return a member of an item, which is either a bare value or an object that holds it."""
    return item.get(key, default) if isinstance(item, dict) else item
