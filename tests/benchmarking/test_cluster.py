"""Against a real scheduler and two workers, all on loopback."""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from crossword_cp.plumbing.dask import Cluster
from tests.support import UNRULY, cli, is_gone, records, start, wait_until, write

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


def test_waiting_for_a_task_blocks(monkeypatch):
    """Dask's `wait` returns at once for a future whose client is not the current one."""
    with ExitStack() as stack:
        cluster, endings = stack.enter_context(Cluster(scheduler(stack), print)), []
        wait = cluster.dask.wait

        def watched(*arguments):
            with pytest.raises(TimeoutError):
                wait(*arguments)
            endings.append("timed out")

        monkeypatch.setattr(cluster.dask, "wait", watched)
        cluster.submit("key", abs, 1)  # there is no worker, so it never ends
        assert [cluster.finished(), cluster.finished(), endings] == [[], [], ["timed out"] * 2]


def test_a_scheduler_that_is_silent_or_misnamed_is_not_waited_for():
    count = ["solve", "open-4x4", "--count", "--scheduler"]
    with ExitStack() as stack:
        address = scheduler(stack)
        assert cli(*count, address.replace("tcp", "tls")).returncode == 2
        with start(*count, address, "--time-limit", 4) as runner:
            assert "waiting for a worker" in runner.stderr.readline()
            [process] = [p for p in psutil.Process().children() if "scheduler" in p.cmdline()]
            process.suspend()
            assert runner.wait() == 3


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
