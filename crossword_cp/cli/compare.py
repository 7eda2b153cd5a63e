"""`compare`."""

from dataclasses import replace
from typing import Any

import click

from crossword_cp.backends.registry import SOLVERS
from crossword_cp.cli import console, exit_codes, options
from crossword_cp.cli.progress import Progress
from crossword_cp.formats.loader import Inputs
from crossword_cp.formats.tables import Table, Value, render_table, three_digits
from crossword_cp.model.errors import InputError
from crossword_cp.model.result import Result, is_decided, total_seconds
from crossword_cp.model.run import Request, Task
from crossword_cp.running import reproduce
from crossword_cp.running.single import check_request
from crossword_cp.running.spec import BackendSpec
from crossword_cp.running.verdicts import Expectation, Judgement, expectation_problem, judge
from crossword_cp.running.worker import WorkerPool


@click.command("compare")
@options.puzzle
@options.backends
@options.switch("--count", "Compare the numbers of fills.")
@options.switch("--best", "Compare the best scores.")
@click.option("--expect", metavar="ANSWER", help="solved, unsolvable, a count or an optimum.")
@options.limits(30)
@options.seed()
@options.as_json
@options.table
@options.programs
@options.inputs
def command(source: str, inputs: Inputs, names: tuple[str, ...], **flags: Any) -> int:
    """Run several backends on one puzzle, and cross-check them.

    By default these are the five built-in solvers. Each runs in a process of its own.
    """
    task = options.chosen_task(
        {"--count": (flags["count"], "count"), "--best": (flags["best"], "best")}
    )
    settings = ("time_limit", "memory_limit", "seed", "threads")
    request = Request(task, **{name: flags[name] for name in settings})
    check_request(request)
    expect = _expectation(flags["expect"], task)
    specs = options.resolve_backends(names or SOLVERS, flags["programs"])
    puzzle = options.load_puzzle(source, inputs)
    results: list[Result] = []
    was_interrupted = False
    with WorkerPool() as pool, Progress("comparing") as progress:
        try:
            pool.preload(specs, progress)
            for spec in specs:
                progress.show(len(results) / len(specs), spec.name)
                with pool.borrow(spec) as worker:
                    results.append(worker.run(puzzle, request, progress))
        except KeyboardInterrupt:
            was_interrupted = True
    judgement = judge(results, task, expect, identities={s.name: s.identity for s in specs})
    if flags["as_json"]:
        pairs = zip(results, judgement.verdicts, strict=True)
        objects = [{**result.to_json(), "verdict": verdict} for result, verdict in pairs]
        print(console.to_json({"agree": judgement.agree, "results": objects}))
    else:
        print(render_table(_table(specs, results, judgement, task), flags["style"]))
    for complaint in judgement.complaints:
        console.note(complaint)
    for result in results:
        if result.status == "unsupported":
            console.note(f"{result.backend}: {result.message}")
    if judgement.complaints:
        arguments = [
            "compare",
            *reproduce.puzzle_arguments(source, inputs),
            *reproduce.request_arguments(request),
            *(part for spec in specs for part in reproduce.backend_arguments(spec)),
            *reproduce.flag("seed", request.seed),
            *reproduce.flag("expect", expect),
        ]
        console.note(f"to reproduce: {reproduce.command_line(arguments)}")
    elif judgement.agree is None:
        console.note("no answer was confirmed")
    return exit_codes.INTERRUPTED if was_interrupted else exit_codes.OF_AGREEMENT[judgement.agree]


def _expectation(written: str | None, task: Task) -> Expectation:
    expect: Any = int(written) if written and written.removeprefix("-").isdecimal() else written
    if problem := expectation_problem(expect, task):
        raise InputError(f"--{problem}")
    return expect  # type: ignore[no-any-return]


def _table(
    specs: list[BackendSpec], results: list[Result], judgement: Judgement, task: Task
) -> Table:
    timed = [
        is_decided(result, task) and verdict not in ("wrong", "disputed")
        for result, verdict in zip(results, judgement.verdicts, strict=True)
    ]
    fastest = min((total_seconds(r) for r, ok in zip(results, timed, strict=True) if ok), default=0)
    answers = {"count": ["count"], "best": ["score", "bound"]}.get(task, ["score"])
    rows: list[list[Value]] = []
    for spec, result, verdict, is_timed in zip(
        specs, results, judgement.verdicts, timed, strict=False
    ):
        shown: Any = replace(result)
        if not result.complete:
            shown.count = f">= {result.count}" if result.count else None
        ratio = total_seconds(result) / fastest if is_timed and fastest else None
        nodes = result.stats["nodes"]
        rows.append(
            [
                spec.name if spec.name == result.backend else f"{spec.name} ({result.backend})",
                result.status,
                verdict,
                *(getattr(shown, answer) for answer in answers),
                *(float(result.seconds[part]) for part in ("build", "search")),
                nodes,
                ratio and ("fastest" if ratio == 1 else f"{three_digits(ratio)}x slower"),
            ]
        )
    headers = ["backend", "status", "verdict", *answers, "build s", "search s", "nodes", "speed"]
    return Table(headers, rows, text_columns=3)
