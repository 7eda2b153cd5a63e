"""Listing or counting every fill, on any number of threads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from crossword_cp.engine.jit.parts import U8, U32
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.threads import Threads, report_effort, thread_pool, usable_threads
from crossword_cp.engine.tasks.first_fill import first_fill
from crossword_cp.model.run import Run

BATCH = 256
LONG_SLICE = 8 * SLICE  # a thread stands still each time that it reports back
# With more open sites than this, a search without restarts can wander for hours before its first
# fill. So one is found first, and the exhaustive search is steered through it.
WIDE_OPEN = 24


@dataclass
class Subtree:
    """The subtree that one searcher is working on."""

    searcher: Searcher
    masks: U32
    share: float = 0.0  # of the whole tree
    left: float = 0.0


def all_fills(network: Network, run: Run) -> Iterator[U8]:
    """Batches of fills. When not `listing`, only the first; the rest go to `run.unlisted`."""
    listing = run.task == "all"
    batch = min(BATCH, run.request.max_fills or BATCH) if listing else 1
    parts = []
    for _ in range(usable_threads(run)):
        searcher = Searcher(network, run.request.seed, exhaustive=True, batch=batch)
        if not searcher.settle_root(run.tick):
            return
        parts.append(Subtree(searcher, network.givens))
    if run.request.max_fills or np.count_nonzero(searcher.state.domains.size > 1) > WIDE_OPEN:
        guide = first_fill(network, run)
        if guide is None:
            return
        parts[0].searcher.follow(guide[0])
    yield from _explore(parts, run, listing=listing)


def _explore(parts: list[Subtree], run: Run, *, listing: bool) -> Iterator[U8]:
    shown_one = False
    with thread_pool(len(parts)) as pool:
        threads: Threads[Subtree] = Threads(pool)
        part, *idle = parts
        part.share = part.left = 1.0
        threads.start(part, partial(part.searcher.run, SLICE // 10))
        while threads.busy:
            part, outcome = threads.next_finished()
            searcher = part.searcher
            report_effort(run, [searcher])
            fills, count = searcher.take_fills(), searcher.take_count()
            if not listing:
                fills = fills[: 0 if shown_one else 1]
                shown_one = shown_one or count > 0
                searcher.state.fills.room = 0 if shown_one else 1
                run.unlisted += count - len(fills)
            if outcome == EXHAUSTED:
                part.left = 0.0
                idle.append(part)
                for other in parts:
                    other.searcher.hurry()  # so that it shares its work at once
            else:
                while idle and _split(part, idle[-1]):
                    helper = idle.pop()
                    threads.start(helper, helper.searcher.run)
                part.left = part.share * (1 - searcher.share_done())
                # Short slices while a thread waits for work, long ones otherwise.
                threads.start(part, partial(searcher.run, SLICE // 10 if idle else LONG_SLICE))
            run.share_done = 1 - sum(each.left for each in parts)
            if len(fills):
                yield fills
            if threads.busy:
                run.tick()


def _split(giver: Subtree, taker: Subtree) -> bool:
    gift = giver.searcher.give_away(giver.masks)
    if gift is None:
        return False
    taker.masks, share = gift
    taker.share = taker.left = giver.share * share
    taker.searcher.rewind(taker.masks)
    return True
