"""Rankings, intervals and winners, on made-up records whose truth is known."""

import math
import re
from pathlib import Path
from random import Random

import pytest

from crossword_cp import InputError, Result
from crossword_cp.benchmarking.report import curves
from crossword_cp.benchmarking.report.side_by_side import side_by_side
from crossword_cp.benchmarking.report.statistics import geometric_ratio
from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.benchmarking.report.text import brief_text, report_text
from tests.benchmarking.test_reports import folder_of

NOISES = {
    "normal": lambda chance: chance.gauss(0, 1),
    "heavy-tailed": lambda chance: chance.gauss(0, 1) / (0.2 + chance.random()),
    "a-little-skewed": lambda chance: (chance.gammavariate(16, 1) - 16) / 4,
}


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("instances", [3, 4, 6, 10, 30])
def test_an_interval_holds_the_truth(instances, noise):
    chance, held, trials = Random(instances), 0, 2_000
    for _ in range(trials):
        effects = [NOISES[noise](chance) for _ in range(instances)]
        ratio = geometric_ratio(
            [3 * math.exp(effect + chance.gauss(0, 0.1)) for _repeat in range(3)]
            for effect in effects
        )
        held += ratio.low <= 3 <= ratio.high
    assert 0.93 <= held / trials <= 0.98


@pytest.mark.parametrize(("instances", "solvers"), [(6, 2), (15, 2), (60, 2), (8, 3)])
def test_identical_solvers_seldom_have_a_winner(instances, solvers):
    chance, winners, trials = Random(instances), 0, 500

    def seconds(hardness):
        taken = hardness * chance.lognormvariate(0, 0.5)
        return taken if taken < 10 else None

    for _ in range(trials):
        hardness = [10 ** chance.uniform(-2, 0.7) for _ in range(instances)]
        times = {f"s{number}": list(map(seconds, hardness)) for number in range(solvers)}
        winners += Report(folder_of(times)).conclusion.winner is not None
    assert winners / trials <= 0.06


def test_a_clear_winner_is_named_with_its_margin():
    report = Report(folder_of({"slow": [2, 4, 6, 8, 2, 4], "fast": [1, 2, 3, 4, 1, 2]}))
    assert report.to_json()["winner"] == "fast"
    assert report.summary.startswith(
        "All the answers agree. fast wins: it beats slow on 6 of 6 instances (p = 0.031), "
        "and slow takes 2.00 times as long (95% interval 2.00 to 2.00)."
    )


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ([1, 1, 1], [2, 3, 4], "at least 6 instances"),
        ([1] * 8, [2, 3, 4, 5, 1.5, 0.4, 0.9, 1.2], "instances should settle it"),
        ([1, *[None] * 7], [2, *[None] * 7], "higher limits"),
        ([None] * 3, [None] * 3, "No backend finished any run"),
        ([1] * 20, [*(0.5 + n / 100 for n in range(19)), None], "but b beats it on 19 of 20"),
    ],
)
def test_without_a_winner_it_says_why(first, second, said):
    report = Report(folder_of({"a": first, "b": second}))
    assert report.conclusion.winner is None
    assert said in report.summary


@pytest.mark.parametrize("status", ["error", "memory", "unsupported", "timeout"])
def test_a_run_that_fails_in_any_way_is_a_loss(status):
    stored = folder_of({"fragile": [0.5] * 8 + [None] * 12, "steady": [1] * 20})
    for record in stored.records[8:20]:
        record.result.status = status
        record.result.seconds["search"] = 10 if status == "timeout" else 0.001
    report = Report(stored)
    [test] = report.tests
    assert (test.first, test.wins, test.losses) == ("steady", 12, 8)
    assert report.conclusion.winner == "steady"
    assert "fragile solves 8 of 20 runs" in report.summary
    assert ("fragile crashed on 12 of 20" in report.summary) == (status == "error")


def best_folder(scores):
    stored = folder_of({name: [None] * len(row) for name, row in scores.items()})
    for record in stored.records:
        record.task = stored.manifest.instances[record.instance].task = "best"
        if (score := scores[record.backend][int(record.instance)]) is not None:
            record.result = Result("solved", record.backend, [["AB"]], 1, False, score)
            record.result.seconds["search"] = 10
    return stored


def test_unproved_best_fills_rank_by_fills_and_then_by_score():
    scores = {
        "none": [None] * 7,
        "few": [99, *[None] * 6],
        "low": [-5, 10, 20, 30, 40, 50, 60],
        "high": [-4, 12, 23, 34, 45, 56, 67],
    }
    report = Report(best_folder(scores))
    assert report.backends == ["high", "low", "few", "none"]
    assert (report.conclusion.winner, report.tests[0].wins) == ("high", 7)


def node_limited(nodes):
    """`nodes` has a list for each backend, with None where it stopped at the limit of 100."""
    stored = folder_of({name: [n and 0.5 for n in row] for name, row in nodes.items()})
    for record in stored.records:
        stored.manifest.instances[record.instance].node_limit = 100
        record.result.stats["nodes"] = nodes[record.backend][int(record.instance)] or 100
        record.result.seconds["search"] = 0.5 if record.is_decided else 0.01
    return stored


def test_under_a_node_limit_nothing_is_charged_that_was_not_measured():
    stored = node_limited({"a": [50, None], "b": [40, 90]})
    report = Report(stored)
    assert [(each.backend, each.par2) for each in report.standings[:2]] == [("b", 65), ("a", 125)]
    assert not re.search(
        r"(?i)\b(time|seconds|quick|fast)", report_text(report, "simple").replace("timeout", "")
    )
    assert [each.par2 for each in Report(stored, "total").standings[:2]] == [0.5, 0.75]


def test_code_that_counts_no_nodes_does_not_win_by_that():
    stored = node_limited({"mine": [1] * 8, "other": [50] * 8})
    for record in stored.records[:8]:
        record.result.stats["nodes"] = 0
    report = Report(stored)
    assert (report.conclusion.winner, "may not count them" in report.summary) == (None, True)


def test_the_same_puzzle_twice_is_no_more_evidence():
    stored = folder_of({"a": [1, 2, 3] * 4, "b": [2, 5, 9] * 4})
    for name, instance in stored.manifest.instances.items():
        instance.grid_hash = str(int(name) % 3)
    report = Report(stored)
    assert (report.tests[0].instances, report.conclusion.winner) == (3, None)
    assert "Only 3 of the 12 instances differ" in report.warnings[0]


def test_a_factors_plot_has_the_unfinished_runs_and_the_quartiles():
    stored = folder_of({"a": [1, 2, 3, 0.1, None, None]})
    for name, instance in stored.manifest.instances.items():
        instance.factors = {"blocks": "0.2" if int(name) < 3 else "0.15"}
    _, effort = curves.by_factor(Report(stored))
    assert effort.spreads["a"] == [(0.15, 5.05, 10, 10, True), (0.2, 1.5, 2, 2.5, False)]


@pytest.mark.parametrize(
    ("nodes", "ratio", "is_regression"),
    [(12, 1.1, True), (11, 1.1, False), (30, 5, False), (30, None, True), (12, None, False)],
)
def test_the_gate_obeys_its_measure_and_its_ratio(nodes, ratio, is_regression):
    new = node_limited({"a": [10, nodes]})
    new.records[0].result.seconds["search"] = 9  # slower, which is not what is gated
    report = Report(new, measure="nodes")
    report.compare_with(node_limited({"a": [10, 10]}), ratio)
    assert (report.agree is False) == is_regression
    assert len(report.comparison.regressions) == is_regression


def test_a_gate_that_cannot_measure_does_not_pass():
    with pytest.raises(InputError, match="no run has 'nodes'"):
        Report(node_limited({"a": [10]}), measure="nodes").compare_with(folder_of({"a": [1]}))


@pytest.mark.parametrize(("best_instances", "is_shown"), [("0", False), ("01", True)])
def test_the_brief_table_has_scores_only_where_most_runs_raise_them(best_instances, is_shown):
    stored = folder_of({"a": [1, 2, 3], "b": [2, 3, 4]})
    for record in stored.records:
        if record.instance in best_instances:
            record.task = "best"
    heading = brief_text(Report(stored), "simple", 100).splitlines()[0]
    assert ("answered" in heading, "mean score" in heading) == (True, is_shown)


def test_many_backends_and_many_faults_fit_one_screen():
    stored = folder_of({f"s{number}": [1 + number / 10] * 30 for number in range(20)})
    for record in stored.records[:30]:
        record.result = Result("error", "s0", message=f"crash {record.instance}")
    lines = brief_text(Report(stored), "simple", 100).splitlines()
    assert len(lines) <= 26
    assert "The report has 28 more disagreements." in lines


@pytest.mark.parametrize("nodes", [0, None])
def test_a_solver_that_stops_counting_does_not_pass_the_gate(nodes):
    new = node_limited({"a": [10, 10], "b": [10, 10]})
    for record in new.records[:2]:
        record.result.stats["nodes"] = nodes
    report = Report(new, measure="nodes")
    report.compare_with(node_limited({"a": [10, 10], "b": [10, 10]}), 1.1)
    assert report.comparison.regressions == ["a no longer reports nodes"]
    assert report.summary.startswith("Against the older folder, 1 check failed.")


def test_a_gate_on_nodes_has_no_excuse_for_a_run_near_the_time_limit():
    new, old = folder_of({"a": [None, 1]}), folder_of({"a": [9.5, 1]})
    for record in [*old.records, new.records[1]]:
        record.result.stats["nodes"] = 10
    report = Report(new, measure="nodes")
    report.compare_with(old, 1.1)
    assert report.comparison.regressions == ["0: a no longer finishes"]


def test_one_quick_first_fill_does_not_make_up_for_many_missing_best_ones():
    stored = best_folder({"quick": [1, *[None] * 6], "steady": [1] * 7})
    for record, seconds in zip(stored.records[::7], [0.1, 1], strict=True):
        record.task = "first"
        record.result.seconds["search"] = seconds
    assert Report(stored).backends == ["steady", "quick"]


def test_an_unfinished_study_has_no_winner():
    stored = folder_of({"slow": [2] * 20, "fast": [1] * 20})
    del stored.records[26:]
    report = Report(stored)
    assert (report.conclusion.winner, "unfinished" in report.summary) == (None, True)


def test_a_lower_limit_in_one_folder_is_no_advantage():
    low, high = folder_of({"s": [None, None]}), folder_of({"s": [3, 3]})
    for instance in low.manifest.instances.values():
        instance.time_limit = 0.1
    report = Report(side_by_side({Path("low"): low, Path("high"): high}))
    assert report.backends == ["s (high)", "s (low)"]
