"""The figures of a report. docs/benchmarking.md says how timeouts enter each."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from crossword_cp.benchmarking.records import Record, Stored
from crossword_cp.model.result import total_seconds

Clock = Literal["total", "search", "cpu"]

VIRTUAL_BEST = "virtual best"
RESAMPLES = 2_000
SHORTEST_TIME = 1e-6  # so that no ratio divides by zero
Relation = Literal["exactly", "at least", "at most", "unknown"]


@dataclass(frozen=True)
class Ratio:
    """A geometric mean of paired times, with its 95% interval unless there is only one pair."""

    value: float
    low: float | None
    high: float | None
    pairs: int
    relation: Relation = "exactly"  # how the true ratio stands to it, had every run finished


@dataclass
class Standing:
    backend: str
    runs: int
    solved: int
    par2: float
    quartiles: list[float | None]  # None where the quartile is an unfinished run
    rank: int | None = None
    flag: str | None = None
    mean_score: float | None = None
    peak_bytes: int | None = None
    ratio: Ratio | None = None  # over the runs that both finished
    slowdown: Ratio | None = None  # also over those that ran out of time, at the time they spent
    unconfirmed: int = 0  # of the solved runs


def quantile(times: Sequence[float], share: float) -> float | None:
    """Interpolated. None if an unfinished run, whose time is infinite, enters into it."""
    ordered, position = sorted(times), share * (len(times) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    return None if high == math.inf else low + (high - low) * (position % 1)


def geometric_ratio(ratios_by_instance: Iterable[Sequence[float]]) -> Ratio | None:
    """Instances weigh the same, and are resampled whole: their repeats are not independent."""
    groups = [np.log(ratios) for ratios in ratios_by_instance if len(ratios)]
    if not groups:
        return None
    logs = groups[0] if len(groups) == 1 else np.array([group.mean() for group in groups])
    value, pairs = math.exp(logs.mean()), sum(map(len, groups))
    if pairs == 1:
        return Ratio(value, None, None, 1)
    chance = np.random.default_rng(0)
    means = [logs[chance.integers(len(logs), size=len(logs))].mean() for _ in range(RESAMPLES)]
    low, high = np.exp(np.quantile(means, [0.025, 0.975]))
    return Ratio(value, float(low), float(high), pairs)


class Timings:
    def __init__(self, stored: Stored, clock: Clock, measure: str | None = None) -> None:
        """With a `measure`, that entry of `stats` takes the place of the time."""
        self.instances, self.clock, self.measure = stored.manifest.instances, clock, measure
        self.unit, self.quantity = measure or "s", measure or "seconds"
        self.is_by_host = stored.lacking is None  # folders side by side may each have their own
        self.runs: dict[str, list[Record]] = {name: [] for name in stored.manifest.backends}
        for record in stored.records:
            self.runs[record.backend].append(record)
        self.runs = {name: runs for name, runs in self.runs.items() if runs}
        self._most: dict[str, float] = defaultdict(float)  # that any run of an instance measured
        if measure:
            self.runs = {
                n: runs
                for n, runs in self.runs.items()
                if any(_stat(r, measure) is not None for r in runs)
            }
            for record in stored.records:
                self._most[record.instance] = max(self._most[record.instance], self.spent(record))
        # Scores can be compared only on the same puzzles.
        fills = Counter(
            (r.instance, r.repeat) for runs in self.runs.values() for r in runs if r.result.fills
        )
        self.filled_by_all = {key for key, found in fills.items() if found == len(self.runs)}

    def seconds(self, record: Record) -> float:
        """Infinite for a run that did not finish its task."""
        return self.spent(record) if record.is_decided else math.inf

    def spent(self, record: Record) -> float:
        """What the clock measured. An unfinished run needs at least this long."""
        result = record.result
        if self.measure:
            return _stat(record, self.measure) or 0
        total = total_seconds(result)
        cpu = result.stats.get("cpu_seconds", total)
        seconds = {"total": total, "search": result.seconds["search"], "cpu": cpu}[self.clock]
        if not record.is_decided and self.clock != "cpu":
            seconds = min(seconds, self.limit(record))  # the rest went on stopping it
        return max(SHORTEST_TIME, seconds)

    def limit(self, record: Record) -> float:
        instance = self.instances[record.instance]
        if self.measure is None:
            return float(record.time_limit or instance.time_limit)
        return max(
            (self.measure == "nodes" and instance.node_limit) or 1, self._most[record.instance]
        )

    def floored(self, value: float) -> float:
        """For a ratio or a logarithmic axis, where a count of 0 stands at 1."""
        return value if value > 0 else 1

    def penalised(self, record: Record) -> float:
        return self.seconds(record) if record.is_decided else 2 * self.limit(record)

    def pairs(self, backend: str, other: str) -> Iterator[tuple[Record, Record]]:
        """The runs that say something of time, paired by instance, repeat and host."""

        def key(record: Record) -> tuple[object, ...]:
            return record.instance, record.repeat, self.is_by_host and record.host

        theirs = {key(record): record for record in self.runs[other] if record.is_timed}
        return ((r, theirs[key(r)]) for r in self.runs[backend] if r.is_timed and key(r) in theirs)

    def ratio(self, backend: str, baseline: str, *, with_unfinished: bool = False) -> Ratio | None:
        ratios, relations = defaultdict(list), set[Relation]()
        for ours, other in self.pairs(backend, baseline):
            if ours.is_decided != other.is_decided and with_unfinished:
                relations.add("at most" if ours.is_decided else "at least")
            elif not (ours.is_decided and other.is_decided):
                continue
            ratios[ours.instance].append(
                self.floored(self.spent(ours)) / self.floored(self.spent(other))
            )
        ratio = geometric_ratio(ratios.values())
        if ratio and relations:
            return replace(ratio, relation=relations.pop() if len(relations) == 1 else "unknown")
        return ratio

    def flag(self, backend: str) -> str | None:
        verdicts = Counter(record.verdict for record in self.runs[backend])
        return next((verdict for verdict in ("wrong", "disputed") if verdict in verdicts), None)

    def virtual_best(self) -> list[Record]:
        """The quickest run of each instance and repeat, among the backends that are not flagged."""
        best: dict[tuple[str, int], Record] = {}
        trusted = [r for name, runs in self.runs.items() if not self.flag(name) for r in runs]
        for record in sorted(trusted, key=lambda r: (self.seconds(r), -_score(r))):
            best.setdefault((record.instance, record.repeat), record)
        return list(best.values())

    def standing(self, name: str, runs: list[Record]) -> Standing:
        times = list(map(self.seconds, runs))
        scores = [_score(r) for r in runs if (r.instance, r.repeat) in self.filled_by_all]
        return Standing(
            name,
            len(runs),
            solved=sum(record.is_decided for record in runs),
            unconfirmed=sum(r.is_decided and r.verdict == "unconfirmed" for r in runs),
            par2=sum(map(self.penalised, runs)) / len(runs),
            quartiles=[quantile(times, share) for share in (0.25, 0.5, 0.75)],
            mean_score=sum(scores) / len(scores) if scores else None,
            peak_bytes=max(r.result.stats.get("peak_bytes") or 0 for r in runs) or None,
        )

    def ranking(self, baseline: str | None = None) -> tuple[list[Standing], str | None]:
        """By PAR-2, then by score. Also the backend that the ratios refer to."""
        standings = [self.standing(name, runs) for name, runs in self.runs.items()]
        for standing in standings:
            standing.flag = self.flag(standing.backend)
        # A measure has no common limit, so failing on a cheap instance could cost next to nothing.
        standings.sort(
            key=lambda s: (
                s.flag is not None,
                -s.solved / s.runs if self.measure else 0,
                s.par2,
                -(s.mean_score or 0),
            )
        )
        ranked = [standing for standing in standings if not standing.flag]
        baseline = baseline or (ranked[0].backend if ranked else None)
        for rank, standing in enumerate(ranked, 1):
            standing.rank = rank
            if baseline and standing.backend != baseline:
                standing.ratio = self.ratio(standing.backend, baseline)
                standing.slowdown = self.ratio(standing.backend, baseline, with_unfinished=True)
        if ranked:
            standings.append(self.standing(VIRTUAL_BEST, self.virtual_best()))
        return standings, baseline


def _stat(record: Record, name: str) -> Any:
    stats: Mapping[str, Any] = record.result.stats
    return stats.get(name)


def _score(record: Record) -> float:
    return -math.inf if record.result.score is None else record.result.score
