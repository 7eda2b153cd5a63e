import json
import shutil
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock

from crossword_cp import load, solve
from crossword_cp.long_search import backend
from tests.benchmarking.test_cluster import dask, scheduler
from tests.support import ROOT, cli, shell, start, wait_until, write

TWO_SQUARES = "....\n" * 4 + "####\n" + "....\n" * 4

LONG = ["solve", "open-6x6", "--min-score", 45, "--checkpoint", "c"]  # it has 50 fills


def saved():
    path = Path("c/checkpoint.json")
    return json.loads(path.read_text()) if path.exists() else {"count": 0, "pieces": []}


def has_begun():
    return len(saved()["pieces"]) > 1


def test_a_killed_list_resumes_with_no_fill_lost_or_doubled():
    with start(*LONG, "--all") as runner:
        wait_until(has_begun)
        runner.kill()
    with Path("c/fills.jsonl").open("a") as file:
        file.write('["TORN')
    fills = json.loads(cli(*LONG, "--all", "--json").stdout)["fills"]
    assert len(fills) == len(set(map(tuple, fills))) == 50


def test_other_inputs_a_second_runner_and_damage_are_refused():
    short = ["solve", "open-4x4", "--count", "--checkpoint", "c", "--min-score"]
    assert [cli(*short, 90).stdout for _ in range(2)] == ["6\n"] * 2
    assert "other words" in cli(*short, 80).stderr
    with FileLock("c/.lock"):
        assert "another runner" in cli(*short, 90).stderr
    path = Path("c/checkpoint.json")
    path.write_text(path.read_text().replace('"count": 6', '"count": 7'))
    assert "damaged" in cli(*short, 90).stderr


def test_a_checkpoint_of_format_version_one_resumes():
    shutil.copytree(ROOT / "tests/stored/checkpoint-1", "c")
    assert len(saved()["left"]) > 1
    assert (
        cli("solve", "open-5x5", "--min-score", 65, "--count", "--checkpoint", "c").stdout
        == "3364\n"
    )


def test_killing_a_worker_and_then_the_runner_keeps_the_count_exact():
    with ExitStack() as stack:
        address = scheduler(stack)
        workers = [dask(stack, n, "worker", address, "--nthreads", "1", "--no-nanny") for n in "ab"]
        with start(*LONG, "--count", "--scheduler", address) as runner:
            wait_until(has_begun)
            workers[0].kill()
            before = saved()
            wait_until(lambda: saved() != before or runner.poll() is not None)
            runner.kill()
        done = cli(*LONG, "--count", "--scheduler", address)
    assert (done.stdout, "resuming" in done.stderr) == ("50\n", True)


def test_a_checkpoint_of_format_version_two_resumes():
    shutil.copytree(ROOT / "tests/stored/checkpoint-2", "c")
    assert any(piece[4] for piece in saved()["pieces"])  # it has regions
    write("g.txt", TWO_SQUARES)
    resumed = cli(
        "solve", "g.txt", "--min-score", 65, "--allow-reuse", "--count", "--checkpoint", "c"
    )
    assert int(resumed.stdout) == one_square() ** 2


def one_square():
    return solve(load("open-4x4", min_score=65, allow_reuse=True), task="count").count


def test_regions_that_outlast_a_portion_lose_no_work(monkeypatch):
    monkeypatch.setattr(backend, "LONG_SECONDS", 0.01)
    puzzle = load(write("g.txt", TWO_SQUARES), min_score=65, allow_reuse=True)
    plain, saving = (solve(puzzle, task="count", checkpoint=c) for c in (None, "c"))
    assert saving.count == plain.count == one_square() ** 2
    assert saving.stats["nodes"] < 3 * plain.stats["nodes"]


def test_a_checkpoint_grows_with_the_depth():
    done = cli("solve", "british-51", "--count", "--time-limit", 3, "--checkpoint", "c")
    assert (done.returncode, Path("c/checkpoint.json").stat().st_size < 2_000_000) == (3, True)


def test_a_folder_that_cannot_be_written_is_bad_input():
    done = shell("ulimit -f 0; crossword-cp solve open-4x4 --count --checkpoint c")
    assert (done.returncode, "cannot write" in done.stderr) == (2, True)
