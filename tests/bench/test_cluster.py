"""Against a real scheduler and two workers, all on loopback."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil

from crossword_cp.plumbing.dask import WAKE_SECONDS, connect, wait_for_any
from tests.support import UNRULY, is_gone, records, start, wait_until, write

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def dask(stack, name, *arguments):
    Path(name).mkdir()
    process = subprocess.Popen(
        [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
        cwd=name,
        env={**os.environ, "CROSSWORD_CP_HOST": name},
        stderr=subprocess.DEVNULL,
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def scheduler(stack):
    dask(stack, "scheduler", "scheduler", "--port", "0", "--scheduler-file", "address")
    file = Path("scheduler/address")
    wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    return json.loads(file.read_text())["address"]


def test_waiting_for_a_task_blocks():
    with ExitStack() as stack:
        client = stack.enter_context(connect(scheduler(stack)))
        futures, waits = [client.submit(abs, 1)], []  # there is no worker, so it never ends
        for _ in range(2):
            started = time.monotonic()
            wait_for_any(client, futures)
            waits.append(time.monotonic() - started)
    assert min(waits) > WAKE_SECONDS / 2


def hosts():
    path = Path("o/manifest.json")
    return json.loads(path.read_text())["hosts"] if path.exists() else {}


def test_a_killed_worker_loses_and_doubles_no_run():
    inputs = [
        write("mine.py", UNRULY.read_text()),
        write("p.dat", "AB\n\n..\n"),
        write(
            "s.toml",
            'backends = ["mine.py:dawdles", "forward"]\nrepeats = 60\n'
            '[[instance]]\npuzzle = "p.dat"',
        ),
    ]
    with ExitStack() as stack:
        address = scheduler(stack)
        runner = stack.enter_context(start("bench", "s.toml", "--out", "o", "--scheduler", address))
        stack.callback(runner.kill)
        assert "waiting for a worker" in runner.stderr.readline()
        for path in inputs:  # the workers share no file with the runner
            path.unlink()
        workers = [
            dask(stack, name, "worker", address, "--nthreads", "1", "--no-nanny") for name in "ab"
        ]
        wait_until(lambda: len(hosts()) == 2)
        orphans = psutil.Process(workers[0].pid).children(recursive=True)
        workers[0].kill()
        _, errors = runner.communicate(timeout=200)
        assert runner.returncode == 0, errors
        wait_until(lambda: all(map(is_gone, orphans)))
        wait_until(lambda: not psutil.Process(workers[1].pid).children())
    runs = records("o")
    assert list(Counter((run["backend"], run["repeat"]) for run in runs).values()) == [1] * 120
    assert len({(run["repeat"], run["host"]) for run in runs}) == 60
