"""What commit 182cfcf promised to programs, and what it stored."""

import json
import shutil
from pathlib import Path

import pytest

import crossword_cp
from tests.release import surface
from tests.support import ROOT, cli, records

FIRST = ROOT / "tests" / "stored" / "182cfcf"
RELEASED = json.loads((FIRST / "surface.json").read_text())


def test_functions_take_what_they_took():
    now = surface.signatures()
    for name, before in RELEASED["signatures"].items():
        assert [each for each in now[name] if each in before] == before, name
        added = [each for each in now[name] if each not in before and "VAR_KEYWORD" not in each]
        assert all("KEYWORD_ONLY" in each and "_empty" not in each for each in added), name


def test_commands_take_what_they_took():
    now = surface.flags()
    for command, before in RELEASED["flags"].items():
        assert set(before) <= set(now[command]), command


def test_json_keys_csv_columns_and_exit_codes():
    now = surface.outputs()
    for line, before in RELEASED["json"].items():
        assert set(before) <= set(now["json"][line]), line
    assert now["exit_codes"] == RELEASED["exit_codes"]
    assert now["csv"][: len(RELEASED["csv"])] == RELEASED["csv"]


def test_results_and_errors_keep_their_attributes():
    result = crossword_cp.solve(crossword_cp.load("no-fill-crossing"), explain=True)
    assert all(getattr(result, key) == value for key, value in result.to_json().items())
    assert (result.bound, result.message, result.stats["failures"] >= 0) == (None, None, True)
    with pytest.raises(ValueError) as caught:
        crossword_cp.load("absent.txt")
    assert (caught.value.file, caught.value.line, bool(caught.value.cause)) == (
        "absent.txt",
        None,
        True,
    )


def test_any_character_of_puzzle_of_is_still_a_letter():
    puzzle = crossword_cp.Puzzle.of(["*.[", "###"], ["*a[", "ba["])
    assert crossword_cp.solve(puzzle, task="all").fills == [["*a[", "###"]]


def test_a_stored_folder_gives_the_figures_that_it_gave():
    before = json.loads((FIRST / "report.json").read_text())
    now = json.loads(cli("report", FIRST / "folder", "--json").stdout)
    assert (now["agree"], now["runs"], now["hosts"]) == (True, before["runs"], before["hosts"])
    for key in ("ranking", "instances"):
        for old, new in zip(before[key], now[key], strict=True):
            assert old == {name: new[name] for name in old}
    assert cli("report", FIRST / "folder", "-o", "page.html").returncode == 0


def test_a_stored_suite_names_and_reads_its_instances_as_it_did():
    shutil.copytree(FIRST, "stored")
    assert cli("bench", "stored/suite.toml", "--out", "o").returncode == 0
    old, new = (json.loads(Path(f, "manifest.json").read_text()) for f in ("stored/folder", "o"))
    for key in ("grid_hash", "words_hash", "task", "expect", "time_limit", "memory_limit"):
        assert [(n, i[key]) for n, i in new["instances"].items()] == [
            (n, i[key]) for n, i in old["instances"].items()
        ]
    assert len(records("o")) == len(records("stored/folder"))
    assert cli("report", "o", "--against", "stored/folder", "--json").stdout
