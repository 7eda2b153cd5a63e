import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from crossword_cp import InputError, bench
from tests.support import ROOT, cli, write

STORED = ROOT / "tests" / "stored" / "pack-1.zip"
MINE = "import helper\ndef fill(rows, words):\n    return helper.ANSWER"


def experiment():
    here = Path("work").absolute()
    (here / "far").mkdir(parents=True)
    write(here / "far" / "words.txt", "AB\nCD\nAC\nBD\n")
    write(here / "g.txt", "A.\nC.\n")
    write(here / "m.py", MINE)
    write(here / "helper.py", "ANSWER = ['AB', 'CD']")
    write(here / "far" / "p.py", "print('AB\\nCD')")
    suite = f"""
        backends = ["forward", "m.py:fill", "p"]
        [program.p]
        command = ["{sys.executable}", "{here}/far/p.py", "{{grid}}"]
        [[instance]]
        puzzle = "{here}/g.txt"
        words = "{here}/far/words.txt"
        min_score = [0, 1]
    """
    bench(write(here / "s.toml", suite), "o")


def test_a_pack_has_no_path_and_runs_with_the_originals_gone():
    experiment()
    assert cli("report", "o", "--pack", "p.zip").returncode == 0
    with zipfile.ZipFile("p.zip") as pack:
        text = b"".join(map(pack.read, pack.namelist())).decode()
    assert (str(Path.cwd()) in text, sys.prefix in text, '"/' in text) == (False, False, False)
    shutil.rmtree("work")
    assert "would pass for the pack's" in cli("bench", "p.zip", "--out", "o").stderr
    done = cli("bench", "p.zip", "--out", "again")
    assert (done.returncode, "holds code" in done.stderr) == (0, True), done
    assert "No answer differs in 6 runs" in done.stdout
    assert "By factor" in done.stdout


@pytest.mark.parametrize("file", ["helper.py", "far/p.py", "far/words.txt"])
def test_a_file_that_changed_is_not_packed(file):
    experiment()
    write(f"work/{file}", "AB")
    done = cli("report", "o", "--pack", "p.zip")
    assert (done.returncode, "changed after" in done.stderr, Path("p.zip").exists()) == (
        2,
        True,
        False,
    )


def repacked(change):
    with zipfile.ZipFile(STORED) as old, zipfile.ZipFile("p.zip", "w") as new:
        for name, data in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, data)
    return "p.zip"


def test_the_stored_pack_runs_and_a_different_answer_is_told():
    assert bench(STORED, "same").agree

    def recounted(files):
        runs = map(json.loads, files["results/runs.jsonl"].splitlines())
        lines = (json.dumps(run | {"count": run["count"] + 1}) for run in runs)
        return files | {"results/runs.jsonl": "\n".join(lines)}

    done = cli("bench", repacked(recounted), "--out", "o")
    assert (done.returncode, "now says" in done.stdout) == (4, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: files | {"../out": ""}, "outside its folder"),
        (lambda files: {"pack.json": files["pack.json"]}, "lacks suite.toml"),
        (lambda files: files | {"pack.json": '{"format_version": 2}'}, "upgrade"),
        (lambda files: files | dict.fromkeys(map(str, range(20_000)), ""), "limited to"),
    ],
)
def test_a_bad_pack_is_refused_before_anything_is_written(change, message):
    with pytest.raises(InputError, match=f"p.zip: .*{message}"):
        bench(repacked(change), "o")
    assert not Path("o").exists()


def test_a_damaged_pack():
    data = STORED.read_bytes()
    for damaged in (data[:-30], data[:70] + bytes(20) + data[90:], b""):
        Path("p.zip").write_bytes(damaged)
        with pytest.raises(InputError, match=r"p\.zip: .*damaged"):
            bench("p.zip", "o")
