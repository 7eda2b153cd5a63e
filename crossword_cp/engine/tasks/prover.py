"""Branch and bound on the whole grid, which alone can show that a fill is the best."""

from collections.abc import Iterator

from crossword_cp.engine.outcomes import EXHAUSTED, FOUND
from crossword_cp.engine.search.searcher import Searcher
from crossword_cp.engine.tasks.incumbent import Incumbent


class Prover:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.is_done = searcher, False
        if not searcher.network.proves:
            searcher.state.symmetry.apply_to(searcher.network, searcher.network.givens)

    @property
    def work(self) -> int:
        return self.searcher.state.work

    def improve(self, best: Incumbent) -> Iterator[None]:
        """Until `is_done`, with pauses."""
        s = self.searcher.state
        while True:
            s.bound.target = best.score + 1
            if (outcome := self.searcher.run()) == FOUND:
                best.offer(self.searcher.take_fills()[0], s.bound.ceiling)
            self.is_done = outcome == EXHAUSTED
            yield
