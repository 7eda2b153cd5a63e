"""The runs by each value of what a suite varies: a setting of its instances, or an option."""

from collections import defaultdict
from dataclasses import dataclass

from crossword_cp.benchmarking.records import Record, Stored
from crossword_cp.benchmarking.report.statistics import Timings
from crossword_cp.plumbing.tables import Ordered, Table, Value

REPLICATES = ("seed", "sample_seed")  # their values have no meaning


@dataclass
class Level:
    factor: str
    value: str
    backend: str  # for an option, the short name of all those that have it
    runs: int
    solved: int
    median: float | None
    par2: float
    share_with_fill: float | None  # of the instances, for a setting of theirs


def levels(stored: Stored, timings: Timings) -> list[Level]:
    manifest, filled = stored.manifest, {r.instance for r in stored.records if r.result.fills}
    groups: dict[tuple[bool, str], dict[tuple[str, str], list[Record]]] = defaultdict(
        lambda: defaultdict(list)
    )
    place = {name: at for at, name in enumerate(manifest.instances)}
    for name, records in timings.runs.items():
        for record in (
            () if timings.flag(name) else sorted(records, key=lambda r: place[r.instance])
        ):
            for factor, value in manifest.instances[record.instance].factors.items():
                groups[True, factor][value, name].append(record)
            for factor, value in manifest.backends[name].factors.items():
                groups[False, factor][value, name.partition(",")[0]].append(record)
    found = []
    for (is_setting, factor), by_level in groups.items():
        values = [value for value, _ in by_level]
        for value, name in (
            () if factor in REPLICATES else sorted(by_level, key=lambda key: values.index(key[0]))
        ):
            runs = by_level[value, name]
            standing, instances = timings.standing(name, runs), {run.instance for run in runs}
            figures = standing.runs, standing.solved, standing.quartiles[1], standing.par2
            share = len(instances & filled) / len(instances) if is_setting else None
            found.append(Level(factor, value, name, *figures, share))
    return found


def factor_table(found: list[Level], timings: Timings) -> Table:
    def row(level: Level) -> list[Value]:
        share = level.share_with_fill
        return [
            *(level.factor, level.value, level.backend),
            Ordered.by(level.solved, f"{level.solved} of {level.runs}"),
            "unfinished" if level.median is None else level.median,
            level.par2,
            None if share is None else Ordered.by(share, f"{share:.0%}"),
        ]

    headers = [
        "factor",
        "value",
        "backend",
        "solved",
        f"median {timings.unit}",
        f"PAR-2 {timings.unit}",
    ]
    return Table([*headers, "known to have a fill"], list(map(row, found)), 3, "By factor")
