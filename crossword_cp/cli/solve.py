"""The `solve` command, which fills a grid with one backend and says what came of it."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crossword_cp.backends.spec import BackendSpec
from crossword_cp.cli import console, exit_codes, options
from crossword_cp.cli.fill_output import FileSink, JsonSink, Sink, stdout_sink
from crossword_cp.cli.progress import Progress
from crossword_cp.formats.inputs import Inputs
from crossword_cp.model.grid import Fill, place_name
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.result import Result
from crossword_cp.model.run import Request
from crossword_cp.plumbing.numbers import counted
from crossword_cp.running.execute import cut_short
from crossword_cp.running.single import add_explanation, check_request, run_once

if TYPE_CHECKING:
    from crossword_cp.running.isolation.worker import Worker

FREE_FORM_SECONDS = 30.0  # so that a list that does not fit ends by naming its words


class _Watcher(Progress):
    """Hands each fill to the sinks as it comes, and shows the progress of the search."""

    def __init__(self, spec: BackendSpec, request: Request, sinks: list[Sink]) -> None:
        super().__init__("searching", restarts_with_clock=True)
        self.task = request.task
        self.sinks = sinks
        self.streamed = 0
        self.so_far = Result("timeout", spec.name)

    def on_fill(self, fill: Fill, score: int) -> None:
        if self.task == "best":
            bound = "" if self.so_far.bound is None else f", bound {self.so_far.bound}"
            seconds, _ = (self.so_far.improvements or [[0, 0]])[-1]
            self.on_note(f"score {score} after {seconds:.2f} s{bound}")
            return
        for sink in self.sinks:
            sink.add(fill)
        self.streamed += 1

    def on_progress(self, so_far: Result, share_done: float | None) -> None:
        self.so_far = so_far
        sys.stdout.flush()
        if not (self.streamed and sys.stdout.isatty()):
            found = f"{counted(so_far.count, 'fill')}, " if self.task in ("count", "all") else ""
            self.show(share_done, found + counted(so_far.stats["nodes"] or 0, "node"))


def _own_process(spec: BackendSpec) -> "Worker":
    """Return a worker for a backend that needs one. What the backend prints is shown."""
    from crossword_cp.running.isolation.worker import Worker

    return Worker(spec, show_output=True)


@options.command("solve")
@options.puzzle
@click.option(
    "--backend", default="auto", metavar="NAME", help="A backend, FILE.py or MODULE:NAME."
)
@options.switch("--count", "Print the number of fills.")
@options.switch("--all", "Print every fill.", "every")
@click.option("--max-fills", type=int, metavar="N", help="Print up to N fills.")
@options.switch("--best", "Maximise the score.")
@options.switch("--explain", "If there is no fill, name the sites that conflict.")
@options.switch("--entries", "List the numbered entries and their scores.")
@options.output("Write to a .pdf, .html, .puz, .ipuz, .svg, .txt, .dat or .json file.")
@click.option("--proof", type=options.FILE, metavar="FILE", help="Write a proof of the answer.")
@click.option("--checkpoint", type=options.FOLDER, metavar="DIR", help="Save progress, and resume.")
@click.option("--scheduler", metavar="ADDRESS", help="Search on this Dask scheduler's workers.")
@options.limits()
@options.as_json
@options.table
@options.programs
@options.inputs
def command(
    source: str,
    backend: str,
    count: bool,
    every: bool,
    max_fills: int | None,
    best: bool,
    explain: bool,
    entries: bool,
    output: Path | None,
    proof: Path | None,
    checkpoint: Path | None,
    scheduler: str | None,
    limits: options.Limits,
    as_json: bool,
    style: str,
    programs: options.Names,
    inputs: Inputs,
) -> int:
    """Fill a grid.

    PUZZLE is a file, - for standard input, or the name of a built-in puzzle.
    """
    task = options.chosen_task(
        {
            "--count": (count, "count"),
            "--all": (every, "all"),
            "--max-fills": (max_fills is not None, "all"),
            "--best": (best, "best"),
        }
    )
    request = Request(
        task,
        max_fills,
        proof=str(proof.absolute()) if proof else None,
        checkpoint=str(checkpoint) if checkpoint else None,
        scheduler=scheduler,
        **limits,
    )
    check_request(request)
    options.refuse_overwriting(output, inputs.files)  # but a puzzle may be filled in place
    options.refuse_overwriting(proof, [source, *inputs.files])
    [spec] = options.resolve_backends([backend], programs)
    puzzle = options.load_puzzle(source, inputs)
    has_limit = "time_limit" in limits or "node_limit" in limits
    if puzzle.rules.is_free_form and task == "first" and not has_limit:
        request = replace(request, time_limit=FREE_FORM_SECONDS)
    if explain:
        puzzle.require_fixed_blocks("--explain")
    sinks: list[Sink] = []
    if as_json:
        sinks.append(JsonSink(sys.stdout.write, console.to_json, streams=task == "all"))
    elif task != "count" and (output is None or entries):
        sinks.append(stdout_sink(puzzle, style if entries else None))
    if output:
        sinks.append(FileSink(output, puzzle, streams=task == "all" and request.max_fills != 1))

    result = None
    was_interrupted = False
    with _Watcher(spec, request, sinks) as watcher:
        try:
            result = run_once(spec, puzzle, request, watcher, _own_process)
            if explain:
                add_explanation(result, puzzle, request, watcher)
        except KeyboardInterrupt:
            was_interrupted = True
            result = result or cut_short(watcher.so_far, "timeout", request)
            result.message = "interrupted"
    if task == "all":
        result.count = watcher.streamed
    for sink in sinks:
        if task != "all" and result.fills:
            sink.add(tuple(result.fills[0]))
        sink.finish(result)
    if task == "count" and result.complete and not as_json:
        print(result.count)
    sys.stdout.flush()
    _say_outcome(result, request, puzzle)
    if task == "first" and result.status == "timeout" and not was_interrupted:
        _say_estimate(puzzle, request)
    if request.proof and not result.complete:
        why = "a fill is its own proof" if result.fills and task == "first" else "nothing is proved"
        console.note(f"{proof} was not written: {why}")
    return exit_codes.INTERRUPTED if was_interrupted else exit_codes.OF_STATUS[result.status]


def _say_outcome(result: Result, request: Request, puzzle: Puzzle) -> None:
    """Say on stderr what the fills alone do not: why there is none, or how good one is."""
    if result.status == "unsolvable":
        console.note(f"no fill: {result.reason}" if result.reason else "no fill")
        if result.conflict is not None:
            _show_conflict(result, puzzle)
    elif result.status in ("timeout", "memory"):
        _say_gave_up(result)
    elif result.status != "solved":
        console.note(f"{result.backend}: {result.status}: {result.message}")
    elif request.task == "best":
        _say_score(result, puzzle)
    for sentence in result.broken_conventions or ():
        console.note(f"a convention is broken: {sentence}")


def _say_gave_up(result: Result) -> None:
    """Name the limit that ended the run, and say what is known all the same."""
    limit = "time" if result.status == "timeout" else "memory"
    cause = result.message or f"gave up at the {limit} limit"
    if result.count == 0:
        known = "there may be a fill"
    elif result.count == 1:
        known = "there is at least 1 fill"
    else:
        known = f"there are at least {result.count} fills"
    console.note(f"{cause}; {known}")


def _say_estimate(puzzle: Puzzle, request: Request) -> None:
    """Say whether more time is likely to find a fill."""
    from crossword_cp.cli.estimates import after_timeout

    if text := after_timeout(puzzle, request.memory_limit):
        console.note(text)


def _say_score(result: Result, puzzle: Puzzle) -> None:
    """Give the best score, and say whether it is proved."""
    bound = "" if result.bound is None else f"; no fill scores more than {result.bound}"
    proof = "which is optimal" if result.complete else f"not proved optimal{bound}"
    console.note(f"score {result.score}, {proof}")
    if puzzle.rules.is_free_form:
        return
    tables = [table for length, table in puzzle.words.tables.items() if length in puzzle.lengths]
    if puzzle.letter_values is None and all(len(set(table.scores)) == 1 for table in tables):
        console.note("every fill scores the same; give a list with scores, or --letter-values")


def _show_conflict(result: Result, puzzle: Puzzle) -> None:
    """Draw the grid with the conflicting sites marked, and list them."""
    from crossword_cp.cli.drawing import draw

    conflict = result.conflict or ()
    named = {(item["direction"], (item["row"] - 1, item["col"] - 1)) for item in conflict}
    sites = [site for site in puzzle.sites if (site.direction, site.cells[0]) in named]
    marked = {cell for site in sites for cell in site.cells}
    colour = console.uses_colour() and sys.stderr.isatty()
    print(draw(puzzle, puzzle.grid.rows, marked, colour=colour), end="", file=sys.stderr)
    for site in sites:
        pattern = puzzle.grid.pattern(site)
        console.note(f"  {place_name(site.cells[0])}, {site.direction}: {pattern}")
    if not result.minimal:
        console.note("the time limit was reached, so this set may not be minimal")
    elif len(sites) > 1:
        proviso = ", if the required words may go elsewhere" if puzzle.rules.require else ""
        console.note(f"leave out any one of these sites, and the others can be filled{proviso}")
