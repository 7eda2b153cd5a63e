import json

import pytest

from tests.support import SOLVERS, UNRULY, cli, shell, write


def test_all_five_by_default():
    done = cli("compare", "fill-in-25", "--count", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["agree"]) == (0, True)
    assert [(r["backend"], r["count"]) for r in answer["results"]] == [(s, 4) for s in SOLVERS]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["no-fill-crossing", "--backend", "forward", "--backend", "native"], 0),
        (["no-fill-crossing", "--backend", "forward"], 3),
        (["no-fill-crossing", "--backend=cpsat", "--backend=cpsat,encoding=booleans"], 3),
        (["no-fill-crossing", "--backend=cpsat", "--backend=cpsat,encoding=table"], 0),
        (["no-fill-crossing", "--backend", "forward", "--expect", "unsolvable"], 0),
        (["open-7x7", "--backend", "forward", "--time-limit", 0.1], 3),
        (["p99-example", "--best"], 0),
        (["p99-example", "--table", "nonsense"], 2),
    ],
)
def test_exit_codes(arguments, code):
    assert cli("compare", *arguments).returncode == code


def test_a_disagreement_prints_a_command_that_repeats_it():
    path = write("it's $(odd).dat", "AB\nCD\n\n..\n")
    backends = ["--backend", "forward", "--backend", f"{UNRULY}:yields_only_one"]
    done = cli("compare", path, "--count", *backends)
    assert (done.returncode, done.stdout.count("disputed")) == (4, 2)
    assert shell(done.stderr.rpartition("to reproduce: ")[2]).returncode == 4
