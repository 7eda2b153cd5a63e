"""Sets the sheets as one HTML file that needs nothing else.

A browser cannot shrink type to fit a page, so the lengths of the lists are estimated here.
"""

import math
from pathlib import Path
from typing import NamedTuple

from crossword_cp.formats.puzzles.page.content import Item, Sheet, sheets_of
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle

TEMPLATE = Path(__file__).with_name("page.html")
# In millimetres. The area is what A4 and Letter both have, below a title.
WIDTH = 184
HEIGHT = 240
GAP = 4
LARGEST_CELL = 10
SMALLEST_CELL = 5.5
GRID_SHARE = 0.55  # of the height
SHORTEST_COLUMN = 5  # in rows
POINT = 25.4 / 72
# In points, and in multiples of the type's size.
TYPE_SIZES = (11, 10, 9, 8.5, 8, 7.5, 7)
RUNNING_SIZE = 9.5  # for a list that needs further pages
LETTER_WIDTH = 0.46
CAPITAL_WIDTH = 0.72
LABEL_WIDTH = 2.0
LINE_HEIGHT = 1.08
ITEM_GAP = 0.15
HEADING_HEIGHT = 1.9


class Row(NamedTuple):
    """An item, with the heading that stands above it if it is its section's first."""

    heading: str
    item: Item

    def width(self, size: float) -> float:
        """Estimate its width on one line, in millimetres."""
        text = self.item.text
        letters = sum(
            LETTER_WIDTH if mark <= "~" and not mark.isupper() else CAPITAL_WIDTH for mark in text
        )
        return letters * size * POINT

    def height(self, size: float, columns: int) -> float:
        """Estimate its height in one of so many columns, in millimetres."""
        room = (WIDTH + GAP) / columns - GAP - LABEL_WIDTH * size * POINT
        lines = math.ceil(self.width(size) / room)
        heading = HEADING_HEIGHT if self.heading else 0
        return (lines * LINE_HEIGHT + ITEM_GAP + heading) * size * POINT


class Arrangement(NamedTuple):
    """How one sheet is laid out."""

    sheet: Sheet
    cell: float
    size: float
    columns: int
    beside: list[Row]  # the grid
    below: list[Row]


def write_html(puzzle: Puzzle, rows: Fill) -> str:
    """Return the puzzle and its key."""
    import jinja2

    template = jinja2.Template(
        TEMPLATE.read_text("utf-8"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    arrangements = list(map(_arranged, sheets_of(puzzle, rows)))
    return f"{template.render(arrangements=arrangements)}\n"


def _arranged(sheet: Sheet) -> Arrangement:
    """Return the arrangement with the largest type that seems to fit one page."""
    rows = [
        Row("" if at else section.heading, item)
        for section in sheet.sections
        for at, item in enumerate(section.items)
    ]
    height = len(sheet.squares)
    width = len(sheet.squares[0])
    by_height = max(GRID_SHARE * HEIGHT / height, SMALLEST_CELL)
    cell = min(LARGEST_CELL, (WIDTH - 1) / width, by_height, HEIGHT / height)
    narrower_cell = min(cell, (0.75 * WIDTH - GAP) / width)
    for size in TYPE_SIZES:
        columns = _columns(rows, size)
        if _fitting(rows, size, columns, columns * (HEIGHT - GAP - height * cell)) == len(rows):
            return Arrangement(sheet, cell, size, columns, [], rows)
        beside = _fitting(rows, size, 4, HEIGHT)
        below = _fitting(rows[beside:], size, 4, 3 * (HEIGHT - GAP - height * narrower_cell))
        if beside + below == len(rows) and narrower_cell >= SMALLEST_CELL:
            return Arrangement(sheet, narrower_cell, size, 3, rows[:beside], rows[beside:])
    return Arrangement(sheet, cell, RUNNING_SIZE, _columns(rows, RUNNING_SIZE), [], rows)


def _columns(rows: list[Row], size: float) -> int:
    """Return how many columns suit some rows: three for clues, and more for single words."""
    widest = max((row.width(size) for row in rows), default=0) + LABEL_WIDTH * size * POINT
    by_width = min(max(3, int((WIDTH + GAP) / (widest + GAP))), 6)
    return min(by_width, 1 + len(rows) // SHORTEST_COLUMN)


def _fitting(rows: list[Row], size: float, columns: int, room: float) -> int:
    """Return how many of the first rows fit this height, in one of so many columns."""
    for count, row in enumerate(rows):
        room -= row.height(size, columns)
        if room < 0:
            return count
    return len(rows)
