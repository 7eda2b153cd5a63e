"""One run of a suite, on whichever machine this is."""

import os
import platform
import re
import socket
from functools import cache
from pathlib import Path

import psutil

from crossword_cp.backends.spec import BackendSpec
from crossword_cp.benchmarking.plan import Block
from crossword_cp.benchmarking.records import Host, Record
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing.versions import package_version
from crossword_cp.running.execute import Listener
from crossword_cp.running.isolation.worker import Worker, WorkerPool
from crossword_cp.running.proved_run import run_and_prove

Measured = tuple[Record, Host]


def measure(pool: WorkerPool, block: Block, spec: BackendSpec, puzzle: Puzzle) -> Measured:
    with pool.borrow(spec) as worker:
        run = run_and_prove if block.prove else Worker.run
        result = run(worker, puzzle, block.request, Listener())
    answered_by = None if result.backend == spec.name else result.backend
    result.backend, request = spec.name, block.request
    host = os.environ.get("CROSSWORD_CP_HOST") or socket.gethostname()
    record = Record(
        result, block.instance, request.task, block.repeat, request.seed, host, answered_by
    )
    return record, _describe_host()


@cache
def _describe_host() -> Host:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    packages = ("crossword-cp", "llvmlite", "numba", "numpy", "ortools", "python-constraint2")
    return Host(
        model[1] if model else platform.processor() or platform.machine(),
        os.cpu_count(),
        psutil.virtual_memory().total,
        platform.platform(),
        platform.python_version(),
        {name: package_version(name) for name in packages},
    )
