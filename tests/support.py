"""What many tests share."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("CROSSWORD_CP_DATA", ROOT.parent / "shared" / "data"))
UNRULY = ROOT / "tests" / "running" / "unruly.py"
COMMAND = [sys.executable, "-m", "crossword_cp"]
SOLVERS = ["backtrack", "forward", "native", "constraint", "cpsat"]
EXAMPLE_FILL = ["##P##", "##O##", "ALPHA", "##P#R", "##Y#E", "####S"]


def require(condition, reason):
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    found = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/games")
    require(found, f"{name} is not installed")
    return found


def cli(*arguments, stdin=None, env=None):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        timeout=240,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def shell(command):
    """Run a command line as a user would paste it."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)


def start(*arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=pipe, stderr=pipe, text=True)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def records(folder):
    return [json.loads(line) for line in Path(folder, "runs.jsonl").read_text().splitlines()]


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def brute_force(rows, words, allow_reuse=False):
    """Every fill, by code that shares nothing with the package."""
    cells = {
        (r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row) if mark != "#"
    }
    runs = []
    for down, right in ((0, 1), (1, 0)):
        for r, c in cells:
            run = []
            if (r - down, c - right) not in cells:
                while (cell := (r + down * len(run), c + right * len(run))) in cells:
                    run.append(cell)
            if len(run) > 1:
                runs.append(run)
    width = max(map(len, rows))

    def extend(letters, stock, left):
        if not left:
            yield tuple(
                "".join(letters.get((r, c), "#") for c in range(width)) for r in range(len(rows))
            )
            return
        for word in stock:
            if len(word) == len(left[0]):
                placed = dict(zip(left[0], word, strict=True))
                if all(letters[cell] in (".", letter) for cell, letter in placed.items()):
                    rest = stock if allow_reuse else stock - Counter([word])
                    yield from extend(letters | placed, rest, left[1:])

    return set(extend(cells, Counter(words), sorted(runs)))
