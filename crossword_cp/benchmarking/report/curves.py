"""The data behind a report's plots."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, combinations, groupby
from pathlib import PurePath
from statistics import median
from typing import Literal, NamedTuple

from crossword_cp.benchmarking.records import InstanceEntry, Record
from crossword_cp.benchmarking.report.statistics import VIRTUAL_BEST, quantile
from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.model.result import total_seconds

ALL_PAIRS_UP_TO = 6  # backends; with more, each is set only against the leader
FEWEST_SIZES = 3
MOST_SCALINGS = 8
WORDS = "words in the list"
_ANSWERS = {True: "a fill", False: "no fill", None: "undecided"}

Points = list[tuple[float, float]]
Scale = Literal["log", "linear", "count", "share"]


@dataclass(frozen=True)
class Curves:
    title: str
    axis: str
    lines: dict[str, Points]
    measure: str
    levels: dict[str, float] = field(default_factory=dict)  # such as a limit, drawn across
    x_scale: Scale = "log"
    y_scale: Scale = "log"
    has_steps: bool = False


class Dot(NamedTuple):
    """An instance in a scatter plot. A side that ran out of time stands at the time it spent."""

    across: float
    up: float
    answer: str


def cactus(report: Report) -> Curves:
    """For each backend, how many runs it finished within each time."""
    timings = report.timings
    runs = {name: timings.runs[name] for name in report.backends if not timings.flag(name)}
    if len(runs) > 1:
        runs[VIRTUAL_BEST] = timings.virtual_best()
    lines: dict[str, Points] = {
        name: list(
            enumerate(
                sorted(timings.floored(timings.seconds(r)) for r in records if r.is_decided), 1
            )
        )
        for name, records in runs.items()
    }
    limits = time_limits(report.stored.records, report)
    return Curves(
        "", "runs finished", lines, f"{timings.quantity} allowed for each", limits, "count"
    )


def usual_pairs(report: Report) -> list[tuple[str, str]]:
    pairs = list(combinations(report.backends, 2))
    return pairs[: len(report.backends) - 1] if len(report.backends) > ALL_PAIRS_UP_TO else pairs


def scatter(report: Report, pair: tuple[str, str]) -> list[Dot]:
    """Median times. An instance is left out where a side was wrong, crashed or could not run."""
    dots = []
    for name, records in report.instances.items():
        sides = [report.runs_of(name, backend) for backend in pair]
        if all(sides) and all(r.is_timed and r.verdict != "disputed" for r in chain(*sides)):
            across, up = (
                report.timings.floored(median(map(report.timings.spent, runs))) for runs in sides
            )
            dots.append(Dot(across, up, _ANSWERS[_has_fill(records)]))
    return dots


def _has_fill(records: list[Record]) -> bool | None:
    if any(record.result.fills for record in records):
        return True
    return False if any(record.is_decided for record in records) else None


def time_limits(records: Iterable[Record], report: Report) -> dict[str, float]:
    if report.timings.measure:
        nodes = {report.manifest.instances[record.instance].node_limit for record in records}
        return {
            f"limit, {n:,} nodes": n
            for n in sorted(filter(None, nodes))
            if report.timings.measure == "nodes"
        }
    return {f"limit, {n:g} s": n for n in sorted(set(map(report.timings.limit, records)))}


def scores_by_time(report: Report, name: str) -> Curves | None:
    """Each backend's median run on a `best` instance, with the bounds and the published score."""
    lines, levels = {}, dict[str, float]()
    for backend in report.backends:
        runs = [
            r
            for r in report.runs_of(name, backend)
            if r.result.improvements and r.verdict != "wrong"
        ]
        if runs:
            result = sorted(runs, key=lambda r: r.result.score or 0)[(len(runs) - 1) // 2].result
            steps = [(max(seconds, 1e-4), score) for seconds, score in result.improvements or ()]
            lines[backend] = [*steps, (max(total_seconds(result), steps[-1][0]), steps[-1][1])]
            levels |= {} if result.bound is None else {f"bound of {backend}": result.bound}
    if (known := report.manifest.instances[name].known_best) is not None:
        levels["published"] = known
    curves = Curves(name, "seconds", lines, "score", levels, y_scale="linear", has_steps=True)
    return curves if lines else None


def transitions(report: Report) -> list[Curves]:
    """Where one grid has several lists of each of three sizes or more: solvability and effort."""
    grids: dict[tuple[str, str], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in report.instances:
        instance = report.manifest.instances[name]
        grids[instance.grid_hash, instance.task][instance.words].append(name)
    found = []
    for sizes in (dict(sorted(each.items())) for each in grids.values()):
        if len(sizes) < FEWEST_SIZES or all(len(names) == 1 for names in sizes.values()):
            continue
        title = report.manifest.instances[next(iter(sizes.values()))[0]].title
        answers = {n: [_has_fill(report.instances[x]) for x in names] for n, names in sizes.items()}
        shares = {
            label: [(float(n), each.count(value) / len(each)) for n, each in answers.items()]
            for label, value in (("has a fill", True), ("undecided", None))
            if value or any(None in each for each in answers.values())
        }
        effort = {
            backend: [
                (float(n), _median_nodes(report, names, backend)) for n, names in sizes.items()
            ]
            for backend in report.backends
        }
        found += [
            Curves(title, WORDS, shares, "share solvable", y_scale="share"),
            Curves(title, WORDS, effort, "median nodes"),
        ]
    return found


def by_factor(report: Report) -> Iterator[Curves]:
    """For each setting whose values are numbers: solvability and effort."""
    settings = [level for level in report.levels if level.share_with_fill is not None]
    for factor, group in groupby(settings, lambda level: level.factor):
        shares, lines, levels = {}, defaultdict(list), list(group)
        if all(re.fullmatch(r"-?\d+(\.\d+)?", level.value) for level in levels):
            for level in sorted(levels, key=lambda level: float(level.value)):
                middle = math.nan if level.median is None else report.timings.floored(level.median)
                lines[level.backend].append((float(level.value), middle))
                shares[float(level.value)] = level.share_with_fill or 0.0
            known = {"known to have a fill": list(shares.items())}
            yield Curves("", factor, known, "share solvable", x_scale="linear", y_scale="share")
            yield Curves("", factor, lines, f"median {report.timings.quantity}", x_scale="linear")


def _median_nodes(report: Report, names: list[str], backend: str) -> float:
    runs = [run for name in names for run in report.runs_of(name, backend)]
    nodes = [(r.result.stats.get("nodes") or 0) if r.is_decided else math.inf for r in runs]
    return (quantile(nodes, 0.5) if runs else None) or math.nan


def scalings(report: Report) -> list[Curves]:
    """Wherever instances differ only in the grid, or only in the words, at three sizes or more."""

    def cells(instance: InstanceEntry) -> int:
        return sum(map(len, instance.grid))

    def same_words(instance: InstanceEntry) -> tuple[str, str]:
        words = f"{instance.words:,} words of {PurePath(instance.words_from).name}"
        is_own = instance.has_own_list
        label = "Puzzles with their own lists" if is_own else words
        return label, label

    def same_grid(instance: InstanceEntry) -> tuple[str, str]:
        return instance.grid_hash, instance.title

    found = _families(report, "cells in the grid", same_words, cells)
    found += _families(report, WORDS, same_grid, lambda instance: instance.words)
    return found


def _families(
    report: Report,
    axis: str,
    family_of: Callable[[InstanceEntry], tuple[str, str]],
    size_of: Callable[[InstanceEntry], int],
) -> list[Curves]:
    families: dict[tuple[str, str], dict[int, list[Record]]] = defaultdict(
        lambda: defaultdict(list)
    )
    titles: dict[tuple[str, str], str] = {}
    for name, runs in report.instances.items():
        instance = report.manifest.instances[name]
        key, label = family_of(instance)
        families[key, instance.task][size_of(instance)] += runs
        titles[key, instance.task] = f"{label}: {instance.task}"

    def line(sizes: dict[int, list[Record]], backend: str) -> Points:
        medians = {
            size: report.median([r for r in runs if r.backend == backend])
            for size, runs in sizes.items()
        }
        return [(size, medians[size] or math.nan) for size in sorted(sizes) if size]

    return [
        Curves(
            titles[key],
            axis,
            {backend: line(sizes, backend) for backend in report.backends},
            f"median {report.timings.quantity}",
            levels=time_limits(chain(*sizes.values()), report),
        )
        for key, sizes in families.items()
        if len(sizes) >= FEWEST_SIZES
    ][:MOST_SCALINGS]
