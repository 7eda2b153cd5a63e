"""`report`."""

import json
from pathlib import Path
from typing import Any

import click

from crossword_cp.bench.records import Stored, read_folder
from crossword_cp.bench.report.summary import Report
from crossword_cp.bench.report.text import report_text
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
    type=click.Choice(["total", "search"]),
    default="total",
    help="Build plus search, which is the default, or search alone.",
)
@click.option("--baseline", metavar="NAME", help="The backend that time ratios refer to.")
@options.output("Write a .html, .md, .tex, .csv, .tsv, .json or .txt file.")
@options.as_json
@options.table
def command(folder: Path, against: Path | None, output: Path | None, **flags: Any) -> int:
    """Report on a result folder of `bench`."""
    report = Report(_read(folder), flags["clock"], flags["baseline"])
    if against:
        report.compare_with(_read(against))
        if not (report.comparison and report.comparison.compared):
            raise InputError(f"it has no run in common with {folder}", str(against))
    if output:
        write_atomically(output, _content(report, output))
    if flags["as_json"]:
        print(console.to_json(report.to_json()))
    elif not output:
        print(report_text(report, flags["style"]), end="")
    if report.agree is False and (output or flags["style"] in ("csv", "tsv")):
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


def _content(report: Report, path: Path) -> str:
    extension = path.suffix.lower()
    if extension == ".html":
        from crossword_cp.bench.report.page import report_page

        return report_page(report)
    if extension == ".json":
        return json.dumps(report.to_json(), indent=1) + "\n"
    if extension not in STYLE_OF:
        raise InputError(f"choose an extension: .html, .json, {', '.join(STYLE_OF)}", str(path))
    return report_text(report, STYLE_OF[extension])
