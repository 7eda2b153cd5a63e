"""Runs slices of several searches side by side. All bookkeeping stays on the calling thread."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TYPE_CHECKING, Generic, TypeVar

from crossword_cp.engine.search.searcher import Searcher
from crossword_cp.model.run import Run

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Member = TypeVar("Member")


class Threads(Generic[Member]):
    def __init__(self, pool: "ThreadPoolExecutor | None") -> None:
        self._pool = pool
        self._finished: SimpleQueue[tuple[Member, Callable[[], int]]] = SimpleQueue()
        self.busy = 0

    def start(self, member: Member, work: Callable[[], int]) -> None:
        self.busy += 1
        if self._pool is None:
            self._finished.put((member, work))
        else:
            future = self._pool.submit(work)
            future.add_done_callback(lambda done: self._finished.put((member, done.result)))

    def next_finished(self) -> tuple[Member, int]:
        member, outcome = self._finished.get()
        self.busy -= 1
        return member, outcome()


@contextmanager
def thread_pool(threads: int) -> Iterator["ThreadPoolExecutor | None"]:
    if threads == 1:
        yield None
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(threads) as pool:
            yield pool


def usable_threads(run: Run) -> int:
    """Far more threads than cores would only make each slice, and so the last one, take longer."""
    return min(run.threads, 2 * (os.cpu_count() or 1) + 1)


def report_effort(run: Run, searchers: Iterable[Searcher]) -> None:
    """Add what the searchers have done since the last call to the run's counters."""
    for searcher in searchers:
        nodes, failures = searcher.take_effort()
        run.nodes += nodes
        run.failures += failures
