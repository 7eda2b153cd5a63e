from collections import Counter
from random import Random

import pytest

from crossword_cp import Puzzle, load, solve
from crossword_cp.generate import patterns
from crossword_cp.validate.features import features_of
from tests.support import cli

SIZES = [(3, 3), (5, 8), (10, 10), (12, 15), (15, 15), (21, 21), (40, 33)]


@pytest.mark.parametrize("style", ["american", "british"])
def test_patterns_are_symmetric_and_in_one_piece(style):
    for seed, size in enumerate(SIZES * 3):
        share = [0.2] if style == "american" else []
        rows = getattr(patterns, style)(*size, *share, Random(seed))
        puzzle = Puzzle.of(rows, [])
        assert "".join(rows) == "".join(rows)[::-1]
        assert not {"disconnected-regions", "lone-cells", "two-cell-sites"} & {*features_of(puzzle)}
        crossed = Counter(cell for site in puzzle.sites for cell in site.cells)
        assert set(crossed.values()) == ({2} if style == "american" else {1, 2})


@pytest.mark.parametrize("flags", [[], ["--length", 5, "--decoys", 9], ["--letters", 20]])
def test_a_fill_in_has_a_fill_and_follows_its_seed(flags):
    one, other = (cli("generate", "fill-in", *flags, "--seed", n).stdout for n in (1, 2))
    same = cli("generate", "fill-in", *flags, "--seed", 1, env={"PYTHONHASHSEED": "7"}).stdout
    assert one == same != other
    assert cli("generate", "fill-in", *flags, "--seed", 1, "-o", "made.dat").returncode == 0
    assert solve(load("made.dat")).status == "solved"
