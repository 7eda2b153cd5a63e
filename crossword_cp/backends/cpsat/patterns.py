"""The patterns of blocks that a style allows, as a model of their own, the likeliest to fill first.

It has a Boolean for each block and for each run that some word fits. That the open cells hang
together is added lazily, by a cut for each pattern in which they do not.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ortools.sat.python import cp_model

from crossword_cp.backends.cpsat.search import search
from crossword_cp.backends.rivals.attempt import Attempt, Watched
from crossword_cp.model.grid import (
    BLOCK,
    DIRECTIONS,
    OPEN,
    Cell,
    Direction,
    Fill,
    Site,
    connected_pieces,
    neighbours,
)
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run

CROSSING_COST = 1.4  # in nats, for each open cell of a run: half of what two words pay to agree
AMPLE_EASE = 0.5  # a cell counts as at most this easy, so it cannot hide a hard run elsewhere
LETTERS = 26  # that a run of one cell can take
CONFLICTS = 2_000  # for an easy pattern. It doubles for as long as none at all is found
OTHER_WAY: dict[Direction, Direction] = {"across": "down", "down": "across"}


class PatternModel:
    """The model of a design's blocks. A run's ease is the logarithm of the ways to fill it."""

    has_empty_domain = False
    parameters = "linearization_level: 0"

    def __init__(self, problem: Problem, run: Run) -> None:
        grid = problem.grid
        self.problem = problem
        self.run = run
        self.style = problem.rules.style
        self.model = cp_model.CpModel()
        self.block = {cell: self.model.new_bool_var("") for cell in grid.cells()}
        self.runs: dict[Site, Any] = {}  # those of one cell too
        self.ease: list[Any] = []
        self._restrict_blocks()
        for direction in DIRECTIONS:
            for line in grid.lines(direction):
                self._add_line(direction, line)
        if self.style.is_half_crossed:
            self._cross_half()
        self._count_words()
        self.model.maximize(sum(self.ease))

    def _restrict_blocks(self) -> None:
        """Add the given cells, the style's rules on single blocks, and the limit on them."""
        model = self.model
        grid = self.problem.grid
        for (row, col), is_block in self.block.items():
            if grid[row, col] != OPEN or (row, col) in grid.letter_sets:
                model.add(is_block == (grid[row, col] == BLOCK))
            twin = self.style.symmetry.twin((row, col), grid.height, grid.width)
            if twin > (row, col):
                model.add(is_block == self.block[twin])
            if not self.style.blocks_may_touch:
                for other in self._beside({(row, col)}):
                    model.add_bool_or([~is_block, ~self.block[other]])
        cells = len(self.block)
        model.add(sum(self.block.values()) <= min(self.problem.rules.most_blocks(cells), cells - 1))

    def _add_line(self, direction: Direction, line: list[Cell]) -> None:
        """Say that each cell of a row or a column is a block, or lies in exactly one run."""
        model = self.model
        covering: dict[Cell, list[Any]] = {cell: [self.block[cell]] for cell in line}
        for start in range(len(line)):
            self.run.tick()
            for end in range(start + 1, len(line) + 1):
                marks = "".join(self.problem.grid[cell] for cell in line[start:end])
                if BLOCK in marks or not self.style.allows_run(end - start):
                    continue
                if not (words := self._fitting(marks)):
                    continue
                is_run = model.new_bool_var("")
                self.runs[Site(direction, tuple(line[start:end]))] = is_run
                for flank in [*line[max(0, start - 1) : start], *line[end : end + 1]]:
                    model.add_implication(is_run, self.block[flank])
                for cell in line[start:end]:
                    covering[cell].append(is_run)
                ease = math.log(words) - CROSSING_COST * marks.count(OPEN)
                tenths = round(10 * min(ease, AMPLE_EASE * len(marks)))
                self.ease.append(tenths * is_run)
        for literals in covering.values():
            model.add_exactly_one(literals)

    def _cross_half(self) -> None:
        """Say that each cell is in an entry, and each entry has enough crossed cells."""
        model = self.model
        for run, is_run in self.runs.items():
            # A cell is uncrossed if its run the other way has no other cell.
            uncrossed = [self.runs[Site(OTHER_WAY[run.direction], (cell,))] for cell in run.cells]
            most = 0 if run.length == 1 else run.length - run.length // 2
            model.add(sum(uncrossed) <= most).only_enforce_if(is_run)
        for direction, other_way in OTHER_WAY.items():
            for line in self.problem.grid.lines(direction):
                singles = [self.runs.get(Site(other_way, (cell,))) for cell in line]
                for neighbours_uncrossed in pairwise(singles):
                    model.add_at_most_one(each for each in neighbours_uncrossed if each is not None)

    def _count_words(self) -> None:
        """Keep the limit on words, and leave a run for each required one."""
        rules = self.problem.rules
        entries: dict[int, list[Any]] = defaultdict(list)  # by length
        for run, is_run in self.runs.items():
            if run.length > 1:
                entries[run.length].append(is_run)
        if (most := rules.most_words(len(self.block))) is not None:
            words = [is_run for alike in entries.values() for is_run in alike]
            self.model.add(sum(words) <= min(most, len(words)))
        for length, needed in Counter(map(len, set(rules.require))).items():
            self.model.add(sum(entries[length]) >= needed)

    def _fitting(self, marks: str) -> int:
        """Return how many words fit a run with these given letters."""
        if len(marks) == 1:
            return LETTERS
        table = self.problem.words.tables.get(len(marks))
        words: Sequence[str] = table.words if table else []
        for at, mark in enumerate(marks):
            if mark != OPEN:
                words = [word for word in words if word[at] == mark]
        return len(words)

    def fill(self, values: Sequence[int]) -> Fill:
        """Return the pattern that a solution stands for."""
        blocks = (cell for cell, is_block in self.block.items() if values[is_block.index])
        return self.problem.grid.filled(dict.fromkeys(blocks, BLOCK))

    def patterns(self) -> Iterator[Fill]:
        """Yield each sound pattern once."""
        conflicts = CONFLICTS
        while True:
            attempt = Attempt(self.problem, "best", conflicts)
            solving = Watched(search(self, attempt, self.run, {}, is_whole=False))
            found = list(solving)
            if not found and solving.has_finished:
                return
            if not found:
                conflicts *= 2
                continue
            pattern = found[-1]
            blocks = {(row, col) for row, col in self.block if pattern[row][col] == BLOCK}
            open_cells = self.block.keys() - blocks
            if not self._forbid_a_wall(open_cells):
                self._forbid(blocks, open_cells)
                yield pattern

    def _forbid(self, blocks: set[Cell], open_cells: set[Cell]) -> None:
        """Rule out every pattern that has all these blocks and all these open cells."""
        either = [~self.block[cell] for cell in sorted(blocks)]
        self.model.add_bool_or(either + [self.block[cell] for cell in sorted(open_cells)])

    def _forbid_a_wall(self, open_cells: set[Cell]) -> bool:
        """Rule out a wall that parts the open cells. Return whether there was one."""
        necks: list[set[Cell]] = [set()]
        if not self.style.may_have_necks:
            necks += [{cell} for cell in sorted(open_cells)]
        for neck in necks:
            least = 2 if neck else 1  # a neck may cut off single cells
            pieces = [each for each in connected_pieces(open_cells - neck) if len(each) >= least]
            if len(pieces) > 1:
                inner, outer = sorted(pieces, key=len)[:2]
                wall = self._beside(set(inner)) - neck
                self._forbid(wall, {*inner[:least], *outer[:least], *neck})
                return True
        return False

    def _beside(self, cells: set[Cell]) -> set[Cell]:
        """Return the other cells of the grid that share an edge with these."""
        around = {other for cell in cells for other in neighbours(cell)}
        return {cell for cell in around if cell in self.block} - cells
