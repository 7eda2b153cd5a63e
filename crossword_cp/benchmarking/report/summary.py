"""What a folder's records add up to. Every form of report is made from this."""

from collections import defaultdict
from dataclasses import asdict, replace
from functools import cached_property
from statistics import median_low
from typing import Any

import msgspec

from crossword_cp.benchmarking.crosscheck import cross_check
from crossword_cp.benchmarking.records import Record, Stored
from crossword_cp.benchmarking.report.factors import factor_table, levels
from crossword_cp.benchmarking.report.paired import paired_table, paired_tests
from crossword_cp.benchmarking.report.regression import Comparison, compare_answers, compare_folders
from crossword_cp.benchmarking.report.statistics import Clock, Ratio, Standing, Timings, quantile
from crossword_cp.model.errors import InputError
from crossword_cp.model.result import own_counters
from crossword_cp.plumbing.tables import Ordered, Table, Value, bound_text, three_digits
from crossword_cp.plumbing.wording import counted

WHOLE_CORE = 0.8  # CPU time over wall time
SHORTEST_JUDGED_SECONDS = 0.25  # the CPU time of other processes is known only to a hundredth
_TROUBLE = ("wrong", "disputed", "error", "memory", "timeout", "unsupported")


class Report:
    def __init__(
        self,
        stored: Stored,
        clock: Clock = "total",
        baseline: str | None = None,
        measure: str | None = None,
    ) -> None:
        self.stored, self.manifest = stored, stored.manifest
        self.disagreements = cross_check(stored.manifest, stored.records)
        self.timings = Timings(stored, clock, measure)
        if measure and not self.timings.runs:
            known = {k for r in stored.records for k, v in r.result.stats.items() if v is not None}
            raise InputError(
                f"--measure: no run has {measure!r:.40}; choose {', '.join(sorted(known))}"
            )
        if baseline is not None and baseline not in self.timings.runs:
            raise InputError(f"--baseline: choose one of {', '.join(self.timings.runs)}")
        self.standings, self.baseline = self.timings.ranking(baseline)
        self.backends = [s.backend for s in self.standings if s.backend in self.timings.runs]
        groups: dict[str, list[Record]] = {name: [] for name in self.manifest.instances}
        for record in stored.records:
            groups[record.instance].append(record)
        self.instances = {name: runs for name, runs in groups.items() if runs}
        self.levels = levels(stored, self.timings)
        self.tests = paired_tests(self.timings, [s.backend for s in self.standings if s.rank])
        self.comparison: Comparison | None = None
        if stored.packed:
            self.comparison = compare_answers(stored, stored.packed)

    def compare_with(self, old: Stored) -> None:
        cross_check(old.manifest, old.records)
        self.comparison = compare_folders(self.stored, old, self.timings.clock)

    @property
    def agree(self) -> bool | None:
        if self.disagreements or (self.comparison and self.comparison.regressions):
            return False
        return any(record.verdict == "confirmed" for record in self.stored.records) or None

    @property
    def complaints(self) -> list[str]:
        lines = [
            f"{item.instance}: {item.message}\n    {item.command}" for item in self.disagreements
        ]
        return lines + (self.comparison.regressions if self.comparison else [])

    @property
    def headline(self) -> str:
        records, planned = self.stored.records, self.stored.planned
        verdicts = [record.verdict for record in records]
        kinds = ("confirmed", "unconfirmed", "wrong", "disputed")
        counts = [f"{verdicts.count(kind):,} {kind}" for kind in kinds if kind in verdicts]
        if "none" in verdicts:
            counts.append(f"{verdicts.count('none'):,} without an answer")
        runs = f"{len(records):,} of {counted(planned, 'run')}"
        runs = runs if len(records) < planned else counted(planned, "run")
        return f"{self.manifest.suite}: {runs}; {', '.join(counts) or 'none is recorded'}"

    @property
    def warnings(self) -> list[str]:
        """What a reader has to know before trusting the figures."""
        records, found = self.stored.records, list(self.stored.notes)
        if silent := {record.backend for record in records} - self.timings.runs.keys():
            found.append(
                f"Left out, for lack of {self.timings.measure}: {', '.join(sorted(silent))}."
            )
        if lacking := self.stored.planned - len(records):
            found.append(f"The folder is unfinished: it lacks {counted(lacking, 'run')}.")
        if alone := sum(record.verdict == "unconfirmed" for record in records):
            found.append(f"The ranking counts {counted(alone, 'answer')} that nothing confirms.")
        shares = [
            stats.get("cpu_seconds", wall) / wall
            for stats in (record.result.stats for record in records if record.is_timed)
            if (wall := stats.get("wall_seconds", 0)) > SHORTEST_JUDGED_SECONDS
        ]
        if starved := [share for share in shares if share < WHOLE_CORE]:
            found.append(
                f"{counted(len(starved), 'run')} did not get a whole core, and the worst got "
                f"{min(starved):.0%} of one: the machine was busy, or the solver waited."
            )
        return found

    @cached_property
    def series(self) -> dict[str, tuple[list[Standing], str | None]]:
        """A ranking for each series that the suite names, and its baseline."""
        groups: dict[str, list[Record]] = defaultdict(list)
        for record in self.stored.records:
            if (name := self.manifest.instances[record.instance].series) is not None:
                groups[name].append(record)
        parts = {
            name: Timings(
                replace(self.stored, records=runs), self.timings.clock, self.timings.measure
            )
            for name, runs in groups.items()
        }
        return {
            name: part.ranking(self.baseline if self.baseline in part.runs else None)
            for name, part in parts.items()
        }

    @property
    def limits(self) -> str:
        instances = self.manifest.instances.values()
        seconds = " or ".join(
            f"{n:g}"
            for n in sorted(
                {each.time_limit for each in instances}
                | {r.time_limit for r in self.stored.records if r.time_limit}
            )
        )
        sizes = sorted({each.memory_limit or 0 for each in instances})
        memory = " or ".join(f"{n >> 20:,} MB" if n else "80% of the memory" for n in sizes)
        threads = " or ".join(map(str, sorted({each.threads for each in instances})))
        threads += " thread" if threads == "1" else " threads"
        seconds += " s" + " of CPU time" * all(each.clock == "cpu" for each in instances)
        if nodes := sorted({each.node_limit for each in instances if each.node_limit}):
            seconds += f", {' or '.join(f'{n:,}' for n in nodes)} nodes"
        return f"Limits for each run: {seconds}, {memory}, and {threads}."

    def ranking_table(self, series: str | None = None) -> Table:
        whole = self.standings, self.baseline
        standings, baseline = whole if series is None else self.series[series]

        def row(standing: Standing) -> list[Value]:
            solved = f"{standing.solved} of {standing.runs}"
            if standing.unconfirmed:
                solved += f", {standing.unconfirmed} unconfirmed"
            return [
                f"{standing.flag}, not ranked" if standing.flag else standing.rank,
                standing.backend,
                Ordered.by(standing.solved, solved),
                standing.par2,
                Ordered.by(1, "1x") if standing.backend == baseline else _time_taken(standing),
                standing.mean_score,
            ]

        clock = {"total": "build plus search", "search": "search only", "cpu": "CPU time"}
        notes = [
            f"Times are {clock[self.timings.clock]}. {self.limits}",
            "A run is solved if it finished its task. PAR-2 is the mean time, with an unfinished "
            "run at twice its limit. Scores are over the runs that all backends filled.",
        ]
        if baseline:
            notes.append(
                f"Time taken is a geometric mean beside {baseline}, with a run that ran out of "
                "time at the time that it spent. It is unknown where each finished a run that the "
                "other did not. The virtual best takes the quickest ranked backend on each run."
            )
        if measure := self.timings.measure:
            notes[0] = (
                f"{self.limits} Here {measure} take the place of time. Backends are ranked first "
                "by the runs that they solved. For want of a limit, PAR-2 takes the largest figure "
                "on the instance."
            )
        headers = ["rank", "backend", "solved", f"PAR-2 {self.timings.unit}"]
        headers += [f"{measure or 'time'} taken", "mean score"]
        title = "Ranking" if series is None else f"Ranking of the series {series}"
        return Table(headers, list(map(row, standings)), 2, title, notes if series is None else [])

    def details_table(self) -> Table:
        def row(standing: Standing) -> list[Value]:
            lower, median, upper = (
                "unfinished" if q is None else three_digits(q) for q in standing.quartiles
            )
            return [
                standing.backend,
                Ordered.by(standing.quartiles[1], median),
                Ordered.by(
                    standing.quartiles[0], lower if lower == upper else f"{lower} to {upper}"
                ),
                standing.peak_bytes and round(standing.peak_bytes / 2**20),
                Ordered.by(1, "1")
                if standing.backend == self.baseline
                else _interval(standing.ratio),
            ]

        note = (
            "In the median and quartiles, unfinished runs sort last. The time ratio leaves out "
            f"every run that it or {self.baseline or 'the baseline'} did not finish, so it "
            "flatters a backend that fails. It has a 95% bootstrap interval."
        )
        unit, ratio = self.timings.unit, f"{self.timings.measure or 'time'} ratio"
        headers = ["backend", f"median {unit}", f"quartiles {unit}", "peak MB", ratio]
        return Table(headers, list(map(row, self.standings)), 1, "Details", [note])

    def experiment_tables(self) -> list[Table]:
        found = [factor_table(self.levels, self.timings), paired_table(self.tests)]
        return [table for table in found if table.rows]

    def tables(self) -> list[Table]:
        rankings = map(self.ranking_table, [None, *self.series])
        return [*rankings, self.details_table(), *self.experiment_tables(), self.instance_table()]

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
            return f"score {median_low(scores)}"
        return trouble

    def answer(self, instance: str) -> str:
        runs = [record for record in self.instances[instance] if record.verdict != "wrong"]
        if any(record.verdict == "disputed" for record in runs):
            return "disputed"
        best = max(
            runs,
            key=lambda r: (r.is_decided, r.result.count, r.result.score or 0),
            default=None,
        )
        if best is None or not (best.is_decided or best.result.fills):
            return "unknown"
        result, at_least = best.result, "" if best.is_decided else "at least "
        texts = {
            "count": at_least + counted(result.count, "fill").replace(",", ""),
            "best": f"score {at_least}{result.score}",
        }
        text = texts.get(best.task, "a fill") if result.fills else "no fill"
        known = self.manifest.instances[instance].known_best
        if any(record.result.proved for record in runs):
            text += ", proved"
        if best.verdict == "unconfirmed":
            text += ", unconfirmed"
        return text if known is None else f"{text} (published: {known})"

    def witnesses(self, instance: str) -> list[str]:
        """Who confirmed its answer. A fill that is not proved the best is no answer."""
        finished = (record for record in self.instances[instance] if record.is_decided)
        return sorted({name for record in finished for name in record.confirmed_by})

    def instance_table(self) -> Table:
        rows: list[list[Value]] = [
            [
                *(name, self.answer(name), ", ".join(self.witnesses(name))),
                *(self.outcome(self.runs_of(name, backend)) for backend in self.backends),
            ]
            for name in self.instances
        ]
        headers = ["instance", "answer", "confirmed by", *self.backends]
        return Table(headers, rows, 3, f"Median {self.timings.quantity} by instance")

    def rows(self) -> list[dict[str, Any]]:
        """One for each run, with unrounded figures. New columns go last."""
        own = ["instance", "backend", "task", "status", "verdict", "host", "repeat", "seed"]
        own += ["count", "complete", "score", "bound"]
        stats = ["wall_seconds", "cpu_seconds", "peak_bytes", "nodes", "failures"]
        settings = ["words", "time_limit", "memory_limit", "threads", "series", "known_best"]
        records, manifest = self.stored.records, self.manifest
        counters = dict.fromkeys(name for r in records for name in own_counters(r.result.stats))
        varying = [*manifest.instances.values(), *manifest.backends.values()]
        factors = dict.fromkeys(name for entry in varying for name in entry.factors)  # type: ignore[attr-defined]
        return [
            _extended(
                {key: data.get(key) for key in own}
                | {f"{part}_seconds": data["seconds"][part] for part in ("build", "search")}
                | {key: data["stats"].get(key) for key in stats}
                | {"rows": len(entry.grid), "columns": len(entry.grid[0])}
                | {key: getattr(entry, key) for key in settings}
                | {"revisions": data["stats"].get("revisions"), "proved": data.get("proved")}
                | {"confirmed_by": "; ".join(data["confirmed_by"])}
                | {
                    "time_limit": data.get("time_limit", entry.time_limit),
                    "node_limit": entry.node_limit,
                    "clock": entry.clock,
                },
                stats={key: data["stats"].get(key) for key in counters},
                factor=factors | entry.factors | manifest.backends[data["backend"]].factors,
            )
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
            "measure": self.timings.measure,
            "baseline": self.baseline,
            "factors": list(map(asdict, self.levels)),
            "paired_tests": list(map(asdict, self.tests)),
            "ranking": list(map(asdict, self.standings)),
            "series": {name: list(map(asdict, each)) for name, (each, _) in self.series.items()},
            "warnings": self.warnings,
            "disagreements": list(map(asdict, self.disagreements)),
            "regressions": self.comparison and self.comparison.regressions,
            "instances": [
                {
                    "instance": name,
                    "answer": self.answer(name),
                    "confirmed_by": self.witnesses(name),
                    f"median_{self.timings.quantity}": {
                        b: self.median(self.runs_of(name, b)) for b in self.backends
                    },
                }
                for name in self.instances
            ],
            "hosts": msgspec.to_builtins(self.manifest.hosts),
        }


def _extended(row: dict[str, Any], **groups: dict[str, Any]) -> dict[str, Any]:
    """A column whose name is taken gets its group's name in front."""
    for group, columns in groups.items():
        row |= {f"{group}_{key}" if key in row else key: value for key, value in columns.items()}
    return row


def _time_taken(standing: Standing) -> Value:
    if (ratio := standing.slowdown) is None:
        return None
    if ratio.relation == "unknown":
        return "unknown"
    is_exact = ratio.relation == "exactly"
    text = f"{three_digits(ratio.value) if is_exact else bound_text(ratio.value, ratio.relation)}x"
    if ratio.pairs < standing.runs:
        text += f" on {ratio.pairs} of {standing.runs}"
    return Ordered.by(ratio.value, text)


def _interval(ratio: Ratio | None) -> Value:
    if ratio is None:
        return None
    if ratio.low is None or ratio.high is None:
        return Ordered.by(ratio.value, f"{three_digits(ratio.value)}, 1 pair")
    interval = f"{three_digits(ratio.low)} to {three_digits(ratio.high)}"
    return Ordered.by(ratio.value, f"{three_digits(ratio.value)} ({interval}), {ratio.pairs} pairs")
