"""The data behind a report's plots. `plots.py` draws it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, combinations
from pathlib import PurePath
from statistics import fmean, median
from typing import Literal, NamedTuple

from crossword_cp.benchmarking.records import InstanceEntry, Record
from crossword_cp.benchmarking.report.costs import Costs, floored
from crossword_cp.benchmarking.report.factors import as_number, runs_by_level
from crossword_cp.benchmarking.report.ranking import VIRTUAL_BEST
from crossword_cp.benchmarking.report.statistics import QUARTILES, quantile
from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.model.result import total_seconds
from crossword_cp.model.run import Task

ALL_PAIRS_UP_TO = 6  # backends; with more, each is set only against the leader
FEWEST_SIZES = 3  # that make a curve
EARLIEST = 1e-4  # seconds; a logarithmic axis has no place for 0
FEWEST_ESTIMATES = 20  # instances, for a plot against the estimate
BAND = 8  # powers of ten that make one of its points
MOST_SCALINGS = 8
WORDS = "words in the list"
_ANSWERS = {True: "a fill", False: "no fill", None: "undecided"}

Points = list[tuple[float, float]]
Scale = Literal["log", "linear", "count", "share"]


class Spread(NamedTuple):
    """The quartiles around one point of a line. With unfinished runs, they are lower bounds."""

    x: float
    lower: float
    median: float
    upper: float
    has_unfinished: bool


@dataclass(frozen=True)
class Curves:
    """A plot of lines, each by its name in the legend."""

    title: str
    x_label: str
    lines: dict[str, Points]
    y_label: str
    levels: dict[str, float] = field(default_factory=dict)  # such as a limit, drawn across
    x_scale: Scale = "log"
    y_scale: Scale = "log"
    has_steps: bool = False
    spreads: dict[str, list[Spread]] = field(default_factory=dict)  # for each line


class Dot(NamedTuple):
    """An instance in a scatter plot. A side that ran out of time stands at the time it spent."""

    across: float
    up: float
    answer: str


def cactus(report: Report) -> Curves:
    """Return, for each backend, how many runs it finished within each cost."""
    costs = report.costs
    runs = {each.backend: costs.runs[each.backend] for each in report.ranking.ranked}
    if len(runs) > 1:
        runs[VIRTUAL_BEST] = report.ranking.virtual_best()
    lines: dict[str, Points] = {}
    for name, records in runs.items():
        finished = sorted(floored(costs.spent(record)) for record in records if record.is_decided)
        lines[name] = list(enumerate(finished, 1))
    limits = limit_lines(report.stored.records, report)
    return Curves("", "runs finished", lines, f"{costs.quantity} allowed for each", limits, "count")


def _effort(title: str, axis: str, runs_at: Mapping[float, list[Record]], costs: Costs) -> Curves:
    """Return each backend's median cost along an axis. An unfinished run gives a lower bound."""
    spreads: dict[str, list[Spread]] = {backend: [] for backend in costs.runs}
    for x, records in sorted(runs_at.items()):
        for backend, line in spreads.items():
            own = (record for record in records if record.backend == backend)
            runs = [record for record in own if record.result.status != "unsupported"]
            if runs:
                figures = [floored(costs.at_least(record)) for record in runs]
                lower, middle, upper = (quantile(figures, share) or 0.0 for share in QUARTILES)
                has_unfinished = not all(record.is_decided for record in runs)
                line.append(Spread(x, lower, middle, upper, has_unfinished))
    lines = {name: [(each.x, each.median) for each in line] for name, line in spreads.items()}
    return Curves(title, axis, lines, f"median {costs.quantity}", spreads=spreads)


def usual_pairs(report: Report) -> list[tuple[str, str]]:
    """Return the pairs of backends that get a scatter plot, unless the user names others."""
    pairs = list(combinations(report.backends, 2))
    return pairs[: len(report.backends) - 1] if len(report.backends) > ALL_PAIRS_UP_TO else pairs


def scatter(report: Report, pair: tuple[str, str]) -> list[Dot]:
    """Return each instance's median costs, unless a side was wrong or could not run it."""
    dots = []
    for name, records in report.instances.items():
        sides = [report.runs_of(name, backend) for backend in pair]
        outcomes = {word for run in chain(*sides) for word in (run.verdict, run.result.status)}
        if all(sides) and outcomes.isdisjoint({"wrong", "disputed", "unsupported"}):
            across, up = (floored(median(map(report.costs.at_least, runs))) for runs in sides)
            dots.append(Dot(across, up, _ANSWERS[_has_fill(records)]))
    return dots


def _has_fill(records: list[Record]) -> bool | None:
    """Tell whether the runs show that there is a fill, or return None if they do not decide."""
    if any(record.result.fills for record in records):
        return True
    return False if any(record.is_decided for record in records) else None


def limit_lines(records: Iterable[Record], report: Report) -> dict[str, float]:
    """Return the limits that are in the report's unit, by their labels."""
    instances = list(map(report.stored.instance_of, records))
    if report.costs.measure is None:
        seconds = sorted({instance.time_limit for instance in instances})
        return {f"limit, {limit:g} s": limit for limit in seconds}
    nodes = sorted({instance.node_limit for instance in instances if instance.node_limit})
    return {f"limit, {limit:,} nodes": limit for limit in nodes if report.costs.measure == "nodes"}


def scores_by_time(report: Report, name: str) -> Curves | None:
    """Return the rising score of each backend's median run on a `best` instance.

    The bounds and the published score are drawn across.
    """
    lines: dict[str, Points] = {}
    levels: dict[str, float] = {}
    for backend in report.backends:
        trusted = (run.result for run in report.runs_of(name, backend) if run.verdict != "wrong")
        results = [result for result in trusted if result.improvements]
        if not results:
            continue
        results.sort(key=lambda result: result.score or 0)
        middle = results[(len(results) - 1) // 2]
        steps = [(max(seconds, EARLIEST), score) for seconds, score in middle.improvements or ()]
        last_seconds, last_score = steps[-1]
        lines[backend] = [*steps, (max(total_seconds(middle), last_seconds), last_score)]
        if middle.bound is not None:
            levels[f"bound of {backend}"] = middle.bound
    if not lines:
        return None
    if (known := report.manifest.instances[name].known_best) is not None:
        levels["published"] = known
    return Curves(name, "seconds", lines, "score", levels, y_scale="linear", has_steps=True)


def transitions(report: Report) -> Iterator[Curves]:
    """Yield solvability and effort for each grid that has several lists of each of some sizes."""
    grids: dict[tuple[str, str], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in report.instances:
        instance = report.manifest.instances[name]
        grids[instance.grid_hash, instance.task][instance.words].append(name)
    for by_size in grids.values():
        if len(by_size) < FEWEST_SIZES or all(len(names) == 1 for names in by_size.values()):
            continue
        with_fill: Points = []
        undecided: Points = []
        runs_at: dict[float, list[Record]] = {}
        for size, names in sorted(by_size.items()):
            answers = [_has_fill(report.instances[name]) for name in names]
            with_fill.append((size, answers.count(True) / len(names)))
            undecided.append((size, answers.count(None) / len(names)))
            runs_at[size] = [record for name in names for record in report.instances[name]]
        shares = {"has a fill": with_fill}
        if any(share for _size, share in undecided):
            shares["undecided"] = undecided
        smallest = by_size[min(by_size)][0]
        title = report.manifest.instances[smallest].title
        yield Curves(title, WORDS, shares, "share solvable", y_scale="share")
        yield _effort(title, WORDS, runs_at, Costs(report.stored, measure="nodes"))


def by_factor(report: Report) -> Iterator[Curves]:
    """Yield two plots for each setting whose values are numbers: solvability and effort."""
    for factor, by_value in runs_by_level(report.ranking).items():
        if not factor.is_setting or any(isinstance(as_number(each), str) for each in by_value):
            continue
        shares = {
            float(level.value): level.share_with_fill
            for level in report.levels
            if level.factor == factor.name and level.share_with_fill is not None
        }
        known = {"known to have a fill": list(shares.items())}
        yield Curves("", factor.name, known, "share solvable", x_scale="linear", y_scale="share")
        runs_at = {float(value): list(chain(*each.values())) for value, each in by_value.items()}
        limits = limit_lines(chain(*runs_at.values()), report)
        effort = _effort("", factor.name, runs_at, report.costs)
        yield replace(effort, x_scale="linear", levels=limits)


def by_estimate(report: Report) -> Curves | None:
    """Return the share of first fills that each backend found, by the estimated fills."""
    band_of = {}
    for name in report.instances:
        instance = report.manifest.instances[name]
        if instance.task == "first" and instance.log10_fills is not None:
            band_of[name] = (instance.log10_fills // BAND + 0.5) * BAND  # its middle
    if len(band_of) < FEWEST_ESTIMATES or len(set(band_of.values())) < FEWEST_SIZES:
        return None
    lines: dict[str, Points] = {}
    for standing in report.ranking.ranked:
        filled = defaultdict(list)
        for record in report.costs.runs[standing.backend]:
            if record.instance in band_of:
                filled[band_of[record.instance]].append(bool(record.result.fills))
        lines[standing.backend] = [(band, fmean(filled[band])) for band in sorted(filled)]
    axis = "estimated fills, as a power of ten"
    sizes = Counter(band_of.values())
    title = f"Instances: {', '.join(str(sizes[band]) for band in sorted(sizes))}"
    return Curves(title, axis, lines, "share filled", x_scale="linear", y_scale="share")


def scalings(report: Report) -> list[Curves]:
    """Return the effort by size, where instances differ only in the grid or only in the words."""
    by_grid_size = _families(report, "cells in the grid", _with_same_words)
    by_list_size = _families(report, WORDS, _with_same_grid)
    return by_grid_size + by_list_size


class _Member(NamedTuple):
    """Where an instance stands in a family of instances that differ in size."""

    family: str
    title: str
    size: int


def _with_same_words(instance: InstanceEntry) -> _Member:
    """Place an instance among those with its word list, by the size of its grid."""
    if instance.has_own_list:
        title = "Puzzles with their own lists"
    else:
        title = f"{instance.words:,} words of {PurePath(instance.words_from).name}"
    return _Member(title, title, sum(map(len, instance.grid)))


def _with_same_grid(instance: InstanceEntry) -> _Member:
    """Place an instance among those with its grid, by the size of its word list."""
    return _Member(instance.grid_hash, instance.title, instance.words)


def _families(report: Report, axis: str, place: Callable[[InstanceEntry], _Member]) -> list[Curves]:
    """Return the effort by size, for the first few families that have enough sizes."""
    families: dict[tuple[str, Task], dict[float, list[Record]]] = {}
    titles = {}
    for name, runs in report.instances.items():
        instance = report.manifest.instances[name]
        member = place(instance)
        key = (member.family, instance.task)
        runs_at = families.setdefault(key, defaultdict(list))
        runs_at[max(1, member.size)] += runs
        titles[key] = f"{member.title}: {instance.task}"
    found = []
    for key, runs_at in families.items():
        if len(runs_at) >= FEWEST_SIZES:
            effort = _effort(titles[key], axis, runs_at, report.costs)
            found.append(replace(effort, levels=limit_lines(chain(*runs_at.values()), report)))
    return found[:MOST_SCALINGS]
