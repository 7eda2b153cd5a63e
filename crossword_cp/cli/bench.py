"""`bench`."""

import os
from pathlib import Path

import click

from crossword_cp.benchmarking.runner import prepare, run_suite
from crossword_cp.cli import console, exit_codes, options
from crossword_cp.cli.progress import Progress
from crossword_cp.plumbing.wording import counted

MAX_INSTANCES_SHOWN = 60


@click.command("bench")
@click.argument("suite_name", metavar="[SUITE]", default="quick")
@options.backends
@options.out_folder("The result folder. By default, one under results/.")
@click.option("--jobs", type=click.IntRange(1, 1024), default=1, metavar="N", help="Runs at once.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option(
    "--data",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Look for the suite's files here too.",
)
@click.option("--repeats", type=click.IntRange(1), metavar="N", help="Runs of each instance.")
@options.prove
@options.limits()
@options.as_json
@options.table
def command(
    suite_name: str,
    names: options.Names,
    out: Path | None,
    jobs: int,
    scheduler: str | None,
    data: tuple[Path, ...],
    repeats: int | None,
    prove: bool,
    limits: options.Limits,
    as_json: bool,
    style: str,
) -> int:
    """Run a suite, cross-check the answers and report the timings.

    SUITE is a TOML file, a pack from `report --pack`, or a built-in suite, `quick` by default.
    Flags beat the suite's own keys. The same command again resumes.
    """

    overrides = limits | {"prove": prove} | ({"repeats": repeats} if repeats else {})
    plan, folder = prepare(suite_name, out, names, overrides, data, console.note)
    if jobs > (os.cpu_count() or 1):
        console.note("there are more jobs than cores, so the timings will be too long")
    with Progress(plan.manifest.suite) as progress:

        def show(done: int) -> None:
            progress.show(done / plan.size, f"{done:,} of {counted(plan.size, 'run')}")

        try:
            stored = run_suite(plan, folder, progress, show, jobs=jobs, scheduler=scheduler)
        except KeyboardInterrupt:
            progress.on_note(f"finished runs are kept in {folder}; the same command resumes")
            raise

    from crossword_cp.benchmarking.report.summary import Report
    from crossword_cp.benchmarking.report.text import report_text

    report = Report(stored)

    if as_json:
        print(console.to_json(report.to_json()))
    else:
        print(report_text(report, style, max_instances=MAX_INSTANCES_SHOWN), end="")
    if as_json or style in ("csv", "tsv"):
        console.note("\n".join(report.complaints)) if report.complaints else None
    console.note(f"\nrecords and the full report: {folder / 'report.html'}")
    return exit_codes.OF_AGREEMENT[report.agree]
