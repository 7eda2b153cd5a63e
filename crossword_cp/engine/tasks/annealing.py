"""Large-neighbourhood search: keep most of a fill, and refill one patch as well as possible."""

import random

import numpy as np

from crossword_cp.engine.jit.parts import I64, U8
from crossword_cp.engine.outcomes import FOUND, PAUSED
from crossword_cp.engine.search.searcher import SLICE, Searcher

MOVE_WORK = 1_000_000
COOLING_MOVES = 500  # after these, the search is heated again


class Improver:
    """Simulated annealing in which each move is a small branch and bound."""

    def __init__(self, searcher: Searcher, seed: int, fill: U8, score: int) -> None:
        self.searcher, self.network = searcher, searcher.network
        self.random = random.Random(seed)
        self.fill = self.best_fill = fill
        self.score = self.best_score = score
        s = searcher.state
        self.centres = np.argwhere(
            s.domains.allowed[s.network.cell_lane] & (s.domains.allowed[s.network.cell_lane] - 1)
        )[:, 0]
        self.places = np.repeat(self.network.positions, self.network.lexicon.alphabet.digits, 0)
        self.spread = self.network.lexicon.spread
        self.patch = min(
            25.0, float(s.network.cells)
        )  # in cells; grows while patches are solved in time
        self.moves = 0

    def run(self) -> int:
        until = self.searcher.state.work + SLICE
        while len(self.centres) and self.searcher.state.work < until:
            self._move()
        return PAUSED

    def _move(self) -> None:
        s, chance = self.searcher.state, self.random
        centre = chance.choice(self.centres)
        masks = np.uint32(1) << self.fill
        patch = self._patch_around(centre)
        masks[patch] = self.network.givens[patch]
        masks[centre] &= ~(np.uint32(1) << self.fill[centre])  # or the same fill would come back
        self.searcher.rewind(masks)
        self.moves += 1
        heat = self.spread * (1 - self.moves % COOLING_MOVES / COOLING_MOVES)
        s.bound.target = self.score - int(heat * chance.expovariate(1))
        until = s.work + MOVE_WORK
        while (outcome := self.searcher.run(until - s.work)) == FOUND:
            self.fill, self.score = self.searcher.take_fills()[0], s.bound.ceiling
            s.bound.target = self.score + 1
            if self.score > self.best_score:
                self.best_fill, self.best_score = self.fill, self.score
        self.patch = min(
            max(self.patch * (0.99 if outcome == PAUSED else 1.02), 4.0), s.network.cells
        )
        s.work += 50_000  # for the Python above

    def _patch_around(self, centre: int) -> I64:
        """The cells nearest the centre, in an ellipse of random proportions."""
        stretch = 2 ** self.random.uniform(-1.5, 1.5)
        offset = self.places - self.places[centre]
        distance = offset**2 @ np.array([stretch, 1 / stretch])
        size = max(1, int(self.patch * self.random.uniform(0.6, 1.4)))
        return np.argsort(distance, kind="stable")[:size]
