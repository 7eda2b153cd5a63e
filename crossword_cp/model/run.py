"""What a backend is asked to do, and the clock and counters that it works under."""

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, Protocol

from crossword_cp.model.arguments import settle_whole_numbers
from crossword_cp.model.errors import InputError, OutOfTimeError
from crossword_cp.model.grid import Cell
from crossword_cp.model.proof import Proof
from crossword_cp.model.slot import Slot

Task = Literal["first", "count", "all", "best"]
Clock = Literal["wall", "cpu"]
WALL_PER_CPU_SECOND = 10  # a run that gets less of a core than this is taken to be asleep


@dataclass(frozen=True)
class Request:
    """What is asked of one run: the task, its limits, and where any extra output goes."""

    task: Task = "first"
    max_fills: int | None = None  # only with "all"
    time_limit: float | None = None
    memory_limit: int | None = None
    seed: int = 0
    threads: int = 1
    proof: str | None = None  # the file to write one to
    max_steps: int | None = None  # the search is traced, for this many steps at most
    checkpoint: str | None = None  # the folder in which a count or a list saves its progress
    scheduler: str | None = None  # the address of a Dask scheduler, to share that search out
    node_limit: int | None = None
    clock: Clock = "wall"

    def __post_init__(self) -> None:
        settle_whole_numbers(self, ["max_fills", "memory_limit", "seed", "threads", "node_limit"])
        if not isinstance(self.time_limit, Real | None):
            raise InputError("the time limit is a number of seconds")
        if self.time_limit is not None:
            object.__setattr__(self, "time_limit", float(self.time_limit))

    @property
    def is_long(self) -> bool:
        """Return whether the search is saved as it goes, or shared out over a cluster."""
        return bool(self.checkpoint or self.scheduler)


Candidates = Mapping[Slot, Collection[str]]


class Observer(Protocol):
    """Whatever is told each step of a search, as for a trace."""

    def step(
        self, event: str, at: Slot | Cell | None = None, word: str = "", why: str = ""
    ) -> None:
        """Take note of one event."""

    def revised(self, candidates: Candidates) -> None:
        """Take note that these sites' candidates have changed."""


@dataclass
class Run:
    """One attempt by one backend, which keeps the counters current and calls `tick` often."""

    request: Request
    options: Mapping[str, str] = field(default_factory=dict)
    observer: Observer | None = None
    proof: Proof | None = None  # if one is asked for
    nodes: int = 0
    failures: int = 0
    revisions: int = 0
    unlisted: int = 0  # fills that were counted without being yielded
    bound: int | None = None  # no fill scores more
    share_done: float | None = None
    answered_by: str | None = None
    origins: set[str] = field(default_factory=set)  # what the answer rests on
    build_seconds: float = 0.0  # the rest of the elapsed time is search
    cache: dict[Any, Any] = field(default_factory=dict)  # may outlive the run, to reuse an index
    counters: Counter[str] = field(default_factory=Counter)  # the backend's own
    now: Callable[[], float] = time.perf_counter
    _stopped_at: float | None = None

    def __post_init__(self) -> None:
        self._origin = self.now()
        self.task = self.request.task
        self.seed = self.request.seed
        self.threads = self.request.threads

    def elapsed(self) -> float:
        """Return the seconds on the run's clock."""
        now = self.now() if self._stopped_at is None else self._stopped_at
        return now - self._origin

    def time_left(self) -> float:
        """Return the seconds until the time limit, which are infinite without one."""
        limit = self.request.time_limit
        return math.inf if limit is None else limit - self.elapsed()

    def nodes_left(self) -> int:
        """Return how many more nodes the node limit allows."""
        return (self.request.node_limit or 2**60) - self.nodes

    def tick(self) -> None:
        """Give up, by raising OutOfTimeError, if a limit has passed."""
        if self.time_left() < 0 or self.nodes_left() < 0:
            raise OutOfTimeError

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Stop the clock within this block, as for imports and compilation."""
        stopped = self.now()
        self._stopped_at = stopped
        try:
            yield
        finally:
            self._origin += self.now() - stopped
            self._stopped_at = None

    @contextmanager
    def building(self) -> Iterator[None]:
        """Count this block as build time, as for a model that is built during the search."""
        started = self.own_seconds()
        try:
            yield
        finally:
            self.build_seconds += self.own_seconds() - started

    def own_seconds(self) -> float:
        """Return the backend's time so far, which is its build and its search."""
        return self.elapsed()

    def note(self, message: str) -> None:
        """Tell the user something, if anyone listens."""

    def revise(self, candidates: Candidates) -> None:
        """Report that these sites' candidates were worked out or narrowed."""
        self.revisions += len(candidates)
        if self.observer:
            self.observer.revised(candidates)

    def choose(self, site: Slot | Cell, why: str = "") -> None:
        """Report that this site or cell is decided next."""
        if self.observer:
            self.observer.step("choose", site, why=why)

    def place(self, site: Slot, word: str) -> None:
        """Report a decision that puts a word on a site. It counts as a node."""
        self.nodes += 1
        self.tick()
        if self.observer:
            self.observer.step("place", site, word)

    def restrict(self, cell: Cell, letters: str) -> None:
        """Report a decision that leaves a cell only these letters. It counts as a node."""
        self.nodes += 1
        self.tick()
        if self.observer:
            self.observer.step("restrict", cell, letters)

    def dead_end(self, site: Slot | None = None) -> None:
        """Report a failure, with the site that has no candidate left if there is one."""
        self.failures += 1
        if self.observer:
            self.observer.step("dead-end", site)

    def undo(self, site: Slot | Cell) -> None:
        """Report that the decision on this site or cell is taken back."""
        if self.observer:
            self.observer.step("undo", site)

    def trying(self, site: Slot | Cell, words: Iterable[str], why: str = "") -> Iterator[str]:
        """Yield each word, or each letter of a cell, and report the decision around it."""
        self.choose(site, why)
        for word in words:
            if isinstance(site, Slot):
                self.place(site, word)
            else:
                self.restrict(site, word)
            yield word
            self.undo(site)
