"""Wilcoxon's signed-rank test between backends, with Holm's correction for the number of pairs."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist, fmean

import numpy as np

from crossword_cp.benchmarking.report.statistics import Timings
from crossword_cp.plumbing.tables import Ordered, Table, Value

MOST_EXACT = 200  # instances. With more, the normal approximation is as good


@dataclass
class PairedTest:
    first: str
    second: str
    instances: int  # that both could run
    wins: int  # of the first
    losses: int
    effect: float  # the rank-biserial correlation: 1 if the first always wins, -1 if it never does
    p: float
    adjusted_p: float = 1.0


def paired_tests(timings: Timings, backends: Sequence[str]) -> list[PairedTest]:
    """The unit is an instance, since its repeats are not independent."""
    tests = []
    for first, second in combinations(backends, 2):
        logs = defaultdict(list)
        for ours, theirs in timings.pairs(first, second):
            is_tie = not (ours.is_decided or theirs.is_decided)
            ratio = timings.floored(timings.penalised(theirs)) / timings.floored(
                timings.penalised(ours)
            )
            logs[ours.instance].append(0.0 if is_tie else math.log(ratio))
        leads = np.round([fmean(each) for each in logs.values()], 12)
        if len(leads):
            counts = int((leads > 0).sum()), int((leads < 0).sum())
            tests.append(PairedTest(first, second, len(leads), *counts, *signed_rank(leads)))
    highest = 0.0
    for done, test in enumerate(sorted(tests, key=lambda test: test.p)):
        test.adjusted_p = highest = min(1.0, max(highest, (len(tests) - done) * test.p))
    return tests


def signed_rank(differences: np.ndarray) -> tuple[float, float]:
    """The effect size, and the two-sided p. Zeros are dropped, and ties share their ranks."""
    differences = differences[differences != 0]
    _, group, sizes = np.unique(abs(differences), return_inverse=True, return_counts=True)
    ranks = (2 * sizes.cumsum() - sizes + 1)[group]  # doubled, so that they are whole
    total, above = int(ranks.sum()), int(ranks[differences > 0].sum())
    if len(ranks) > MOST_EXACT:
        tail = NormalDist(total / 2, math.sqrt(ranks @ ranks) / 2).cdf(min(above, total - above))
    else:
        chances = np.eye(1, total + 1)[0]  # of each sum, were the signs drawn at random
        for rank in ranks:
            chances = (chances + np.roll(chances, rank)) / 2
        tail = float(chances[: min(above, total - above) + 1].sum())
    return (2 * above / total - 1 if total else 0.0), min(1.0, 2 * tail)


def paired_table(tests: Sequence[PairedTest]) -> Table:
    def chance(p: float) -> Value:
        return Ordered.by(p, f"{p:.2g}" if p >= 0.0001 else "below 0.0001")

    rows = [
        [
            t.first,
            t.second,
            t.instances,
            t.wins,
            t.losses,
            Ordered.by(t.effect, f"{t.effect:.2f}"),
            chance(t.p),
            chance(t.adjusted_p),
        ]
        for t in tests
    ]
    note = (
        "Wilcoxon's signed-rank test, two-sided, on each instance's ratio of PAR-2. The effect is "
        "the rank-biserial correlation, from 1 where the first always wins to -1 where it always "
        "loses. The adjusted p allows for the number of pairs, by Holm's method."
    )
    headers = ["first", "second", "instances", "wins", "losses", "effect", "p", "adjusted p"]
    return Table(headers, rows, 2, "Paired tests", [note])
