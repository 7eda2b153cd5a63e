"""Programs that join by the format that they read."""

import importlib.util
import json
import re
import sys
from pathlib import Path

import pytest

from crossword_cp import Puzzle, load, solve
from tests.support import EXAMPLE_FILL, ROOT, cli, program, write


def declared(name):
    """As the manual declares it."""
    manual = (ROOT / "docs" / "own-solvers.md").read_text()
    [table] = re.findall(rf"(?ms)^\[program\.{name}\].*?(?=\n\n|^```)", manual)
    folder = Path(importlib.util.find_spec("pycsp3").origin).parent
    [jar] = folder.glob("solvers/choco/*.jar")
    return [
        "--programs",
        write("s.toml", table.replace("{folder}/choco.jar", str(jar))),
        "--backend",
        name,
    ]


def answer(*arguments):
    return json.loads(cli("solve", *arguments, "--json").stdout)


def test_cadical():
    program("cadical")
    assert answer("p99-example", *declared("cadical"))["fills"] == [EXAMPLE_FILL]
    assert answer("no-fill-crossing", *declared("cadical"))["status"] == "unsolvable"
    assert answer("p99-example", "--best", *declared("cadical"))["status"] == "unsupported"


def test_choco():
    program("java")
    puzzle, flags = load("open-3x3", min_score=90), ["open-3x3", "--min-score", 90]
    assert answer(*flags, "--count", *declared("choco"))["count"] == 26
    best = answer(*flags, "--letter-values", "scrabble", "--best", *declared("choco"))
    puzzle = load("open-3x3", min_score=90, letter_values="scrabble")
    assert (best["score"], best["complete"]) == (solve(puzzle, task="best").score, True)


def stand_in(code, model="flatzinc"):
    command = json.dumps([sys.executable, "-c", f"import sys, subprocess; {code}", "{model}"])
    write(
        "s.toml", f'[program.p]\nmodel = "{model}"\ncommand = {command}\ncount_command = {command}'
    )
    return ["--programs", "s.toml", "--backend", "p"]


def test_a_usage_error_is_no_timeout():
    code = "print('usage: p FILE', file=sys.stderr); print('=====UNKNOWN=====')"
    result = answer("p99-example", *stand_in(code))
    assert (result["status"], "usage: p" in result["message"]) == ("error", True)


@pytest.mark.parametrize(
    "change", [r"replace(b'\n', b'\r\n')", r"partition(b'=====')[0] * 3 + b'=========='"]
)
def test_line_ends_and_repeated_solutions_do_not_change_a_count(change):
    """A solver whose model has free variables prints one fill many times."""
    run = f"subprocess.check_output([{program('fzn-gecode')!r}, '-a', sys.argv[1]])"
    backend = stand_in(f"sys.stdout.buffer.write({run}.{change})")
    result = answer("open-3x3", "--min-score", 90, "--count", *backend)
    assert (result["count"], result["complete"]) == (26, True)


@pytest.mark.parametrize(
    ("rows", "rules", "count"),
    [([".B", "A#"], {}, 6), (["..", "##"], {"require": ["AB"]}, 1)],
    ids=["sites-that-differ-in-one-cell", "a-count-over-one-site"],
)
def test_ace_is_spared_the_constraints_that_it_crashes_on(rows, rules, count):
    program("java")
    words = [one + other for one in "ABCDEF" for other in "ABCDEF"]
    assert solve(Puzzle.of(rows, words, **rules), "ace", task="count").count == count
