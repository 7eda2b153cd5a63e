"""python-constraint. The library searches; our constraints only check one step ahead.

Its solver prefers the variable with the most constraints, and only then the smallest domain. So
each encoding gives every variable that matters the same number of constraints.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from constraint import BacktrackingSolver, Constraint, Problem

from crossword_cp.backends.base import Backend
from crossword_cp.model.grid import Cell, Fill, crossings
from crossword_cp.model.index import WordIndex, WordSet
from crossword_cp.model.run import Run

SITES_UP_TO = 1_000  # words; with more, hiding them one by one costs more than it saves

Domains = dict[int, Any]
Assignments = dict[int, str]


class _Check(Constraint):
    """Runs the rule of the variable that was just assigned, counting and ticking as it goes."""

    def __init__(self, rule: Callable[[int, Domains, Assignments], bool], run: Run) -> None:
        self.rule, self.run = rule, run

    def __call__(
        self, variables: Sequence[int], domains: Domains, assigned: Assignments, _ahead: Any = None
    ) -> bool:
        self.run.tick()
        self.run.nodes += 1
        consistent = self.rule(variables[0], domains, assigned)
        self.run.failures += not consistent
        return consistent

    def preProcess(self, *_arguments: Any) -> None:  # noqa: N802
        """The default would take this for a unary constraint, apply it once and drop it."""


def _keep(domain: Any, wanted: Callable[[str], Any]) -> bool:
    """Hide the other values. `hideValue` is linear, so a call for each would be quadratic."""
    hidden = [value for value in domain if not wanted(value)]
    if hidden:
        domain[:] = [value for value in domain if wanted(value)]
        domain._hidden.extend(hidden)
    return bool(domain)


class PythonConstraint(Backend):
    def build(self) -> None:
        puzzle = self.puzzle
        self.index = WordIndex(puzzle.words.scores, puzzle.lengths, self.run.tick)
        encoding = self.options.get("encoding", "auto")
        if encoding == "auto":
            encoding = "sites" if len(puzzle.words.scores) <= SITES_UP_TO else "cells"
        self.model = _SiteModel(self) if encoding == "sites" else _CellModel(self)
        # The default solver fixes its variable order once, at the start.
        self.problem = Problem(BacktrackingSolver())
        check = _Check(self.model.consistent, self.run)
        for variable, values in enumerate(self.model.values):
            self.run.tick()
            if values:  # the library raises on an empty domain
                self.problem.addVariable(variable, values[::-1])  # it tries the last one first
                self.problem.addConstraint(check, [variable])

    def fills(self) -> Iterator[Fill]:
        if not self.model.values:
            yield self.puzzle.grid.rows  # the library finds no solution without variables
        elif all(self.model.values):
            for number, solution in enumerate(self.problem.getSolutionIter()):
                if number and self.run.request.task == "count":
                    self.run.unlisted += 1
                else:
                    yield self.model.fill([solution[at] for at in range(len(solution))])


class _SiteModel:
    """A variable per site, whose values are words."""

    def __init__(self, backend: PythonConstraint) -> None:
        self.puzzle, index = backend.puzzle, backend.index
        sites, self.values = self.puzzle.sites, []
        fitting: dict[str, list[str]] = {}
        for site in sites:
            pattern = site.read(self.puzzle.grid.rows)
            if pattern not in fitting:
                words = index.distinct(site.length, index.matching(pattern))
                fitting[pattern] = [word for word, _ in words]
            self.values.append(fitting[pattern])
        self.crossers: list[list[tuple[int, int, int]]] = [[] for _ in sites]
        for one, here, other, there in crossings(sites):
            self.crossers[one].append((here, other, there))
            self.crossers[other].append((there, one, here))
        self.of_length: dict[int, list[int]] = {length: [] for length in self.puzzle.lengths}
        for number, site in enumerate(sites):
            self.of_length[site.length].append(number)

    def consistent(self, site: int, domains: Domains, assigned: Assignments) -> bool:
        word = assigned[site]
        for here, other, there in self.crossers[site]:
            if other not in assigned and not _keep(
                domains[other],
                lambda value, at=there, letter=word[here]: value[at] == letter,  # type: ignore[misc]
            ):
                return False
        rivals = self.of_length[len(word)]
        if sum(assigned.get(other) == word for other in rivals) < self.puzzle.uses(word):
            return True
        for other in rivals:
            if other not in assigned and word in domains[other]:
                domains[other].hideValue(word)
                if not domains[other]:
                    return False
        return True

    def fill(self, words: list[str]) -> Fill:
        return self.puzzle.filled(words)


class _CellModel:
    """A variable per cell, whose values are letters, and a table of words per site."""

    def __init__(self, backend: PythonConstraint) -> None:
        self.puzzle, self.index = backend.puzzle, backend.index
        sites, grid = self.puzzle.sites, self.puzzle.grid
        self.number: dict[Cell, int] = {}
        for site in sites:
            for cell in site.cells:
                self.number.setdefault(cell, len(self.number))
        self.variables = [[self.number[cell] for cell in site.cells] for site in sites]
        self.fitting = [self.index.matching(site.read(grid.rows)) for site in sites]
        self.through: list[list[int]] = [[] for _ in self.number]
        promise: list[Counter[str] | None] = [None] * len(self.number)
        for site_number, variables in enumerate(self.variables):
            backend.run.tick()
            for variable, having in zip(variables, self.index.having[len(variables)], strict=True):
                self.through[variable].append(site_number)
                fitting, before = self.fitting[site_number], promise[variable]
                promise[variable] = +Counter(
                    {
                        letter: (words & fitting).bit_count()
                        * (1 if before is None else before[letter])
                        for letter, words in having.items()
                    }
                )
        # Letters with the most words across times down come first.
        self.values = [[letter for letter, _ in (p or Counter()).most_common()] for p in promise]
        self.rank = [{letter: at for at, letter in enumerate(v)} for v in self.values]

    def consistent(self, cell: int, domains: Domains, assigned: Assignments) -> bool:
        return all(self._site_fits(site, domains, assigned) for site in self.through[cell])

    def _site_fits(self, site: int, domains: Domains, assigned: Assignments) -> bool:
        variables = self.variables[site]
        live: WordSet = self.fitting[site]
        waiting = []
        for variable, having in zip(variables, self.index.having[len(variables)], strict=True):
            if variable in assigned:
                live &= having[assigned[variable]]
            else:
                waiting.append((variable, having))
        if not live:
            return False
        if not waiting:
            return self._has_use_left(variables, assigned)
        for variable, having in waiting:
            domain = domains[variable]
            if not _keep(domain, lambda letter, having=having: having[letter] & live):  # type: ignore[misc]
                return False
            # Values that come back after backtracking land at the end, out of order.
            domain.sort(key=self.rank[variable].get, reverse=True)
        return True

    def _has_use_left(self, variables: list[int], assigned: Assignments) -> bool:
        letters = [assigned[variable] for variable in variables]
        placed = sum(
            assigned.get(other[0]) == letters[0] and [assigned.get(v) for v in other] == letters
            for other in self.variables
        )
        return placed <= self.puzzle.uses("".join(letters))

    def fill(self, letters: list[str]) -> Fill:
        return self.puzzle.grid.filled(dict(zip(self.number, letters, strict=True)))
