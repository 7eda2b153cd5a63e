import json
import math
import re
from dataclasses import replace
from itertools import pairwise

import pytest

from crossword_cp import InputError, Puzzle, load, solve
from crossword_cp.design.freeform.layout import Layout
from crossword_cp.design.freeform.moves import anneal
from crossword_cp.judging.check import Checker
from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.grid import Grid
from tests.support import ROOT, brute_force, cli, write

BIOLOGY = ROOT / "examples" / "biology.tsv"


def free(words, rows=("." * 9,) * 9, **rules):
    return Puzzle.of(rows, [], design="freeform", require=words.split(), **rules)


def test_a_first_design_is_well_crossed_and_follows_its_seed():
    puzzle = load("open-21x21", design="freeform", require=BIOLOGY)
    one, same, other = (solve(puzzle, seed=seed) for seed in (1, 1, 2))
    assert one.fills == same.fills != other.fills
    assert min(one.score, other.score) >= 29


def test_a_design_in_hand_is_handed_over_at_a_limit():
    puzzle = load("open-21x21", design="freeform", require=BIOLOGY)
    assert solve(puzzle, node_limit=3_000).status == "solved"


@pytest.mark.parametrize("shape", [(50, 50), (4, 50), (50, 4), (9, 9)])
def test_the_annealing_keeps_true_counts(shape):
    """Given letters lie in two corners, at the ends of the widest sets of bits."""
    height, width = shape
    words = ["STONE", "NOTE", "TOES", "TEN", "SET", "ONSET", "TENSE", "SO", "NEST", "EON"]
    room = Grid(("." * width,) * height)
    corners = {(0, 0): "S", (height - 1, width - 1): "E"}
    layout = Layout(room.with_rows(room.filled(corners | {(1, 1): "#"})), words, seed=1)
    layout.value = -math.inf
    layout.most_crossings = 99
    most_crossings = 0
    for _ in range(60):
        anneal(layout, 5, 10**9, 3_000)
        letters = dict(corners)
        covered = []
        joined = set()
        for word, start in zip(words, layout.place.tolist(), strict=True):
            cells = [layout.cell_at[start + at] for at in range(len(word))] if start >= 0 else []
            for cell, letter in zip(cells, word, strict=False):
                assert letters.setdefault(cell, letter) == letter
            covered += cells
            joined.update(pairwise(cells))
        pairs = {((r, c), other) for r, c in letters for other in [(r + 1, c), (r, c + 1)]}
        unjoined = [pair for pair in pairs - joined if pair[1] in letters]
        assert (1, 1) not in letters
        assert layout.crossings == len(covered) - len(set(covered))
        assert layout.faults == len(unjoined) + len(corners.keys() - set(covered))
        most_crossings = max(most_crossings, layout.crossings)
    assert most_crossings > 3


def test_given_letters_and_blocks_stay():
    rows = ["." * 21] * 21
    rows[3] = "...PHOTOSYNTHESIS...."
    rows[10] = "....Z.......###......"
    puzzle = load(write("g.txt", "\n".join(rows)), design="freeform", require=BIOLOGY)
    [fill] = solve(puzzle, threads=2).fills
    assert (fill[3][2:18], fill[10][4], fill[10][12:15]) == ("#PHOTOSYNTHESIS#", "Z", "###")


def test_a_letter_set_gets_one_of_its_letters():
    puzzle = load("open-21x21", design="freeform", require=BIOLOGY)
    puzzle = replace(puzzle, grid=replace(puzzle.grid, letter_sets={(0, 0): "CMOP"}))
    assert solve(puzzle, node_limit=200_000).fills[0][0][0] in "CMOP"


@pytest.mark.parametrize(
    ("puzzle", "cause"),
    [
        (free("CAT CATERPILLAR"), "9 cells, too few for CATERPILLAR"),
        (free("CAT TAN FLY"), "FLY shares no letter"),
        (free("CAT TAN FLY YE"), "(FLY, YE|CAT, TAN) share no letter"),
        (free("CAT A"), "two letters.* A$"),
        (free("AB AC AD"), "need 2 crossings"),
        (free("ABC CDE EFA", ["..."] * 1), "at least 6 cells"),
        (free("CAT TAN", max_words=1), "--max-words"),
        (free("CAT TAN", max_blocks=9), "--max-blocks"),
        (free("CAT CATS", max_shared_substring=2), "share CAT"),
        (free("CAT TAN", ["Q..", "...", "..."]), "no word has the Q"),
        (free("CAT TAN", ["AN.", "...", "..."]), "fits AN, across from row 1, column 1"),
        (free("CAT TAN", ["....", "..N.", "..A.", "...."]), "fits NA, down from row 2, column 3"),
        (free("CAT TAN", [".CA#", "....", "...."]), "fits CA, across"),
    ],
)
def test_one_look_gives_the_cause(puzzle, cause):
    result = solve(puzzle)
    assert result.status == "unsolvable"
    assert re.search(cause, result.reason)
    assert solve(puzzle, "cpsat").status == "unsolvable"


def test_a_timeout_names_the_words_that_did_not_fit():
    flags = ["open-14x14", "--design", "freeform", "--require", BIOLOGY, "--node-limit", 5_000]
    done = cli("solve", *flags, "-o", "x.html")
    named = done.stderr.partition("with no place for ")[2].partition(";")[0].split(", ")
    assert (done.returncode, "no fill" in done.stderr) == (3, False)
    assert 0 < len(named) < 15
    assert all(f"{word.lower()}\t" in BIOLOGY.read_text() for word in named)


def test_a_timeout_says_when_the_given_letters_are_the_cause():
    rows = ["P" + "." * 49, *["." * 50] * 48, "." * 49 + "S"]
    words = "PLANETS STARS MOONS COMET ORBIT SATURN VENUS EARTH PLUTO"
    result = solve(free(words, rows), node_limit=2_000)
    assert (result.status, "joins all the given letters" in result.message) == ("timeout", True)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["CAT#", "##A#", "##N#"], None),
        (["CAT#", "####", "TAN#"], "2 pieces"),
        (["CAT#", "####", "####"], "TAN is required"),
        (["CATS", "##A#", "##N#"], "CATS .* none of the required"),
        (["CAT#", "A#A#", "T#N#"], "CAT is placed twice"),
    ],
)
def test_the_checker(rows, cause):
    checker = Checker(Puzzle.of(["...."] * 3, ["CATS"], design="freeform", require=["CAT", "TAN"]))
    if cause:
        with pytest.raises(WrongAnswerError, match=cause):
            checker.score(rows)
    else:
        assert checker.score(rows) == 1


@pytest.mark.parametrize("flags", [{}, {"require": BIOLOGY, "allow_reuse": True}])
def test_flags_that_make_no_sense(flags):
    with pytest.raises(InputError, match="free-form"):
        load("open-9x9", design="freeform", **flags)


def test_a_file_has_no_margins_and_can_be_checked():
    flags = ["--design", "freeform", "--require", write("w", "stone\nnote\ntoes")]
    assert cli("solve", "open-20x20", *flags, "-o", "x.ipuz").returncode == 0
    rows = load("x.ipuz").grid.rows
    edges = [rows[0], rows[-1], [row[0] for row in rows], [row[-1] for row in rows]]
    assert all(set(edge) != {"#"} for edge in edges)
    assert json.loads(cli("check", "open-20x20", "x.ipuz", *flags, "--json").stdout)["score"] == 2


def fill_in(words, *flags):
    done = cli("generate", "fill-in", "--require", write("w", "\n".join(words)), *flags)
    return load(write("made.dat", done.stdout))


def test_a_fill_in_has_all_its_words_and_one_solution():
    words = [line.split()[0].upper() for line in BIOLOGY.read_text().splitlines()]
    puzzle = fill_in(words)
    assert (sorted(puzzle.words.listed), len(puzzle.sites)) == (sorted(words), 25)
    assert (solve(puzzle, "cpsat", task="count").count, puzzle.grid.givens) == (1, {})


def test_a_fill_in_has_as_few_given_letters_as_it_takes():
    """The short words can only end on an A, so any two can be swapped. Two letters settle three."""
    puzzle = fill_in(["AXAXA", "AB", "AC", "AD"])
    assert (len(brute_force(puzzle)), len(puzzle.grid.givens)) == (1, 2)


def test_a_fill_in_that_cannot_be_made_says_why():
    done = cli("generate", "fill-in", "--require", write("w", "cat\ntan\nfly"))
    assert (done.returncode, "FLY shares no letter" in done.stderr, done.stdout) == (1, True, "")
