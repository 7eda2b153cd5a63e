from dataclasses import replace

import pytest

from crossword_cp import Result, compare, load
from crossword_cp.judging import verdicts as verdicts_module
from crossword_cp.judging.verdicts import judge
from tests.support import write


def none(who):
    return Result("unsolvable", who, complete=True)


def fill(who, count=1, score=50, complete=False, status="solved"):
    return Result(status, who, [["AB"]], count, complete, score)


def exact(who, count=1, score=50):
    return fill(who, count, score, complete=True)


@pytest.mark.parametrize(
    ("task", "expect", "results", "verdicts", "agree"),
    [
        ("first", None, [fill("a"), Result("timeout", "b")], "confirmed none", True),
        ("first", None, [fill("a"), none("b"), none("c")], "confirmed wrong wrong", False),
        ("first", None, [none("a"), none("a")], "unconfirmed unconfirmed", None),
        ("first", None, [none("a"), none("b")], "confirmed confirmed", True),
        ("first", "unsolvable", [none("a")], "confirmed", True),
        ("first", "unsolvable", [fill("a")], "confirmed", False),
        ("first", None, [fill("a"), Result("error", "b")], "confirmed none", False),
        ("count", None, [exact("a", 2)], "unconfirmed", None),
        ("count", None, [exact("a", 2), exact("b", 2), exact("c", 3)], "disputed " * 3, False),
        ("count", 2, [exact("a", 2), exact("b", 3)], "confirmed wrong", False),
        ("count", None, [exact("a", 2), fill("b", 3, status="timeout")], "disputed " * 2, False),
        ("count", None, [exact("a", 2), fill("b", 1, status="timeout")], "unconfirmed none", None),
        ("best", None, [exact("a"), fill("b", score=60)], "wrong confirmed", False),
        ("best", None, [exact("a"), exact("b")], "confirmed confirmed", True),
    ],
)
def test_verdicts(task, expect, results, verdicts, agree):
    judgement = judge([verdicts_module.Testimony(r, task, expect) for r in results])
    assert (judgement.verdicts, judgement.agree) == (verdicts.split(), agree)


@pytest.mark.parametrize(
    "names",
    [["m.py:f,a=1", "m.py:f,a=2"], ["m.py:f", "copy.py:f"], ["native", "native,supply=off"]],
)
def test_nothing_is_a_witness_for_itself(names):
    for name in ("m.py", "copy.py"):
        write(name, "def f(rows, words, a=0):\n    return None")
    assert compare(load("no-fill-crossing"), names).verdicts == ["unconfirmed"] * 2


def test_different_checked_fills_refute_a_count():
    other = Result("solved", "b", [["CD"]], 1, False, 50)
    runs = [
        verdicts_module.Testimony(exact("a"), "count"),
        verdicts_module.Testimony(other, "first"),
    ]
    assert judge(runs).verdicts == ["wrong", "confirmed"]


def test_a_proof_settles_a_dispute():
    results = [replace(exact("a", 2), proved=True), exact("b", 3), exact("c", 3)]
    runs = [verdicts_module.Testimony(result, "count") for result in results]
    assert judge(runs).verdicts == ["confirmed", "wrong", "wrong"]
