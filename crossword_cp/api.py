"""The functions for programs. Each imports what it needs only when it is called."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from crossword_cp.model.arguments import items, strings, whole_number
from crossword_cp.model.display import Rows
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.result import Result
from crossword_cp.model.run import Clock, Request, Task

if TYPE_CHECKING:
    from crossword_cp.backends.spec import BackendSpec
    from crossword_cp.benchmarking.compare import Comparison
    from crossword_cp.benchmarking.results import Results
    from crossword_cp.running.isolation.worker import WorkerPool

File = str | os.PathLike[str]
Solver = str | Callable[..., Any]
P99Grid = Sequence[Sequence[bool | str]]
P99Fill = list[list[str | None]]


def load(
    puzzle: File,
    *,
    words: File | Iterable[File] = (),
    min_score: int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    clear: bool = False,
    own_words: bool = False,
    exclude: File | Iterable[File] = (),
    fold_accents: bool = False,
    keep_repeats: bool = False,
    allow_reuse: bool = False,
    override: File | Iterable[File] = (),
    language: str | None = None,
    letter_values: File | None = None,
    max_shared_substring: int | None = None,
    sample: int | None = None,
    sample_seed: int = 0,
    families: File | None = None,
    differ: int | None = None,
    require: File | Iterable[File] = (),
    design: str | None = None,
    max_blocks: int | None = None,
    max_words: int | None = None,
    phrases: bool = False,
    clues: File | None = None,
    title: str | None = None,
) -> Puzzle:
    """Read a puzzle file, or a built-in puzzle by name. The keywords are the input flags."""
    flags = dict(locals())
    from crossword_cp.formats.inputs import FILE_FLAGS, Inputs, as_flag
    from crossword_cp.formats.loader import Loader

    del flags["puzzle"]
    flags |= {key: as_flag(key, _names(flags[key], key)) for key in FILE_FLAGS}
    return Loader().load(_path(puzzle, "puzzle"), Inputs(**flags)).puzzle


def _path(file: Any, name: str) -> str:
    """Return the name of a file. `name` is the keyword that an error speaks of."""
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"{name} takes the name of a file, not {file!r:.40}")
    return str(os.fsdecode(file))


def _names(files: File | Iterable[File] | None, name: str) -> tuple[str, ...]:
    """Return the names of one file, of several, or of none."""
    if files is None:
        return ()
    if isinstance(files, str | os.PathLike):
        return (_path(files, name),) if files else ()
    return tuple(_path(file, name) for file in items(files, f"files of {name}"))


def solve(
    puzzle: Puzzle,
    backend: Solver = "auto",
    *,
    task: Task = "first",
    max_fills: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    seed: int = 0,
    threads: int = 1,
    explain: bool = False,
    proof: File | None = None,
    checkpoint: File | None = None,
    scheduler: str | None = None,
    node_limit: int | None = None,
    clock: Clock = "wall",
) -> Result:
    """Find the `first` fill, `all` fills, their `count` or the `best` one. Each is checked."""
    from crossword_cp.running.execute import Listener
    from crossword_cp.running.single import add_explanation, run_once

    if not isinstance(puzzle, Puzzle):
        raise TypeError("solve takes a Puzzle: use load(path) or Puzzle.of(rows, words)")
    if task not in get_args(Task) or (max_fills is not None and task in ("count", "best")):
        raise InputError("the task is first, all, count or best, and max_fills goes with all")

    task = task if max_fills is None else "all"
    request = Request(
        task,
        max_fills,
        time_limit,
        _bytes(memory_limit),
        seed,
        threads,
        proof=None if proof is None else str(Path(_path(proof, "proof")).absolute()),
        checkpoint=None if checkpoint is None else _path(checkpoint, "checkpoint"),
        scheduler=scheduler,
        node_limit=node_limit,
        clock=clock,
    )
    fills: list[list[str]] = []

    class Collector(Listener):
        """Keeps every fill, since a result has only one."""

        def on_fill(self, fill: Fill, score: int) -> None:
            fills.append(list(fill))

    if explain:
        puzzle.require_fixed_blocks("an explanation")
    spec = _spec(backend)
    result = run_once(spec, puzzle, request, Collector(), lambda spec: _pool().borrow(spec))
    if task == "all" and result.fills:
        result.fills = fills
        result.count = len(fills)
    if explain:
        add_explanation(result, puzzle, request, Listener())
    result.fills = list(map(Rows, result.fills))
    return result


def compare(
    puzzle: Puzzle,
    backends: Solver | Iterable[Solver] | None = None,
    *,
    task: Task = "first",
    expect: int | str | None = None,
    prove: bool = False,
    time_limit: float | None = 30,
    memory_limit: int | str | None = None,
    seed: int = 0,
    threads: int = 1,
    node_limit: int | None = None,
    clock: Clock = "wall",
) -> "Comparison":
    """Run several backends on one puzzle, each in a process of its own, and cross-check them."""
    from crossword_cp.backends.registry import DEFAULT_BACKENDS
    from crossword_cp.benchmarking.compare import Comparison
    from crossword_cp.running.execute import Listener

    if not isinstance(puzzle, Puzzle):
        raise TypeError("compare takes a Puzzle: use load(path) or Puzzle.of(rows, words)")
    if task not in ("first", "count", "best"):
        raise InputError("the task is first, count or best")
    request = Request(
        task,
        time_limit=time_limit,
        memory_limit=_bytes(memory_limit),
        seed=seed,
        threads=threads,
        node_limit=node_limit,
        clock=clock,
    )
    if not isinstance(expect, str | None):
        expect = whole_number(expect, "expect")
    specs = _specs(DEFAULT_BACKENDS if backends is None else backends)
    return Comparison(specs, request, expect, prove).run(puzzle, Listener())  # type: ignore[arg-type]


def bench(
    suite: File = "quick",
    out: File | None = None,
    *,
    backends: Solver | Iterable[Solver] = (),
    data: File | Iterable[File] = (),
    prove: bool = False,
    repeats: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    node_limit: int | None = None,
    clock: Clock | None = None,
    add: Solver | Iterable[Solver] = (),
) -> "Results":
    """Run a suite or a pack into a result folder, or resume one. The keywords are the flags."""
    from crossword_cp.benchmarking.lineup import Choice
    from crossword_cp.benchmarking.results import Results
    from crossword_cp.benchmarking.runner import prepare, run_suite
    from crossword_cp.running.execute import Listener

    flags: dict[str, Any] = {
        "prove": prove,
        "repeats": repeats,
        "time_limit": time_limit,
        "seed": seed,
        "memory_limit": _bytes(memory_limit),
        "threads": threads,
        "node_limit": node_limit,
        "clock": clock,
    }
    overrides = {key: value for key, value in flags.items() if value is not None}
    for key in overrides.keys() & {"repeats", "seed"}:
        overrides[key] = whole_number(overrides[key], key)
    jobs = whole_number(jobs, "jobs")
    folders = list(map(Path, _names(data, "data")))
    plan, folder = prepare(
        _path(suite, "suite"),
        None if out is None else Path(_path(out, "out")),
        Choice(_named(backends), _named(add)),
        overrides,
        folders,
        lambda _note: None,
    )
    report = run_suite(plan, folder, Listener(), lambda _done: None, jobs=jobs, scheduler=scheduler)
    return Results(folder, report)


def load_results(folder: File, *, measure: str | None = None) -> "Results":
    """Read a result folder. With a `measure`, such as nodes, it is ranked by that."""
    from crossword_cp.benchmarking.records import read_folder
    from crossword_cp.benchmarking.report.summary import Report
    from crossword_cp.benchmarking.results import Results

    path = Path(_path(folder, "folder"))
    return Results(path, Report(read_folder(path), measure=measure))


def _bytes(size: int | str | None) -> int | None:
    """Return a size such as `2GB` in bytes."""
    from crossword_cp.plumbing.numbers import parse_size

    return parse_size(size) if isinstance(size, str) else size


def _several(solvers: Solver | Iterable[Solver]) -> list[Solver]:
    """Return one solver, or any iterable of them, as a list."""
    if isinstance(solvers, str) or callable(solvers):
        return [solvers]
    return items(solvers, "backends")


def _named(solvers: Solver | Iterable[Solver]) -> list["str | BackendSpec"]:
    """Resolve functions and classes. A name is left to the suite, which may declare it."""
    listed = _several(solvers)
    names = [str(each) for each in listed if isinstance(each, str)]
    return [*names, *_specs(each for each in listed if not isinstance(each, str))]


def _distinct(solvers: list[Solver]) -> list[Solver]:
    """Return the solvers without repeats. They need not be hashable."""
    return [solver for at, solver in enumerate(solvers) if solver not in solvers[:at]]


def _specs(solvers: Solver | Iterable[Solver]) -> list["BackendSpec"]:
    """Resolve the solvers. Functions that share a name are numbered."""
    specs: dict[str, BackendSpec] = {}
    for spec in map(_spec, _distinct(_several(solvers))):
        name = spec.name if spec.name not in specs else f"{spec.name} {len(specs) + 1}"
        specs[name] = replace(spec, name=name)
    return list(specs.values())


def _spec(solver: Solver) -> "BackendSpec":
    """Resolve a name, a function or a class."""
    from crossword_cp.backends.names import resolve_solver
    from crossword_cp.backends.spec import BackendSpec

    if isinstance(solver, BackendSpec):
        return solver
    if not (isinstance(solver, str) or callable(solver)):
        raise InputError(f"a backend is a name, a function or a class, not {solver!r:.40}")
    return resolve_solver(str(solver) if isinstance(solver, str) else solver)


@cache
def _pool() -> "WorkerPool":
    """Return the workers that stay loaded between calls of `solve`."""
    from crossword_cp.running.isolation.worker import WorkerPool

    return WorkerPool()


def solve_crossword(words: Iterable[str], grid: P99Grid) -> P99Fill | None:
    """Fill a grid by P-99's first method.

    A cell is False (a block), True (open) or a letter. Return rows in which a block is None, or
    None if there is no fill.
    """
    return _solve_p99("backtrack", words, grid)


def solve_crossword_forward(words: Iterable[str], grid: P99Grid) -> P99Fill | None:
    """Fill a grid by P-99's second method, which finds what `solve_crossword` does."""
    return _solve_p99("forward", words, grid)


def _p99_row(row: Any) -> list[Any]:
    """Return a row's cells as plain Python values, also if they are NumPy's."""
    cells = list(row) if isinstance(row, str) else items(row, "cells of a row")
    return [cell.item() if hasattr(cell, "item") else cell for cell in cells]


def _solve_p99(backend: str, words: Iterable[str], grid: P99Grid) -> P99Fill | None:
    """Fill a grid that is given, and returned, in the shape of P-99."""
    words = strings(words, "words")
    grid = [_p99_row(row) for row in items(grid, "rows")]
    for row in grid:
        for cell in row:
            if not isinstance(cell, bool) and not (isinstance(cell, str) and len(cell) == 1):
                raise InputError(f"a cell is False, True or one letter, not {cell!r}")
    # In this shape even `#` and `.` are letters, so unused ones stand in for them.
    used = {*"".join(words), *(cell for row in grid for cell in row)}
    unused = (chr(code) for code in count(0xF0000) if chr(code) not in used)
    stand_in = {BLOCK: next(unused), OPEN: next(unused)}
    marks: dict[bool | str, str] = {False: BLOCK, True: OPEN, **stand_in}  # type: ignore[dict-item]
    rows = ["".join(marks.get(cell, str(cell)) for cell in row) for row in grid]
    escape = str.maketrans(stand_in)
    result = solve(Puzzle.of(rows, [word.translate(escape) for word in words]), backend)
    if result.status == "unsolvable":
        return None
    if result.status != "solved":
        raise RuntimeError(f"{backend}: {result.status}: {result.message}")
    meaning = {BLOCK: None, OPEN: None} | {code: letter for letter, code in stand_in.items()}
    return [
        [meaning.get(mark, mark) for mark in filled[: len(row)]]
        for filled, row in zip(result.fills[0], grid, strict=True)
    ]


def assert_valid_solver(
    solver: Solver,
    *,
    against: Solver = "cpsat",
    cases: int | None = None,
    skip: Iterable[str] = (),
    seed: int = 0,
    puzzles: Puzzle | File | Iterable[Puzzle | File] = (),
) -> None:
    """Run `validate` as one assertion, whose error shows the shrunk failing puzzle."""
    __tracebackhide__ = True  # pytest then points at the caller
    from crossword_cp.validate.assertion import assert_valid
    from crossword_cp.validate.campaign import Settings

    skipped = frozenset([skip] if isinstance(skip, str) else strings(skip, "features to skip"))
    cases = None if cases is None else whole_number(cases, "the number of cases")
    is_single = isinstance(puzzles, Puzzle | str | os.PathLike)
    listed: list[Any] = [puzzles] if is_single else items(puzzles, "puzzles")
    own = [each if isinstance(each, Puzzle) else load(each) for each in listed]
    assert_valid(_spec(solver), _spec(against), Settings(cases, skipped, Request(seed=seed)), own)
