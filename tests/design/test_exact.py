"""On tiny grids, against an enumeration that shares no code with the solvers or the checker."""

import itertools
import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from crossword_cp import Puzzle, solve
from crossword_cp.design.obstacles import obstacle
from crossword_cp.judging.blocks import check_blocks
from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.rules import Rules
from tests.support import brute_force


def piece_sizes(cells):
    groups = []
    for r, c in cells:
        near = [g for g in groups if g & {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}]
        groups = [g for g in groups if g not in near] + [{(r, c)}.union(*near)]
    return list(map(len, groups))


def entries_of(cells):
    for down, right in ((0, 1), (1, 0)):
        for r, c in cells:
            line = ((r + n * down, c + n * right) for n in itertools.count())
            entry = list(itertools.takewhile(cells.__contains__, line))
            if len(entry) > 1 and (r - down, c - right) not in cells:
                yield entry


def is_half_crossed(cells):
    entries = list(entries_of(cells))
    uses = Counter(cell for entry in entries for cell in entry)
    counts = ["".join(str(uses[cell]) for cell in entry) for entry in entries]
    are_crossed = all(each.count("2") >= len(each) // 2 and "11" not in each for each in counts)
    return are_crossed and set(uses) == cells


def is_sound(rows, rules):
    text, lines = "".join(rows), [*rows, *map("".join, zip(*rows, strict=True))]
    cells = {(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark != "#"}
    runs = [len(run) for line in lines for run in re.findall("[^#]+", line)]
    percent = {"american": 20, "mirror": 20, "british": 36}.get(rules.design)
    usual = len(text) * percent // 100 if percent else 2 * len(text) // 13
    if text.count("#") > (usual if rules.max_blocks is None else rules.max_blocks):
        return False
    if len(piece_sizes(cells)) != 1 or sum(n > 1 for n in runs) > (rules.max_words or 99):
        return False
    blocks = [[mark == "#" for mark in row] for row in rows]
    mirrored = [row[::-1] for row in blocks]
    if rules.design == "american":
        return blocks == mirrored[::-1] and min(runs) >= 3
    if rules.design == "mirror":
        return blocks == mirrored and min(runs) >= 3
    if rules.design == "british":
        return blocks == mirrored[::-1] and 2 not in runs and is_half_crossed(cells)
    has_neck = any(sum(n > 1 for n in piece_sizes(cells - {cell})) > 1 for cell in cells)
    return not has_neck and not any("##" in line for line in lines)


def patterns(puzzle):
    grid = puzzle.grid
    free = [cell for cell in grid.cells() if grid[cell] == "."]
    for number in range(5):
        for blocks in itertools.combinations(free, number):
            yield grid.filled(dict.fromkeys(blocks, "#"))


def every_design(puzzle):
    sound = (rows for rows in patterns(puzzle) if is_sound(rows, puzzle.rules))
    return {f: n for rows in sound for f, n in brute_force(puzzle.with_blocks_of(rows)).items()}


SIZES = {
    "american": [(3, 4), (4, 4), (3, 5)],
    "romanian": [(1, 3), (2, 3), (3, 3), (2, 4)],
    "mirror": [(3, 4), (4, 3), (4, 4), (3, 5)],
    "british": [(3, 3), (3, 4), (4, 3), (3, 5)],
}


def tiny_case(seed):
    chance, style = Random(seed), list(SIZES)[seed % 4]
    height, width = chance.choice(SIZES[style])
    every = ["".join(w) for n in range(2, 6) for w in itertools.product("AB", repeat=n)]
    words = [word for word in every if chance.random() < (0.85, 0.8, 0.5, 0.3)[len(word) - 2]]
    marks = ["".join(chance.choices(".AB#", [30, 2, 1, 1], k=width)) for _ in range(height)]
    rules = {"design": style, "max_blocks": chance.choice([None, 0, 2, 3, 4, 4])}
    extras = {"max_words": 7, "require": words[-8:-7], "families": [words[2:5]]}
    extras |= {"letter_values": {"A": 2, "B": -1}, "max_shared_substring": 3}
    rules |= {key: value for key, value in extras.items() if chance.random() < 0.2}
    return Puzzle.of(marks, {word: chance.randint(-3, 9) for word in words}, **rules)


def assert_every_task_agrees(puzzle, backend, truth):
    """Compare with each design and its score, and return the status."""
    listed, best = solve(puzzle, backend, task="all"), solve(puzzle, backend, task="best")
    assert (sorted(map(tuple, listed.fills)), listed.complete) == (sorted(truth), True), puzzle
    assert (best.score, best.complete) == (max(truth.values(), default=None), True), puzzle
    assert solve(puzzle, backend, task="count").count == len(truth)
    assert solve(puzzle, backend).status == listed.status
    return listed.status


@pytest.mark.parametrize(("backend", "cases"), [("native", 100), ("cpsat", 40)])
def test_counts_optima_and_no_fill(backend, cases):
    statuses = set()
    for puzzle in map(tiny_case, range(cases)):
        statuses.add(assert_every_task_agrees(puzzle, backend, every_design(puzzle)))
    assert statuses == {"solved", "unsolvable"}


@pytest.mark.parametrize("style", SIZES)
@pytest.mark.parametrize("size", [(1, 6), (2, 5), (4, 4), (3, 6)])
def test_the_checker_judges_every_pattern(style, size):
    rules = Rules(design=style, max_blocks=4, max_words=11)
    for rows in patterns(Puzzle.of(["." * size[1]] * size[0], [])):
        if is_sound(rows, rules):
            check_blocks(rows, rules)
        else:
            with pytest.raises(WrongAnswerError):
                check_blocks(rows, rules)


@pytest.mark.parametrize("backend", ["native", "cpsat"])
@pytest.mark.parametrize("size", [(5, 5), (4, 6)])
def test_every_british_pattern_is_found(backend, size):
    """With one word of each length, there is one design for each pattern."""
    words = ["A" * length for length in range(2, 7)]
    puzzle = Puzzle.of(["." * size[1]] * size[0], words, design="british", allow_reuse=True)
    cells = size[0] * size[1]
    truth = set()
    for half in itertools.product("A#", repeat=(cells + 1) // 2):
        text = "".join(half + half[: cells // 2][::-1])
        rows = tuple(text[at : at + size[1]] for at in range(0, cells, size[1]))
        if is_sound(rows, puzzle.rules):
            truth.add(rows)
            check_blocks(rows, puzzle.rules)
        else:
            with pytest.raises(WrongAnswerError):
                check_blocks(rows, puzzle.rules)
    assert len(truth) > 10
    assert sorted(map(tuple, solve(puzzle, backend, task="all").fills)) == sorted(truth)


def every_free_form(puzzle):
    """Put each word on each place, and keep the grids whose entries are then the words."""
    grid, words = puzzle.grid, puzzle.rules.require
    found = {}
    for sites in itertools.product(*(grid.places(len(word)) for word in words)):
        pairs = [
            zip(site.cells, word, strict=True) for site, word in zip(sites, words, strict=True)
        ]
        letters = dict(itertools.chain(*pairs))
        entries = ["".join(map(letters.get, entry)) for entry in entries_of(set(letters))]
        if sorted(entries) != sorted(words) or len(piece_sizes(letters)) > 1:
            continue
        if all(grid[cell] in (".", letters.get(cell, "#")) for cell in grid.cells()):
            rows = grid.filled({cell: letters.get(cell, "#") for cell in grid.cells()})
            if "".join(rows).count("#") <= (puzzle.rules.max_blocks or 99):
                found[rows] = len("".join(words)) - len(letters)
    return found


def tiny_free_form(seed):
    chance = Random(seed)
    height, width = chance.choice([(2, 3), (3, 3), (3, 4), (4, 3), (1, 4)])
    lengths = chance.choices(
        [2, 3, 4], [4, 3, 1], k=chance.randint(1, 4 if height * width < 10 else 3)
    )
    words = sorted({"".join(chance.choices("ABC", [3, 3, 1], k=length)) for length in lengths})
    marks = ["".join(chance.choices(".AB#", [40, 2, 1, 2], k=width)) for _ in range(height)]
    limit = chance.choice([None, None, None, height * width - 5])
    return Puzzle.of(
        marks, [], design="freeform", require=words, max_blocks=limit and max(1, limit)
    )


@pytest.mark.parametrize(("backend", "cases"), [("native", 120), ("cpsat", 60)])
def test_free_form_counts_optima_and_no_fill(backend, cases):
    side_by_side = Puzzle.of(["..."] * 2, [], design="freeform", require=["AB", "CD", "AC", "BD"])
    counts = []
    for puzzle in [side_by_side, *map(tiny_free_form, range(cases))]:
        truth = every_free_form(puzzle)
        assert_every_task_agrees(puzzle, backend, truth)
        assert not (truth and obstacle(puzzle))
        counts.append(len(truth))
    assert (counts[0], min(counts), max(counts) > 20) == (4, 0, True)


def test_an_obstacle_is_named_only_where_there_is_no_design():
    chance, causes = Random(0), set()
    for puzzle in map(tiny_case, range(100, 700)):
        cells = list(puzzle.grid.cells())
        blocks = dict.fromkeys(chance.sample(cells, chance.randint(0, 2)), "#")
        puzzle = replace(puzzle, grid=puzzle.grid.with_rows(puzzle.grid.filled(blocks)))
        puzzle = puzzle.with_rules(max_words=chance.choice([None, 1, 2, 4, 6]))
        if cause := obstacle(puzzle):
            assert not every_design(puzzle), (cause, puzzle)
            causes.add(cause[:12])
    assert len(causes) >= 8
