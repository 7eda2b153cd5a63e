"""The patterns of blocks that a style allows, as a model of their own, the likeliest to fill first.

It has a Boolean for each block and for each run that some word fits. That the open cells hang
together is added lazily, by a cut for each pattern in which they do not.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ortools.sat.python import cp_model

from crossword_cp.backends.cpsat.search import search
from crossword_cp.backends.rivals.rival import Attempt
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run
from crossword_cp.model.styles import STYLES

CROSSING_COST = 1.4  # in nats, for each open cell of a run: half of what two words pay to agree
AMPLE_EASE = 0.5  # for each cell; more does not make up for a hard run elsewhere
CONFLICTS = 2_000  # for an easy pattern. It doubles for as long as none at all is found


class PatternModel:
    is_hopeless, parameters = False, "linearization_level: 0"

    def __init__(self, problem: Problem, run: Run) -> None:
        grid, rules, model = problem.grid, problem.rules, cp_model.CpModel()
        self.problem, self.run, self.model, self.style = (
            problem,
            run,
            model,
            STYLES[str(rules.design)],
        )
        block = self.block = {cell: model.new_bool_var("") for cell in grid.cells()}
        for (r, c), literal in block.items():
            if grid[r, c] != OPEN or (r, c) in grid.letter_sets:
                model.add(literal == (grid[r, c] == BLOCK))
            if self.style.is_symmetric:
                model.add(literal == block[grid.height - 1 - r, grid.width - 1 - c])
            for other in () if self.style.blocks_may_touch else self._beside({(r, c)}):
                model.add_bool_or([~literal, ~block[other]])
        model.add(sum(block.values()) <= min(rules.most_blocks(len(block)), len(block) - 1))
        self.runs: dict[int, list[Any]] = defaultdict(list)  # by length
        self.ease: list[Any] = []
        for r in range(grid.height):
            self._add_line([(r, c) for c in range(grid.width)])
        for c in range(grid.width):
            self._add_line([(r, c) for r in range(grid.height)])
        if rules.max_words is not None:
            words = [each for length, runs in self.runs.items() if length > 1 for each in runs]
            model.add(sum(words) <= min(rules.max_words, len(words)))
        for length, words_needed in Counter(map(len, set(rules.require))).items():
            model.add(sum(self.runs[length] if length > 1 else []) >= words_needed)
        model.maximize(sum(self.ease))

    def _add_line(self, line: list[Cell]) -> None:
        model, grid = self.model, self.problem.grid
        over: dict[Cell, list[Any]] = {cell: [self.block[cell]] for cell in line}
        for start in range(len(line)):
            self.run.tick()
            for end in range(start + self.style.shortest_run, len(line) + 1):
                marks = "".join(grid[cell] for cell in line[start:end])
                if BLOCK in marks or not (words := self._fitting(marks)):
                    continue
                self.runs[end - start].append(chosen := model.new_bool_var(""))
                for flank in [*line[max(0, start - 1) : start], *line[end : end + 1]]:
                    model.add_implication(chosen, self.block[flank])
                for cell in line[start:end]:
                    over[cell].append(chosen)
                ease = math.log(words) - CROSSING_COST * marks.count(OPEN)
                self.ease.append(round(10 * min(ease, AMPLE_EASE * len(marks))) * chosen)
        for literals in over.values():
            model.add_exactly_one(literals)

    def _fitting(self, marks: str) -> int:
        """A run of one cell takes any letter."""
        if not (table := self.problem.words.tables.get(len(marks))) or len(marks) == 1:
            return 26 * (len(marks) == 1)
        if not (given := [(at, mark) for at, mark in enumerate(marks) if mark != OPEN]):
            return len(table)
        words: Sequence[str] = table.words
        for at, mark in given:
            words = [word for word in words if word[at] == mark]
        return len(words)

    def fill(self, values: Sequence[int]) -> Fill:
        blocks = (cell for cell, literal in self.block.items() if values[literal.index])
        return self.problem.grid.filled(dict.fromkeys(blocks, BLOCK))

    def patterns(self) -> Iterator[Fill]:
        """Each sound one, once."""
        conflicts = CONFLICTS
        while True:
            attempt = Attempt(self.problem, "best", conflicts)
            solving, found = search(self, attempt, self.run, {}, is_whole=False), None
            try:
                while True:
                    found = next(solving)
            except StopIteration as end:
                if found is None and end.value:
                    return
            if found is None:
                conflicts *= 2
                continue
            blocks = {cell for cell in self.block if found[cell[0]][cell[1]] == BLOCK}
            if not self._cut_off(self.block.keys() - blocks):
                self._forbid(blocks, self.block.keys() - blocks)
                yield found

    def _forbid(self, blocks: set[Cell], open_cells: set[Cell]) -> None:
        either = [~self.block[cell] for cell in sorted(blocks)]
        self.model.add_bool_or(either + [self.block[cell] for cell in sorted(open_cells)])

    def _cut_off(self, open_cells: set[Cell]) -> bool:
        """Forbids a wall that parts the open cells, be it with one of them for a neck."""
        necks = [] if self.style.may_have_necks else [{cell} for cell in sorted(open_cells)]
        for neck in [set(), *necks]:
            pieces = [piece for piece in self._pieces(open_cells - neck) if len(piece) > len(neck)]
            if len(pieces) > 1:
                inner, outer = sorted(pieces, key=len)[:2]
                witnesses = {*inner[: 1 + len(neck)], *outer[: 1 + len(neck)]}
                self._forbid(self._beside({*inner}) - neck, witnesses | neck)
                return True
        return False

    def _beside(self, cells: set[Cell]) -> set[Cell]:
        steps = ((0, 1), (1, 0), (0, -1), (-1, 0))
        return {
            (r + y, c + x) for r, c in cells for y, x in steps if (r + y, c + x) in self.block
        } - cells

    def _pieces(self, unreached: set[Cell]) -> Iterator[list[Cell]]:
        """The second cell of each touches the first."""
        while unreached:
            unreached.remove((piece := [min(unreached)])[0])
            for cell in piece:
                piece += sorted(found := self._beside({cell}) & unreached)
                unreached -= found
            yield piece
