"""One run for `solve`: in this process if that is safe, and explained if that is asked for."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from crossword_cp.backends.base import CONSULTED
from crossword_cp.backends.spec import BackendSpec, BuiltIn
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import site_as_json
from crossword_cp.model.limits import MAX_SEED, MAX_THREADS
from crossword_cp.model.problem import Problem
from crossword_cp.model.proof import why_unprovable
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.result import Result, total_seconds
from crossword_cp.model.run import Request
from crossword_cp.running.execute import Listener, execute

if TYPE_CHECKING:
    from crossword_cp.running.isolation.worker import Worker

WorkerSource = Callable[[BackendSpec], AbstractContextManager["Worker"]]


def check_request(request: Request) -> None:
    """Raise InputError if a request has a value out of range, or parts that do not go together."""
    if request.time_limit is not None and not 0 < request.time_limit < math.inf:
        raise InputError("the time limit must be a positive number")
    if request.memory_limit is not None and request.memory_limit <= 0:
        raise InputError("the memory limit must be positive")
    if request.max_fills is not None and not 0 < request.max_fills <= 2**60:
        raise InputError("the number of fills must be at least 1, and at most 2^60")
    if request.node_limit is not None and not 0 < request.node_limit <= 2**60:
        raise InputError("the node limit must be at least 1, and at most 2^60")
    if request.clock not in ("wall", "cpu"):
        raise InputError("the clock is wall or cpu")
    if request.is_long and (request.node_limit or request.clock == "cpu"):
        raise InputError("--checkpoint and --scheduler take neither --node-limit nor --clock cpu")
    if not 0 <= request.seed <= MAX_SEED:
        raise InputError(f"the seed must be from 0 to {MAX_SEED}")
    if not 1 <= request.threads <= MAX_THREADS:
        raise InputError(f"the number of threads must be from 1 to {MAX_THREADS}")
    if request.proof and (request.task == "all" or not Path(request.proof).parent.is_dir()):
        raise InputError(
            'a proof is for "no fill", a count or a best score, and needs a folder that exists'
        )
    is_enumeration = request.task in ("count", "all")
    if request.is_long and (not is_enumeration or request.proof or request.memory_limit):
        raise InputError(
            "--checkpoint and --scheduler need --count or --all, and no --proof or --memory-limit"
        )


def run_once(
    spec: BackendSpec, puzzle: Puzzle, request: Request, listener: Listener, workers: WorkerSource
) -> Result:
    """Make one run, and return its result. `workers` lends a worker, if one is needed."""
    check_request(request)
    if request.proof and (cause := why_unprovable(puzzle.rules)):
        raise InputError(cause)
    if request.is_long:
        from crossword_cp.long_search.backend import LongSearch

        puzzle.require_fixed_blocks("a saved or shared search")
        if not (spec.is_built_in and spec.target in ("auto", "native")):
            raise InputError("only native can save or share its search")
        spec = BuiltIn("native", "native", {}) if spec.target == "auto" else spec
        spec.load(listener.on_note)
        result = execute(spec, LongSearch, puzzle, request, listener)
    elif spec.in_process and request.memory_limit is None:
        result = execute(spec, spec.load(listener.on_note), puzzle, request, listener)
    else:
        with workers(spec) as worker:
            result = worker.run(puzzle, request, listener)
    CONSULTED.update(result.origins)
    if puzzle.rules.design and result.status == "unsolvable":
        from crossword_cp.design.obstacles import why_no_design

        result.reason = why_no_design(puzzle)
    elif puzzle.rules.design and result.fills and request.task != "count":
        from crossword_cp.design.conventions import broken_conventions

        result.broken_conventions = broken_conventions(puzzle, tuple(result.fills[0])) or None
    return result


def add_explanation(result: Result, puzzle: Puzzle, request: Request, listener: Listener) -> None:
    """Name the conflict behind an `unsolvable` result, in what is left of the time limit."""
    from crossword_cp.judging.explain import FillExistsError, explain

    if result.status != "unsolvable":
        return
    seconds = request.time_limit and request.time_limit - total_seconds(result)
    try:
        conflict = explain(Problem.of(puzzle), seconds, request.seed, listener.on_note)
    except FillExistsError:
        result.status = "wrong"
        result.complete = False
        result.message = "it says there is no fill, but native finds one"
        return
    result.conflict = [site_as_json(site.direction, site.start) for site in conflict.sites]
    result.minimal = conflict.minimal
    result.reason = conflict.reason
