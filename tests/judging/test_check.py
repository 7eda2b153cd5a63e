from dataclasses import replace

import pytest

from crossword_cp import Puzzle
from crossword_cp.judging.check import Checker
from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.grid import Grid

PUZZLE = Puzzle.of(["A.#.", "..##"], ["AB", "AC", "BD", "CD", "XB", "XC"])


def test_a_valid_fill_gets_its_score():
    assert Checker(PUZZLE).score(["AB#.", "CD##"]) == 200


@pytest.mark.parametrize(
    ("fill", "reason"),
    [
        (["XB#.", "CD##"], "given: A"),
        (["AB#Z", "CD##"], "in no site"),
        (["ABZ.", "CD##"], "a block"),
        (["AB#.", "CZ##"], "not in the word list"),
        (["AB#.", "C.##"], "not in the word list"),
        (["AB#.", "BD##"], "placed 2 times"),
        (["AB#."], "1 rows"),
        (["AB#.", "CD"], "2 cells"),
        ("AB#.CD##", "list of strings"),
    ],
)
def test_each_rule(fill, reason):
    with pytest.raises(WrongAnswerError, match=reason):
        Checker(PUZZLE).score(fill)


def test_reuse_and_bars():
    assert Checker(PUZZLE.with_rules(allow_reuse=True)).score(["AB#.", "BD##"]) == 200
    barred = replace(PUZZLE, grid=Grid(("....",), bars_right=frozenset({(0, 1)})))
    assert Checker(barred).score(["ABCD"]) == 100
