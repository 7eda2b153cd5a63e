"""Times whole commands, which no suite can, and writes the tables of docs/results.md.

python benchmarks/figures.py commands DATA    # DATA holds the public data
python benchmarks/figures.py designs DATA
python benchmarks/figures.py workers
python benchmarks/figures.py page RESULTS     # RESULTS holds a result folder for each suite
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

from crossword_cp.benchmarking.records import Record, read_folder
from crossword_cp.benchmarking.report import tables as report_tables
from crossword_cp.benchmarking.report.plots import plots
from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.model.grid import Grid
from crossword_cp.plumbing.tables import Table, render_table, shown

HERE = Path(__file__).absolute().parent
DOCS = HERE.parent / "docs"
SEEDS = 5
LONG_COUNT = ["open-6x6", "--count", "--backend", "native,symmetry=off"]


def solved(*arguments: object, cache: str | None = None) -> tuple[float, str]:
    """Return the seconds of a whole `solve` command, infinite if it fails, and its output."""
    command = [sys.executable, "-m", "crossword_cp", "solve", *map(str, arguments)]
    environment = os.environ | ({"CROSSWORD_CP_CACHE": cache} if cache else {})
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, env=environment, text=True)
    return math.inf if done.returncode else time.perf_counter() - started, done.stdout


def waited(*arguments: object, cache: str | None = None) -> float:
    """Return the seconds alone."""
    seconds, _output = solved(*arguments, cache=cache)
    return seconds


def commands(data: str) -> None:
    """Print the times of the commands that a setter waits for."""
    with tempfile.TemporaryDirectory() as empty:
        print(f"the first on a new machine: {waited('american-15', cache=empty):.2f} s")
    words = ["--words", Path(data, "words", "stwl.dict"), "--min-score", 50]
    for flags in ([], ["--families", "en"], ["--max-fills", 10, "--differ", 60]):
        grids = (Path(data, "grids", f"15.0{n}.txt") for n in (1, 1, 2, 3, 4, 5))
        _, *times = (waited(grid, *words, *flags) for grid in grids)  # the first fills the cache
        print("15 x 15", *flags, f"{median(times):.2f} s")


def designs(data: str) -> None:
    """Print a table's rows: the time that a design takes, and what it is like, over five seeds."""
    stwl50 = ["--words", Path(data, "words", "stwl.dict"), "--min-score", 50]
    themes = sorted((HERE / "themes").iterdir())
    biology = [HERE / "lists" / "biology.txt"]
    works = [
        ("25 words", "open-21x21", "freeform", biology, []),
        ("25 words, best", "open-21x21", "freeform", biology, ["--best", "--time-limit", 10]),
        ("100 words", "open-45x45", "freeform", [HERE / "lists" / "hundred.txt"], []),
        ("British", "open-15x15", "british", [HERE / "lists" / "family.txt"], []),
        ("ten themes", "open-15x15", "american", themes, stwl50),
        ("mirrored", "open-15x15", "mirror", [HERE / "lists" / "dances.txt"], stwl50),
        ("21 x 21", "open-21x21", "american", [HERE / "lists" / "sunday.txt"], stwl50),
    ]
    for name, grid, style, lists, flags in works:
        command = [grid, "--design", style, "--json", "--time-limit", 60, *flags]
        solved(*command, "--require", lists[0], "--time-limit", 1)  # this fills the cache
        by_list = [
            [solved(*command, "--require", file, "--seed", seed) for seed in range(SEEDS)]
            for file in lists
        ]
        times = [median(seconds for seconds, _output in runs) for runs in by_list]
        results = [json.loads(output) for runs in by_list for _seconds, output in runs]
        grids = [Grid.of(result["fills"][0]) for result in results if result["fills"]]
        threes = [sum(site.length == 3 for site in grid.sites) for grid in grids]
        print(
            f"{name}: {median(times):.2f} s, slowest list {max(times):.2f} s;",
            f"{len(grids)} of {len(results)} designed;",
            f"{sum('broken_conventions' in result for result in results)} break a convention;",
            f"{median(len(grid.crossed_cells) for grid in grids)} crossings;",
            f"{median(threes)} entries of three letters",
        )


def workers() -> None:
    """Print the time of a long count on a local cluster of one worker, and of two."""
    from distributed import LocalCluster

    for size in (1, 2):
        settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=size, **settings) as cluster:  # type: ignore[no-untyped-call]
            print(size, f"{waited(*LONG_COUNT, '--scheduler', cluster.scheduler_address):.1f} s")


def outcome(report: Report, runs: list[Record]) -> str:
    """Return a backend's cell of a table. An unproved score stands in brackets."""
    text = shown(report_tables.outcome(report, runs))
    if text == "unsupported":
        return ""
    if not text.startswith("score "):
        return text
    score = text.removeprefix("score ")
    bounds = [run.result.bound for run in runs if run.result.bound and not run.is_decided]
    if 2 * len(bounds) > len(runs) and report.manifest.suite.startswith("ablation"):
        return f"({score} ≤ {median(bounds):.0f})"
    return f"({score})"


def tables(report: Report) -> dict[str, Table]:
    """Return a suite's tables as the page has them: narrower than those of a report."""
    backends = sorted(report.backends, key=lambda name: name != "native")
    short_names = [name.removeprefix("native,") for name in backends]
    rows = [
        [
            re.sub(r"\.(txt|dzn|xml|pzl|dat)[.\w]*|Crossword-|grid-", "", name),
            report.answer(name),
            *(outcome(report, report.runs_of(name, backend)) for backend in backends),
        ]
        for name in report.instances
    ]
    solved: dict[str, dict[str, str]] = defaultdict(dict)
    for series, part in report.series.items():
        for each in part.standings:
            solved[each.backend][series] = f"{each.solved} of {each.runs}"
    ranking = report_tables.ranking_table(report)
    kept = slice(1, 6)  # from the backend's name to the time taken
    ranked = []
    for row in ranking.rows:
        by_series = solved[str(row[1])]
        ranked.append([*row[kept], *(by_series.get(series) for series in report.series)])
    return {
        "instances": Table(["instance", "answer", *short_names], rows, 2),
        "ranking": Table([*ranking.headers[kept], *report.series], ranked, 2),
    }


def page(results: str) -> None:
    """Put each suite's tables between `<!-- SUITE TABLE -->` and `<!-- end -->` in the page."""
    text = (DOCS / "results.md").read_text("utf-8")
    for folder in sorted(Path(results).glob("*/manifest.json")):
        report = Report(read_folder(folder.parent))
        print(report.headline, report.summary, *report.warnings, *report.complaints, sep="\n  ")
        for name, table in tables(report).items():
            opening = f"<!-- {report.manifest.suite} {name} -->"
            written = render_table(table, "markdown")
            before, found, rest = text.partition(opening)
            if found:
                compact = re.sub("-{4,}", "---", re.sub(" {2,}", " ", written))
                text = f"{before}{opening}\n\n{compact}\n\n{rest[rest.index('<!-- end -->') :]}"
        if report.manifest.suite == "field":
            (DOCS / "cactus.svg").write_bytes(plots(report, (), 0)[0].saved("svg"))
        if report.manifest.suite == "catalogue":
            [plot] = (each for each in plots(report, (), 0) if each.kind == "estimate")
            (DOCS / "estimate.svg").write_bytes(plot.saved("svg"))
    (DOCS / "results.md").write_text(text, "utf-8")


if __name__ == "__main__":
    jobs: dict[str, Any] = {job.__name__: job for job in (commands, designs, workers, page)}
    jobs[sys.argv[1]](*sys.argv[2:])
