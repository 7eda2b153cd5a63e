"""The CPU clock, the node limit and a backend's own counters."""

import json

import pytest

from crossword_cp import load, solve
from tests.support import cli, write

SOLVERS = """
import subprocess, sys, time
from crossword_cp import Backend

class Sleeper(Backend):
    def fills(self):
        time.sleep(float(self.run.options["seconds"]))
        self.run.tick()
        return iter(())
    options = {"seconds": ()}

class Delegator(Backend):
    def fills(self):
        subprocess.run([sys.executable, "-c", "while True: pass"])

class Counting(Backend):
    def fills(self):
        self.run.counters.update(checks=3, nodes=7, score=2)
        return iter(())
"""


def outcome(backend, *flags):
    write("m.py", SOLVERS)
    done = cli("solve", "no-fill-crossing", "--backend", f"m.py:{backend}", "--json", *flags)
    return json.loads(done.stdout)


def test_waiting_costs_no_cpu_time_but_cannot_go_on_for_ever():
    limit = "--clock", "cpu", "--time-limit", 0.2
    result = outcome("Sleeper,seconds=0.8", *limit)
    assert (result["status"], sum(result["seconds"].values()) < 0.2) == ("unsolvable", True)
    assert "hardly used the processor" in outcome("Sleeper,seconds=999", *limit)["message"]


def test_the_cpu_time_of_a_child_counts():
    result = outcome("Delegator", "--clock", "cpu", "--time-limit", 0.5)
    assert (result["status"], result.get("message")) == ("timeout", None)
    assert sum(result["seconds"].values()) >= 0.5


def test_counters_join_the_stats_but_replace_none():
    stats = outcome("Counting")["stats"]
    assert (stats["checks"], stats["score"], stats["nodes"]) == (3, 2, 0)


@pytest.mark.parametrize("backend", ["backtrack", "forward", "constraint", "native", "auto"])
def test_a_node_limit_gives_the_same_result_every_time(backend):
    puzzle = load("open-4x4", min_score=65)
    one, two = (solve(puzzle, backend, task="count", node_limit=200, threads=2) for _ in "12")
    assert (one.status, one.stats["nodes"]) == ("timeout", 200)
    assert (one.count, one.fills, one.stats["failures"]) == (
        two.count,
        two.fills,
        two.stats["failures"],
    )


def test_a_search_that_needs_exactly_the_limit_finishes():
    puzzle = load("fill-in-09")
    nodes = solve(puzzle, "forward", task="count").stats["nodes"]
    statuses = [
        solve(puzzle, "forward", task="count", node_limit=n).status for n in (nodes, nodes - 1)
    ]
    assert statuses == ["solved", "timeout"]
    assert solve(puzzle, "cpsat", node_limit=nodes).status == "unsupported"
