"""The looks of a design, by measures that share no code with the designer."""

import json
import re
from random import Random

import pytest

from crossword_cp import Puzzle, load, solve
from crossword_cp.design.conventions import broken_conventions
from crossword_cp.generate import patterns as generate
from crossword_cp.judging.check import Checker
from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.rules import Rules
from tests.support import cli, write


def design(theme, style="american", grid="open-15x15", **keywords):
    puzzle = load(grid, design=style, require=write("t", "\n".join(theme)))
    result = solve(puzzle, "native", **keywords)
    return result.fills[0], result.broken_conventions


def runs(lines):
    return [run for line in lines for run in re.findall("[^#]{2,}", line)]


def all_runs(rows):
    return runs([*rows, *map("".join, zip(*rows, strict=True))])


def starts(rows, theme):
    return ["".join(rows).index(word) for word in theme]


@pytest.mark.parametrize("seed", range(2))
def test_pairs_mirror_each_other_in_the_order_of_the_file(seed):
    theme = ["WINTERGREEN", "SUMMERSCHOOLS", "SPRINGCHICKEN", "FALLINGSTAR"]
    rows, broken = design(theme, seed=seed)
    first, second, third, last = starts(rows, theme)
    assert first < second < third < last
    assert (first + last + 11, second + third + 13) == (225, 225)
    assert [run for run in runs(rows) if len(run) >= 11] == theme
    assert (len(all_runs(rows)) <= 78, broken) == (True, None)


def test_a_single_entry_lies_in_the_centre():
    theme = ["CHIPSANDSALSA", "LASTDANCE", "HIGHLIGHTREEL"]
    rows, broken = design(theme)
    assert (rows[7], broken) == ("###LASTDANCE###", None)
    assert [run for run in runs(rows) if len(run) >= 9] == theme


def test_a_mirrored_design_centres_each_entry():
    theme = ["WINTERGREEN", "RAINCHECK", "SUMMERSCHOOLS"]
    rows, broken = design(theme, "mirror")
    assert [row.strip("#") for row in rows if any(word in row for word in theme)] == theme
    assert broken is None


def test_only_the_entry_that_cannot_run_across_runs_down():
    _rows, broken = design(["GOLDENGATE", "SILVERBELLS", "BRONZEMEDAL"], "mirror")
    assert broken == ["theme entries run across, but not GOLDENGATE"]


def test_short_entries_keep_the_conventions_too():
    theme = ["MONKEY", "TIGER", "LION", "CAT", "DOG", "BEAR", "ZEBRA", "DONKEY"]
    assert design(theme)[1] is None


def test_a_convention_that_has_to_be_broken_is_named():
    flags = ["open-11x11", "--design", "mirror", "--require", write("t", "RAINBOWS\nSUNLIGHT")]
    done = cli("solve", *flags, "--json")
    assert "a convention is broken: theme entries run across, but not " in done.stderr
    assert "RAINBOWS" in json.loads(done.stdout)["broken_conventions"][0]


def test_a_hopeless_theme_gets_advice_once():
    flags = ["open-7x7", "--design", "american", "--require", write("t", "QZXQZXQ")]
    done = cli("solve", *flags, "--node-limit", 6_000, "--threads", 2)
    assert done.stderr.count("a longer word list") == 1


GRID = ["AAAAAAAAA#GGG", "DDDDDD#EEEEEE", "##BBBBBBBBB##", "HHHHHH#FFFFFF", "GGG#CCCCCCCCC"]


@pytest.mark.parametrize(
    ("letters", "sentence"),
    [
        ("ABC", None),
        ("CBA", "keep their order"),
        ("AB", "mirror each other"),
        ("AC", "as long as a theme entry, but BBBBBBBBB"),
        ("A", "very centre"),
    ],
)
def test_each_convention_is_seen(letters, sentence):
    theme = [letter * 9 for letter in letters]
    puzzle = Puzzle.of(["." * 13] * 5, [], design="american", require=theme)
    broken = " ".join(broken_conventions(puzzle, tuple(GRID)))
    assert sentence in broken if sentence else not broken


def test_best_does_not_pad_the_grid():
    puzzle = load("open-15x15", design="american")
    first = solve(puzzle, "native")
    best = solve(puzzle, "native", task="best", node_limit=30_000)
    threes = [sum(len(run) == 3 for run in all_runs(each.fills[0])) for each in (first, best)]
    assert best.score > first.score
    assert threes[1] <= max(threes[0], 13)


@pytest.mark.parametrize(
    ("style", "cells", "most"),
    [("american", 224, None), ("american", 225, 78), ("mirror", 441, 140), ("british", 225, None)],
)
def test_the_usual_limit_on_words(style, cells, most):
    assert Rules(design=style).most_words(cells) == most
    assert Rules(design=style, max_words=500).most_words(cells) == 500


def test_the_checker_keeps_the_usual_limit():
    rows = [line.replace(".", "A") for line in generate.american(15, 15, 0.3, Random(1))]
    assert len(all_runs(rows)) > 78
    puzzle = Puzzle.of(["." * 15] * 15, [], design="american", max_blocks=99)
    with pytest.raises(WrongAnswerError, match=f"{len(all_runs(rows))} words, and may have 78"):
        Checker(puzzle).score(rows)


@pytest.mark.parametrize("grid", ["open-15x15", "open-14x14"])
def test_a_british_design_is_a_lattice(grid):
    rows, broken = design(["MOTHERTONGUE", "FATHERFIGURE"], "british", grid)
    words = all_runs(rows)
    letters = len("".join(rows).replace("#", ""))
    crossed = len("".join(words)) - letters
    assert (crossed < letters / 2, sum(len(word) == 3 for word in words) < 5) == (True, True)
    assert ({"MOTHERTONGUE", "FATHERFIGURE"} <= set(runs(rows)), broken) == (True, None)
