"""A problem as integer variables and tables. MiniZinc, FlatZinc and XCSP3 each spell this out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from random import Random

from crossword_cp.model.grid import Cell, Fill
from crossword_cp.model.problem import Problem, Slot
from crossword_cp.model.words import Table

# With more sites of one length, an all-different on word numbers is smaller than their pairs.
MOST_PAIRED_SITES = 60


@dataclass
class Extension:
    """One table, on several tuples of variables."""

    columns: list[Sequence[int]]
    scopes: list[list[str]]

    def rows(self, between_values: str, between_rows: str) -> str:
        texts = {value: str(value) for value in set().union(*self.columns)}
        columns = (map(texts.__getitem__, column) for column in self.columns)
        return between_rows.join(map(between_values.join, zip(*columns, strict=True)))


@dataclass
class TableModel:
    """It has one solution for each fill, since the cells fix every other variable."""

    problem: Problem
    is_scored: bool = False
    seed: int = 0
    alphabet: Sequence[str] = ()  # by default the letters that occur, commonest first
    domains: dict[str, Sequence[int]] = field(default_factory=dict)
    extensions: list[Extension] = field(default_factory=list)
    differing: list[tuple[list[str], list[str]]] = field(default_factory=list)
    all_different: list[list[str]] = field(default_factory=list)
    at_most: list[tuple[list[str], int, int]] = field(default_factory=list)  # a value, how often
    objective: list[str] = field(default_factory=list)  # their sum, with the problem's base score

    def __post_init__(self) -> None:
        problem, chance = self.problem, Random(self.seed)
        counts = Counter("".join(table.text[:200_000] for table in problem.tables))
        noise = {key: chance.uniform(1, 1.5 if self.seed else 1) for key in sorted(counts)}
        present = sorted({letter for table in problem.tables for letter in set(table.text)})
        self.alphabet = self.alphabet or sorted(present, key=lambda k: -counts[k] * noise.get(k, 1))
        self.code = {letter: number for number, letter in enumerate(self.alphabet)}
        # The order in which to decide them, all else being equal: crossings of long sites first.
        reach = {c: sum(len(s.cells) for s, _ in at) * len(at) for c, at in problem.through.items()}
        self.cells = sorted(reach, key=lambda c: -reach[c] - chance.random() * bool(self.seed))
        for cell in self.cells:
            allowed = [self.code[key] for key in self.alphabet if problem.allows(cell, key)]
            self.domains[name(cell)] = allowed
        self.is_hopeless = not (all(problem.tables) and all(self.domains.values()))
        if self.is_hopeless:
            return
        for table, sites in problem.tables.items():
            self._add_sites(table, sites)
        self.differing += [(names(a), names(b)) for a, b in problem.stretches_that_differ()]
        if self.is_scored and (values := problem.letter_values) is not None and self.cells:
            letters = Extension([range(len(self.alphabet))], [[name(cell)] for cell in self.cells])
            self.objective += self._add_column(letters, [values.get(k, 0) for k in self.alphabet])
            self.extensions.append(letters)

    def _add_sites(self, table: Table, sites: list[Slot]) -> None:
        codes = list(map(self.code.__getitem__, table.text))
        extension = Extension(
            [codes[at :: table.length] for at in range(table.length)],
            [names(site.cells) for site in sites],
        )
        self.extensions.append(extension)
        if self.is_scored and self.problem.letter_values is None:
            self.objective += self._add_column(extension, table.scores)
        if len(sites) < 2 or not self.problem.uses_up_words(sites[0]):
            return
        # Word numbers slow a large table down, and only they show a shortage without search.
        given = (
            site
            for site in sites
            if not site.given and any(map(self.problem.cells.get, site.cells))
        )
        is_short = len(table) <= 10 * len(sites) or (
            sum(len(self.problem.fitting(site)) <= 2 * len(sites) for site in given) > 3
        )
        if not (is_short or table.with_repeats or len(sites) > MOST_PAIRED_SITES):
            self.differing += [(names(a.cells), names(b.cells)) for a, b in combinations(sites, 2)]
            return
        chosen = self._add_column(extension, range(len(table)))
        if table.with_repeats:
            # A limit that cannot be passed says nothing, and ACE refuses it.
            limits = enumerate(table.copies)
            self.at_most += [(chosen, word, n) for word, n in limits if n < len(chosen)]
        else:
            self.all_different.append(chosen)

    def _add_column(self, extension: Extension, column: Sequence[int]) -> list[str]:
        extension.columns.append(column)
        values = sorted(set(column))
        for scope in extension.scopes:
            scope.append(f"v{len(self.domains)}")
            self.domains[scope[-1]] = values
        return [scope[-1] for scope in extension.scopes]

    def fill(self, values: Iterable[int]) -> Fill:
        """From the values of `cells`."""
        letters = (self.alphabet[value] for value in values)
        return self.problem.grid.filled(dict(zip(self.cells, letters, strict=True)))


def name(cell: Cell) -> str:
    return f"r{cell[0] + 1}c{cell[1] + 1}"


def names(cells: Iterable[Cell]) -> list[str]:
    return list(map(name, cells))


def domain_text(values: Sequence[int]) -> str:
    """In the syntax that MiniZinc and FlatZinc share."""
    if values[-1] - values[0] + 1 == len(values):
        return f"{values[0]}..{values[-1]}"
    return "{" + ",".join(map(str, values)) + "}"
