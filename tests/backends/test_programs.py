import json
import sys
import time
from pathlib import Path

import pytest

from crossword_cp import Puzzle, load, solve
from crossword_cp.backends.names import resolve
from crossword_cp.model.run import Request
from crossword_cp.running.execute import Listener, execute
from tests.support import cli, program, records, shell, write


def test_qxw_fills_and_refutes():
    program("qxw")
    assert solve(load("american-05", min_score=65), "qxw").status == "solved"
    assert solve(load("no-fill-crossing"), "qxw").status == "unsolvable"
    assert solve(load("idioms"), "qxw").status == "unsupported"


def test_declared_programs_are_checked_and_get_no_shell():
    scripts = {
        "honest": "print(open(sys.argv[1]).read().split()[0].lower())",
        "liar": "print('ZZ')",
        "mute": "pass",
        "denier": "sys.exit(7)",
    }
    tables = [
        f"[program.{name}]\nno_fill_exit = 7\ncommand = "
        + json.dumps(
            [sys.executable, "-c", f"import sys; {code}", "{words}", f"; touch {Path.cwd()}/x"]
        )
        for name, code in scripts.items()
    ]
    write("p.dat", "AB\n\n..\n")
    write(
        "s.toml",
        "\n".join([f"backends = {list(scripts)}", *tables, '[[instance]]\npuzzle = "p.dat"']),
    )
    assert cli("bench", "s.toml", "--out", "o").returncode == 4
    assert {run["backend"]: (run["status"], run["verdict"]) for run in records("o")} == {
        "honest": ("solved", "confirmed"),
        "liar": ("wrong", "wrong"),
        "mute": ("error", "none"),
        "denier": ("unsolvable", "wrong"),
    }
    assert not Path("x").exists()


@pytest.mark.parametrize(
    ("code", "setting", "status", "message"),
    [
        ("import nowhere", "no_fill_exit = 1", "error", "nowhere"),
        ("exit('no luck')", "no_fill_exit = 1", "unsolvable", ""),
        ("print('-----', 'HELLO', 'Done.', sep=chr(10))", "", "solved", ""),
        ("print('0 fills')", "count_pattern = '(.) fills'", "unsolvable", ""),
        ("print('1 min')", "seconds_pattern = '(1) (?P<unit>.*)'", "error", "no time in s, ms"),
    ],
)
def test_what_a_program_says(code, setting, status, message):
    command = json.dumps([sys.executable, "-c", code])
    write("s.toml", f"[program.p]\ncommand = {command}\ncount_command = {command}\n{setting}")
    puzzle = write("p.dat", "HELLO\n\n.....\n")
    done = shell(f"crossword-cp solve {puzzle} --count --json --programs s.toml --backend p")
    result = json.loads(done.stdout)
    assert (result["status"], message in (result.get("message") or "")) == (status, True)


def test_qxw_is_not_blamed_for_what_it_does_not_claim():
    program("qxw")
    for rows, words in ((["CAT", "#", "..."], ["DOG", "EEL"]), (["..."], ["AB"])):
        assert solve(Puzzle.of(rows, words), "qxw").status == "unsupported"


def stand_in(text):
    write("bin/orca", f"#!/bin/sh\n{text}\n").chmod(0o755)
    return {"PATH": f"{Path('bin').absolute()}:/usr/bin:/bin"}


def test_the_screen_reader_is_not_taken_for_orca():
    env = stand_in(f"touch {Path('started').absolute()}")
    listed = json.loads(cli("backends", "--json", env=env).stdout)["backends"]
    assert [each["available"] for each in listed if each["name"] == "orca"] == [False]
    assert cli("solve", "p99-example", "--backend", "orca", env=env).returncode == 2
    assert not Path("started").exists()


def test_no_time_is_finer_than_the_program_prints():
    said = "Search exhausted. Total solutions: 0\nFinal stats: 1 nodes, 0.0s (x)"
    env = stand_in(f"sleep 0.1; echo '{said}'")
    result = json.loads(cli("solve", "open-3x3", "--backend", "orca", "--json", env=env).stdout)
    assert result["seconds"]["search"] >= 0.049


def test_slow_progress_reports_take_nothing_from_a_programs_own_time(monkeypatch):
    said = "Search exhausted. Total solutions: 0\nFinal stats: 1 nodes, 0.0s (x)"
    monkeypatch.setenv("PATH", stand_in(f"sleep 0.3; echo '{said}'")["PATH"])
    monkeypatch.setattr(Listener, "on_progress", lambda *_: time.sleep(0.06))
    spec = resolve("orca")
    result = execute(spec, spec.load(print), load("open-3x3"), Request(), Listener())
    assert result.seconds["search"] >= 0.049


def test_a_letter_that_a_program_writes_in_a_wild_cell_is_not_held_against_it():
    command = json.dumps([sys.executable, "-c", "print('CAT')"])
    write("s.toml", f'[program.mine]\ngrid_format = "orca"\ncommand = {command}')
    write("p.grid", "1 3\n*AT\n")
    write("w.txt", "CAT\n")
    done = cli("solve", "p.grid", "--words", "w.txt", "--programs", "s.toml", "--backend", "mine")
    assert (done.returncode, done.stdout) == (0, "*AT\n")
