"""P-99, method one: at each step, work out every site's candidates afresh.

A site's *candidates* are the unused words that agree with the letters already on it. Take the site
with the fewest, try each in turn, and go on with the other sites. A dead end shows one step late,
as a site with no candidates, which is then the site with the fewest.
"""

from collections.abc import Iterator

from crossword_cp.backends.base import Backend
from crossword_cp.backends.board import Board, Search, depth_first
from crossword_cp.model.grid import Fill, Site


class Backtrack(Backend):
    def build(self) -> None:
        self.board = Board(self.puzzle, self.run)

    def fills(self) -> Iterator[Fill]:
        return depth_first(self.search(list(self.puzzle.sites)), self.run)

    def search(self, remaining: list[Site]) -> Search:
        board = self.board
        if not remaining:
            yield board.fill()
            return
        # min() keeps the first of equals, so ties go by site order.
        fewest = min(range(len(remaining)), key=lambda n: board.matching(remaining[n]).bit_count())
        site = remaining.pop(fewest)
        candidates = board.matching(site)
        self.run.failures += not candidates
        for word, copy in board.index.distinct(site.length, candidates):
            self.run.nodes += 1
            with board.placed(site, word, copy):
                yield self.search(remaining)
        remaining.insert(fewest, site)
