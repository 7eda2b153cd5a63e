"""A DIMACS CNF formula with one model for each fill: the letters fix every other variable."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations, count, product, takewhile

from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Cell, Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import OutOfTimeError

Clause = list[int]
PAIRWISE_UP_TO = 6


def _letter_variables(problem: Problem) -> dict[Cell, dict[str, int]]:
    possible: dict[Cell, set[str]] = {cell: set() for cell in sorted(problem.cells)}
    for site in problem.sites:
        text = "".join(problem.fitting(site))
        for position, cell in enumerate(site.cells):
            possible[cell].update(text[position :: len(site.cells)])
    numbers = count(1)
    return {cell: {key: next(numbers) for key in sorted(keys)} for cell, keys in possible.items()}


class Formula:
    def __init__(self, problem: Problem, *, counts_models: bool = True) -> None:
        """Without `counts_models` it is smaller, but a fill may have several models."""
        self.counts_models = counts_models
        self.problem = problem
        self.holds = _letter_variables(problem)
        self.variables = 0

    def lines(self) -> Iterator[str]:
        yield "c A crossword fill, written by crossword-cp."
        yield "c Each line `cell ROW COLUMN LETTER VARIABLE` counts rows and columns from 1."
        for (row, col), letters in self.holds.items():
            for letter, variable in letters.items():
                yield f"c cell {row + 1} {col + 1} {letter} {variable}"
        total = sum(1 for _ in self.clauses())  # made twice, so that they are never all in memory
        yield f"p cnf {self.variables} {total}"
        for clause in self.clauses():
            yield " ".join(map(str, [*clause, 0]))

    def _new(self) -> int:
        self.variables += 1
        return self.variables

    def clauses(self) -> Iterator[Clause]:
        self.variables = sum(map(len, self.holds.values()))
        for letters in self.holds.values():
            yield from self._at_most(1, list(letters.values()))
        places: dict[str, list[int]] = defaultdict(list)
        for site in self.problem.sites:
            words = self.problem.fitting(site)
            chosen = [self._new() for _ in words]
            yield chosen
            for position, cell in enumerate(site.cells):
                supports = {letter: [-variable] for letter, variable in self.holds[cell].items()}
                for word, variable in zip(words, chosen, strict=True):
                    yield [-variable, self.holds[cell][word[position]]]
                    supports[word[position]].append(variable)
                yield from supports.values()
            for word, variable in zip(words, chosen, strict=True):
                for item in self.problem.uses(site, word):
                    places[item].append(variable)
        for item, variables in places.items():
            yield from self._at_most(self.problem.stock(item), variables)

        # In a fill-in every word is needed, which no solver would find out by itself.
        for table, sites in self.problem.tables.items():
            if self.problem.uses_up_words(sites[0]) and sum(table.copies) == len(sites):
                yield from (places[word] for word in table.words)

    def _at_most(self, limit: int, literals: list[int]) -> Iterator[Clause]:
        """Sinz's sequential counter, defined in both directions so that no variable is free."""
        if len(literals) <= limit:
            return
        if limit == 1 and len(literals) <= PAIRWISE_UP_TO:
            yield from ([-one, -other] for one, other in combinations(literals, 2))
            return
        if limit == 1 and not self.counts_models:
            # Chen's product: lay them out in a rectangle, and allow one row and one column.
            width = math.isqrt(len(literals))
            rows = [self._new() for _ in range(0, len(literals), width)]
            cols = [self._new() for _ in range(width)]
            for literal, (row, col) in zip(literals, product(rows, cols), strict=False):
                yield from ([-literal, row], [-literal, col])
            yield from chain(self._at_most(1, rows), self._at_most(1, cols))
            return
        reached: list[int] = []  # reached[n]: more than n of the literals so far are true
        for position, literal in enumerate(literals, 1):
            if len(reached) == limit:
                yield [-literal, -reached[-1]]
            if position == len(literals):
                return
            following = [self._new() for _ in range(min(limit, position))]
            for level, now in enumerate(following):
                already = reached[level : level + 1]
                below = reached[level - 1 : level] if level else []
                yield from ([-before, now] for before in already)
                yield [-literal, *(-before for before in below), now]
                yield [-now, *already, literal]
                yield from ([-now, *already, before] for before in below)
            reached = following


def read_answer(output: str) -> set[int] | None:
    """The true variables of the first model in a solver's output. None if it says UNSAT."""
    verdicts = list(re.finditer(r"(?m)^(?:s )?(UNSAT|SAT|UNKNOWN|INDET)[A-Z]*\s*$", output))
    said = [verdict[1] for verdict in verdicts]
    if not said:
        raise InputError("the solver's output says neither SATISFIABLE nor UNSATISFIABLE")
    # A solver that lists every model ends by saying that there is no other.
    lines = re.findall(r"^v? *([-\d][-\d ]*)$", output, re.MULTILINE)
    values = list(takewhile("0".__ne__, " ".join(lines).split()))
    if "SAT" not in said and not values:
        if "UNSAT" in said:
            return None
        raise OutOfTimeError
    if not lines:
        raise InputError("the solver's output says SATISFIABLE, but has no values of variables")
    return {int(value) for value in values if value.isdigit() and len(value) < 20}


def decode(problem: Problem, true_variables: set[int]) -> Fill:
    holds = _letter_variables(problem).items()
    chosen = {cell: key for cell, keys in holds for key, n in keys.items() if n in true_variables}
    return problem.grid.filled(chosen)
