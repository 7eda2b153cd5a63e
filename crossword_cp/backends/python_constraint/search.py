"""python-constraint searches, and one constraint on each variable says what follows from its value.

The library prefers the variable with the most constraints, and only then the smallest domain.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import constraint

from crossword_cp.backends.python_constraint.fixpoint import FixpointModel
from crossword_cp.backends.python_constraint.models import (
    Assignments,
    CellModel,
    Domains,
    SiteModel,
)
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run, UnsupportedError

SITES_UP_TO = 1_000  # words; with more, hiding them one by one costs more than it saves
FIRST_RESTART, RESTART_GROWTH = 50, 1.2  # in failures


class _RestartError(Exception):
    pass


class _Check(constraint.Constraint):
    def __init__(self, rule: Callable[[int, Domains, Assignments], bool]) -> None:
        self.rule = rule

    def __call__(
        self, variables: Sequence[int], domains: Domains, assigned: Assignments, _ahead: Any = None
    ) -> bool:
        return self.rule(variables[0], domains, assigned)

    def preProcess(self, *_arguments: Any) -> None:  # noqa: N802
        """The default would take this for a unary constraint, apply it once and drop it."""


class Search:
    def __init__(self, problem: Problem, run: Run) -> None:
        self.grid, self.run, encoding = problem.grid, run, run.options["encoding"]
        if run.observer:
            if encoding == "cells":
                raise UnsupportedError("only the encoding `sites` places words, as a trace shows")
            encoding = "sites"
        if encoding == "auto":
            encoding = "sites" if sum(map(len, problem.tables)) <= SITES_UP_TO else "cells"
            run.answered_by = f"constraint,encoding={encoding}"
        kinds: dict[str, Any] = {"fixpoint": FixpointModel, "sites": SiteModel, "cells": CellModel}
        self.model = kinds[encoding](problem, run)
        self.restarts = encoding == "fixpoint" and run.task == "first"
        self.restart_at = math.inf
        self.sites, self.path = problem.sites, list[int]()  # the variables assigned, in a trace

    def fills(self) -> Iterator[Fill]:
        gap = float(FIRST_RESTART)
        while all(self.model.values):  # the library raises on an empty domain
            self.restart_at = self.run.failures + gap if self.restarts else math.inf
            try:
                yield from self._search()
                return
            except _RestartError:
                gap *= RESTART_GROWTH
                self.model.shuffle()

    def _search(self) -> Iterator[Fill]:
        if not self.model.values:
            yield self.grid.rows  # the library finds no solution without variables
            return
        # The default solver fixes its variable order once, at the start.
        problem = constraint.Problem(constraint.BacktrackingSolver())
        check, idle = _Check(self._consistent), _Check(lambda *_: True)
        for variable, values in enumerate(self.model.values):
            self.run.tick()
            problem.addVariable(variable, values[::-1])  # it tries the last one first
            problem.addConstraint(check, [variable])
        for variable in self.model.urgent() if self.restarts else ():
            problem.addConstraint(idle, [variable])
        for number, solution in enumerate(problem.getSolutionIter()):
            if number and self.run.task == "count":
                self.run.unlisted += 1
            else:
                yield self.model.fill([solution[at] for at in range(len(solution))])

    def _traced(self, variable: int, domains: Domains, assigned: Assignments) -> bool:
        """The library tells us of each value that it tries, and what it has undone follows."""
        run, sites, last = self.run, self.sites, None
        while len(self.path) >= len(assigned):
            run.undo(sites[last := self.path.pop()])
        if last != variable:
            if not self.path and last is None:
                run.revise({sites[at]: words[::-1] for at, words in domains.items()})
            run.choose(sites[variable], "it has the smallest domain")
        self.path.append(variable)
        run.place(sites[variable], assigned[variable])
        is_consistent = self.model.consistent(variable, domains, assigned)
        if run.observer:
            run.observer.revised({sites[at]: domains[at][::-1] for at in self.model.revised})
        if not is_consistent:
            run.dead_end(sites[self.model.revised[-1]])
        return bool(is_consistent)

    def _consistent(self, variable: int, domains: Domains, assigned: Assignments) -> bool:
        if self.run.observer:
            return self._traced(variable, domains, assigned)
        self.run.tick()
        self.run.nodes += 1
        if self.model.consistent(variable, domains, assigned):
            return True
        self.run.failures += 1
        if self.run.failures > self.restart_at:
            raise _RestartError
        return False
