"""What every built-in backend must do."""

import json
from dataclasses import replace
from random import Random

import pytest

from crossword_cp import Puzzle, load, solve
from crossword_cp.model.words import Words
from crossword_cp.validate.cases import make_case
from tests.support import ROOT, SOLVERS, brute_force

BACKENDS = [*SOLVERS, "auto", "constraint,encoding=cells", "cpsat,encoding=table"]
CASES = json.loads((ROOT / "tests" / "fills.json").read_text("utf-8"))
LARGE = ["bars", "mid-sized", "long-lists"]

every_backend = pytest.mark.parametrize("backend", BACKENDS)


@every_backend
def test_known_counts(backend):
    for case in CASES:
        result = solve(Puzzle.of(case["grid"], case["words"]), backend, task="count")
        status = "solved" if case["count"] else "unsolvable"
        assert (result.status, result.count, result.complete) == (status, case["count"], True), case
        assert len(result.fills) == min(1, case["count"])


@every_backend
def test_p99_counts(backend, data):
    puzzles = [load(data / "p99" / f"p99{letter}.dat") for letter in "abcd"]
    assert [solve(p, backend, task="count").count for p in puzzles] == [1, 1, 0, 1]


@every_backend
def test_agrees_with_brute_force(backend):
    for number in range(60):
        puzzle = make_case(99, number, LARGE)
        expected = brute_force(puzzle.grid.rows, puzzle.words.listed, puzzle.allow_reuse)
        result = solve(puzzle, backend, task="all")
        assert result.complete
        assert sorted(map(tuple, result.fills)) == sorted(expected), puzzle


@pytest.mark.parametrize("backend", ["native", "cpsat", "cpsat,encoding=table"])
def test_optimum_is_that_of_enumeration(backend):
    chance = Random(1)
    for number in range(60):
        puzzle = make_case(7, number, LARGE)
        scores = {word: chance.randint(-20, 90) for word in puzzle.words.scores}
        puzzle = replace(puzzle, words=Words.of(puzzle.words.listed, scores))
        fills = brute_force(puzzle.grid.rows, puzzle.words.listed, puzzle.allow_reuse)
        totals = [sum(scores[site.read(fill)] for site in puzzle.sites) for fill in fills]
        result = solve(puzzle, backend, task="best")
        best = max(totals, default=None)
        assert (result.score, result.bound, result.complete) == (best, best, True)


@pytest.mark.parametrize("backend", ["backtrack", "forward", "constraint"])
def test_best_is_unsupported(backend):
    assert solve(load("p99-example"), backend, task="best").status == "unsupported"


@pytest.mark.parametrize("backend", SOLVERS)
def test_giving_up_is_not_no_fill(backend):
    result = solve(load("open-7x7"), backend, task="count", time_limit=0.3)
    assert (result.status, result.complete) == ("timeout", False)


@every_backend
def test_max_fills_stops_early(backend):
    result = solve(Puzzle.of([".."], ["AB", "CD", "EF"]), backend, max_fills=2)
    assert (result.status, result.count, len(result.fills), result.complete) == (
        "solved",
        2,
        2,
        False,
    )


@every_backend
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
