"""What runs inside a Dask worker. Dask cannot stop a task, so a thread watches for the need to."""

import pickle
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Any

from crossword_cp.backends.versions import backend_version
from crossword_cp.benchmarking.measure import measure
from crossword_cp.model.errors import InputError
from crossword_cp.model.words import Words
from crossword_cp.running.isolation.worker import WorkerPool

IDLE_SECONDS = 3.0
POLL_SECONDS = 0.2


@dataclass
class _Tenancy:
    """One runner's backends on this worker."""

    pool: WorkerPool = field(default_factory=WorkerPool)
    tasks: set[str] = field(default_factory=set)
    checked: set[str] = field(default_factory=set)
    last_used: float = field(default_factory=time.monotonic)


_tenancies: dict[str, _Tenancy] = {}
_lock = threading.Lock()


def run_block(token: str, job: bytes, words: Words) -> bytes:
    import distributed

    block, puzzle, versions = pickle.loads(job)
    host: Any = distributed.get_worker()
    task = host.get_current_task()
    with _lock:
        if token not in _tenancies:
            _tenancies[token] = _Tenancy()
            threading.Thread(
                target=_watch, args=(token, _tenancies[token], host), daemon=True
            ).start()
        tenancy = _tenancies[token]
        tenancy.tasks.add(task)
    try:
        for spec in block.backends:
            if spec.name not in tenancy.checked and backend_version(spec) != versions[spec.name]:
                raise InputError(
                    f"the worker {host.address} has {backend_version(spec)} for {spec.name}, "
                    f"but the runner has {versions[spec.name]}"
                )
            tenancy.checked.add(spec.name)
        puzzle = replace(puzzle, words=words)
        measured = [measure(tenancy.pool, block, spec, puzzle) for spec in block.backends]
        if _tenancies.get(token) is not tenancy:
            raise RuntimeError("the block was stopped")  # so its last run proves nothing
        return pickle.dumps(measured)
    finally:
        with _lock:
            tenancy.tasks.discard(task)
            tenancy.last_used = time.monotonic()


def _watch(token: str, tenancy: _Tenancy, host: Any) -> None:
    while _tenancies.get(token) is tenancy:
        time.sleep(POLL_SECONDS)
        with _lock:
            states = {getattr(host.state.tasks.get(task), "state", "") for task in tenancy.tasks}
            is_idle = not states and time.monotonic() - tenancy.last_used > IDLE_SECONDS
            if (is_idle or states == {"cancelled"}) and _tenancies.get(token) is tenancy:
                del _tenancies[token]
    tenancy.pool.close()


def release(token: str) -> None:
    with _lock:
        tenancy = _tenancies.pop(token, None)
    if tenancy:
        tenancy.pool.close()
