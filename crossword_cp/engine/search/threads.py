"""Runs slices of several searches side by side. All bookkeeping stays on the calling thread."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from queue import SimpleQueue
from typing import Generic, TypeVar

from crossword_cp.model.run import Run

Member = TypeVar("Member")


class Threads(ExitStack, Generic[Member]):
    def __init__(self, size: int) -> None:
        super().__init__()
        self._finished: SimpleQueue[tuple[Member, Callable[[], int]]] = SimpleQueue()
        self._pool = None
        if size > 1:
            from concurrent.futures import ThreadPoolExecutor

            self._pool = self.enter_context(ThreadPoolExecutor(size))

    def start(self, member: Member, work: Callable[[], int]) -> None:
        if self._pool is None:
            self._finished.put((member, work))
        else:
            future = self._pool.submit(work)
            future.add_done_callback(lambda done: self._finished.put((member, done.result)))

    def next_finished(self) -> tuple[Member, int]:
        member, outcome = self._finished.get()
        return member, outcome()


def usable_threads(run: Run) -> int:
    """Far more threads than cores would only make each slice, and so the last one, take longer."""
    is_repeatable = run.observer or run.request.node_limit
    return 1 if is_repeatable else min(run.threads, 2 * (os.cpu_count() or 1) + 1)
