"""High-scoring designs. A trial sweeps for a new one, and then regrows strips while that helps.

Trials differ by many points, whatever the width of the beam, so there are many narrow ones.
"""

from collections.abc import Generator, Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crossword_cp.design.problem import DesignProblem
from crossword_cp.design.solver import design_of, offer
from crossword_cp.design.sweep import TRANSPOSED, WAYS, Design, Sweeper, turned
from crossword_cp.design.vocabulary import USUAL_BETA
from crossword_cp.engine.search.portfolio import LEAST_SHARE, Incumbent, Method
from crossword_cp.engine.search.searcher import NO_SCORE, SLICE
from crossword_cp.model.grid import OPEN, Cell, Fill, beyond
from crossword_cp.patches import improve

WIDTH = 20_000  # a quarter of it loses 8 points of 180, and 7 times it gains one
GROWTH = 1.005  # from each trial to the next
STRIP_WIDTH = 0.4  # a strip's beam has this share of the width
BETA_NOISE = 0.1  # as a power of two, so that no two sweeps are the same
# The least and the greatest share of a design that is kept.
BESIDE_STRIP = (0.52, 0.75)
CORE = (0.28, 0.5)
FRESH_TRIALS = 6  # once there are so many designs, every other trial starts from a good one's core
PARENT_BIAS = 0.4  # each design is e to this power likelier to give its core than the next best
# So many strips in a row with no gain end a trial. One that beats nearly all the earlier trials
# gets up to this many more, by a steep power of the share that it beats.
IDLE_STRIPS = 4
EXTRA_STRIPS = 8
STEEPNESS = 4
CUTS = 2  # are drawn, and the one that empties the poorest cells is taken
CUTS_IF_UNFINISHED = 20  # so that one of them empties all that is unfinished
SLANTS = (0.01, 0.5)  # the deviation of a cut's slope: it is straight, or clearly slanted
PATIENCE = 3  # trials that give no design, after which the other methods get the time


class _Cut(NamedTuple):
    """A way to empty one side of a design. The better of two sorts first."""

    keeps_open_cells: bool
    emptied_worth: float
    way: int
    is_kept: NDArray[np.bool_]


class Regrowing(Method):
    """Makes trial after trial, from an empty grid or from the core of a good design."""

    delay = 4 * SLICE  # by then a tiny grid is solved

    def __init__(self, problem: DesignProblem, seed: int, memory: int) -> None:
        self.problem = problem
        self.random = Random(seed)
        self.memory = memory
        self.width = float(WIDTH)
        self.scores = [NO_SCORE]  # of the trials, after one that stands for failing
        self.pool: list[Design] = []  # the good designs, best first
        self.is_failing = False  # as where given letters need words that its vocabulary lacks

    def steps(self, best: Incumbent) -> Iterator[int]:
        """Make trials without end."""
        problem = self.problem
        while problem.rules.require and best.score == NO_SCORE:  # another method places them
            yield SLICE
        self.best = best
        self.sweeper = Sweeper(problem, self.memory)
        while True:
            parent = self._parent()
            design = yield from self._trial(parent)
            self._keep(design, parent)
            self.scores.append(design.score)
            self.width = min(self.width * GROWTH, self.sweeper.widest)
            self.is_failing = not self.pool
            has_given_up = self.is_failing and len(self.scores) > PATIENCE
            self.share = LEAST_SHARE if has_given_up else 1.0

    def _parent(self) -> Design | None:
        """Return the design whose core the next trial keeps, or None for a fresh start."""
        if len(self.pool) < FRESH_TRIALS or len(self.scores) % 2 == 0:
            return None
        rank = int(self.random.expovariate(PARENT_BIAS))
        return self.pool[min(rank, len(self.pool) - 1)]

    def _keep(self, design: Design, parent: Design | None) -> None:
        """Put a finished design in the pool. It takes its parent's place, unless it is worse."""
        if design.score == NO_SCORE or (parent and design.score < parent.score):
            return
        if parent:
            self.pool.remove(parent)
        if design not in self.pool:
            self.pool.append(design)
        self.pool.sort(key=lambda each: (-each.score, each.rows))

    def _trial(self, parent: Design | None) -> Generator[int, None, Design]:
        """Sweep for a new design, and improve it strip by strip."""
        problem = self.problem
        if parent:
            draft, way = self._cut(parent.rows, CORE)
            way ^= self.random.choice([0, TRANSPOSED])
        else:
            start = (
                design_of(problem.puzzle, self.best) if problem.rules.require else problem.grid.rows
            )
            draft = self._keeping(start, ())
            way = self.random.randrange(WAYS)
        design = yield from self._sweep(draft, way, self.width)
        return (yield from improve(design, self._regrow_strip, self._patience))

    def _patience(self, design: Design) -> float:
        """Return how many strips in a row may gain nothing."""
        beaten = sum(score < design.score for score in self.scores) / len(self.scores)
        return IDLE_STRIPS + EXTRA_STRIPS * beaten**STEEPNESS

    def _regrow_strip(self, design: Design) -> Generator[int, None, Design | None]:
        """Empty a strip and sweep it. Return the result, if it is finished and no worse."""
        draft, way = self._cut(design.rows, BESIDE_STRIP)
        new = yield from self._sweep(draft, way, STRIP_WIDTH * self.width)
        return new if new.score > NO_SCORE and new.score >= design.score else None

    def _sweep(self, draft: Fill, way: int, width: float) -> Generator[int, None, Design]:
        """Complete a draft, and offer the result if it is the best so far."""
        beta = USUAL_BETA * 2 ** self.random.gauss(0, BETA_NOISE)
        design = yield from self.sweeper.sweep(draft, way, beta, 1 + int(width))
        if design.score > self.best.score:
            offer(self.problem.puzzle, design.rows, self.best)
        return design

    def _keeping(self, rows: Fill, cells: Iterable[Cell]) -> Fill:
        """Return a draft with these cells, and the required words with the blocks at their ends."""
        grid = self.problem.grid
        kept = set(cells)
        for site, word in grid.with_rows(rows).entries(rows).items():
            if word in self.problem.rules.require:
                kept |= {*site.cells, *beyond(site.cells)}
        kept.intersection_update(grid.cells())
        return grid.filled({(row, col): rows[row][col] for row, col in kept})

    def _cut(self, rows: Fill, kept_share: tuple[float, float]) -> tuple[Fill, int]:
        """Empty a poor or unfinished strip at one side. Return the draft, and a way along it.

        Few lines are open across a strip, so the beam misses little there.
        """
        merits = self.sweeper.vocabulary.merits
        is_open = np.array([[mark == OPEN for mark in row] for row in rows])
        worth = np.zeros(is_open.shape)
        for site, word in self.problem.grid.with_rows(rows).entries(rows).items():
            for cell in site.cells:
                worth[cell] += merits.get(word, 0) / len(word)
        cuts = []
        for _ in range(CUTS_IF_UNFINISHED if is_open.any() else CUTS):
            way = self.random.randrange(WAYS)
            is_kept = self._one_side(is_open.shape, way, kept_share)
            cuts.append(_Cut(bool(is_open[is_kept].any()), worth[~is_kept].mean(), way, is_kept))
        cut = min(cuts, key=lambda cut: (cut.keeps_open_cells, cut.emptied_worth))
        cells = ((row, col) for row, col in np.argwhere(cut.is_kept).tolist())
        return self._keeping(rows, cells), cut.way

    def _one_side(
        self, shape: tuple[int, ...], way: int, share: tuple[float, float]
    ) -> NDArray[np.bool_]:
        """Return which cells lie on one side of a random line along a sweep of this way."""
        is_kept = np.zeros(shape, np.bool_)
        down, across = np.indices(turned(is_kept, way).shape)
        slant = self.random.gauss(0, self.random.choice(SLANTS))
        height = self.random.choice([-1, 1]) * down + slant * across
        turned(is_kept, way)[:] = height < np.quantile(height, self.random.uniform(*share))
        return is_kept
