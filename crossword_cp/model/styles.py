"""The styles of a design, as the checker and every solver read them.

In each style, the open cells are in one piece. A run is the open cells of a row or a column, from
one block or edge to the next. A run of two cells or more is an entry.
"""

from enum import Enum
from typing import NamedTuple

from crossword_cp.model.grid import Cell

# An editor's limit on the words of a daily puzzle, and what each cell of a larger grid adds to it.
DAILY_CELLS = 225
DAILY_WORDS = 78
WORDS_PER_FURTHER_CELL = 2 / 7


class Symmetry(Enum):
    """How a design's blocks are the same. The value says so in a message."""

    NONE = ""
    HALF_TURN = "after a half turn"
    MIRROR = "from left to right"

    def twin(self, cell: Cell, height: int, width: int) -> Cell:
        """Return the cell that is a block if and only if this one is."""
        row, col = cell
        if self is Symmetry.HALF_TURN:
            return height - 1 - row, width - 1 - col
        if self is Symmetry.MIRROR:
            return row, width - 1 - col
        return cell


class Style(NamedTuple):
    """What one style asks of a design."""

    block_share: tuple[int, int]  # of the cells, as a fraction: the most blocks by default
    symmetry: Symmetry = Symmetry.NONE
    shortest_entry: int = 2
    # Each cell is in two entries, and a large grid has an editor's limit on words by default.
    is_fully_crossed: bool = False
    # Each cell is in an entry. At least half of an entry's cells, rounded down, are crossed, and no
    # two neighbours in it are both uncrossed.
    is_half_crossed: bool = False
    blocks_may_touch: bool = True
    # A neck is an open cell that, as a block, would leave two pieces of more than one cell each.
    may_have_necks: bool = True
    # The entries are exactly the required words, and the score is the number of crossings.
    is_free_form: bool = False

    def allows_run(self, length: int) -> bool:
        """Tell whether a run may have that many cells."""
        return length >= self.shortest_entry or (length == 1 and not self.is_fully_crossed)

    def usual_most_blocks(self, cells: int) -> int:
        """Return the default limit on the blocks of a grid of that many cells."""
        numerator, denominator = self.block_share
        return cells * numerator // denominator

    def usual_most_words(self, cells: int) -> int | None:
        """Return the default limit on the words of a grid of that many cells, if there is one."""
        if not self.is_fully_crossed or cells < DAILY_CELLS:
            return None
        return DAILY_WORDS + round(WORDS_PER_FURTHER_CELL * (cells - DAILY_CELLS))


STYLES = {
    "american": Style((1, 5), Symmetry.HALF_TURN, shortest_entry=3, is_fully_crossed=True),
    "mirror": Style((1, 5), Symmetry.MIRROR, shortest_entry=3, is_fully_crossed=True),
    "british": Style((36, 100), Symmetry.HALF_TURN, shortest_entry=3, is_half_crossed=True),
    "romanian": Style((2, 13), blocks_may_touch=False, may_have_necks=False),
    "freeform": Style((1, 1), is_free_form=True),
}
