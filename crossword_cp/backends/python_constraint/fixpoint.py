"""A variable per cell, and constraints that keep every site arc consistent."""

import math
from dataclasses import replace
from functools import reduce
from operator import or_
from random import Random

from crossword_cp.backends.python_constraint.models import Assignments, Domains, keep
from crossword_cp.backends.word_sets import Index
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run

URGENT_SHARE = 0.12  # of the sites
Node = tuple[list[int], list[list[str]]]  # each site's words as bits, and each cell's letters


class FixpointModel:
    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem, self.chance, self.tick = problem, Random(run.seed), run.tick
        self.cells = {cell: at for at, cell in enumerate(problem.cells)}
        number = {site: at for at, site in enumerate(problem.sites)}
        indexes = {t: Index(replace(t, with_repeats=()), run.tick) for t in problem.tables}
        self.having = [indexes[site.table].having for site in problem.sites]
        self.variables = [[self.cells[cell] for cell in site.cells] for site in problem.sites]
        self.through = [
            [(number[site], self.having[number[site]][at]) for site, at in problem.through[cell]]
            for cell in self.cells
        ]
        sharing = {table: [number[s] for s in sites] for table, sites in problem.tables.items()}
        self.rivals = [sharing[s.table] if problem.uses_up_words(s) else [] for s in problem.sites]
        self.weights = [float(len(site.cells)) for site in problem.sites]
        words = [indexes[site.table].everything for site in problem.sites]
        letters = [list(through[0][1]) for through in self.through]
        self.path: list[Node] = [(words, letters)]  # by the number of variables assigned
        waiting = set(range(len(words)))
        for cell, variable in self.cells.items():
            for _, having in self.through[variable]:
                letters[variable] = [
                    k for k in letters[variable] if k in having and problem.allows(cell, k)
                ]
            for site, having in self.through[variable]:
                words[site] &= sum(map(having.__getitem__, letters[variable]))
        is_alive = self._propagate(self.path[0], waiting) is not None
        self.values = letters if is_alive else [[]]
        self.promise = [
            {k: math.prod((h[k] & words[site]).bit_count() for site, h in through) for k in keys}
            for through, keys in zip(self.through, letters, strict=True)
        ]
        self.shuffle(0.3 * bool(run.seed))

    def shuffle(self, noise: float = 1.0) -> None:
        """Letters with the most words across times down come first, give or take."""
        for letters, promise in zip(self.values, self.promise, strict=False):
            letters.sort(key=lambda k, p=promise: -p[k] * (1 + noise * self.chance.random()))  # type: ignore[misc]

    def urgent(self) -> set[int]:
        """The cells of the sites that are longest, or that failed most of late."""
        ranked = sorted(range(len(self.weights)), key=self.weights.__getitem__, reverse=True)
        for site, variables in enumerate(self.variables):
            self.weights[site] = (self.weights[site] + len(variables)) / 2
        return {
            v for site in ranked[: int(URGENT_SHARE * len(ranked))] for v in self.variables[site]
        }

    def consistent(self, variable: int, domains: Domains, assigned: Assignments) -> bool:
        del self.path[len(assigned) :]
        words, letters = node = self.path[-1]
        if len(letters[variable]) > 1:
            words, letters = node = words.copy(), letters.copy()
            letters[variable] = [assigned[variable]]
            for site, having in self.through[variable]:
                words[site] &= having[assigned[variable]]
            changed = self._propagate(node, {site for site, _ in self.through[variable]})
            if changed is None:
                return False
            for other in changed:
                keep(domains[other], letters[other].__contains__)
                domains[other][:] = letters[other][::-1]
        self.path.append(node)
        return assigned[variable] in letters[variable]

    def _propagate(self, node: Node, waiting: set[int]) -> set[int] | None:
        """The cells that lost letters, or None at a dead end."""
        (words, letters), changed = node, set()
        size = {site: words[site].bit_count() for site in waiting}
        while size:
            site = min(size, key=size.__getitem__) if len(size) < 200 else next(iter(size))
            live = words[site]
            if not live or (size.pop(site) == 1 and not self._use_up(site, words, size)):
                self.weights[site] += 1
                return None
            for variable, having in zip(self.variables[site], self.having[site], strict=True):
                before = letters[variable]
                if len(before) > 1 and len(kept := [k for k in before if having[k] & live]) < len(
                    before
                ):
                    letters[variable] = kept
                    changed.add(variable)
                    for other, theirs in self.through[variable]:
                        if other != site:
                            words[other] &= reduce(or_, map(theirs.__getitem__, kept))
                            size[other] = words[other].bit_count()
        return changed

    def _use_up(self, site: int, words: list[int], size: dict[int, int]) -> bool:
        word = words[site]
        wanting = [other for other in self.rivals[site] if words[other] & word]
        if len(wanting) < 2:
            return True
        holders = sum(words[other] == word for other in wanting)
        copies = self.problem.sites[site].table.copies[word.bit_length() - 1]
        for other in wanting if holders == copies else ():
            if words[other] != word:
                words[other] ^= word
                size[other] = words[other].bit_count()
        return holders <= copies

    def fill(self, letters: list[str]) -> Fill:
        return self.problem.grid.filled(dict(zip(self.cells, letters, strict=True)))
