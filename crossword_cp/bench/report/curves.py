"""The data behind a report's plots."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePath

from crossword_cp.bench.records import InstanceEntry, Record
from crossword_cp.bench.report.statistics import VIRTUAL_BEST
from crossword_cp.bench.report.summary import Report

ALL_PAIRS_UP_TO = 6  # backends; with more, each is set only against the leader
FEWEST_SIZES = 3
MOST_SCALINGS = 8

Points = list[tuple[float, float]]


@dataclass(frozen=True)
class Scaling:
    title: str
    axis: str
    lines: dict[str, Points]


def cactus(report: Report) -> dict[str, Points]:
    """For each backend, how many runs it finished within each time."""
    timings = report.timings
    runs = {name: timings.runs[name] for name in report.backends if not timings.flag(name)}
    if len(runs) > 1:
        runs[VIRTUAL_BEST] = timings.virtual_best()
    return {
        name: list(enumerate(sorted(timings.seconds(r) for r in records if r.is_decided), 1))
        for name, records in runs.items()
    }


def scatters(report: Report) -> dict[tuple[str, str], Points]:
    """Median times on each instance. Infinity stands for unfinished."""
    medians = {
        backend: {
            name: report.median(runs) or math.inf
            for name in report.instances
            if (runs := report.runs_of(name, backend))
        }
        for backend in report.backends
    }
    pairs = list(combinations(report.backends, 2))
    if len(report.backends) > ALL_PAIRS_UP_TO:
        pairs = pairs[: len(report.backends) - 1]
    return {
        (one, other): [
            (time, medians[other][n]) for n, time in medians[one].items() if n in medians[other]
        ]
        for one, other in pairs
    }


def scalings(report: Report) -> list[Scaling]:
    """Wherever instances differ only in the grid, or only in the words, at three sizes or more."""

    def cells(instance: InstanceEntry) -> int:
        return sum(map(len, instance.grid))

    def same_words(name: str, instance: InstanceEntry) -> tuple[str, str]:
        words = f"{instance.words:,} words of {PurePath(instance.words_from).name}"
        is_own = instance.has_own_list
        label = "Puzzles with their own lists" if is_own else words
        return label, label

    def same_grid(name: str, instance: InstanceEntry) -> tuple[str, str]:
        return instance.grid_hash, name.rpartition(" (")[0] or name

    found = _families(report, "cells in the grid", same_words, cells)
    found += _families(report, "words in the list", same_grid, lambda instance: instance.words)
    return found


def _families(
    report: Report,
    axis: str,
    family_of: Callable[[str, InstanceEntry], tuple[str, str]],
    size_of: Callable[[InstanceEntry], int],
) -> list[Scaling]:
    families: dict[tuple[str, str], dict[int, list[Record]]] = defaultdict(
        lambda: defaultdict(list)
    )
    titles: dict[tuple[str, str], str] = {}
    for name, runs in report.instances.items():
        instance = report.manifest.instances[name]
        key, label = family_of(name, instance)
        families[key, instance.task][size_of(instance)] += runs
        titles[key, instance.task] = f"{label}: {instance.task}"

    def line(sizes: dict[int, list[Record]], backend: str) -> Points:
        medians = {
            size: report.median([r for r in runs if r.backend == backend])
            for size, runs in sizes.items()
        }
        return [(size, medians[size] or math.nan) for size in sorted(sizes) if size]

    return [
        Scaling(titles[key], axis, {backend: line(sizes, backend) for backend in report.backends})
        for key, sizes in families.items()
        if len(sizes) >= FEWEST_SIZES
    ][:MOST_SCALINGS]
