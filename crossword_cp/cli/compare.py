"""`compare`."""

from typing import Any

import click

from crossword_cp.backends.registry import DEFAULT_BACKENDS
from crossword_cp.benchmarking.compare import Comparison
from crossword_cp.cli import console, exit_codes, options
from crossword_cp.cli.progress import Progress
from crossword_cp.formats.inputs import Inputs
from crossword_cp.model.run import Request
from crossword_cp.plumbing.tables import render_table
from crossword_cp.running import reproduce


@click.command("compare")
@options.puzzle
@options.backends
@options.switch("--count", "Compare the numbers of fills.")
@options.switch("--best", "Compare the best scores.")
@click.option("--expect", metavar="ANSWER", help="solved, unsolvable, a count or an optimum.")
@options.prove
@options.limits(30)
@options.as_json
@options.table
@options.programs
@options.inputs
def command(
    source: str,
    names: options.Names,
    count: bool,
    best: bool,
    expect: Any,
    prove: bool,
    limits: options.Limits,
    as_json: bool,
    style: str,
    programs: options.Names,
    inputs: Inputs,
) -> int:
    """Run several backends on one puzzle, and cross-check them.

    By default these are backtrack, forward, native, constraint and cpsat.
    """
    task = options.chosen_task({"--count": (count, "count"), "--best": (best, "best")})
    request = Request(task, **limits)
    expect = int(expect) if expect and expect.removeprefix("-").isdecimal() else expect
    specs = options.resolve_backends(names or DEFAULT_BACKENDS, programs)
    comparison, was_interrupted = Comparison(specs, request, expect, prove), False
    puzzle = options.load_puzzle(source, inputs)
    with Progress("comparing") as progress:
        try:
            comparison.run(puzzle, progress, progress.show)
        except KeyboardInterrupt:
            was_interrupted = True

    judgement = comparison.judgement
    if as_json:
        print(console.to_json(comparison.to_json()))
    else:
        print(render_table(comparison.table(), style))
    for complaint in judgement.complaints:
        console.note(complaint)
    for result in comparison.results:
        if result.status == "unsupported":
            console.note(f"{result.backend}: {result.message}")
    if judgement.complaints:
        arguments = [
            "compare",
            *reproduce.puzzle_arguments(source, inputs),
            *reproduce.request_arguments(request),
            *(part for spec in specs for part in spec.arguments()),
            *reproduce.flag("seed", request.seed),
            *reproduce.flag("expect", expect),
            *reproduce.flag("prove", prove),
        ]
        console.note(f"to reproduce: {reproduce.command_line(arguments)}")
    elif judgement.agree is None:
        console.note("no answer was confirmed")
    return exit_codes.INTERRUPTED if was_interrupted else exit_codes.OF_AGREEMENT[judgement.agree]
