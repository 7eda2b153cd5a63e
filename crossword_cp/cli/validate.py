"""`validate`."""

import glob
import os
import re
from itertools import chain
from pathlib import Path
from typing import Any

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.cli.progress import Progress
from crossword_cp.formats.inputs import Inputs
from crossword_cp.model.errors import InputError
from crossword_cp.model.run import Request
from crossword_cp.plumbing.files import make_folder, write_atomically
from crossword_cp.plumbing.tables import SPREADSHEET, render_table, verbatim
from crossword_cp.running.single import check_request
from crossword_cp.validate.campaign import Campaign, Settings
from crossword_cp.validate.features import FEATURES
from crossword_cp.validate.saving import save_finding
from crossword_cp.validate.summary import describe_finding, grade_table, outcome_json, summary_text

DEFAULT_BACKENDS = ("backtrack", "forward", "native")
DEFAULT_FOLDER = Path("results", "validate")
FEATURE_LIST = "\b\nFeatures:\n" + "\n".join(f"  {n:22}{f.about}" for n, f in FEATURES.items())


@click.command("validate", epilog=FEATURE_LIST)
@click.argument("drawn_from", metavar="[PUZZLE]", required=False)
@options.backends
@options.switch("--keep-going", "Run every case on every solver, and give a row for each.")
@click.option(
    "--against", default="cpsat", show_default=True, metavar="NAME", help="The reference."
)
@click.option("--cases", type=click.IntRange(1), metavar="N", help="By default, a minute's worth.")
@click.option("--skip", multiple=True, metavar="FEATURE", help="Leave a feature out. Repeatable.")
@options.out_folder(f"Where failing puzzles go. {DEFAULT_FOLDER} by default.")
@click.option("--puzzle", "source", metavar="PUZZLE", help="Test this one puzzle, unshrunk.")
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="For each run; adaptive by default."
)
@options.memory_limit
@options.threads(1)
@options.seed()
@options.as_json
@options.table
@options.programs
@options.inputs
def command(
    out: Path | None, source: str | None, drawn_from: str | None, inputs: Inputs, **flags: Any
) -> int:
    """Test solvers against a reference on seeded puzzles, and shrink what they get wrong.

    By default, backtrack, forward and native are tested against cpsat. With PUZZLE, the cases are
    pieces of that grid, with all its words. A backend's FILE.py may be a glob.
    """
    if not (source or drawn_from) and inputs != Inputs():
        raise InputError("the input flags go with a puzzle; without one, the cases are generated")
    if drawn_from and (source or flags["skip"]):
        raise InputError("cases drawn from PUZZLE go with neither --puzzle nor --skip")
    limits = {key: flags[key] for key in ("time_limit", "memory_limit", "threads")}
    check_request(Request(**limits))
    skipped = frozenset(name for names in flags["skip"] for name in names.split(","))
    settings = Settings(
        flags["cases"], skipped, flags["seed"], **limits, keep_going=flags["keep_going"]
    )
    names = flags["names"] or [name for name in DEFAULT_BACKENDS if name != flags["against"]]
    subjects = options.resolve_backends(chain(*map(_expanded, names)), flags["programs"])
    [reference] = options.resolve_backends([flags["against"]], flags["programs"])
    puzzle = options.load_puzzle(source, inputs) if source else None
    whole = options.load_puzzle(drawn_from, inputs) if drawn_from else None
    if out:
        make_folder(out)
    was_interrupted = False
    with Progress("validating") as progress:
        campaign = Campaign(subjects, reference, settings, progress, progress.show)
        try:
            campaign.run(puzzle, whole)
        except KeyboardInterrupt:
            was_interrupted = True
    outcome = campaign.outcome
    try:
        folder = out or DEFAULT_FOLDER
        for finding in outcome.findings if out or not source else ():
            own = re.sub(r"[^\w-]+", "-", finding.culprit.name).strip("-")[-100:]
            save_finding(finding, folder / (own * settings.keep_going), settings)
        if settings.keep_going:
            make_folder(folder)
            write_atomically(
                folder / "grades.csv", render_table(grade_table(outcome), "csv") + "\n"
            )
    finally:  # a finding that cannot be saved is still shown
        for tally in outcome.tallies.values():
            console.note(tally.refusal) if tally.refusal else None
        if flags["as_json"]:
            print(console.to_json(outcome_json(outcome)))
        elif settings.keep_going and flags["style"] in SPREADSHEET:
            print(render_table(grade_table(outcome), flags["style"]))
        else:
            for finding in outcome.findings:
                print(verbatim(describe_finding(finding), flags["style"]), end="\n\n")
            print(summary_text(outcome, flags["style"]))
    return exit_codes.INTERRUPTED if was_interrupted else exit_codes.OF_AGREEMENT[outcome.agree]


def _expanded(name: str) -> list[str]:
    file, is_file, rest = name.partition(".py:")
    if not is_file or not glob.has_magic(file) or Path(f"{file}.py").is_file():
        return [name]
    if not (found := sorted(filter(os.path.isfile, glob.glob(f"{file}.py", recursive=True)))):  # noqa: PTH207
        raise InputError("no file matches it", f"{file}.py")
    return [f"{path}:{rest}" for path in found]
