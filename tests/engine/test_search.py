from dataclasses import replace
from itertools import islice
from random import Random

import pytest

from crossword_cp import Puzzle, load, solve
from crossword_cp.backends.base import built
from crossword_cp.backends.native import Native
from crossword_cp.engine.outcomes import EXHAUSTED, FOUND, PAUSED
from crossword_cp.engine.search.restarts import FILLING_GAP
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.solver import network_of
from crossword_cp.generate.fill_ins import made_up
from crossword_cp.judging.check import Checker
from crossword_cp.judging.proofs.checker import check_proof
from crossword_cp.model.problem import Problem
from crossword_cp.model.proof import HEADER, Proof
from crossword_cp.model.run import Request, Run
from crossword_cp.model.words import Words
from tests.support import write

TWENTY = [f"15.{n:02}" for n in range(1, 11)]
TWENTY += ["19.01", "19.02", "19.03", "21.01", "21.02", "21.03", "21.04", "21.05", "23.02", "23.03"]


@pytest.mark.parametrize(
    ("size", "count"), [("4x4", 192_264), ("5x5", 3_364), ("5x6", 113), ("6x6", 0), ("7x7", 0)]
)
def test_counts_of_open_grids(size, count):
    result = solve(load(f"open-{size}", min_score=65), "native", task="count")
    assert (result.count, result.complete) == (count, True)


@pytest.mark.parametrize(("words", "min_score"), [("stwl.dict", 50), ("scowl.dict", 45)])
def test_fills_the_twenty_grids(data, words, min_score):
    for name in TWENTY:
        puzzle = load(
            data / "grids" / f"{name}.txt", words=data / "words" / words, min_score=min_score
        )
        result = solve(puzzle)
        assert (result.status, result.backend) == ("solved", "native"), name


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_keep_counts_and_lists_exact(threads):
    puzzle = load("open-5x5", min_score=65)
    assert solve(puzzle, "native", task="count", threads=threads).count == 3_364
    fills = solve(puzzle, "native", task="all", threads=threads).fills
    assert len(fills) == len(set(map(tuple, fills))) == 3_364
    assert solve(load("american-21"), "native", threads=threads).status == "solved"


def test_the_seed_decides_the_fill():
    puzzle = load("american-15")
    fills = [solve(puzzle, "native", seed=seed).fills for seed in (0, 1, 2, 0)]
    assert fills[0] == fills[3]
    assert len({str(fill) for fill in fills}) == 3


def test_restarts_in_the_middle_of_supply_reasoning():
    """A restart once remembered several letters for one cell, and overran the stack of frames."""
    restarts = 0
    for seed in range(8):
        network = network_of(
            Problem.of(made_up(15, 15, 3, 9, 0, Random(seed)).puzzle), Run(Request())
        )
        searcher = Searcher(network, seed, exhaustive=False)
        assert searcher.run(40 * SLICE) in (FOUND, PAUSED)
        restarts += searcher.restarts.gap > 2 * FILLING_GAP
    assert restarts >= 3


@pytest.mark.parametrize("seed", range(4))
def test_a_refutation_that_restarts_loses_no_fill_and_leaves_a_whole_proof(seed):
    """First with few fills left, and then with none."""
    puzzle = load("open-5x5", min_score=65, sample=22_000, sample_seed=seed)
    fills = solve(puzzle, "native", task="all").fills
    banned = {fill[0] for fill in fills} - {*fills[0], *map("".join, zip(*fills[0], strict=True))}
    for without in (banned, {word for fill in fills for word in fill}):
        words = Words.of([word for word in puzzle.words.listed if word not in without])
        fewer, steps = replace(puzzle, words=words), [f"{HEADER}\ncount 0\n".encode()]
        run = Run(Request())
        run.proof = Proof(steps.append)
        searcher = Searcher(network := network_of(Problem.of(fewer), run))
        searcher.learn_from(Searcher(network, exhaustive=False), 1)
        restarts = searcher.restarts
        restarts.gap, searcher.state.tree.stuck_at, restarts.growth, restarts.headway = (
            4,
            4,
            1.15,
            0,
        )
        outcome = searcher.run(10**10)
        assert outcome == (FOUND if without is banned else EXHAUSTED)
        if outcome == EXHAUSTED:
            searcher.write_proof()
            assert check_proof(fewer, write("proof", b"".join(steps))) == (0, None)
            assert restarts.gap > 10


def test_best_improves_on_the_first_fill_and_stays_below_its_bound():
    puzzle = load("american-09", min_score=65)
    run = Run(Request("best"), Native.settle_options({}))
    fills = islice(built(Native, Problem.of(puzzle), run).fills(), 4)
    scores = list(map(Checker(puzzle).score, fills))
    assert (len(scores), scores[-1] <= run.bound) == (4, True)
    assert scores == sorted(set(scores))


@pytest.mark.parametrize("letters", [33, 1_100, 5_000])
def test_large_alphabets(letters):
    chance, alphabet = Random(0), [chr(0x4E00 + n) for n in range(letters)]
    words = ["".join(chance.choices(alphabet, k=4)) for _ in range(letters * 2)]
    puzzle = Puzzle.of(["....", "###.", "###.", "###."], dict.fromkeys(words))
    native, forward = (solve(puzzle, name, task="count") for name in ("native", "forward"))
    assert native.count == forward.count > 0


@pytest.mark.parametrize("seed", range(3))
def test_sites_of_a_lattice_do_not_all_count_on_the_same_few_words(seed):
    result = solve(load("british-51", min_score=45), "native", seed=seed)
    assert (result.status, result.stats["failures"] < 1_000) == ("solved", True)
