import subprocess
import sys

import pytest

from crossword_cp import InputError, solve, solve_crossword, solve_crossword_forward
from crossword_cp.validate.cases import make_case
from tests.support import EXAMPLE_FILL

both = pytest.mark.parametrize("method", [solve_crossword, solve_crossword_forward])


@both
def test_the_example(method):
    grid = [[mark != "#" for mark in row] for row in EXAMPLE_FILL]
    expected = [[None if mark == "#" else mark for mark in row] for row in EXAMPLE_FILL]
    assert method(["ALPHA", "ARES", "POPPY"], grid) == expected
    assert method(["ALPHA", "ARES"], grid) is None


@both
def test_any_character_is_a_letter(method):
    assert method(["a#", "#."], [["#", True], [], [True]]) == [["#", "."], [], [None]]


@both
def test_a_bad_cell_is_refused(method):
    with pytest.raises(InputError, match="one letter"):
        method(["AB"], [["AB", True]])


def test_both_find_the_same_fills_in_the_same_order():
    for number in range(150):
        puzzle = make_case(3, number, ["mid-sized"])
        one, two = (solve(puzzle, name, max_fills=20) for name in ("backtrack", "forward"))
        assert one.fills == two.fills
        assert one.stats["nodes"] == two.stats["nodes"]


def test_auto_imports_nothing_heavy_for_a_small_puzzle():
    code = (
        "import sys, crossword_cp as c; print(c.solve(c.load('fill-in-25')).backend, "
        "*{'numba', 'numpy', 'llvmlite', 'ortools'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["forward"]
