"""One run in this process: build, search, check every fill, and say truthfully why it stopped."""

import errno
import math
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crossword_cp.backends.base import Backend, built
from crossword_cp.backends.spec import BackendSpec
from crossword_cp.judging.check import Checker
from crossword_cp.model.errors import (
    InputError,
    OutOfTimeError,
    ProgramError,
    SurroundingsError,
    UnsupportedError,
    WrongAnswerError,
)
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.result import Result, Status, own_counters
from crossword_cp.model.run import Request, Run
from crossword_cp.running.recorder import Recorder

REPORT_EVERY = 0.1  # seconds
# Only this many fills of a built-in backend are checked for coming twice, so that any list streams.
WATCHED_FILLS = 100_000


_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _ListenerError(Exception):
    """The listener failed, on a closed pipe say. That is no fault of the backend's."""


class Listener:
    """Is told about a run while it goes on. Each method does nothing, unless it is overridden."""

    def on_note(self, message: str) -> None:
        """Take something that the user should be told."""

    def on_fill(self, fill: Fill, score: int) -> None:
        """Take a checked fill of the task `all`, or an improvement in the task `best`."""

    def on_progress(self, so_far: Result, share_done: float | None) -> None:
        """Take what the result would be, were the run cut off now."""

    def on_count(self, count: int) -> None:
        """Take each new number of fills, since a backend may hang before its next report."""

    def on_step(self, step: dict[str, Any]) -> None:
        """Take one step of a search that is traced."""

    def on_clock(self, seconds_left: float) -> None:
        """Take the time left when the clock starts. When it stops, that is infinite."""


class _CheckedRun(Run):
    """The run that a backend is given. It checks each fill, and keeps the listener informed."""

    def __init__(
        self, spec: BackendSpec, kind: type[Backend], puzzle: Puzzle, request: Request, to: Listener
    ) -> None:
        self.spec = spec
        self.kind = kind
        self.listener = to
        self.checker = Checker(puzzle)
        self.problem = Problem.of(puzzle)
        self.improvements: list[list[float]] = []
        self.kept: Fill | None = None
        self.score: int | None = None
        self.listed = 0
        self.seen: set[str] = set()
        self.notes: set[str] = set()
        self.handling = 0.0  # checking and output: within the limit, but not the backend's time
        self.is_built = False
        self.next_report = REPORT_EVERY
        self.recorder = None
        if request.max_steps is not None:
            self.recorder = Recorder(self.problem, request.max_steps, to.on_step)
        options = kind.settle_options(spec.options)
        now = _clock(request)
        origins = kind.origins(options)
        super().__init__(request, options, self.recorder, origins=origins, now=now)

    @property
    def unlisted(self) -> int:
        """Return the fills that were counted without being yielded."""
        return self._unlisted

    @unlisted.setter
    def unlisted(self, fills: int) -> None:
        self._unlisted = fills
        self.listener.on_count(self.listed + fills)

    def own_seconds(self) -> float:
        """Return the time so far, without that of checking and output."""
        return self.elapsed() - self.handling

    def tick(self) -> None:
        """Report progress if that is due, and give up if a limit has passed."""
        elapsed = self.elapsed()
        if elapsed > self.next_report:
            self._report()
            if self.is_built:
                self.handling += self.elapsed() - elapsed
        if elapsed > (self.request.time_limit or math.inf):
            raise OutOfTimeError
        self._keep_node_limit()

    def _keep_node_limit(self) -> None:
        if (limit := self.request.node_limit) and self.nodes > limit:
            self.nodes = limit
            raise OutOfTimeError("gave up at the node limit")

    def _report(self) -> None:
        self.next_report = self.elapsed() + REPORT_EVERY
        self.listener.on_progress(self.result("timeout"), self.share_done)

    def note(self, message: str) -> None:
        """Pass a message on to the listener, once: several threads may have the same."""
        if message not in self.notes:
            self.notes.add(message)
            self.listener.on_note(message)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Stop the clock within this block, and tell the listener, who may be enforcing it."""
        with super().off_the_clock():
            self.listener.on_clock(math.inf)
            try:
                yield
            finally:
                self.listener.on_clock(self.time_left())

    def search(self) -> bool:
        """Build the backend and take its fills. Return whether it exhausted its search."""
        backend = built(self.kind, self.problem, self)
        self.build_seconds = self.elapsed()
        self.is_built = True
        self._report()
        self.handling = self.elapsed() - self.build_seconds
        self.tick()
        wanted = 1 if self.request.task == "first" else self.request.max_fills
        fills = backend.fills()
        try:
            for fill in fills:
                received = self.elapsed()
                self._accept(fill, received - self.handling)
                self.handling += self.elapsed() - received
                if self.listed == wanted:
                    return False
                self.tick()
        finally:
            if hasattr(fills, "close"):
                fills.close()
        if self.time_left() < -self.handling:
            raise OutOfTimeError  # an answer that comes late is none
        self._keep_node_limit()
        if self.unlisted and not self.listed:
            raise WrongAnswerError("it counts fills, but shows none")
        return True

    def _accept(self, rows: Sequence[str], seconds: float) -> None:
        """Check one fill, count it, and keep it if it is the first or the best so far."""
        is_late = self.time_left() < 0
        score = self.checker.score(rows)
        task = self.request.task
        fill = tuple(map(str, rows))
        if is_late:
            raise OutOfTimeError
        self._keep_node_limit()
        if task != "best":
            self._require_new(fill)
        elif self.bound is not None and score > self.bound:
            raise WrongAnswerError(f"its fill scores {score}, above its bound of {self.bound}")
        if self.recorder:
            self.recorder.step("fill", rows=fill)
        is_kept = self.score is None or (task == "best" and score > self.score)
        self.listed = 1 if task == "best" else self.listed + 1
        self.listener.on_count(self.listed + self.unlisted)
        if is_kept:
            self.kept = fill
            self.score = score
            self.improvements.append([round(seconds, 6), score])
            if task != "first":
                self._report()
        if task == "all" or (task == "best" and is_kept):
            try:
                self.listener.on_fill(fill, score)
            except OSError as error:
                raise _ListenerError(error) from None

    def _require_new(self, fill: Fill) -> None:
        """Raise WrongAnswerError if a fill has come before, or is too like one that has."""
        key = "/".join(fill)
        if key in self.seen:
            raise WrongAnswerError(f"the fill {key} came twice")
        if not self.spec.is_built_in or len(self.seen) < WATCHED_FILLS:
            self.seen.add(key)
        self.checker.check_differs(fill)

    def result(
        self, status: Status, *, complete: bool = False, message: str | None = None
    ) -> Result:
        """Return the result as it stands, with this status."""
        elapsed = self.elapsed()
        build = self.build_seconds if self.is_built else elapsed
        result = Result(
            status,
            self.answered_by or self.spec.name,
            complete=complete,
            seconds={"build": build, "search": max(0.0, elapsed - build - self.handling)},
            message=message,
            origins=sorted(self.origins),
        )
        if self.kind.counts_effort:
            result.stats = {"nodes": self.nodes, "failures": self.failures}
        if self.revisions:
            result.stats["revisions"] = self.revisions
        result.stats.update(own_counters(self.counters))
        if self.kept is not None and status not in ("wrong", "unsupported"):
            result.fills = [list(self.kept)]
            result.score = self.score
            result.count = self.listed + self.unlisted
        if self.request.task == "best" and status in ("solved", "timeout", "memory"):
            result.bound = self.score if complete else self.bound
            result.improvements = list(self.improvements)
        return result


def _clock(request: Request) -> Callable[[], float]:
    """Return the function that reads the request's clock."""
    if request.clock == "wall":
        return time.perf_counter
    from crossword_cp.plumbing.processes import CpuClock

    return CpuClock()


def execute(
    spec: BackendSpec, kind: type[Backend], puzzle: Puzzle, request: Request, listener: Listener
) -> Result:
    """Run a backend here. The result has one fill at most, and the listener gets those of `all`."""
    run = _CheckedRun(spec, kind, puzzle, request, listener)
    if request.proof is None:
        return _outcome(run)
    from crossword_cp.running.proof_file import spooled_proof

    with spooled_proof(Path(request.proof)) as (proof, save):
        run.proof = proof
        result = _outcome(run)
        if result.complete:
            with run.off_the_clock():
                save(result)
    return result


def _outcome(run: _CheckedRun) -> Result:
    """Search, and turn whatever ends the search into a result."""
    request = run.request
    spec = run.spec
    run.listener.on_clock(run.time_left())
    try:
        exhausted = run.search()
        result = run.result("solved" if run.listed else "unsolvable", complete=exhausted)
    except OutOfTimeError as error:
        result = cut_short(run.result("timeout", message=str(error) or None), "timeout", request)
    except MemoryError:
        result = cut_short(run.result("memory"), "memory", request)
    except UnsupportedError as error:
        result = run.result("unsupported", message=str(error))
    except WrongAnswerError as error:
        result = run.result("wrong", message=str(error))
    except SurroundingsError:
        raise
    except _ListenerError as failure:
        raise failure.args[0] from None
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) and request.is_long:  # about its folder or its cluster
            raise
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise SurroundingsError(f"cannot write: {error.strerror}", request.proof) from None
        result = run.result("error", message=_describe(error, spec))
    for name in run.counters.keys() - own_counters(run.counters).keys():
        run.note(f"the counter {name!r:.40} is left out: its name is taken, or it is no number")
    if run.recorder:
        run.recorder.flush()
    return result


def cut_short(so_far: Result, status: Status, request: Request) -> Result:
    """Give the result of an unfinished run its status. At a limit, a fill still answers `best`."""
    at_limit = status in ("timeout", "memory")
    so_far.status = "solved" if at_limit and request.task == "best" and so_far.fills else status
    if so_far.status == "solved":
        so_far.message = None
    return so_far


def _describe(error: BaseException, spec: BackendSpec) -> str:
    """Return a crash's message, with the last line of the backend's own file that it passed."""
    if isinstance(error, ProgramError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).name == Path(spec.file).name]
    last = (own or frames)[-1]
    return (
        f"{type(error).__name__}: {error!s:.500} ({Path(last.filename).name}, line {last.lineno})"
    )
