"""Drawing grids, and listing their entries, for people at a terminal."""

from collections.abc import Collection

import click

from crossword_cp.cli import console
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing.tables import Table, Value, printable


def draw(puzzle: Puzzle, rows: Fill, marked: Collection[Cell] = (), *, colour: bool) -> str:
    """Draw a grid. Given letters are coloured, or else in brackets. Marked open cells show `?`."""
    from wcwidth import wcswidth

    grid = puzzle.with_blocks_of(rows).grid
    is_unicode = console.is_unicode()
    width = max([1, *(wcswidth(mark) for mark in set("".join(rows)))])  # of the widest letter
    block, upright, level = "█│─" if is_unicode else "#|-"

    def cell_text(row: int, col: int) -> str:
        """Return a cell's letter, with a column to spare on each side."""
        cell = (row, col)
        mark = rows[row][col]
        if mark == BLOCK:
            filler = " " if cell in puzzle.presentation.voids else block
            return filler * (width + 2) if is_unicode else f" {filler * width} "
        text = "?" if mark == OPEN and cell in marked else printable(mark)
        if wcswidth(text) == 0:
            text = f"\u25cc{text}"  # a combining mark needs something to sit on
        text += " " * (width - wcswidth(text))
        if colour and cell in marked:
            return click.style(f" {text} ", fg="red", bold=True, reverse=True)
        if grid[cell] == OPEN or cell in grid.wild:
            return f" {text} "
        return f" {click.style(text, fg='cyan', bold=True)} " if colour else f"[{text}]"

    lines = []
    for row in range(grid.height):
        line = ""
        underneath = []
        for col in range(grid.width):
            line += cell_text(row, col)
            if grid.barred:
                line += upright if (row, col) in grid.bars_right else " "
                underneath.append((level if (row, col) in grid.bars_below else " ") * (width + 2))
        lines.append(line)
        if grid.barred and row < grid.height - 1:
            lines.append(" ".join(underneath))
    # The marks keep a terminal from mirroring rows of Hebrew or Arabic.
    is_right_to_left = any("\u0590" <= mark <= "\u08ff" for mark in "".join(rows))
    pattern = "\u202d{}\u202c\n" if is_right_to_left and is_unicode else "{}\n"
    return "".join(pattern.format(line.rstrip()) for line in lines)


def entries_table(puzzle: Puzzle, rows: Fill) -> Table:
    """Return the numbered entries of a fill, with their scores."""
    puzzle = puzzle.with_blocks_of(rows)
    entries: list[list[Value]] = []
    for site, word in sorted(puzzle.grid.entries(rows).items()):
        score = puzzle.entry_score(word)
        entries.append([puzzle.grid.numbers[site.cells[0]], site.direction, word, score])
    return Table(["number", "direction", "entry", "score"], entries, text_columns=3)
