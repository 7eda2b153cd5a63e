"""The root of a worker's processes. It runs no backend code, so it can always clean up.

    runner -> guard -> supervisor (backend preloaded) -> one child per run

When the runner or the supervisor is gone, however that came about, it kills the rest.
"""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue

import psutil

from crossword_cp.running.isolation import processes

POLL_SECONDS = 0.1


def main(runner: int) -> None:
    tempfile.tempdir = scratch = tempfile.mkdtemp(prefix="crossword-cp-")
    # Not an Event, whose lock a second signal would find taken by the first.
    dismissals: SimpleQueue[int] = SimpleQueue()
    signal.signal(signal.SIGTERM, lambda number, _frame: dismissals.put(number))

    def watch(is_needed: Callable[[], bool]) -> None:
        while is_needed():
            with contextlib.suppress(Empty):
                dismissals.get(timeout=POLL_SECONDS)
                break
        processes.kill_descendants()
        shutil.rmtree(scratch, ignore_errors=True)
        if hasattr(os, "killpg"):
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(0)

    if not hasattr(os, "fork"):
        threading.Thread(target=watch, args=[psutil.Process(runner).is_running]).start()
        _supervise()
    processes.adopt_orphans()
    if supervisor := os.fork():
        # The runner learns of the supervisor's death when the last copy of its pipe closes.
        os.close(0)
        os.close(1)
        watch(lambda: os.getppid() == runner and not os.waitpid(supervisor, os.WNOHANG)[0])
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    processes.die_with_parent()
    _supervise()


def _supervise() -> None:
    from crossword_cp.running.isolation.supervisor import serve

    try:
        serve()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
