"""What a folder's records add up to. Every form of report is made from this."""

from collections import defaultdict
from dataclasses import asdict
from functools import cached_property
from typing import Any

import msgspec

from crossword_cp.benchmarking.crosscheck import cross_check
from crossword_cp.benchmarking.records import Record, Stored
from crossword_cp.benchmarking.report.regression import Comparison, compare_folders
from crossword_cp.benchmarking.report.statistics import Clock, Ratio, Standing, Timings, quantile
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.tables import Table, Value, three_digits

_TROUBLE = ("wrong", "disputed", "error", "memory", "timeout", "unsupported")


class Report:
    def __init__(self, stored: Stored, clock: Clock = "total", baseline: str | None = None) -> None:
        self.stored, self.manifest = stored, stored.manifest
        self.disagreements = cross_check(stored.manifest, stored.records)
        self.timings = Timings(stored, clock)
        if baseline is not None and baseline not in self.timings.runs:
            raise InputError(f"--baseline: choose one of {', '.join(self.timings.runs)}")
        self.standings, self.baseline = self.timings.ranking(baseline)
        self.backends = [s.backend for s in self.standings if s.backend in self.timings.runs]
        groups: dict[str, list[Record]] = {name: [] for name in self.manifest.instances}
        for record in stored.records:
            groups[record.instance].append(record)
        self.instances = {name: runs for name, runs in groups.items() if runs}
        self.comparison: Comparison | None = None

    def compare_with(self, old: Stored) -> None:
        cross_check(old.manifest, old.records)
        self.comparison = compare_folders(self.stored, old, self.timings.clock)

    @property
    def agree(self) -> bool | None:
        if self.disagreements or (self.comparison and self.comparison.regressions):
            return False
        return any(record.verdict == "confirmed" for record in self.stored.records) or None

    @property
    def headline(self) -> str:
        records, planned = self.stored.records, self.stored.planned
        verdicts = [record.verdict for record in records]
        kinds = ("confirmed", "unconfirmed", "wrong", "disputed")
        counts = [f"{verdicts.count(kind):,} {kind}" for kind in kinds if kind in verdicts]
        counts += [f"{verdicts.count('none'):,} without an answer"] * ("none" in verdicts)
        unfinished = f" of {planned:,}" if len(records) < planned else ""
        return f"{self.manifest.suite}: {len(records):,}{unfinished} runs; {', '.join(counts)}"

    @cached_property
    def series(self) -> dict[str, list[Standing]]:
        """A ranking for each series that the suite names."""
        groups: dict[str, list[Record]] = defaultdict(list)
        for record in self.stored.records:
            if (name := self.manifest.instances[record.instance].series) is not None:
                groups[name].append(record)
        parts = {
            name: Timings(Stored(self.manifest, runs), self.timings.clock)
            for name, runs in groups.items()
        }
        return {
            name: part.ranking(self.baseline if self.baseline in part.runs else None)[0]
            for name, part in parts.items()
        }

    @property
    def limits(self) -> str:
        instances = self.manifest.instances.values()
        seconds = " or ".join(f"{n:g}" for n in sorted({each.time_limit for each in instances}))
        sizes = sorted({each.memory_limit or 0 for each in instances})
        memory = " or ".join(f"{n >> 20:,} MB" if n else "80% of the memory" for n in sizes)
        threads = " or ".join(map(str, sorted({each.threads for each in instances})))
        threads += " thread" if threads == "1" else " threads"
        return f"Limits for each run: {seconds} s, {memory}, and {threads}."

    def ranking_table(self, series: str | None = None) -> Table:
        standings = self.standings if series is None else self.series[series]

        def row(standing: Standing) -> list[Value]:
            slowdown = standing.slowdown
            at_least = "at least " * (standing.solved < standing.runs)
            slower = f"{at_least}{three_digits(slowdown.value)}x" if slowdown else ""
            return [
                f"{standing.flag}, not ranked" if standing.flag else standing.rank,
                standing.backend,
                f"{standing.solved} of {standing.runs}",
                standing.par2,
                "1x" if standing.backend == self.baseline else slower,
                standing.mean_score,
            ]

        clock = {"total": "build plus search", "search": "search only", "cpu": "CPU time"}
        notes = [
            f"Times are {clock[self.timings.clock]}. {self.limits}",
            "A run is solved if it finished its task. PAR-2 is the mean time, with an unfinished "
            "run at twice its limit. Scores are over the runs that all backends filled.",
            f"Time taken is a geometric mean beside {self.baseline}, with an unfinished run at its "
            "limit.",
        ]
        headers = ["rank", "backend", "solved", "PAR-2 s", "time taken", "mean score"]
        title = "Ranking" if series is None else f"Ranking of the series {series}"
        shown = notes[: 2 + bool(self.baseline)] if series is None else []
        return Table(headers, list(map(row, standings)), 2, title, shown)

    def details_table(self) -> Table:
        def row(standing: Standing) -> list[Value]:
            lower, median, upper = (
                "unfinished" if q is None else three_digits(q) for q in standing.quartiles
            )
            return [
                standing.backend,
                median,
                lower if lower == upper else f"{lower} to {upper}",
                standing.peak_bytes and round(standing.peak_bytes / 2**20),
                "1" if standing.backend == self.baseline else _ratio_text(standing.ratio),
            ]

        note = (
            "In the median and quartiles, unfinished runs sort last. The time ratio leaves out "
            f"every run that it or {self.baseline} did not finish, so it flatters a backend that "
            "fails. It has a 95% bootstrap interval."
        )
        headers = ["backend", "median s", "quartiles s", "peak MB", "time ratio"]
        return Table(headers, list(map(row, self.standings)), 1, "Details", [note])

    def tables(self) -> list[Table]:
        rankings = map(self.ranking_table, [None, *self.series])
        return [*rankings, self.details_table(), self.instance_table()]

    def median(self, runs: list[Record]) -> float | None:
        return quantile(list(map(self.timings.seconds, runs)), 0.5) if runs else None

    def runs_of(self, instance: str, backend: str) -> list[Record]:
        return [record for record in self.instances[instance] if record.backend == backend]

    def outcome(self, runs: list[Record]) -> Value:
        """A backend's median time on an instance, or what went wrong."""
        seen = {word for record in runs for word in (record.verdict, record.result.status)}
        trouble, median = next((word for word in _TROUBLE if word in seen), None), self.median(runs)
        if median is not None and trouble not in _TROUBLE[:3]:
            return median
        scores = [r.result.score for r in runs if r.task == "best" and r.result.score is not None]
        if scores and trouble not in _TROUBLE[:3]:
            return f"score {sorted(scores)[(len(scores) - 1) // 2]}"
        return trouble

    def answer(self, instance: str) -> str:
        runs = [record for record in self.instances[instance] if record.verdict != "wrong"]
        if any(record.verdict == "disputed" for record in runs):
            return "disputed"
        best = max(
            runs,
            key=lambda r: (r.is_decided, bool(r.result.fills), r.result.count, r.result.score or 0),
            default=None,
        )
        if best is None or not (best.is_decided or best.result.fills):
            return "unknown"
        result, at_least = best.result, "" if best.is_decided else "at least "
        texts = {
            "count": f"{at_least}{result.count} fill{'s' * (result.count != 1)}",
            "best": f"score {at_least}{result.score}",
        }
        text = texts.get(best.task, "a fill") if result.fills else "no fill"
        known = self.manifest.instances[instance].known_best
        text += ", proved" * any(bool(record.result.proved) for record in runs)
        text += ", unconfirmed" * (best.verdict == "unconfirmed")
        return text if known is None else f"{text} (published: {known})"

    def instance_table(self) -> Table:
        rows: list[list[Value]] = [
            [name, self.answer(name), *(self.outcome(self.runs_of(name, b)) for b in self.backends)]
            for name in self.instances
        ]
        return Table(["instance", "answer", *self.backends], rows, 2, "Median seconds by instance")

    def rows(self) -> list[dict[str, Any]]:
        """One for each run, with unrounded figures. New columns go last."""
        own = ["instance", "backend", "task", "status", "verdict", "host", "repeat", "seed"]
        own += ["count", "complete", "score", "bound"]
        stats = ["wall_seconds", "cpu_seconds", "peak_bytes", "nodes", "failures"]
        settings = ["words", "time_limit", "memory_limit", "threads", "series", "known_best"]
        return [
            {key: data.get(key) for key in own}
            | {f"{part}_seconds": data["seconds"][part] for part in ("build", "search")}
            | {key: data["stats"].get(key) for key in stats}
            | {"rows": len(entry.grid), "columns": len(entry.grid[0])}
            | {key: getattr(entry, key) for key in settings}
            | {"revisions": data["stats"].get("revisions"), "proved": data.get("proved")}
            for data in map(Record.to_json, self.stored.records)
            for entry in [self.manifest.instances[data["instance"]]]
        ]

    def run_table(self) -> Table:
        rows = self.rows()
        return Table(list(rows[0]) if rows else [], [list(row.values()) for row in rows], 6)

    def to_json(self) -> dict[str, Any]:
        return {
            "suite": self.manifest.suite,
            "agree": self.agree,
            "runs": len(self.stored.records),
            "planned_runs": self.stored.planned,
            "time": self.timings.clock,
            "baseline": self.baseline,
            "ranking": list(map(asdict, self.standings)),
            "series": {name: list(map(asdict, ranking)) for name, ranking in self.series.items()},
            "disagreements": list(map(asdict, self.disagreements)),
            "regressions": self.comparison and self.comparison.regressions,
            "instances": [
                {
                    "instance": name,
                    "answer": self.answer(name),
                    "median_seconds": {
                        b: self.median(self.runs_of(name, b)) for b in self.backends
                    },
                }
                for name in self.instances
            ],
            "hosts": msgspec.to_builtins(self.manifest.hosts),
        }


def _ratio_text(ratio: Ratio | None) -> str:
    if ratio is None:
        return ""
    if ratio.low is None or ratio.high is None:
        return f"{three_digits(ratio.value)}, 1 pair"
    interval = f"{three_digits(ratio.low)} to {three_digits(ratio.high)}"
    return f"{three_digits(ratio.value)} ({interval}), {ratio.pairs} pairs"
