"""Why a design cannot exist, where counting or one look at the given cells shows it.

A search would have to try every pattern of blocks to learn the same. `native` asks here first,
and any backend's "no fill" is explained from here.
"""

from collections.abc import Callable, Iterator
from itertools import chain

from crossword_cp.design.obstacles import freeform
from crossword_cp.design.obstacles.blocks_first import Inspection
from crossword_cp.model.grid import transposed
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.resources import clashes


def obstacle(puzzle: Puzzle, tick: Callable[[], None] = lambda: None) -> str | None:
    """Return the rule that every design would break, or None if there may be a design."""
    if puzzle.rules.is_free_form:
        causes = freeform.causes(puzzle)
    else:
        causes = Inspection(puzzle, tick).causes()
    return next(chain(causes, _clashing_required_words(puzzle)), None)


def why_no_design(puzzle: Puzzle) -> str | None:
    """Return what can be said of a puzzle that a search has found to have no design."""
    by_search = "the words cannot all hang together by crossing, in this grid"
    return obstacle(puzzle) or (by_search if puzzle.rules.is_free_form else None)


def _clashing_required_words(puzzle: Puzzle) -> Iterator[str]:
    """Yield a cause for two words that a rule keeps apart, unless the grid gives both."""
    lines = " ".join([*puzzle.grid.rows, *transposed(puzzle.grid.rows)])
    for one, other, cause in clashes(puzzle.rules):
        if one not in lines or other not in lines:
            yield f"{one} and {other} are both required, but they {cause}"
