"""Writes the `.ipuz` format. A puzzle that came from such a file keeps all else that it had."""

import copy
import json
from collections.abc import Callable
from typing import Any

from crossword_cp.formats.letters import upper
from crossword_cp.formats.puzzles.clues import enumeration_of
from crossword_cp.formats.puzzles.ipuz import TEXT_KEYS, IpuzReader
from crossword_cp.formats.puzzles.ipuz_clues import linked_sites, placed_clues, text_of, with_text
from crossword_cp.formats.puzzles.prose import as_html
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Direction, Fill, Grid, Site
from crossword_cp.model.puzzle import Presentation, Puzzle


def write_ipuz(puzzle: Puzzle, rows: Fill) -> str:
    """Return the puzzle with these rows as its solution."""
    is_copy = puzzle.presentation.source_format == ".ipuz"
    data = _refilled(puzzle, rows) if is_copy else _new_file(puzzle, rows)
    return json.dumps(data, ensure_ascii=False) + "\n"


def _by_row(grid: Grid, item: Callable[[Cell], Any]) -> list[list[Any]]:
    return [[item((row, col)) for col in range(grid.width)] for row in range(grid.height)]


def _new_file(puzzle: Puzzle, rows: Fill) -> dict[str, Any]:
    """Return the JSON of a puzzle that came from some other format."""
    grid = puzzle.grid
    filled = grid.with_rows(rows)
    numbers = grid.numbers
    presentation = as_html(puzzle.presentation)

    def layout(cell: Cell) -> Any:
        if grid[cell] == BLOCK:
            return None if cell in presentation.voids else BLOCK
        style = _style(cell, grid, presentation)
        return {"cell": numbers.get(cell, 0), "style": style} if style else numbers.get(cell, 0)

    def answer(cell: Cell) -> Any:
        if cell in presentation.voids:
            return None
        return {OPEN: 0, "0": {"value": "0"}}.get(filled[cell], filled[cell])

    def clue(site: Site) -> Any:
        number = numbers[site.cells[0]]
        text = presentation.clue(site, rows)
        enumeration = enumeration_of(presentation.glossary.phrase(site.read(rows)), site.length)
        if enumeration.isdecimal():
            return [number, text]
        return {"number": number, "clue": text, "enumeration": enumeration}

    def clues(direction: Direction) -> list[Any]:
        return [clue(site) for site in sorted(grid.sites) if site.direction == direction]

    return {
        "version": "http://ipuz.org/v2",
        "kind": ["http://ipuz.org/crossword#1"],
        **{key: getattr(presentation, key) for key in TEXT_KEYS if getattr(presentation, key)},
        "dimensions": {"width": grid.width, "height": grid.height},
        "puzzle": _by_row(grid, layout),
        "solution": _by_row(grid, answer),
        "clues": {"Across": clues("across"), "Down": clues("down")},
    }


def _style(cell: Cell, grid: Grid, presentation: Presentation) -> dict[str, str]:
    """Return a cell's bars and circle, as the format has them."""
    style = {}
    sides = {"R": grid.bars_right, "B": grid.bars_below}
    if barred := "".join(side for side, cells in sides.items() if cell in cells):
        style["barred"] = barred
    if cell in presentation.circles:
        style["shapebg"] = "circle"
    return style


def _refilled(puzzle: Puzzle, rows: Fill) -> dict[str, Any]:
    """Return the file that was read, with other letters, clues or title."""
    data = copy.deepcopy(puzzle.presentation.source)
    grid = puzzle.grid
    reader = IpuzReader(data)
    before = reader.document().grid.rows
    if puzzle.presentation.title != str(data.get("title") or ""):
        data["title"] = puzzle.presentation.title
    _update_clues(reader, puzzle, before, rows)
    if rows == before:
        return dict(data)
    filled = grid.with_rows(rows)
    data["solution"] = _by_row(grid, lambda cell: _new_answer(reader, cell, filled[cell]))
    # These describe the old letters.
    return {key: value for key, value in data.items() if key not in ("checksum", "saved")}


def _update_clues(reader: IpuzReader, puzzle: Puzzle, before: Fill, rows: Fill) -> None:
    """Write the new clues into a file's JSON, and blank those whose entries have changed."""
    data = reader.data
    grid = puzzle.grid
    unwritten = {site: puzzle.presentation.clue(site, rows) for site in sorted(grid.sites)}
    headings = {}  # by direction
    for site, heading, position in placed_clues(data.get("clues"), grid, reader.labels):
        if site is None:
            continue
        headings[site.direction] = heading
        clues = data["clues"][heading]
        text = unwritten.pop(site, "")
        linked = linked_sites(clues[position], heading, grid, reader.labels)
        has_changed = any(each.read(rows) != each.read(before) for each in [site, *linked])
        if text and text != text_of(clues[position]):
            clues[position] = with_text(clues[position], text)
        elif has_changed:
            clues[position] = with_text(clues[position], "")
    for site, text in unwritten.items():
        if text:
            heading = headings.get(site.direction, site.direction.capitalize())
            label = reader.labels.get(site.cells[0]) or grid.numbers[site.cells[0]]
            lists = data["clues"] if isinstance(data.get("clues"), dict) else {}
            listed = lists[heading] if isinstance(lists.get(heading), list) else []
            data["clues"] = lists | {heading: [*listed, [label, text]]}


def _new_answer(reader: IpuzReader, cell: Cell, mark: str) -> Any:
    """Return a cell's item in "solution". Also delete a given letter that no longer holds."""
    old = reader.solution.get(cell)
    if mark == BLOCK:
        if cell in reader.solution:
            return old
        return reader.block if reader.labels.get(cell) else reader.labels.get(cell)
    given = reader.layout[cell]
    if isinstance(given, dict) and "value" in given and upper(str(given["value"])) != mark:
        del given["value"]
    value = reader.data.get("empty", 0) if mark == OPEN else mark
    if isinstance(old, dict):
        return {key: old[key] for key in old if key not in ("Across", "Down")} | {"value": value}
    looks_empty = mark != OPEN and mark == reader.empty
    return {"value": value} if looks_empty else value
