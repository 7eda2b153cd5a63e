import json
import shutil
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock

from tests.benchmarking.test_cluster import dask, scheduler
from tests.support import ROOT, cli, start, wait_until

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
