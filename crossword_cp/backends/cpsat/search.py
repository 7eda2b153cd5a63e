"""OR-Tools CP-SAT. It solves on a thread of its own, so that the caller can stop it."""

import contextlib
import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import Empty, Queue

from ortools.sat.python import cp_model

from crossword_cp.backends.cpsat.models import BooleanModel, CellModel, TableModel
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import OutOfTimeError, Run

POLL_SECONDS = 0.02
FILL_IN_WORDS_PER_SITE = 10


class _Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, encoding: CellModel, run: Run) -> None:
        super().__init__()
        self.encoding, self.run = encoding, run
        self.fills: Queue[Fill | None] = Queue(maxsize=64)
        self.shown_one = False

    def on_solution_callback(self) -> None:
        if self.shown_one and self.run.request.task == "count":
            self.run.unlisted += 1
            return
        self.shown_one = True
        letters, cells = self.encoding.letters, self.encoding.cells
        chosen = {cell: letters[cell][self.value(variable)] for cell, variable in cells.items()}
        self.fills.put(self.encoding.problem.grid.filled(chosen))


class Search:
    def __init__(self, problem: Problem, run: Run) -> None:
        self.run, request = run, run.request
        kind = TableModel if run.options["encoding"] == "table" else BooleanModel
        self.encoding = kind(problem, self.run.tick, scored=request.task == "best")
        self.solver = cp_model.CpSolver()
        parameters = self.solver.parameters
        parameters.random_seed = request.seed
        parameters.catch_sigint_signal = False  # it would swallow Ctrl-C
        parameters.enumerate_all_solutions = request.task in ("count", "all")
        # Several workers report some solutions twice.
        parameters.num_workers = 1 if parameters.enumerate_all_solutions else request.threads
        if kind is BooleanModel:
            parameters.cp_model_presolve = False
            parameters.use_sat_inprocessing = False
            parameters.cp_model_probing_level = 0
            parameters.symmetry_level = 0
            parameters.linearization_level = 0
            # Its own branching is better on fill-ins, and far worse on a dictionary.
            if sum(map(len, problem.tables)) > FILL_IN_WORDS_PER_SITE * len(problem.sites):
                parameters.search_branching = cp_model.FIXED_SEARCH
        if request.task == "best":
            self.encoding.model.maximize(self.encoding.score)
            self.solver.best_bound_callback = self._note_bound

    def _note_bound(self, bound: float) -> None:
        self.run.bound = math.floor(bound + 1e-6)

    def fills(self) -> Iterator[Fill]:
        if self.encoding.hopeless:
            return
        collector = _Collector(self.encoding, self.run)
        with ThreadPoolExecutor(1) as thread:
            solving = thread.submit(self.solver.solve, self.encoding.model, collector)
            solving.add_done_callback(lambda _done: collector.fills.put(None))
            try:
                yield from self._drain(collector)
            finally:
                self._stop(solving, collector)
        status = solving.result()
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(f"CP-SAT refused the model: {self.encoding.model.validate()}")
        if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            raise OutOfTimeError  # UNKNOWN or FEASIBLE: it gave up

    def _drain(self, collector: _Collector) -> Iterator[Fill]:
        while True:
            with contextlib.suppress(Empty):
                if (fill := collector.fills.get(timeout=POLL_SECONDS)) is None:
                    return
                yield fill
            self.run.tick()

    def _stop(self, solving: Future[cp_model.CpSolverStatus], collector: _Collector) -> None:
        while True:
            # Repeated, since a request that comes before the search has begun is lost.
            self.solver.stop_search()
            done = wait([solving], timeout=0.001).done
            while not collector.fills.empty():
                collector.fills.get()
            if done:
                break
        if solving.exception() is None:
            self.run.nodes, self.run.failures = self.solver.num_branches, self.solver.num_conflicts
