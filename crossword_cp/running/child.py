"""The process in which a backend runs. It tells the supervisor all that a listener would hear."""

import contextlib
import os
import sys
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any

from crossword_cp.backends.base import BackendFactory
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.result import Result
from crossword_cp.model.run import Request
from crossword_cp.running import processes
from crossword_cp.running.execute import Listener, execute
from crossword_cp.running.spec import BackendSpec, load_backend

Job = tuple[Puzzle, Request]


class _Relay(Listener):
    def __init__(self, connection: "Connection[Any, Any]") -> None:
        self.send = connection.send

    def on_note(self, message: str) -> None:
        self.send(("on_note", message))

    def on_fill(self, fill: Fill, score: int) -> None:
        self.send(("on_fill", fill, score))

    def on_progress(self, so_far: Result, share_done: float | None) -> None:
        self.send(("on_progress", so_far, share_done))

    def on_clock(self, seconds_left: float) -> None:
        self.send(("on_clock", seconds_left))


def work(
    connection: "Connection[Any, Any]",
    spec: BackendSpec,
    factory: BackendFactory | None,
    job: Job,
    foreign_descriptors: Sequence[int],
) -> None:
    """Run the job, then any that follow. `factory` is None where the platform cannot fork."""
    processes.die_with_parent()
    for descriptor in foreign_descriptors:
        os.close(descriptor)
    relay = _Relay(connection)
    factory = factory or load_backend(spec, relay.on_note)
    while True:
        wall, cpu = time.perf_counter(), processes.cpu_seconds()
        result = execute(spec, factory, *job, relay)
        result.stats.update(
            wall_seconds=time.perf_counter() - wall,
            cpu_seconds=processes.cpu_seconds() - cpu,
            peak_bytes=processes.peak_bytes(),
        )
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
        connection.send(("result", result))
        job = connection.recv()
