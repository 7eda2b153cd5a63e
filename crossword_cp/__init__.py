"""Fill crossword grids, compare constraint solvers on them, and validate your own.

The names here are the whole public interface; docs/python.md describes them.
"""

from crossword_cp.api import (
    assert_valid_solver,
    bench,
    compare,
    load,
    load_results,
    solve,
    solve_crossword,
    solve_crossword_forward,
)
from crossword_cp.backends.base import Backend
from crossword_cp.model.errors import InputError
from crossword_cp.model.problem import Problem
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.result import Result
from crossword_cp.version import __version__

__all__ = [
    "Backend",
    "InputError",
    "Problem",
    "Puzzle",
    "Result",
    "__version__",
    "assert_valid_solver",
    "bench",
    "compare",
    "load",
    "load_results",
    "solve",
    "solve_crossword",
    "solve_crossword_forward",
]
