import signal
from pathlib import Path

import psutil
import pytest

from crossword_cp import InputError, Puzzle, solve
from tests.support import UNRULY, cli, is_gone, records, start, wait_until, write

PUZZLE = Puzzle.of([".."], ["AB", "CD"])
STATUSES = {
    "hangs_with_signals_blocked": "timeout",
    "eats_memory": "memory",
    "aborts": "error",
    "exits": "error",
    "raises": "error",
    "kills_its_supervisor": "error",
    "prints_rubbish": "solved",
    "returns_rubbish": "wrong",
    "right": "solved",
}


def test_each_fault_costs_one_run_with_the_right_status():
    write("p.dat", "AB\n\n..\n")
    write(
        "s.toml",
        'time_limit = 2\nmemory_limit = "120MB"\nrepeats = 2\n[[instance]]\npuzzle = "p.dat"',
    )
    done = cli(
        "bench", "s.toml", "--out", "o", *(f"--backend={UNRULY}:{name}" for name in STATUSES)
    )
    found = sorted((run["backend"].rpartition(":")[2], run["status"]) for run in records("o"))
    assert (done.returncode, found) == (4, sorted([*STATUSES.items()] * 2))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_function_runs_however_processes_are_started(method):
    arguments = [write("p.dat", "AB\n\n..\n"), "--backend", f"{UNRULY}:prints_rubbish"]
    done = cli("compare", *arguments, "--json", env={"CROSSWORD_CP_START_METHOD": method})
    assert done.stdout.startswith('{"agree": true')


def test_what_a_function_can_count():
    assert solve(PUZZLE, f"{UNRULY}:yields_twice", task="count").status == "wrong"
    assert solve(PUZZLE, f"{UNRULY}:right", task="count").status == "unsupported"
    assert solve(PUZZLE, lambda rows, words: ([word] for word in words), task="count").count == 2


def test_a_backend_that_cannot_be_loaded_is_bad_input():
    with pytest.raises(InputError, match=r"broken\.py, line 2: .*NameError"):
        solve(PUZZLE, f"{write('broken.py', 'x = 1' + chr(10) + 'y')}:solve")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_process_outlives_the_runner(number):
    mark = Path("mark").absolute()
    backend = f"{UNRULY}:detaches_a_child_and_hangs,mark={mark}"
    with start("bench", "--backend", backend, "--time-limit", 500) as runner:
        wait_until(lambda: mark.exists() and mark.read_text())
        family = psutil.Process(runner.pid).children(recursive=True)
        assert int(mark.read_text()) in [process.pid for process in family]
        runner.send_signal(number)
        assert runner.wait(60) == (130 if number == signal.SIGINT else -number)
    wait_until(lambda: all(map(is_gone, family)))


def test_an_installed_backend_is_found_by_its_entry_point():
    write("site/mine.py", "def fill(rows, words):\n    return [words[-1]]\n")
    write("site/mine-2.0.dist-info/METADATA", "Name: mine\nVersion: 2.0\n")
    write("site/mine-2.0.dist-info/entry_points.txt", "[crossword_cp.backends]\nmine = mine:fill\n")
    env = {"PYTHONPATH": str(Path("site").absolute())}
    assert "mine:fill" in cli("backends", env=env).stdout
    assert cli("solve", "-", "--backend", "mine", stdin="AB\nCD\n\n..", env=env).stdout == "CD\n"
