"""What every built-in backend must do."""

import json
from dataclasses import replace
from random import Random

import pytest

from crossword_cp import Puzzle, load, solve
from crossword_cp.model.problem import Problem
from crossword_cp.model.words import Words
from tests.support import BACKENDS, ROOT, brute_force, program, solved_cases, supports

CASES = json.loads((ROOT / "tests" / "stored" / "puzzles" / "fills.json").read_text("utf-8"))
SLOW_TO_START = ("minizinc", "ace")  # they share their model with gecode
RULES = ["letter-sets", "wild-cells", "shared-substrings", "repeated-words", "reuse", "bars"]
RULES += ["families", "required-words"]


@pytest.fixture(params=BACKENDS)
def backend(request):
    if needed := {"gecode": "fzn-gecode", "minizinc": "minizinc", "ace": "java"}.get(request.param):
        program(needed)
    return request.param


def test_known_counts(backend):
    for case in CASES[:: 4 if backend in SLOW_TO_START else 1]:
        result = solve(Puzzle.of(case["grid"], case["words"]), backend, task="count")
        status = "solved" if case["count"] else "unsolvable"
        assert (result.status, result.count, result.complete) == (status, case["count"], True), case
        assert len(result.fills) == min(1, case["count"])


def test_p99_counts(backend, data):
    puzzles = [load(data / "p99" / f"p99{letter}.dat") for letter in "abcd"]
    assert [solve(p, backend, task="count").count for p in puzzles] == [1, 1, 0, 1]


def test_agrees_with_brute_force_under_each_rule(backend):
    for rule in RULES:
        cases = solved_cases(rule, 10)
        if backend in SLOW_TO_START:
            cases = [next(c for c in cases if bool(c[1]) == has_fill) for has_fill in (True, False)]
        assert 0 < sum(bool(fills) for _, fills in cases) < len(cases)
        for puzzle, fills in cases:
            every, first = (solve(puzzle, backend, task=task) for task in ("all", "first"))
            if supports(backend, *Problem.of(puzzle).features):
                assert (every.complete, sorted(map(tuple, every.fills))) == (True, sorted(fills))
                assert first.status == ("solved" if fills else "unsolvable"), puzzle
            else:
                assert every.status == first.status == "unsupported"


def test_optimum_is_that_of_enumeration(backend):
    if not supports(backend, "best"):
        assert solve(load("p99-example"), backend, task="best").status == "unsupported"
        return
    chance = Random(1)
    cases = solved_cases(None, 25) + solved_cases("letter-values", 20)
    for puzzle, _ in cases[:: 4 if backend in SLOW_TO_START else 1]:
        scores = {word: chance.randint(-20, 90) for word in puzzle.words.scores}
        puzzle = replace(puzzle, words=Words.of(puzzle.words.listed, scores)).with_rules(
            base_score=7
        )
        best = max(brute_force(puzzle).values(), default=None)
        result = solve(puzzle, backend, task="best")
        assert (result.score, result.bound, result.complete) == (best, best, True), puzzle


def test_giving_up_in_the_middle_of_the_search_is_not_no_fill(backend):
    words = [a + b for a in "ABCDEFGH" for b in "ABCDEFGH"]
    puzzle, seconds = Puzzle.of(["..#" * 9], words), 0.25
    while not (result := solve(puzzle, backend, task="all", time_limit=seconds)).count:
        assert result.status == "timeout"
        seconds *= 2
    assert (result.status, result.complete) == ("timeout", False)


def test_letter_sets_in_a_large_alphabet(backend):
    letters = [chr(0x4E00 + number) for number in range(70)]
    puzzle = Puzzle.of([".."], [letter * 2 for letter in letters])
    puzzle = replace(puzzle, grid=replace(puzzle.grid, letter_sets={(0, 1): "一" + letters[40]}))
    assert solve(puzzle, backend, task="count").count == 2


def test_max_fills_stops_early(backend):
    result = solve(Puzzle.of([".."], ["AB", "CD", "EF"]), backend, max_fills=2)
    assert (result.status, result.count, len(result.fills), result.complete) == (
        "solved",
        2,
        2,
        False,
    )


def test_barred_grids(backend, data):
    puzzle = load(data / "formats" / "ipuzzler-3x3-barred.ipuz", own_words=True)
    assert ["ORB", "XAW", "EWE"] in solve(puzzle, backend, task="all").fills


@pytest.mark.parametrize("backend", ["backtrack", "forward", "native"])
def test_two_thousand_sites_overflow_no_stack(backend):
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    words = [a + b + c for a in letters for b in letters for c in letters][:2000]
    puzzle = Puzzle.of(["...#" * 50, ""] * 40, words)
    assert len(puzzle.sites) == 2000
    assert solve(puzzle, backend).status == "solved"


@pytest.mark.parametrize("backend", ["native", "cpsat"])
def test_a_shortage_of_words_needs_no_search(backend):
    result = solve(load("no-fill-supply"), backend)
    assert (result.status, result.stats["nodes"]) == ("unsolvable", 0)


def test_cpsat_fills_a_published_grid(data):
    puzzle = load(data / "grids" / "15.01.txt", min_score=45)
    assert solve(puzzle, "cpsat").status == "solved"
