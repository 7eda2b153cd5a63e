"""The CPU time of this process and of all that it has started."""

import contextlib
import os
import time
from collections.abc import Iterable

import psutil

CENSUS_SECONDS = 0.05  # between two looks at the running children
CENSUS_SHARE = 0.02  # of the time; on a machine with many processes the looks are rarer


class CpuClock:
    def __init__(self) -> None:
        self._ended, self._running, self._next_census = -1.0, 0.0, 0.0
        self._own_cost = self._latest = 0.0

    def __call__(self) -> float:
        times, now = os.times(), time.perf_counter()
        ended = times.children_user + times.children_system
        if ended != self._ended or now > self._next_census:
            before = time.thread_time()
            self._ended, self._running = ended, cpu_seconds(psutil.Process().children(True))
            self._own_cost += (cost := time.thread_time() - before)
            self._next_census = now + max(CENSUS_SECONDS, cost / CENSUS_SHARE)
        total = time.process_time() - self._own_cost + ended + self._running
        self._latest = max(self._latest, total)
        return self._latest


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """With that of the children which they have waited for."""
    total = 0.0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total
