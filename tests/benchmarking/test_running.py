import json
import resource
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support import COMMAND, UNRULY, cli, records, shell, start, wait_until, write

BENCH = ["bench", "s.toml", "--out", "o"]


def suite(backends=("forward", "backtrack"), repeats=3, more=""):
    write("p.dat", "AB\nCD\n\n..\n")
    text = f'backends = {list(backends)}\nrepeats = {repeats}\n[[instance]]\npuzzle = "p.dat"\n'
    return write("s.toml", text + more)


def keys():
    return Counter((run["backend"], run["repeat"]) for run in records("o"))


def test_records_hold_the_measurements_and_backends_take_turns():
    suite(more='task = "count"')
    assert cli(*BENCH).returncode == 0
    runs = records("o")
    assert [run["backend"][0] for run in runs] == list("fbbffb")
    assert [run["seed"] for run in runs] == [0, 0, 1, 1, 2, 2]
    assert {(run["verdict"], run["count"], run["task"]) for run in runs} == {
        ("confirmed", 2, "count")
    }
    assert runs[0]["stats"].keys() == {
        "nodes",
        "failures",
        "revisions",
        "wall_seconds",
        "cpu_seconds",
        "peak_bytes",
    }
    assert json.loads(Path("o/manifest.json").read_text())["hosts"][runs[0]["host"]]["cores"]


@pytest.mark.parametrize("lost_bytes", [1, 40])
def test_resuming_past_a_torn_line(lost_bytes):
    suite()
    cli(*BENCH)
    lines = Path("o/runs.jsonl").read_bytes().splitlines(keepends=True)
    write("o/runs.jsonl", b"".join(lines[:3])[:-lost_bytes])
    assert cli(*BENCH).returncode == 0
    assert list(keys().values()) == [1] * 6
    assert Path("o/runs.jsonl").read_bytes().startswith(b"".join(lines[:2]))


def test_resuming_after_a_kill_with_several_jobs():
    suite([f"{UNRULY}:dawdles"], repeats=20)
    with start(*BENCH) as runner:
        wait_until(lambda: Path("o/runs.jsonl").exists() and Path("o/runs.jsonl").stat().st_size)
        runner.kill()
    assert cli(*BENCH, "--jobs", 3).returncode == 0
    assert list(keys().values()) == [1] * 20


@pytest.mark.parametrize(
    ("file", "addition", "flags", "what"),
    [
        ("p.dat", "..\n", [], "the grid of p.dat"),
        ("mine.py", "# edited\n", [], "the version of mine.py:right"),
        ("s.toml", "", ["--time-limit", 3], "the time limit"),
        ("s.toml", "", ["--seed", 3], "the seed"),
    ],
)
def test_changes_are_never_mixed_in(file, addition, flags, what):
    write("mine.py", UNRULY.read_text())
    suite(["mine.py:right"], repeats=1)
    cli(*BENCH)
    before = records("o")
    write(file, Path(file).read_text() + addition)
    done = cli(*BENCH, *flags)
    assert (done.returncode, what in done.stderr, records("o")) == (2, True, before)


def test_two_runners_cannot_share_a_folder():
    suite()
    with FileLock(write("o/.lock", "")):
        done = cli(*BENCH)
    assert (done.returncode, "another runner" in done.stderr) == (2, True)


def test_running_out_of_room_is_an_error_that_can_be_resumed():
    suite(repeats=20)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000, 5_000))

    done = subprocess.run(
        [*COMMAND, *BENCH], preexec_fn=limit_files, capture_output=True, text=True
    )
    assert (done.returncode, "runs.jsonl: cannot write it" in done.stderr) == (2, True)
    assert cli(*BENCH).returncode == 0
    assert list(keys().values()) == [1] * 40


def test_a_later_fill_refutes_an_earlier_claim():
    suite([f"{UNRULY}:denies", "forward"], repeats=1)
    done = cli(*BENCH, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, [run["verdict"] for run in records("o")]) == (
        4,
        ["wrong", "confirmed"],
    )
    assert [(row["rank"], row["flag"]) for row in report["ranking"][:2]] == [
        (1, None),
        (None, "wrong"),
    ]
    assert shell(report["disagreements"][0]["command"]).returncode == 4


def test_auto_is_no_second_witness():
    suite(["auto", "forward"], repeats=1, more='task = "count"')
    assert cli(*BENCH).returncode == 3
    assert [run["backend"] for run in records("o")] == ["auto", "forward"]


def test_without_out_a_finished_folder_is_left_alone():
    suite(repeats=1)
    assert [cli("bench", "s.toml").returncode for _ in range(2)] == [0, 0]
    assert sorted(path.name for path in Path("results").iterdir()) == ["s", "s-2"]


def test_another_spelling_is_no_second_witness():
    write("mine.py", "def f(rows, words):\n    return None")
    suite(["mine.py:f", "./mine.py:f"], repeats=1)
    assert cli(*BENCH).returncode == 3


def test_a_change_in_what_a_file_imports_is_refused():
    write("mine.py", "from parts import f")
    write("parts/__init__.py", "from helper import f")
    write("helper.py", "def f(rows, words):\n    return words[:1]")
    suite(["mine.py:f"], repeats=1)
    assert cli(*BENCH).returncode == 0
    write("helper.py", "def f(rows, words):\n    return None")
    done = cli(*BENCH)
    assert (done.returncode, "the version of mine.py:f" in done.stderr) == (2, True)
