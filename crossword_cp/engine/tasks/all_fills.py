"""Listing or counting every fill, on any number of threads."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from crossword_cp.engine.jit.parts import U8
from crossword_cp.engine.network import Network
from crossword_cp.engine.search.regions import JOINED, split_regions
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.subtrees import Explorer, Subtree
from crossword_cp.engine.search.threads import Threads, report_effort, thread_pool, usable_threads
from crossword_cp.engine.tasks.first_fill import first_fill
from crossword_cp.engine.tasks.proving import write_proof
from crossword_cp.model.run import Run

BATCH = 256
LONG_SLICE = 8 * SLICE  # a thread stands still each time that it reports back
# With more open sites than this, a search without restarts can wander for hours before its first
# fill. So one is found first, and the exhaustive search is steered through it.
WIDE_OPEN = 24


def all_fills(network: Network, run: Run) -> Iterator[U8]:
    """Batches of fills. For a count, only the first; the rest go to `run.unlisted`."""
    census = Census(network, run)
    if not census.is_alive:
        return write_proof(census.first.searcher, run)
    searcher = census.first.searcher
    is_wide = np.count_nonzero(searcher.state.domains.size > 1) > WIDE_OPEN
    if is_wide or run.request.max_fills or census.is_split:
        guide = first_fill(network, run)
        if guide is None:
            return None
        searcher.follow(guide[0])
        if run.task == "count":
            yield census.show(guide)
    census.waiting = [Subtree(network.givens)]
    yield from census.explore()
    return write_proof(searcher, run)


class Census:
    """The subtrees that are still to be searched, and the threads that search them."""

    def __init__(self, network: Network, run: Run) -> None:
        self.network, self.run, self.is_listing = network, run, run.task == "all"
        self.batch = min(BATCH, run.request.max_fills or BATCH) if self.is_listing else 1
        self.multiplies = network.is_on("regions") and not (
            self.is_listing or network.proves or network.problem.max_shared_substring
        )
        self.waiting: list[Subtree] = []
        self.explorers: list[Explorer] = []
        self.count, self.has_shown = 0, False
        self.first, self.is_alive = self._explorer()
        self.is_split = (
            self.is_alive and self.multiplies and split_regions(self.first.searcher.state) != JOINED
        )

    def _explorer(self) -> tuple[Explorer, bool]:
        searcher = Searcher(self.network, self.run.seed, exhaustive=True, batch=self.batch)
        self.explorers.append(Explorer(searcher))
        return self.explorers[-1], searcher.settle_root(self.run.tick)

    def show(self, fills: U8) -> U8:
        self.has_shown = True
        return fills[:1]

    def remaining(self) -> list[Subtree]:
        """Between two calls of `explore`."""
        begun = (each.untried() for each in self.explorers if each.subtree)
        return self.waiting + [
            subtree for branches in begun for _, _, parts in branches for subtree in parts
        ]

    def explore(self, seconds: float = math.inf) -> Iterator[U8]:
        """Until all is done, or else until every thread has paused after that long."""
        run, size = self.run, 1 if self.network.proves else usable_threads(self.run)
        self.until, running = run.elapsed() + seconds, set[Explorer]()
        with thread_pool(size) as pool:
            threads: Threads[Explorer] = Threads(pool)
            while True:
                if run.elapsed() < self.until:
                    self._hand_out(running, size)
                    # Short slices while a thread waits for work, long ones otherwise.
                    is_full = len(self._busy(running)) == size
                    for each in self.explorers:
                        if each.subtree and each not in running:
                            s = each.searcher.state
                            if self.has_shown:
                                s.fills.room, s.regions.is_on = 0, self.multiplies
                            running.add(each)
                            threads.start(
                                each, partial(each.run, LONG_SLICE if is_full else SLICE // 10)
                            )
                if not running:
                    return
                explorer, _ = threads.next_finished()
                running.remove(explorer)
                yield from self._collect(explorer)
                if not (explorer.subtree or self.waiting):
                    for other in running:
                        other.searcher.hurry()  # so that it shares its work at once
                if running or self.waiting or explorer.subtree:
                    run.tick()

    def _busy(self, running: set[Explorer]) -> set[Explorer]:
        return running | {each for each in self.explorers if each.subtree}

    def _hand_out(self, running: set[Explorer], size: int) -> None:
        while len(self._busy(running)) < size:
            gifts = (e.give_away() for e in self.explorers if e.subtree and e not in running)
            self.waiting = self.waiting or next(filter(None, gifts), [])
            if not self.waiting:
                return
            idle = set(self.explorers) - self._busy(running)
            explorer = idle.pop() if idle else self._explorer()[0]
            explorer.uses_symmetry = not (self.is_listing or self.network.proves or self.is_split)
            explorer.begin(self.waiting.pop())

    def _collect(self, explorer: Explorer) -> Iterator[U8]:
        run, fills = self.run, explorer.searcher.take_fills()
        report_effort(run, [explorer.searcher])
        self.count += explorer.take_count()
        left = sum(each.share for each in self.waiting) + sum(
            e.share_left() for e in self.explorers
        )
        run.share_done = max(0.0, 1 - left)
        if self.is_listing:
            yield from [fills] * bool(len(fills))
            return
        run.unlisted = max(0, self.count - 1)
        if len(fills) and not self.has_shown:
            yield self.show(fills)
