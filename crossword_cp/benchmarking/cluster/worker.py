"""What runs inside a Dask worker. Dask cannot stop a task, so a thread watches for the need to."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from crossword_cp.benchmarking.measure import Measured, measure
from crossword_cp.benchmarking.plan import Block
from crossword_cp.model.errors import InputError
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import Words
from crossword_cp.running.isolation.worker import WorkerPool

IDLE_SECONDS = 3.0
POLL_SECONDS = 0.2


@dataclass
class _Backends:
    """Those that one runner has loaded on this worker."""

    pool: WorkerPool = field(default_factory=WorkerPool)
    tasks: set[str] = field(default_factory=set)
    checked: set[str] = field(default_factory=set)
    last_used: float = field(default_factory=time.monotonic)


_by_runner: dict[str, _Backends] = {}
_lock = threading.Lock()


def run_block(
    words: Words, runner: str, block: Block, puzzle: Puzzle, versions: Mapping[str, str]
) -> list[Measured]:
    import distributed

    host: Any = distributed.get_worker()
    task = host.get_current_task()
    with _lock:
        if runner not in _by_runner:
            _by_runner[runner] = _Backends()
            threading.Thread(target=_watch, args=(runner, host), daemon=True).start()
        loaded = _by_runner[runner]
        loaded.tasks.add(task)
    try:
        for spec in block.backends:
            if spec.name not in loaded.checked and spec.version() != versions[spec.name]:
                raise InputError(
                    f"the worker {host.address} has {spec.version()} for {spec.name}, "
                    f"but the runner has {versions[spec.name]}"
                )
            loaded.checked.add(spec.name)
        puzzle = replace(puzzle, words=words)
        measured = [measure(loaded.pool, block, spec, puzzle) for spec in block.backends]
        if _by_runner.get(runner) is not loaded:
            raise RuntimeError("the block was stopped")  # so its last run proves nothing
        return measured
    finally:
        with _lock:
            loaded.tasks.discard(task)
            loaded.last_used = time.monotonic()


def _watch(runner: str, host: Any) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        with _lock:
            loaded = _by_runner[runner]
            states = {getattr(host.state.tasks.get(task), "state", "") for task in loaded.tasks}
            is_idle = not states and time.monotonic() - loaded.last_used > IDLE_SECONDS
            if is_idle or states == {"cancelled"}:
                del _by_runner[runner]
                break
    loaded.pool.close()
