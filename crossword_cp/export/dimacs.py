"""A DIMACS CNF formula with one model for each fill: the letters fix every other variable."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from crossword_cp.export.candidates import candidates, covered_cells
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Cell, Fill
from crossword_cp.model.puzzle import Puzzle

Clause = list[int]


def _letter_variables(puzzle: Puzzle) -> dict[Cell, dict[str, int]]:
    possible: dict[Cell, set[str]] = {cell: set() for cell in covered_cells(puzzle)}
    for site, words in candidates(puzzle).items():
        text = "".join(words)
        for position, cell in enumerate(site.cells):
            possible[cell].update(text[position :: site.length])
    numbers = count(1)
    return {cell: {key: next(numbers) for key in sorted(keys)} for cell, keys in possible.items()}


class Formula:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.holds = _letter_variables(puzzle)
        self.variables = 0

    def lines(self) -> Iterator[str]:
        yield "c A crossword fill, written by crossword-cp."
        yield "c Each line `cell ROW COLUMN LETTER VARIABLE` counts rows and columns from 1."
        for (row, col), letters in self.holds.items():
            for letter, variable in letters.items():
                yield f"c cell {row + 1} {col + 1} {letter} {variable}"
        total = sum(1 for _ in self._clauses())  # made twice, so that they are never all in memory
        yield f"p cnf {self.variables} {total}"
        for clause in self._clauses():
            yield " ".join(map(str, [*clause, 0]))

    def _new(self) -> int:
        self.variables += 1
        return self.variables

    def _clauses(self) -> Iterator[Clause]:
        self.variables = sum(map(len, self.holds.values()))
        for letters in self.holds.values():
            yield from self._at_most(1, list(letters.values()))
        places: dict[str, list[int]] = defaultdict(list)
        for site, words in candidates(self.puzzle).items():
            chosen = [self._new() for _ in words]
            yield chosen
            for position, cell in enumerate(site.cells):
                supports = {letter: [-variable] for letter, variable in self.holds[cell].items()}
                for word, variable in zip(words, chosen, strict=True):
                    yield [-variable, self.holds[cell][word[position]]]
                    supports[word[position]].append(variable)
                yield from supports.values()
            for word, variable in zip(words, chosen, strict=True):
                places[word].append(variable)
        for word, variables in places.items():
            yield from self._at_most(self.puzzle.uses(word), variables)

    def _at_most(self, limit: int, literals: list[int]) -> Iterator[Clause]:
        """Sinz's sequential counter, defined in both directions so that no variable is free."""
        if len(literals) <= limit:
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
    """The true variables in a SAT solver's output, or None if it says that there is no model."""
    if re.search(r"^(s )?UNSAT(ISFIABLE)?\s*$", output, re.MULTILINE):
        return None
    if not re.search(r"^(s )?SAT(ISFIABLE)?\s*$", output, re.MULTILINE):
        raise InputError("the solver's output says neither SATISFIABLE nor UNSATISFIABLE")
    values = " ".join(re.findall(r"^v? *([-\d][-\d ]*)$", output, re.MULTILINE)).split()
    if not values:
        raise InputError("the solver's output says SATISFIABLE, but has no values of variables")
    return {int(value) for value in values if value.isdigit() and len(value) < 20}


def decode(puzzle: Puzzle, true_variables: set[int]) -> Fill:
    return puzzle.grid.filled(
        {
            cell: letter
            for cell, letters in _letter_variables(puzzle).items()
            for letter, variable in letters.items()
            if variable in true_variables
        }
    )
