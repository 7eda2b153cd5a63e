"""python-sat, on the same clauses that `export` writes."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from random import Random
from typing import Any

from crossword_cp.backends.base import BASICS, Backend, MissingBackendError, Options
from crossword_cp.encodings.cnf import Formula
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import UnsupportedError
from crossword_cp.plumbing.text import Note

SOLVERS = "cadical195 cadical153 cadical103 cadical300 glucose3 glucose4 glucose42 gluecard3 "
SOLVERS += "gluecard4 kissat404 lingeling maplechrono maplecm maplesat mergesat3 minicard minisat22"
NO_BUDGETS = ("cadical103", "kissat404", "lingeling")  # only the supervisor can stop these
STAGE_CONFLICTS = 2_000
SLICE_CONFLICTS = 10_000
CLAUSES_PER_TICK = 50_000


class Sat(Backend):
    """A SAT solver of python-sat."""

    supports = BASICS | {"shared-substrings"}
    options = {"solver": tuple(SOLVERS.split()), "stages": ("on", "off")}
    package = "python-sat"

    @classmethod
    def settle_options(cls, given: Options) -> Options:
        if not find_spec("pysat"):
            raise MissingBackendError("it needs python-sat; install crossword-cp with [sat]")
        return super().settle_options(given)

    @classmethod
    def prepare(cls, options: Options, note: Note) -> None:
        import_module("pysat.solvers")
        import_module("crossword_cp.backends.stages")

    def fills(self) -> Iterator[Fill]:
        from crossword_cp.backends.stages import stages

        run, name = self.run, self.run.options["solver"]
        if name == "kissat404" and run.task != "first":
            raise UnsupportedError("Kissat solves only once, so it cannot list or count fills")
        if run.task == "first" and run.options["stages"] == "on" and name not in NO_BUDGETS:
            for stage in stages(self.problem, run):
                yield from self._fills(stage, STAGE_CONFLICTS)
        yield from self._fills(self.problem, None)

    def _fills(self, problem: Problem, conflicts: int | None) -> Iterator[Fill]:
        from pysat.solvers import Solver

        run = self.run
        with Solver(name=run.options["solver"]) as solver:
            with run.building():
                # These solvers take no seed, but the order of the variables steers them.
                sites = Random(run.seed).sample(problem.sites, len(problem.sites))
                formula = Formula(problem.restricted(sites), counts_models=False)
                clauses = formula.clauses()
                while batch := list(islice(clauses, CLAUSES_PER_TICK)):
                    if not all(batch):
                        return
                    solver.append_formula(batch)
                    run.tick()
            while self._solve(solver, conflicts):
                model = solver.get_model() or []
                chosen = {
                    cell: next(item for item in letters.items() if model[item[1] - 1] > 0)
                    for cell, letters in formula.holds.items()
                }
                yield problem.grid.filled({cell: letter for cell, (letter, _) in chosen.items()})
                if not chosen:
                    return
                solver.add_clause([-variable for _, variable in chosen.values()])

    def _solve(self, solver: Any, conflicts: int | None) -> bool | None:
        if self.run.options["solver"] in NO_BUDGETS:
            return bool(solver.solve())
        while True:
            before = solver.accum_stats()
            solver.conf_budget(conflicts or SLICE_CONFLICTS)
            answer: bool | None = solver.solve_limited()
            self.run.nodes += solver.accum_stats()["decisions"] - before["decisions"]
            self.run.failures += solver.accum_stats()["conflicts"] - before["conflicts"]
            if answer is not None or conflicts:
                return answer
            self.run.tick()
