"""P-99, method two: keep every site's candidates, and look ahead after each word.

A site's *domain* is the words that agree with the letters on it. Placing a word narrows only the
domains of the sites that cross it. If any site is left without a candidate, the word is taken back
at once. The order of search is that of method one, so both find the same fills in the same order.
"""

from collections.abc import Iterator

from crossword_cp.backends.base import Backend
from crossword_cp.backends.board import Board, Search, depth_first
from crossword_cp.model.grid import Fill, crossings
from crossword_cp.model.index import WordSet


class Forward(Backend):
    def build(self) -> None:
        self.board, self.sites = Board(self.puzzle, self.run), self.puzzle.sites
        self.lengths = [site.length for site in self.sites]
        self.domains = [self.board.matching(site) for site in self.sites]
        # For each site: the position of a crossing, the other site, and its words by letter there.
        self.crossers: list[list[tuple[int, int, dict[str, WordSet]]]] = [[] for _ in self.sites]
        having = self.board.index.having
        for one, here, other, there in crossings(self.sites):
            self.crossers[one].append((here, other, having[self.lengths[other]][there]))
            self.crossers[other].append((there, one, having[self.lengths[one]][here]))

    def fills(self) -> Iterator[Fill]:
        return depth_first(self.search(list(range(len(self.sites)))), self.run)

    def candidates(self, site: int) -> WordSet:
        return self.domains[site] & self.board.unused[self.lengths[site]]

    def search(self, remaining: list[int]) -> Search:
        board = self.board
        if not remaining:
            yield board.fill()
            return
        fewest = min(range(len(remaining)), key=lambda n: self.candidates(remaining[n]).bit_count())
        site = remaining.pop(fewest)
        before = {other: self.domains[other] for _, other, _ in self.crossers[site]}
        for word, copy in board.index.distinct(self.lengths[site], self.candidates(site)):
            self.run.nodes += 1
            for position, other, having in self.crossers[site]:
                self.domains[other] = before[other] & having.get(word[position], 0)
            with board.placed(self.sites[site], word, copy):
                if all(map(self.candidates, remaining)):
                    yield self.search(remaining)
                else:
                    self.run.failures += 1
                    self.run.tick()
        for other, domain in before.items():
            self.domains[other] = domain
        remaining.insert(fewest, site)
