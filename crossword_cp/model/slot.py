"""A site as solvers see it."""

from collections.abc import Sequence
from dataclasses import dataclass

from crossword_cp.model.grid import Cell, Direction
from crossword_cp.model.words import WordTable


@dataclass(frozen=True, eq=False, slots=True)
class Slot:
    """Its cells but for the wild ones, and what may stand on them."""

    direction: Direction
    start: Cell
    cells: tuple[Cell, ...]
    table: WordTable
    is_whole: bool  # it has no wild cell, so its word is used up, scored and compared
    given: str | None  # its word, if the puzzle gives all its letters

    @property
    def candidates(self) -> Sequence[str]:
        return self.table.words

    def read(self, rows: Sequence[str]) -> str:
        return "".join([rows[row][col] for row, col in self.cells])
