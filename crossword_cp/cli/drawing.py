"""Grids for people to look at."""

from collections.abc import Collection

import click

from crossword_cp.cli import console
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing.tables import Table, printable


def draw(puzzle: Puzzle, rows: Fill, marked: Collection[Cell] = (), *, colour: bool) -> str:
    """Given letters are coloured, or else in brackets. Marked open cells show `?`."""
    from wcwidth import wcswidth

    grid, fancy = puzzle.with_blocks_of(rows).grid, console.is_unicode()
    width = max([1, *(wcswidth(mark) for mark in set("".join(rows)))])
    block, upright, level = "█│─" if fancy else "#|-"

    def cell_text(cell: Cell) -> str:
        mark = rows[cell[0]][cell[1]]
        if mark == BLOCK:
            filler = " " if cell in puzzle.presentation.voids else block
            return filler * (width + 2) if fancy else f" {filler * width} "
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
        cells = [(row, col) for col in range(grid.width)]
        no_bar = " " if grid.barred else ""
        gaps = [upright if cell in grid.bars_right else no_bar for cell in cells]
        lines.append("".join(cell_text(cell) + gap for cell, gap in zip(cells, gaps, strict=True)))
        if grid.barred and row < grid.height - 1:
            lines.append(
                " ".join((level if c in grid.bars_below else " ") * (width + 2) for c in cells)
            )
    # The mark keeps a terminal from mirroring rows of Hebrew or Arabic.
    is_right_to_left = any("\u0590" <= mark <= "\u08ff" for mark in "".join(rows))
    pattern = "\u202d{}\u202c\n" if is_right_to_left and fancy else "{}\n"
    return "".join(pattern.format(line.rstrip()) for line in lines)


def entries_table(puzzle: Puzzle, rows: Fill) -> Table:
    puzzle = puzzle.with_blocks_of(rows)
    numbers = puzzle.grid.numbers
    values, entries = puzzle.letter_values, sorted(puzzle.grid.entries(rows).items())

    def score(word: str) -> int:
        return puzzle.words.scores[word] if values is None else sum(values.get(c, 0) for c in word)

    return Table(
        ["number", "direction", "entry", "score"],
        [[numbers[site.cells[0]], site.direction, word, score(word)] for site, word in entries],
        text_columns=3,
    )
