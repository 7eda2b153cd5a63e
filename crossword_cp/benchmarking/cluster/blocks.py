"""Running blocks on Dask distributed. Everything travels with its task, so no file is shared."""

import pickle
import uuid
from collections import deque
from collections.abc import Generator
from dataclasses import replace
from typing import Any

from crossword_cp.benchmarking.cluster import worker as cluster_worker
from crossword_cp.benchmarking.local import WAKE_SECONDS
from crossword_cp.benchmarking.measure import Measured
from crossword_cp.benchmarking.plan import Block, Plan
from crossword_cp.model.errors import InputError
from crossword_cp.model.words import Words
from crossword_cp.plumbing.dask import wait_for_any, worker_threads
from crossword_cp.running.execute import Listener

TASKS_PER_THREAD = 3  # enough to keep every worker busy
MAX_LOSSES = 5


def run_on_cluster(
    plan: Plan, blocks: list[Block], client: Any, listener: Listener
) -> Generator[Measured | None, None, None]:
    """Yields the runs of each block as it ends, and None now and then."""
    session = _Session(plan, blocks, client, listener)
    try:
        while session.waiting or session.running:
            session.submit_more()
            yield from session.collect()
            yield None
    finally:
        if client.status == "running":  # otherwise the workers clean up by themselves when idle
            client.cancel(list(session.running))
            client.run(cluster_worker.release, session.token, on_error="ignore")


class _Session:
    def __init__(self, plan: Plan, blocks: list[Block], client: Any, listener: Listener) -> None:
        self.plan, self.client, self.listener = plan, client, listener
        self.token = uuid.uuid4().hex
        self.waiting = deque((block, 0) for block in blocks)  # with how often each was lost
        self.running: dict[Any, tuple[Block, int]] = {}
        self.shipped: dict[int, Any] = {}  # a word list is sent once, not with every block
        self.had_workers = True

    def submit_more(self) -> None:
        threads = worker_threads(self.client)
        if self.had_workers and not threads:
            self.listener.on_note("waiting for a worker to join the scheduler")
        self.had_workers = bool(threads)
        while self.waiting and len(self.running) < TASKS_PER_THREAD * max(1, threads):
            block, losses = self.waiting.popleft()
            self.running[self._submit(block)] = block, losses

    def _submit(self, block: Block) -> Any:
        puzzle = self.plan.puzzles[block.instance]
        if id(puzzle.words) not in self.shipped:
            words = self.client.submit(pickle.loads, pickle.dumps(puzzle.words), pure=False)
            self.shipped = dict([*self.shipped.items()][-3:]) | {id(puzzle.words): words}
        backends = self.plan.manifest.backends
        versions = {name: backend.version for name, backend in backends.items()}
        job = pickle.dumps((block, replace(puzzle, words=Words((), {})), versions))
        # Without `pure=False`, equal calls would share one result.
        return self.client.submit(
            cluster_worker.run_block, self.token, job, self.shipped[id(puzzle.words)], pure=False
        )

    def collect(self) -> list[Measured]:
        wait_for_any(self.client, self.running)
        measured = []
        for future in [future for future in self.running if future.done()]:
            try:
                measured += pickle.loads(future.result(timeout=WAKE_SECONDS * 10))
            except InputError:
                raise
            except Exception as error:
                self._retry(future, error)
            del self.running[future]
        return measured

    def _retry(self, future: Any, error: Exception) -> None:
        block, losses = self.running[future]
        if losses == MAX_LOSSES:
            raise InputError(
                f"the cluster could not run {block.instance}: {type(error).__name__}: {error}; "
                "every worker needs this release of crossword-cp"
            )
        future.cancel()
        self.shipped.clear()
        self.waiting.append((block, losses + 1))
