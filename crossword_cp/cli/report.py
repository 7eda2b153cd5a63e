"""`report`."""

import json
from collections.abc import Sequence
from itertools import chain, combinations
from pathlib import Path

import click

from crossword_cp.benchmarking.records import Stored, read_folder
from crossword_cp.benchmarking.report.statistics import Clock
from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.benchmarking.report.text import report_text
from crossword_cp.cli import console, exit_codes, options
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.files import write_atomically

STYLE_OF = {".txt": "simple", ".md": "markdown", ".tex": "latex", ".csv": "csv", ".tsv": "tsv"}
FOLDER = click.Path(path_type=Path)


@click.command("report")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--against", type=FOLDER, metavar="DIR", help="Exit 4 on a regression since this one."
)
@click.option(
    "--time",
    "clock",
    type=click.Choice(["total", "search", "cpu"]),
    default="total",
    help="Build plus search, which is the default; search alone; or CPU time.",
)
@click.option(
    "--plots",
    "figures",
    type=options.FOLDER,
    metavar="DIR",
    help="Write each figure as PDF and SVG.",
)
@click.option("--pair", nargs=2, multiple=True, metavar="A B", help="Only these scatter plots.")
@click.option("--baseline", metavar="NAME", help="The backend that time ratios refer to.")
@options.output("Write a .html, .md, .tex, .csv, .tsv, .json or .txt file.")
@options.as_json
@options.table
def command(
    folder: Path,
    against: Path | None,
    clock: Clock,
    figures: Path | None,
    pair: Sequence[tuple[str, str]],
    baseline: str | None,
    output: Path | None,
    as_json: bool,
    style: str,
) -> int:
    """Report on a result folder of `bench`."""
    report = Report(_read(folder), clock, baseline)
    if against:
        report.compare_with(_read(against))
        if not (report.comparison and report.comparison.compared):
            raise InputError(f"it has no run in common with {folder}", str(against))
    for name in set(chain(*pair)) - set(report.backends):
        raise InputError(f"--pair: {name!r} is none of {', '.join(report.backends)}")
    if figures:
        from crossword_cp.benchmarking.report.plots import plots, save_plots

        save_plots(plots(report, pair or [*combinations(report.backends, 2)]), figures)
    if output:
        write_atomically(output, _content(report, output, pair))
    if as_json:
        print(console.to_json(report.to_json()))
    elif not output:
        print(report_text(report, style), end="")
    if report.agree is False and (output or style in ("csv", "tsv")):
        for item in report.disagreements:
            console.note(f"{item.instance}: {item.message}\n    {item.command}")
        for line in report.comparison.regressions if report.comparison else ():
            console.note(line)
    return exit_codes.OF_AGREEMENT[report.agree]


def _read(folder: Path) -> Stored:
    stored = read_folder(folder)
    if stored.is_torn:
        console.note(f"{folder}: the last record is torn, and is left out")
    return stored


def _content(report: Report, path: Path, pairs: Sequence[tuple[str, str]]) -> str:
    extension = path.suffix.lower()
    if extension == ".html":
        from crossword_cp.benchmarking.report.page import report_page

        return report_page(report, pairs)
    if extension == ".json":
        return json.dumps(report.to_json(), indent=1) + "\n"
    if extension not in STYLE_OF:
        raise InputError(f"choose an extension: .html, .json, {', '.join(STYLE_OF)}", str(path))
    return report_text(report, STYLE_OF[extension])
