import pytest

from crossword_cp import InputError, Puzzle, solve, solve_crossword


@pytest.mark.parametrize(
    ("rows", "words"),
    [("..", ["AB"]), ([[".", "."]], ["AB"]), ([".."], {"AB": 1.5}), ([".."], [12]), (None, [])],
)
def test_rows_and_words_are_lists_of_strings(rows, words):
    with pytest.raises(InputError, match="string"):
        Puzzle.of(rows, words)


@pytest.mark.parametrize("setting", [{"seed": None}, {"time_limit": "5"}, {"max_fills": 2.5}])
def test_limits_are_numbers(setting):
    with pytest.raises(InputError, match="number"):
        solve(Puzzle.of([".."], ["AB"]), **setting)


def test_rows_may_come_from_a_generator():
    assert solve_crossword(iter(["AB"]), iter([[True, True]])) == [["A", "B"]]


def test_a_puzzle_takes_scores():
    for puzzle in (
        Puzzle.of([".."], {"AB": 5, "CD": 90}),
        Puzzle.of([".."], ["AB", "CD"], scores={"CD": 90}),
        Puzzle.of([".."], ["AB", "CD"], letter_values={"C": 80, "D": 10}),
    ):
        result = solve(puzzle, task="best")
        assert (result.fills, result.score) == ([["CD"]], 90)
