"""Keeping track of child processes, with what each platform offers."""

import contextlib
import ctypes
import os
import signal
import sys
import time
from collections.abc import Collection
from pathlib import Path

import psutil

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def die_with_parent() -> None:
    """On Linux. Elsewhere the guard's sweep of the process group does it."""
    _prctl(_PR_SET_PDEATHSIG, getattr(signal, "SIGKILL", 9))


def adopt_orphans() -> None:
    """On Linux, so that a process that detaches itself is still found among our descendants."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def kill_descendants(spare: Collection[psutil.Process] = ()) -> None:
    for _ in range(50):  # again, for those that were forked meanwhile
        doomed = [process for process in descendants() if process not in spare]
        if not doomed:
            return
        for process in doomed:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(doomed, timeout=0.1)


def resident_bytes(processes: Collection[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def memory_at_hand(root: Path = Path("/")) -> int:
    """The machine's, or less if a control group says so, as in a container or a batch job."""
    limits, groups = [psutil.virtual_memory().total], root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, name = line.split(":", 2)
        folder, file = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        group = Path(name.lstrip("/"))
        for level in [group, *group.parents] if controllers in ("", "memory") else ():
            with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
                limits.append(int((root / "sys/fs/cgroup" / folder / level / file).read_text()))
    return min(limits)


def cpu_seconds() -> float:
    """Of this process and of the children that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def peak_bytes() -> int:
    """The highest resident size of this process, or of any child that it has waited for."""
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return max(usage.ru_maxrss for usage in usages) * (1 if sys.platform == "darwin" else 1024)


def describe_exit(code: int | None) -> str:
    if code is not None and code < 0:
        with contextlib.suppress(ValueError):
            return f"was killed by {signal.Signals(-code).name}"
    return f"exited with code {code}"
