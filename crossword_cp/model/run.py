"""What a backend is asked to do, and the clock and counters that it works under."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

Task = Literal["first", "count", "all", "best"]


class OutOfTimeError(Exception):
    """The time limit has passed."""


class UnsupportedError(Exception):
    """The backend cannot express this puzzle or task."""


class WrongAnswerError(Exception):
    """The backend's answer breaks the rules."""


@dataclass(frozen=True)
class Request:
    task: Task = "first"
    max_fills: int | None = None  # only with "all"
    time_limit: float | None = None
    memory_limit: int | None = None
    seed: int = 0
    threads: int = 1


@dataclass
class Run:
    """One attempt by one backend, which keeps the counters current and calls `tick` often."""

    request: Request
    nodes: int = 0
    failures: int = 0
    unlisted: int = 0  # fills that were counted without being yielded
    bound: int | None = None  # no fill scores more
    share_done: float | None = None
    answered_by: str | None = None
    build_seconds: float = 0.0  # the rest of the elapsed time is search
    cache: dict[Any, Any] = field(default_factory=dict)  # may outlive the run, to reuse an index
    _origin: float = field(default_factory=time.perf_counter)
    _stopped_at: float | None = None

    def elapsed(self) -> float:
        return (self._stopped_at or time.perf_counter()) - self._origin

    def time_left(self) -> float:
        limit = self.request.time_limit
        return math.inf if limit is None else limit - self.elapsed()

    def tick(self) -> None:
        if self.time_left() < 0:
            raise OutOfTimeError

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For imports, compilation and files, which neither the timings nor the limit cover."""
        stopped = self._stopped_at = time.perf_counter()
        try:
            yield
        finally:
            self._origin += time.perf_counter() - stopped
            self._stopped_at = None

    def note(self, message: str) -> None:
        """Tell the user something, if anyone listens."""
