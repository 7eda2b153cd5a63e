"""Listing or counting every fill, on any number of threads."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from crossword_cp.engine.chains.counting import count_paths
from crossword_cp.engine.jit.parts import U8, U32
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED
from crossword_cp.engine.search.explorer import Explorer
from crossword_cp.engine.search.pieces import Piece
from crossword_cp.engine.search.regions import JOINED, split_regions
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.threads import Threads, usable_threads
from crossword_cp.engine.tasks.first_fill import first_fills
from crossword_cp.engine.tasks.proving import write_proof
from crossword_cp.model.run import Run

BATCH = 256  # fills; Python's cost for each batch is then lost in its cost for each fill
LONG_SLICE = 8 * SLICE  # a thread stands still each time that it reports back
# With more open sites than this, a search without restarts can wander for hours before its first
# fill. So one is found first, and the exhaustive search is steered through it.
WIDE_OPEN = 24
CHAIN_DELAY = 20 * SLICE  # a count that ends sooner would only be slowed by trying that method


def all_fills(network: Network, run: Run) -> Iterator[U8]:
    """Batches of fills. For a count, only the first; the rest go to `run.unlisted`."""
    root, earlier = Piece().opened(), run.unlisted
    enumeration = Enumeration(network, run, [root])
    searcher = enumeration.explorers[0].searcher
    is_wide = np.count_nonzero(searcher.state.domains.size > 1) > WIDE_OPEN
    if enumeration.is_alive and (is_wide or run.request.max_fills or enumeration.is_split):
        if (guide := next(first_fills(network, run), None)) is None:
            return
        enumeration.follow(np.uint32(1) << guide[0])
        if run.task == "count":
            yield guide
    tries_chain = run.task == "count" and network.is_on("chains") and not network.proves
    for batch in enumeration.explore():
        if run.task == "count":
            run.unlisted = earlier + max(0, root.fills - 1)
        if len(batch):
            yield batch
        if tries_chain and root.fills and root.unfinished and searcher.state.work > CHAIN_DELAY:
            if count := count_paths(network):
                run.unlisted = earlier + count - 1
                return
            tries_chain = False
    write_proof(searcher, run)


class Enumeration:
    """The pieces that wait to be searched, and the threads that search them."""

    def __init__(self, network: Network, run: Run, waiting: list[Piece]) -> None:
        self.network, self.run, self.is_listing = network, run, run.task == "all"
        self.batch = (
            min(BATCH, run.request.max_fills or BATCH)
            if self.is_listing and not run.observer
            else 1
        )
        self.multiplies = network.is_on("regions") and not (
            self.is_listing or network.proves or network.resources
        )
        self.waiting, self.explorers = waiting, list[Explorer]()
        self.wants_fills = True  # a count wants only one
        self.is_alive = self._add_explorer() and not network.starved
        state = self.explorers[0].searcher.state
        self.is_split = self.is_alive and self.multiplies and split_regions(state) != JOINED

    def _add_explorer(self) -> bool:
        searcher = Searcher(self.network, self.run.seed, batch=self.batch)
        self.explorers.append(Explorer(searcher))
        is_alive = searcher.settle(self.run.tick)
        searcher.push()
        return is_alive

    def follow(self, fill: U32) -> None:
        """The caller has a fill, as masks, and the search goes through that first."""
        self.explorers[0].searcher.follow(fill)
        self.wants_fills = self.is_listing

    def explore(self, seconds: float = math.inf) -> Iterator[U8]:
        """The fills of each slice. After that long, or at `until`, all that is left is waiting."""
        run, size = self.run, 1 if self.network.proves else usable_threads(self.run)
        self.until, running = run.elapsed() + seconds, set[Explorer]()
        while self.waiting and not self.is_alive:
            self.waiting.pop().finish()
        with Threads[Explorer](size) as threads:
            while True:
                if run.elapsed() < self.until:
                    self._hand_out(running, size)
                    busy = [each for each in self.explorers if each.piece]
                    work = LONG_SLICE if len(busy) == size else SLICE // 10  # a thread is waiting
                    for each in set(busy) - running:
                        if not self.wants_fills:
                            each.searcher.only_count(by_regions=self.multiplies)
                        running.add(each)
                        threads.start(each, partial(each.run, work))
                if not running:
                    break
                explorer, outcome = threads.next_finished()
                running.remove(explorer)
                yield self._collect(explorer, outcome)
                if not (explorer.piece or self.waiting):
                    for other in running:
                        other.searcher.hurry()  # so that it shares its work at once
                if running or self.waiting or explorer.piece:
                    run.tick()
        self.waiting += (leaf for each in self.explorers if each.piece for leaf in each.suspend())

    def _hand_out(self, running: set[Explorer], size: int) -> None:
        for each in self.explorers:
            is_short = not self.waiting and sum(bool(e.piece) for e in self.explorers) < size
            if is_short and each.piece and each not in running:
                self.waiting += each.suspend()
        while self.waiting and sum(bool(each.piece) for each in self.explorers) < size:
            if (piece := self.waiting.pop()).is_moot:
                piece.finish()
                continue
            if all(each.piece for each in self.explorers):
                self._add_explorer()
            is_plain = self.is_listing or self.network.proves or self.is_split
            next(e for e in self.explorers if not e.piece).begin(piece, uses_symmetry=not is_plain)

    def _collect(self, explorer: Explorer, outcome: int) -> U8:
        assert explorer.piece
        fills = explorer.searcher.take_fills()[: None if self.wants_fills else 0]
        explorer.piece.add(explorer.count)
        explorer.count = 0
        if outcome == EXHAUSTED:
            explorer.close()
        shares = [*(each.share for each in self.waiting), *map(Explorer.share_left, self.explorers)]
        self.run.share_done = max(0.0, 1 - sum(shares))
        self.wants_fills &= self.is_listing or not len(fills)
        return fills
