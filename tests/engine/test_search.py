from random import Random

import pytest

from crossword_cp import Puzzle, load, solve
from crossword_cp.engine import machine_code
from crossword_cp.generate.fill_ins import made_up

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
    results = [
        solve(made_up(15, 15, 3, 9, 0, Random(n)), "native", time_limit=0.3) for n in range(8)
    ]
    assert {result.status for result in results} <= {"solved", "timeout"}


def test_best_improves_on_the_first_fill_and_stays_below_its_bound():
    puzzle = load("american-09", min_score=65)
    result = solve(puzzle, "native", task="best", time_limit=3)
    assert result.status == "solved"
    assert solve(puzzle, "native").score < result.score <= result.bound


@pytest.mark.parametrize("letters", [33, 1_100, 5_000])
def test_large_alphabets(letters):
    chance, alphabet = Random(0), [chr(0x4E00 + n) for n in range(letters)]
    words = ["".join(chance.choices(alphabet, k=4)) for _ in range(letters * 2)]
    puzzle = Puzzle.of(["....", "###.", "###.", "###."], dict.fromkeys(words))
    native, forward = (solve(puzzle, name, task="count") for name in ("native", "forward"))
    assert native.count == forward.count > 0


def test_compiling_is_announced_and_a_damaged_cache_is_not_loaded(monkeypatch, tmp_path):
    code = machine_code._cached_code()
    monkeypatch.setenv("CROSSWORD_CP_CACHE", str(tmp_path))
    machine_code._cache_file().write_bytes(b"\0" * 32 + code)
    monkeypatch.setattr(machine_code, "_loaded", [])
    monkeypatch.setattr(machine_code, "_compile", lambda: code)
    said = []
    machine_code.prepare(said.append)
    assert "compiling" in said[0]
    assert machine_code._cached_code() == code


@pytest.mark.parametrize("seed", range(3))
def test_sites_of_a_lattice_do_not_all_count_on_the_same_few_words(seed):
    result = solve(load("british-51", min_score=45), "native", seed=seed)
    assert (result.status, result.stats["failures"] < 1_000) == ("solved", True)
