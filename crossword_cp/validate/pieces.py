"""Cases drawn from a user's own grid and whole dictionary, small enough for the reference."""

import contextlib
from contextlib import closing
from dataclasses import replace
from random import Random
from typing import Any

from crossword_cp.backends.base import built
from crossword_cp.backends.native import Native
from crossword_cp.model.grid import OPEN, Cell, Fill
from crossword_cp.model.limits import MAX_SEED
from crossword_cp.model.problem import Problem
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import OutOfTimeError, Request, Run
from crossword_cp.plumbing.text import Note

FILL_SECONDS = 5.0
CASES_PER_FILL = 25
PATCH_CELLS = (2, 14)
BRANCH_SHARE = (0.25, 0.6)  # of the cells, which a branch decides unless it dies before


class Pieces:
    """`native` only chooses the cases. What is right about each is for the reference to say."""

    def __init__(self, puzzle: Puzzle, seed: int, note: Note) -> None:
        self.puzzle, self.seed, self.problem = puzzle, seed, Problem.of(puzzle)
        self.options, self.cache = Native.settle_options({}), dict[Any, Any]()
        Native.prepare(self.options, note)
        self.fill: Fill | None = None
        self.is_fillable = True

    def case(self, number: int) -> Puzzle:
        chance = Random(f"{self.seed}/{number}")
        if self.is_fillable and number % CASES_PER_FILL == 1:
            with contextlib.suppress(OutOfTimeError):
                self.fill = self._fill(chance)
            self.is_fillable = self.fill is not None
        letters = (
            self._patch(self.fill, chance) if self.fill and number % 5 else self._branch(chance)
        )
        grid = self.puzzle.grid
        sets = {cell: marks for cell, marks in grid.letter_sets.items() if cell not in letters}
        return replace(self.puzzle, grid=replace(grid, rows=grid.filled(letters), letter_sets=sets))

    def _fill(self, chance: Random) -> Fill | None:
        problem, request = (
            self.problem,
            Request(time_limit=FILL_SECONDS, seed=chance.randrange(MAX_SEED)),
        )
        with closing(
            built(Native, problem, Run(request, self.options, cache=self.cache)).fills()
        ) as fills:  # type: ignore[type-var]
            return next(map(tuple, fills), None)

    def _patch(self, fill: Fill, chance: Random) -> dict[Cell, str]:
        """Most letters of a fill, and sometimes one other."""
        cells = [cell for cell in self.problem.cells if self.puzzle.grid[cell] == OPEN]
        row, col = chance.choice(cells or [(0, 0)])
        stretch = 3 ** chance.uniform(-1, 1)
        cells.sort(key=lambda cell: abs(cell[0] - row) * stretch + abs(cell[1] - col) / stretch)
        kept = cells[min(chance.randint(*PATCH_CELLS), len(cells) // 2 + 1) :]
        letters = {(r, c): fill[r][c] for r, c in kept}
        if cells and chance.random() < 0.4:
            other = chance.choice(cells)
            letters[row, col] = fill[other[0]][other[1]]
        return letters

    def _branch(self, chance: Random) -> dict[Cell, str]:
        """Random words on ever more sites, tightest first, as a plain search would place them."""
        letters: dict[Cell, str] = {}
        sites = chance.sample(self.problem.sites, len(self.problem.sites))
        wanted = chance.uniform(*BRANCH_SHARE) * len(self.problem.cells)
        while sites and len(letters) < wanted:
            part = self.problem.restricted(letters=letters)
            site = max(
                sites,
                key=lambda site: sum(cell in letters for cell in site.cells) / len(site.cells),
            )
            sites.remove(site)
            if not (words := part.fitting(site)):
                break
            letters.update(zip(site.cells, chance.choice(words), strict=True))

        return letters
