"""Two models whose constraints check only one step ahead."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from crossword_cp.backends.word_sets import fitting_words
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run
from crossword_cp.model.slot import Slot

Domains = dict[int, Any]
Assignments = dict[int, str]


def keep(domain: Any, wanted: Callable[[str], Any]) -> bool:
    """Hide the other values. `hideValue` is linear, so a call for each would be quadratic."""
    hidden = [value for value in domain if not wanted(value)]
    if hidden:
        domain[:] = [value for value in domain if wanted(value)]
        domain._hidden.extend(hidden)
    return bool(domain)


class SiteModel:
    """A variable per site, whose values are words."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem, number = problem, {site: at for at, site in enumerate(problem.sites)}
        self.run, self.revised = run, list[int]()  # the sites that the last word narrowed
        self.values = [list(problem.fitting(site)) for site in problem.sites]
        self.crossers = [
            [(here, number[other], there) for here, other, there in problem.crossings(site)]
            for site in problem.sites
        ]
        sharing = {table: [number[s] for s in sites] for table, sites in problem.tables.items()}
        self.rivals = [sharing[s.table] if problem.uses_up_words(s) else [] for s in problem.sites]

    def consistent(self, site: int, domains: Domains, assigned: Assignments) -> bool:
        word, self.revised = assigned[site], []
        for here, other, there in self.crossers[site]:
            if other not in assigned and not self._narrowed(
                other,
                keep(domains[other], lambda w, at=there, key=word[here]: w[at] == key),  # type: ignore[misc]
            ):
                return False
        rivals = self.rivals[site]
        if sum(assigned.get(other) == word for other in rivals) < self.problem.stock(word):
            return True
        for other in rivals:
            if other not in assigned and word in domains[other]:
                domains[other].hideValue(word)
                if not self._narrowed(other, bool(domains[other])):
                    return False
        return True

    def _narrowed(self, site: int, has_words: bool) -> bool:
        self.revised.append(site)
        self.run.revisions += 1
        return has_words

    def fill(self, words: list[str]) -> Fill:
        return self.problem.filled(dict(zip(self.problem.sites, words, strict=True)))


class CellModel:
    """A variable per cell, whose values are letters, and a table of words per site."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem, self.number = problem, {cell: at for at, cell in enumerate(problem.cells)}
        self.variables = [[self.number[cell] for cell in site.cells] for site in problem.sites]
        domains = fitting_words(problem, run.tick).values()
        self.fitting = [words.bits for words in domains]
        self.having = [words.index.having for words in domains]
        self.through: list[list[int]] = [[] for _ in self.number]
        promise: list[Counter[str] | None] = [None] * len(self.number)
        for site_number, variables in enumerate(self.variables):
            run.tick()
            for variable, having in zip(variables, self.having[site_number], strict=True):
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
        live = self.fitting[site]
        waiting = []
        for variable, having in zip(variables, self.having[site], strict=True):
            if variable in assigned:
                live &= having[assigned[variable]]
            else:
                waiting.append((variable, having))
        if not live:
            return False
        if not waiting:
            return self._has_use_left(self.problem.sites[site], assigned)
        for variable, having in waiting:
            domain = domains[variable]
            if not keep(domain, lambda letter, having=having: having[letter] & live):  # type: ignore[misc]
                return False
            # Values that come back after backtracking land at the end, out of order.
            domain.sort(key=self.rank[variable].get, reverse=True)
        return True

    def _has_use_left(self, site: Slot, assigned: Assignments) -> bool:
        def word(site: Slot) -> str:
            return "".join([assigned.get(self.number[cell], "") for cell in site.cells])

        first, own = assigned[self.number[site.cells[0]]], word(site)
        rivals = self.problem.tables[site.table] if self.problem.uses_up_words(site) else ()
        placed = sum(
            assigned.get(self.number[other.cells[0]]) == first and word(other) == own
            for other in rivals
        )
        return placed <= self.problem.stock(own)

    def fill(self, letters: list[str]) -> Fill:
        return self.problem.grid.filled(dict(zip(self.number, letters, strict=True)))
