"""What many tests share."""

import io
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

import psutil
import pytest

from crossword_cp.backends.registry import BUILT_IN, DEFAULT_BACKENDS, backend_class
from crossword_cp.cli import main
from crossword_cp.validate.cases import make_case
from crossword_cp.validate.features import FEATURES

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("CROSSWORD_CP_DATA", ROOT.parent / "shared" / "data"))
UNRULY = ROOT / "tests" / "running" / "unruly.py"
COMMAND = [sys.executable, "-m", "crossword_cp"]
SOLVERS = list(DEFAULT_BACKENDS)
# Everything in the registry, with each of its encodings.
BACKENDS = [
    name + f",encoding={encoding}" * bool(number)
    for name in BUILT_IN
    for number, encoding in enumerate(backend_class(name).options.get("encoding", [""]))
]
EXAMPLE_FILL = ["##P##", "##O##", "ALPHA", "##P#R", "##Y#E", "####S"]


def require(condition, reason):
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    found = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/games")
    require(found, f"{name} is not installed")
    return found


def cli(*arguments, stdin=None, env=None):
    if not (stdin or env) and arguments[0] not in ("validate", "trace"):
        return in_this_process(list(map(str, arguments)))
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


def in_this_process(arguments):
    """Starting a process is most of a command's time. `shell` and `start` still use a new one."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        code = main.run(arguments)
    return subprocess.CompletedProcess(arguments, code, out.getvalue(), errors.getvalue())


def shell(command):
    """Run a command line as a user would paste it."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)


@contextmanager
def start(*arguments):
    """A command that hears Ctrl-C even under `nohup`, and does not outlive its test."""
    with subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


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


def supports(backend, *features):
    return {*features} <= {*backend_class(backend.partition(",")[0]).supports}


def brute_force(puzzle, most=None):
    """Every fill and its score, or that `most`, by code that shares nothing with the package."""
    grid, listed = puzzle.grid, puzzle.words.listed
    rows, wild, limit = grid.rows, grid.wild, puzzle.max_shared_substring
    cells = {
        (r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row) if mark != "#"
    }
    runs = []
    for (down, right), bars in (((0, 1), grid.bars_right), ((1, 0), grid.bars_below)):
        for r, c in cells:
            if (before := (r - down, c - right)) not in cells or before in bars:
                run = [(r, c)]
                while (
                    run[-1] not in bars
                    and (cell := (run[-1][0] + down, run[-1][1] + right)) in cells
                ):
                    run.append(cell)
                if len(run) > 1 and not wild.issuperset(run):
                    runs.append(run)

    def clash(one, other):
        (run, word), (other_run, other_word) = one, other
        pieces = [word[at : at + limit + 1] for at in range(len(word) - limit)] if limit else []
        are_given = all(cells[cell] != "." for cell in run + other_run)
        are_kin = any(word in family and other_word in family for family in puzzle.rules.families)
        return not are_given and (are_kin or any(piece in other_word for piece in pieces))

    def fitting(run, letters, stock, whole):
        is_whole = wild.isdisjoint(run)
        choices = {}
        for word in stock if is_whole else listed:
            if len(word) != len(run):
                continue
            placed = tuple(
                (c, letter) for c, letter in zip(run, word, strict=True) if c not in wild
            )
            if all(
                letters[c] in (".", letter) and letter in grid.letter_sets.get(c, letter)
                for c, letter in placed
            ) and not (is_whole and any(clash((run, word), other) for other in whole)):
                choices[placed] = word
        return choices

    def extend(letters, stock, whole, left):
        if not left and not {word for _, word in whole}.issuperset(puzzle.rules.require):
            return
        if not left:
            fill = tuple(
                "".join(letters.get((r, c), "#") for c in range(len(row)))
                for r, row in enumerate(rows)
            )
            score = sum(puzzle.words.scores[word] for _, word in whole)
            if puzzle.letter_values is not None:
                score = sum(puzzle.letter_values.get(mark, 0) for mark in letters.values())
            yield fill, score + puzzle.rules.base_score
            return
        # The run with the fewest choices goes first, or some small cases would take seconds.
        run, choices = min(
            ((run, fitting(run, letters, stock, whole)) for run in left),
            key=lambda pair: len(pair[1]),
        )
        is_whole = wild.isdisjoint(run)
        others = [other for other in left if other is not run]
        for placed, word in choices.items():
            is_used_up = is_whole and not puzzle.allow_reuse
            rest = stock - Counter([word]) if is_used_up else stock
            entries = [*whole, (run, word)] if is_whole else whole
            yield from extend(letters | dict(placed), rest, entries, others)

    found = {}
    for fill, score in extend(cells, Counter(listed), [], sorted(runs)):
        found[fill] = score
        if len(found) == most:
            break
    return found


@cache
def solved_cases(feature, number, *without):
    """That many small cases with the feature, each with its fills and their scores."""
    skipped = {"mid-sized", "long-lists", "differ", *without} - {feature}
    cases = (make_case(99, at, skipped) for at in itertools.count())
    wanted = (case for case in cases if feature is None or FEATURES[feature].is_in(case))
    solved = ((case, brute_force(case, 300)) for case in wanted)
    return list(itertools.islice((pair for pair in solved if len(pair[1]) < 300), number))
