"""A report's tables, with the notes that explain them."""

from collections.abc import Callable
from statistics import median_low

from crossword_cp.benchmarking.records import Record
from crossword_cp.benchmarking.report.factors import Level, as_number
from crossword_cp.benchmarking.report.paired import PairedTest
from crossword_cp.benchmarking.report.ranking import Ranking, Standing
from crossword_cp.benchmarking.report.statistics import Ratio
from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.plumbing.numbers import bound_text, counted, three_digits
from crossword_cp.plumbing.tables import Ordered, Table, Value

_CLOCKS = {"total": "build plus search", "search": "search only", "cpu": "CPU time"}
_FAULTS = ("wrong", "disputed", "error")
_TROUBLES = (*_FAULTS, "memory", "timeout", "unsupported")


def summary_tables(report: Report) -> list[Table]:
    """Return the rankings, and each further table on the backends that has any row."""
    rankings = [ranking_table(report, series) for series in (None, *report.series)]
    found = [details_table(report), factor_table(report), paired_table(report)]
    return [*rankings, *(table for table in found if table.rows)]


def brief_table(report: Report, standings: list[Standing]) -> Table:
    """Return the one table that `bench` and `compare` print."""
    costs = report.costs
    columns: dict[str, Callable[[Standing], Value]] = {
        "backend": lambda standing: standing.backend,
        "what it measures": lambda standing: standing.measures,
    }
    if report.ranking.is_by_answers:
        columns["answered"] = lambda standing: f"{standing.answered} of {standing.runs}"
    if report.ranking.is_by_score:  # otherwise most scores are ones that nobody tried to raise
        columns["mean score"] = lambda standing: standing.mean_score
    columns["solved"] = lambda standing: f"{standing.solved} of {standing.runs}"
    columns[f"median {costs.unit}"] = lambda standing: _or_unfinished(standing.median)
    columns[f"{costs.noun} taken"] = lambda standing: (
        f"{standing.flag}, not ranked" if standing.flag else _taken(standing, report.ranking)
    )
    rows = [[cell(standing) for cell in columns.values()] for standing in standings]
    return Table(list(columns), rows, text_columns=2)


def ranking_table(report: Report, series: str | None = None) -> Table:
    """Return the ranking of the whole suite, or of one of its series."""
    ranking = report.ranking if series is None else report.series[series]

    def row(standing: Standing) -> list[Value]:
        solved = f"{standing.solved} of {standing.runs}"
        if standing.unconfirmed:
            solved += f", {standing.unconfirmed} unconfirmed"
        answered = Ordered.by(standing.answered, f"{standing.answered} of {standing.runs}")
        return [
            f"{standing.flag}, not ranked" if standing.flag else standing.rank,
            standing.backend,
            standing.measures,
            Ordered.by(standing.solved, solved),
            standing.par2,
            _taken(standing, ranking),
            standing.mean_score,
            *([answered] if ranking.is_by_answers else []),
        ]

    headers = ["rank", "backend", "what it measures", "solved", f"PAR-2 {report.costs.unit}"]
    headers += [f"{report.costs.noun} taken", "mean score"]
    headers += ["answered"] if ranking.is_by_answers else []
    rows = list(map(row, ranking.standings))
    if series is not None:
        return Table(headers, rows, 3, f"Ranking of the series {series}", key_columns=2)
    return Table(headers, rows, 3, "Ranking", _ranking_notes(report), key_columns=2)


def _ranking_notes(report: Report) -> list[str]:
    """Return the sentences that say how the ranking was made."""
    ranking = report.ranking
    measure = report.costs.measure
    notes = [
        f"The measure is {measure}." if measure else f"Times are {_CLOCKS[report.costs.clock]}."
    ]
    notes += [report.limits, "A run is solved if it finished its task."]
    if ranking.is_by_score:
        notes.append("Backends are ranked by the runs with an answer, and then by score.")
    elif ranking.is_by_answers:
        notes.append("Backends are ranked first by the runs with an answer, proved best or not.")
    elif ranking.is_by_solved:
        notes.append("Backends are ranked first by the runs that they solved.")
    notes.append("PAR-2 is the mean, with an unfinished run at twice its limit.")
    if ranking.is_by_solved:
        notes.append(
            "Where the limit was in another unit, it takes the most spent on the instance."
        )
    notes.append("Scores are over the runs that were filled by every backend that has any fill.")
    if ranking.baseline:
        notes.append(
            f"The {report.costs.noun} taken is a geometric mean beside {ranking.baseline}. "
            "A run that was stopped counts as what it had spent, and one that crashed as its "
            "limit. It is unknown where each finished a run that the other did not. "
            "The virtual best takes the best ranked backend on each run."
        )
    return notes


def _taken(standing: Standing, ranking: Ranking) -> Value:
    """Return a backend's cost as a multiple of the baseline's."""
    if standing.backend == ranking.baseline:
        return Ordered.by(1, "1x")
    if (ratio := standing.slowdown) is None:
        return None
    if ratio.relation == "unknown":
        return "unknown"
    is_exact = ratio.relation == "exactly"
    text = f"{three_digits(ratio.value) if is_exact else bound_text(ratio.value, ratio.relation)}x"
    if ratio.pairs < standing.runs:
        text += f" on {ratio.pairs} of {standing.runs}"
    return Ordered.by(ratio.value, text)


def details_table(report: Report) -> Table:
    """Return each backend's quartiles, its memory, and its ratio where both finish."""
    baseline = report.ranking.baseline

    def row(standing: Standing) -> list[Value]:
        lower, median, upper = map(_or_unfinished, standing.quartiles)
        return [
            standing.backend,
            Ordered.by(standing.median, median),
            Ordered.by(standing.quartiles[0], lower if lower == upper else f"{lower} to {upper}"),
            standing.peak_bytes and round(standing.peak_bytes / 2**20),
            Ordered.by(1, "1") if standing.backend == baseline else _interval(standing.ratio),
        ]

    note = (
        "In the median and quartiles, unfinished runs sort last. The ratio is beside "
        f"{baseline or 'the baseline'}, with a 95% interval. It says nothing of the runs that "
        "either failed, so no rank, test or conclusion rests on it."
    )
    unit = report.costs.unit
    headers = [
        "backend",
        f"median {unit}",
        f"quartiles {unit}",
        "peak MB",
        "ratio where both finish",
    ]
    return Table(headers, list(map(row, report.standings)), 1, "Details", [note])


def _or_unfinished(figure: float | None) -> str:
    """Write a quartile, for which None means an unfinished run."""
    return "unfinished" if figure is None else three_digits(figure)


def _interval(ratio: Ratio | None) -> Value:
    """Return a ratio with its interval and the number of its pairs."""
    if ratio is None:
        return None
    text = three_digits(ratio.value)
    if ratio.low is not None and ratio.high is not None:
        text += f" ({three_digits(ratio.low)} to {three_digits(ratio.high)})"
    return Ordered.by(ratio.value, f"{text}, {counted(ratio.pairs, 'pair')}")


def factor_table(report: Report) -> Table:
    """Return the figures at each value of what the suite varies."""

    def row(level: Level) -> list[Value]:
        share = level.share_with_fill
        number = as_number(level.value)
        return [
            level.factor,
            level.value if isinstance(number, str) else Ordered.by(number, level.value),
            level.backend,
            Ordered.by(level.solved, f"{level.solved} of {level.runs}"),
            "unfinished" if level.median is None else level.median,
            level.par2,
            None if share is None else Ordered.by(share, f"{share:.0%}"),
        ]

    unit = report.costs.unit
    headers = ["factor", "value", "backend", "solved", f"median {unit}", f"PAR-2 {unit}"]
    return Table(
        [*headers, "known to have a fill"],
        list(map(row, report.levels)),
        3,
        "By factor",
        key_columns=3,
    )


def paired_table(report: Report) -> Table:
    """Return the test of each pair of backends."""

    def chance(p: float) -> Value:
        return Ordered.by(p, f"{p:.2g}" if p >= 0.0001 else "below 0.0001")

    def row(test: PairedTest) -> list[Value]:
        effect = Ordered.by(test.effect, f"{test.effect:.2f}")
        counts = [test.instances, test.wins, test.losses]
        return [test.first, test.second, *counts, effect, chance(test.p), chance(test.adjusted_p)]

    note = (
        "Wilcoxon's signed-rank test, two-sided, on each instance's ratio of PAR-2. A run that "
        "fails in any way loses. For a best fill, having one comes first, and then its score. "
        "The effect is the rank-biserial correlation, from 1 where the first always wins to -1 "
        "where it always loses. The adjusted p allows for the number of pairs, by Holm's method."
    )
    headers = ["first", "second", "instances", "wins", "losses", "effect", "p", "adjusted p"]
    return Table(headers, list(map(row, report.tests)), 2, "Paired tests", [note], key_columns=2)


def instance_table(report: Report) -> Table:
    """Return each instance's answer, and each backend's outcome on it."""

    def row(name: str) -> list[Value]:
        outcomes = (outcome(report, report.runs_of(name, backend)) for backend in report.backends)
        return [name, report.answer(name), ", ".join(report.witnesses(name)), *outcomes]

    headers = ["instance", "answer", "confirmed by", *report.backends]
    title = f"Median {report.costs.quantity} by instance"
    return Table(headers, list(map(row, report.instances)), 3, title)


def outcome(report: Report, runs: list[Record]) -> Value:
    """Return a backend's median cost on an instance, or its score, or what went wrong."""
    seen = {word for record in runs for word in (record.verdict, record.result.status)}
    trouble = next((word for word in _TROUBLES if word in seen), None)
    if trouble in _FAULTS:
        return trouble
    if (median := report.median(runs)) is not None:
        return median
    maximised = (record.result for record in runs if record.task == "best")
    scores = [result.score for result in maximised if result.score is not None]
    return f"score {median_low(scores)}" if scores else trouble


# What `report --only` names: each table, and its key in the JSON.
SINGLE_TABLES: dict[str, tuple[Callable[[Report], Table], str]] = {
    "ranking": (ranking_table, "ranking"),
    "instances": (instance_table, "instances"),
    "factors": (factor_table, "factors"),
    "tests": (paired_table, "paired_tests"),
}
