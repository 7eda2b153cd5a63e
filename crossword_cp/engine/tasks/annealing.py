"""Simulated annealing, in which each move refills one small patch by branch and bound."""

import itertools
from collections.abc import Iterator
from random import Random

import numpy as np

from crossword_cp.engine.outcomes import FOUND, PAUSED
from crossword_cp.engine.search.searcher import Searcher
from crossword_cp.engine.tasks.incumbent import NO_SCORE, Incumbent, patch_around

MOVE_WORK = 1_000_000
HEAT = 1.0
COOLING_MOVES = 500  # after these, the search is heated again


class Annealer:
    def __init__(self, searcher: Searcher, seed: int) -> None:
        self.searcher, self.network, self.chance = searcher, searcher.network, Random(seed)
        searcher.state.log.allocate(0, "entries")  # its moves are no part of any proof
        letters = searcher.open_letters()
        self.centres = np.flatnonzero(letters & (letters - 1))
        self.places = np.repeat(self.network.positions, self.network.lexicon.digits, 0)
        self.patch = min(25.0, len(self.places))  # in cells; grows while patches are solved in time

    @property
    def work(self) -> int:
        return self.searcher.state.work

    def improve(self, best: Incumbent) -> Iterator[None]:
        """For ever, with pauses."""
        current, record = Incumbent(), NO_SCORE
        for move in itertools.count():
            if best.score > record:  # another method has got further
                current = Incumbent(best.fill, best.score)
            heat = HEAT * self.network.lexicon.spread * (1 - move % COOLING_MOVES / COOLING_MOVES)
            self._move(current, current.score - int(heat * self.chance.expovariate(1)))
            best.offer(current.fill, current.score)
            record = best.score
            yield

    def _move(self, current: Incumbent, target: int) -> None:
        s, chance = self.searcher.state, self.chance
        centre, masks = chance.choice(self.centres), np.uint32(1) << current.fill
        size = max(1, int(self.patch * chance.uniform(0.6, 1.4)))
        patch = patch_around(self.places, centre, size, chance)
        masks[patch] = self.network.givens[patch]
        masks[centre] &= ~(np.uint32(1) << current.fill[centre])  # or the same fill would come back
        self.searcher.rewind(masks)
        s.bound.target, until = target, s.work + MOVE_WORK
        while (outcome := self.searcher.run(until - s.work)) == FOUND:
            current.fill, current.score = self.searcher.take_fills()[0], s.bound.ceiling
            s.bound.target = current.score + 1
        self.patch *= 0.99 if outcome == PAUSED else 1.02
        self.patch = min(max(self.patch, 4.0), len(self.places))
        s.work += 50_000  # for the Python above
