"""Who searches the pieces: this process, or the workers of a Dask scheduler."""

import pickle
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any

from crossword_cp.backends.versions import solver_source_digest
from crossword_cp.engine import solver
from crossword_cp.engine.network import Network
from crossword_cp.engine.tasks.portions import Piece, Portion, search_portion
from crossword_cp.model.errors import InputError
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run
from crossword_cp.plumbing.dask import connect, wait_for_any, worker_threads

LONG_SECONDS = 2.0  # a portion's time; then what is left of its pieces comes back, split further
SHORT_SECONDS = 0.1  # while there are too few pieces to go round
TASKS_PER_THREAD = 2
MAX_LOSSES = 5


class Here:
    def __init__(self, problem: Problem, run: Run) -> None:
        self.run, self.network = run, solver.network_of(problem, run)

    def advance(
        self, left: list[Piece], *, has_fill: bool
    ) -> Iterator[tuple[list[Piece], Portion]]:
        """Portions that have ended, each with the pieces that it was given."""
        own = Run(replace(self.run.request, time_limit=None), self.run.options)
        seconds = max(0.01, min(LONG_SECONDS, self.run.time_left()))
        yield left, search_portion(self.network, own, left, seconds, has_fill=has_fill)

    def close(self) -> None:
        """Nothing is left running."""


class Cluster:
    """A portion counts only when its result reaches the runner, so a lost one is done again."""

    def __init__(self, problem: Problem, run: Run, address: str) -> None:
        self.run, self.client = run, connect(address)
        request = replace(run.request, time_limit=None, threads=1)
        job = uuid.uuid4().hex, solver_source_digest(), problem, request, dict(run.options)
        self.packed, self.job = pickle.dumps(job), None
        self.running: dict[Any, list[Piece]] = {}
        self.losses, self.had_workers = 0, True

    def advance(
        self, left: list[Piece], *, has_fill: bool
    ) -> Iterator[tuple[list[Piece], Portion]]:
        threads = worker_threads(self.client)
        if self.had_workers and not threads:
            self.run.note("waiting for a worker to join the scheduler")
        self.had_workers, room = bool(threads), TASKS_PER_THREAD * max(1, threads)
        # Dask then keeps a copy on each worker that has needed it.
        self.job = self.job or self.client.submit(pickle.loads, self.packed, pure=False)
        busy = {id(piece) for pieces in self.running.values() for piece in pieces}
        waiting = sorted((p for p in left if id(p) not in busy), key=lambda piece: -piece.share)
        # The last stretch is shared out finely, or one worker would be left with it.
        is_plenty = len(waiting) > 4 * room and sum(piece.share for piece in left) < 1
        for first in range(min(room - len(self.running), len(waiting))):
            pieces, seconds = waiting[first::room], LONG_SECONDS if is_plenty else SHORT_SECONDS
            task = self.client.submit(
                _search, self.job, pickle.dumps(pieces), seconds, has_fill, pure=False
            )
            self.running[task] = pieces
        wait_for_any(self.client, self.running)
        for future in [future for future in self.running if future.done()]:
            pieces = self.running.pop(future)
            if future.status == "finished" and (portion := self._result(future)):
                self.losses = 0
                yield pieces, portion
                continue
            self.losses, self.job = self.losses + 1, None
            if self.losses > MAX_LOSSES * room:
                cause = future.exception() if future.status == "error" else "its tasks are lost"
                raise InputError(f"the cluster cannot run the search: {cause}")

    def _result(self, future: Any) -> Portion | None:
        try:
            portion: Portion = pickle.loads(future.result(timeout=30))
        except (TimeoutError, CancelledError):  # its worker died just after finishing
            return None
        return portion

    def close(self) -> None:
        self.client.close()


_networks: dict[str, Network] = {}  # on a worker: the index of the latest search
_lock = threading.Lock()


def _search(job: tuple[Any, ...], pieces: bytes, seconds: float, has_fill: bool) -> bytes:
    token, version, problem, request, options = job
    if version != solver_source_digest():
        raise RuntimeError("a worker has another release of crossword-cp")
    with _lock:
        if token not in _networks:
            solver.prepare(lambda _note: None)
            _networks.clear()
            _networks[token] = solver.network_of(problem, Run(request, options))
        network = _networks[token]
    run = Run(request, options)
    return pickle.dumps(
        search_portion(network, run, pickle.loads(pieces), seconds, has_fill=has_fill)
    )
