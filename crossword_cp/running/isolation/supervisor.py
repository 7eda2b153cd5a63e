"""Holds a loaded backend, starts a child for each run, and enforces the limits from outside."""

import contextlib
import gc
import math
import multiprocessing
import os
import pickle
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import psutil

from crossword_cp.backends.base import Backend
from crossword_cp.backends.spec import BackendSpec
from crossword_cp.model.errors import InputError
from crossword_cp.model.result import Result, Status
from crossword_cp.model.run import WALL_PER_CPU_SECOND, Request
from crossword_cp.model.words import Words
from crossword_cp.plumbing.cpu_clock import cpu_seconds
from crossword_cp.running.execute import cut_short
from crossword_cp.running.isolation import child, processes

GRACE_SECONDS = 0.3  # for a backend to stop by itself and report its counters
POLL_SECONDS = 0.02
POLLS_PER_CENSUS = 10  # listing processes costs far more than measuring the known ones
DEFAULT_MEMORY_SHARE = 0.8  # so that a runaway backend cannot take the machine down

Send = Callable[[tuple[Any, ...]], None]


def serve() -> None:
    """Answer the runner over standard input and output, which backends then cannot reach."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(message: tuple[Any, ...]) -> None:
        pickle.dump(message, replies)
        replies.flush()

    spec, sys.path[:] = pickle.load(requests)
    try:
        backend = spec.load(lambda note: send(("on_note", note)))
    except Exception as error:
        refusal = error if isinstance(error, InputError) else InputError(f"{spec.name}: {error}")
        send(("result", refusal))
        return
    supervisor = _Supervisor(spec, backend, send, [requests.fileno(), replies.fileno()])
    send(("result", (backend.one_search, frozenset(backend.supports))))
    words = Words((), {})
    with contextlib.suppress(EOFError):
        while True:
            if (job := pickle.load(requests)) is None:  # the runner asks whether we are still here
                send(("result", None))
                continue
            puzzle, new_words, request, fresh = job
            words = words if new_words is None else new_words
            # Every backend gets the words by length, in both forms, before its clock starts.
            for length in {*puzzle.lengths} & words.tables.keys():
                _ = words.tables[length].words
            send(("result", supervisor.run((replace(puzzle, words=words), request), fresh=fresh)))


class _Supervisor:
    def __init__(
        self, spec: BackendSpec, backend: type[Backend], send: Send, own: list[int]
    ) -> None:
        # Forking after imports is unsafe on macOS, and impossible on Windows.
        default = "fork" if sys.platform == "linux" else "spawn"
        method = os.environ.get("CROSSWORD_CP_START_METHOD", default)
        self.context: Any = multiprocessing.get_context(method)
        self.inherited = (backend, own) if method == "fork" else (None, [])
        self.spec, self.send = spec, send
        self.process: Any = None
        self.count = self.context.RawValue("q")
        if method != "fork" and os.name == "posix":
            from multiprocessing import resource_tracker

            resource_tracker.ensure_running()
        processes.adopt_orphans()
        self.helpers = processes.descendants()  # whatever the imports started is no run's
        self.default_memory = int(processes.memory_at_hand() * DEFAULT_MEMORY_SHARE)

    def run(self, job: child.Job, *, fresh: bool) -> Result | InputError:
        self.count.value = 0
        if fresh or not (self.process and self.process.is_alive()):
            self._stop_child()
            self._start_child(job)
        else:
            self.connection.send(job)
        result, is_healthy = self._watch(job[1])
        if fresh or not is_healthy:
            self._stop_child()
        return result

    def _start_child(self, job: child.Job) -> None:
        self.connection, theirs = self.context.Pipe()
        backend, descriptors = self.inherited
        gc.freeze()  # or the child's collector would copy every inherited page, on the clock
        self.process = self.context.Process(
            target=child.work, args=(theirs, self.spec, backend, job, self.count, descriptors)
        )
        self.process.start()
        gc.unfreeze()
        theirs.close()

    def _stop_child(self) -> None:
        if self.process:
            # Descendants first: once their parent is dead, only Linux can still find them.
            for process in self._family():
                with contextlib.suppress(psutil.Error):
                    process.kill()
            self.process.join()
            processes.kill_descendants(spare=self.helpers)
            self.connection.close()
            self.process = None

    def _family(self) -> list[psutil.Process]:
        return [process for process in processes.descendants() if process not in self.helpers]

    def _watch(self, request: Request) -> tuple[Result | InputError, bool]:
        memory_limit = request.memory_limit or self.default_memory
        so_far = Result("timeout", self.spec.name)
        started, family = time.perf_counter(), [psutil.Process(self.process.pid)]
        cpu_before, asleep_at = cpu_seconds(family), math.inf

        def clock() -> float:
            return cpu_seconds(family) if request.clock == "cpu" else time.perf_counter()

        heard = clock()
        deadline, next_poll, polls, peak = math.inf, started + POLL_SECONDS, 0, 0
        status: Status | None = None
        while status is None:
            try:
                is_ready = self.connection.poll(POLL_SECONDS)
                message: Any = self.connection.recv() if is_ready else [""]
                kind, *details = message
            except (EOFError, OSError, pickle.UnpicklingError):
                status = "error"
                break
            now = time.perf_counter()
            if kind == "result" and isinstance(details[0], InputError):
                return details[0], False
            if kind == "result":
                return self._finished(details[0], request, peak, memory_limit)
            if kind == "on_clock":
                heard, left = clock(), max(0, details[0]) + GRACE_SECONDS
                deadline, asleep_at = heard + left, now + WALL_PER_CPU_SECOND * left
            elif kind:
                if kind == "on_progress":
                    so_far, heard = details[0], clock()
                self.send((kind, *details))
                # A slow reader holds up the child too, which is not the backend's doing.
                asleep_at += (held := time.perf_counter() - now)
                deadline += held if request.clock == "wall" else 0
            if now > next_poll:
                polls, next_poll = polls + 1, now + POLL_SECONDS
                family = self._family() if polls % POLLS_PER_CENSUS == 0 else family
                peak = max(peak, processes.resident_bytes(family))
            if peak > memory_limit:
                status = "memory"
            elif clock() > deadline:
                status = "timeout"
            elif request.clock == "cpu" and now > asleep_at:
                status, so_far.message = "timeout", "gave up, since it hardly used the processor"
            elif not kind and not self.process.is_alive() and not self.connection.poll():
                status = "error"  # dead, though a process that it started holds the pipe open
        now = time.perf_counter()
        so_far.seconds["search" if so_far.seconds["search"] else "build"] += max(0, clock() - heard)
        cpu = max(0.0, cpu_seconds(family) - cpu_before)
        so_far.stats.update(
            {"wall_seconds": now - started, "cpu_seconds": cpu, "peak_bytes": peak or None}
        )
        so_far.count = max(so_far.count, self.count.value) if so_far.fills else 0
        if status == "error":
            self.process.join(1)
            so_far.message = (
                f"the backend's process {processes.describe_exit(self.process.exitcode)}"
            )
        return cut_short(so_far, status, request), False

    def _finished(
        self, result: Result, request: Request, peak: int, limit: int
    ) -> tuple[Result, bool]:
        result.stats["peak_bytes"] = peak = max(peak, result.stats["peak_bytes"] or 0)
        if peak > limit and result.status not in ("wrong", "error", "unsupported"):
            # It went over between two polls. The outcome must not depend on such luck.
            result.complete = False
            return cut_short(result, "memory", request), False
        return result, result.status != "memory"
