"""Methods that take turns on one thread, by stride scheduling, and a race between such threads."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from crossword_cp.engine.jit.parts import U8
from crossword_cp.engine.search.searcher import NO_SCORE, SLICE, Searcher
from crossword_cp.engine.search.threads import Threads
from crossword_cp.model.run import Run

LEAST_SHARE, MOST_SHARE = 0.05, 4.0  # an exhaustive search never starves, nor starves the others
IN_SIGHT = 0.1  # a tree's end is in sight if it needs less than ten times the work so far


@dataclass
class Incumbent:
    """The best fill so far. Scores in the engine leave out the problem's base score."""

    fill: U8 = field(default_factory=lambda: np.zeros(0, np.uint8))
    score: int = NO_SCORE
    ceiling: int = -NO_SCORE  # no fill scores more
    exhausted: Searcher | None = None  # the search whose tree shows that none is better

    def offer(self, fill: U8, score: int) -> None:
        if score >= self.score:
            self.fill, self.score = fill, score


class Method(ABC):
    share = 1.0  # of the work, against the other methods' shares. It may change at any step
    delay = 0  # the work that a method with a share of 1 does before this one starts

    @abstractmethod
    def steps(self, best: Incumbent) -> Iterator[int]:
        """Improves `best`, and yields the work of each short step."""


class Portfolio:
    def __init__(self, *methods: Method) -> None:
        self.best = Incumbent()
        self._steps = {method: method.steps(self.best) for method in methods}
        self._clocks = {method: float(method.delay) for method in methods}

    def take_turn(self) -> int:
        """The method whose clock is earliest works a slice. A large share makes a slow clock."""
        method, score, work = min(self._clocks, key=self._clocks.__getitem__), self.best.score, 0
        for step in self._steps[method]:
            work += step
            if work >= SLICE or self.best.score > score:
                self._clocks[method] += work / method.share
                return work
        del self._clocks[method]
        return work


def race(portfolios: list[Portfolio], best: Incumbent, run: Run) -> Iterator[None]:
    """Gives each a thread, and yields whenever `best` has been brought up to date."""
    with Threads[Portfolio](len(portfolios)) as threads:
        idle = portfolios
        while True:
            for each in idle:
                each.best.offer(best.fill, best.score)
                threads.start(each, each.take_turn)
            idle = [threads.next_finished()[0]]
            found = idle[0].best
            best.offer(found.fill, found.score)
            best.ceiling, best.exhausted = min(best.ceiling, found.ceiling), found.exhausted
            yield
            run.tick()


def exhaustive_share(searcher: Searcher, other_work: int, least: float) -> float:
    """It gets ever more of the work once the end of its tree is in sight."""
    nearness = searcher.share_done() * (1 + other_work / max(1, searcher.state.work))
    return max(least, MOST_SHARE * nearness / IN_SIGHT if nearness > IN_SIGHT else 0)
