"""A free-form design is saved without the empty rows and columns at its edge."""

from collections.abc import Iterable
from dataclasses import replace

from crossword_cp.model.grid import BLOCK, Cell, Fill, Grid
from crossword_cp.model.puzzle import Puzzle


def without_margins(puzzle: Puzzle, rows: Fill) -> tuple[Puzzle, Fill]:
    """Return a puzzle whose blocks are placed, and its fill, cut down to the words."""
    top, left = puzzle.grid.top_left
    presentation = puzzle.presentation

    def moved(cell: Cell) -> Cell:
        return cell[0] - top, cell[1] - left

    def kept(cells: Iterable[Cell]) -> frozenset[Cell]:
        return frozenset(moved(cell) for cell in cells if puzzle.grid[cell] != BLOCK)

    presentation = replace(
        presentation,
        clues={(way, moved(start)): clue for (way, start), clue in presentation.clues.items()},
        voids=frozenset(),
        circles=kept(presentation.circles),
        hints=kept(presentation.hints),
        is_free_form=True,
    )
    trimmed = replace(puzzle, grid=puzzle.grid.trimmed(), presentation=presentation)
    return trimmed, Grid(rows).trimmed().rows


def with_margins(rows: Fill, room: Grid) -> Fill:
    """Return a design at the first place at which it suits its room, or as it is if at none."""
    design = Grid(rows)
    letters = {cell: design[cell] for cell in design.cells() if design[cell] != BLOCK}
    blocks = dict.fromkeys(room.cells(), BLOCK)
    givens = room.givens
    for top in range(room.height - design.height + 1):
        for left in range(room.width - design.width + 1):
            moved = {(top + row, left + col): letter for (row, col), letter in letters.items()}
            if givens.items() <= moved.items() and all(room[cell] != BLOCK for cell in moved):
                return room.filled(blocks | moved)
    return rows
