"""`validate`."""

from pathlib import Path
from typing import Any

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.cli.progress import Progress
from crossword_cp.formats.inputs import Inputs
from crossword_cp.model.errors import InputError
from crossword_cp.model.run import Request
from crossword_cp.plumbing.files import make_folder
from crossword_cp.plumbing.tables import verbatim
from crossword_cp.running.single import check_request
from crossword_cp.validate.campaign import Campaign, Settings
from crossword_cp.validate.features import FEATURES
from crossword_cp.validate.saving import save_finding
from crossword_cp.validate.summary import describe_finding, outcome_json, summary_text

DEFAULT_BACKENDS = ("backtrack", "forward", "native")
DEFAULT_FOLDER = Path("results", "validate")
FEATURE_LIST = "\b\nFeatures:\n" + "\n".join(f"  {n:22}{f.about}" for n, f in FEATURES.items())


@click.command("validate", epilog=FEATURE_LIST)
@options.backends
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
def command(out: Path | None, source: str | None, inputs: Inputs, **flags: Any) -> int:
    """Test solvers against a reference on seeded puzzles, and shrink what they get wrong.

    By default, backtrack, forward and native are tested against cpsat.
    """
    if source is None and inputs != Inputs():
        raise InputError("the input flags go with --puzzle; the other cases are generated")
    limits = {key: flags[key] for key in ("time_limit", "memory_limit", "threads")}
    check_request(Request(**limits))
    skipped = frozenset(name for names in flags["skip"] for name in names.split(","))
    settings = Settings(flags["cases"], skipped, flags["seed"], **limits)
    names = flags["names"] or [name for name in DEFAULT_BACKENDS if name != flags["against"]]
    subjects = options.resolve_backends(names, flags["programs"])
    [reference] = options.resolve_backends([flags["against"]], flags["programs"])
    puzzle = options.load_puzzle(source, inputs) if source else None
    if out:
        make_folder(out)
    was_interrupted = False
    with Progress("validating") as progress:
        campaign = Campaign(subjects, reference, settings, progress, progress.show)
        try:
            campaign.run(puzzle)
        except KeyboardInterrupt:
            was_interrupted = True
    outcome = campaign.outcome
    try:
        for finding in outcome.findings if out or not source else ():
            save_finding(finding, out or DEFAULT_FOLDER, settings)
    finally:  # a finding that cannot be saved is still shown
        if flags["as_json"]:
            print(console.to_json(outcome_json(outcome)))
        else:
            for finding in outcome.findings:
                print(verbatim(describe_finding(finding), flags["style"]), end="\n\n")
            print(summary_text(outcome, flags["style"]))
    return exit_codes.INTERRUPTED if was_interrupted else exit_codes.OF_AGREEMENT[outcome.agree]
