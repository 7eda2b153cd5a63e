"""What every solver is asked. The rules are interpreted here, once, and nothing is pruned."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from crossword_cp.model.grid import OPEN, Cell, Direction, Fill, Grid
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import Table, Words


@dataclass(frozen=True, eq=False, slots=True)
class Slot:
    """A site as solvers see it: its cells but for the wild ones, and what may stand on them."""

    direction: Direction
    start: Cell
    cells: tuple[Cell, ...]
    table: Table
    is_whole: bool  # it has no wild cell, so its word is used up, scored and compared
    given: str | None  # its word, if the puzzle gives all its letters

    @property
    def candidates(self) -> Sequence[str]:
        return self.table.words

    def read(self, rows: Sequence[str]) -> str:
        return "".join([rows[row][col] for row, col in self.cells])


class Crossing(NamedTuple):
    position: int
    other: Slot
    other_position: int


@dataclass(frozen=True, eq=False)
class Problem:
    grid: Grid
    words: Words
    sites: tuple[Slot, ...]
    cells: Mapping[Cell, str | None]  # the letters that each may take, or None for any
    allow_reuse: bool
    max_shared_substring: int | None
    letter_values: Mapping[str, int] | None
    base_score: int  # what every fill scores beside its sites

    @staticmethod
    def of(puzzle: Puzzle) -> "Problem":
        grid, values = puzzle.grid, puzzle.letter_values
        tables: dict[tuple[int, tuple[int, ...]], Table] = {}
        sites = []
        for site in grid.sites:
            kept = tuple(at for at, cell in enumerate(site.cells) if cell not in grid.wild)
            is_whole, key = len(kept) == site.length, (site.length, kept)
            if key not in tables:
                table = puzzle.words.tables.get(site.length) or Table(site.length, "", [])
                tables[key] = table if is_whole else table.projected(kept)
            entry = site.read(grid.rows)
            given = entry if is_whole and OPEN not in entry else None
            cells = site.cells if is_whole else tuple(site.cells[at] for at in kept)
            sites.append(Slot(site.direction, site.cells[0], cells, tables[key], is_whole, given))
        known = {**grid.letter_sets, **grid.givens}
        letters = {cell: known.get(cell) for site in sites for cell in site.cells}
        lone = (letter for cell, letter in grid.givens.items() if cell not in letters)
        base = puzzle.base_score + (sum(values.get(letter, 0) for letter in lone) if values else 0)
        rules = puzzle.allow_reuse, puzzle.max_shared_substring, values, base
        return Problem(grid, puzzle.words, tuple(sites), letters, *rules)

    def restricted(
        self, sites: Iterable[Slot] | None = None, letters: Mapping[Cell, Collection[str]] = {}
    ) -> "Problem":
        """The part that has only these sites, and at these cells only these letters."""
        kept = self.sites if sites is None else tuple(sites)
        cells = {cell: self.cells[cell] for site in kept for cell in site.cells}
        for cell, wanted in letters.items():
            cells[cell] = "".join(letter for letter in wanted if self.allows(cell, letter))
        return replace(self, sites=kept, cells=cells)

    @property
    def rules(self) -> set[str]:
        """Those in force that a backend has to support."""
        in_force = {
            "bars": self.grid.barred,
            "reuse": self.allow_reuse,
            "letter-sets": self.grid.letter_sets,
            "wild-cells": self.grid.wild,
            "shared-substrings": self.max_shared_substring,
        }
        return {rule for rule, applies in in_force.items() if applies}

    @cached_property
    def tables(self) -> dict[Table, list[Slot]]:
        """The sites that share each table."""
        groups: dict[Table, list[Slot]] = {}
        for site in self.sites:
            groups.setdefault(site.table, []).append(site)
        return groups

    @cached_property
    def through(self) -> dict[Cell, list[tuple[Slot, int]]]:
        """Each cell's one or two sites, and its position in them."""
        found: dict[Cell, list[tuple[Slot, int]]] = {cell: [] for cell in self.cells}
        for site in self.sites:
            for position, cell in enumerate(site.cells):
                found[cell].append((site, position))
        return found

    def crossings(self, site: Slot) -> list[Crossing]:
        return [
            Crossing(position, *other)
            for position, cell in enumerate(site.cells)
            for other in self.through[cell]
            if other[0] is not site
        ]

    def allows(self, cell: Cell, letter: str) -> bool:
        letters = self.cells[cell]
        return letters is None or letter in letters

    def fitting(self, site: Slot) -> Sequence[str]:
        """The candidates that the site's own cells allow."""
        words = site.candidates
        for position, cell in enumerate(site.cells):
            if (letters := self.cells[cell]) is not None:
                words = [word for word in words if word[position] in letters]
        return words

    def uses_up_words(self, site: Slot) -> bool:
        return site.is_whole and not self.allow_reuse

    def uses(self, site: Slot, word: str) -> list[str]:
        """What placing the word takes from the stock: a copy of itself, and its substrings."""
        return [word] * self.uses_up_words(site) + self.substrings(site, word)

    def stock(self, item: str) -> int:
        return 1 if item.startswith(OPEN) else self.words.copies(item)

    def substrings(self, site: Slot, word: str) -> list[str]:
        """Those too long to share, each once, and behind a dot to tell them from words."""
        runs = dict.fromkeys(OPEN + word[window] for window in self._windows(site))
        if site.given is None:
            return list(runs)
        # Given words may share with each other, so the first of them takes it for all.
        return [run for run in runs if self._first_given.get(run, site) is site]

    @cached_property
    def _first_given(self) -> dict[str, Slot]:
        given = [(site, site.given) for site in reversed(self.sites) if site.given]
        return {OPEN + word[at]: site for site, word in given for at in self._windows(site)}

    def _windows(self, site: Slot) -> list[slice]:
        if not (site.is_whole and self.max_shared_substring):
            return []
        size = self.max_shared_substring + 1
        return [slice(at, at + size) for at in range(len(site.cells) - size + 1)]

    def stretches_that_differ(self) -> Iterator[tuple[tuple[Cell, ...], tuple[Cell, ...]]]:
        """The rule on shared substrings again, for solvers that know only of cells."""
        windows = [(site, site.cells[at]) for site in self.sites for at in self._windows(site)]
        for number, (site, cells) in enumerate(windows):
            for other, other_cells in windows[:number]:
                if other is not site and not (site.given and other.given):
                    yield other_cells, cells

    def scores(self, site: Slot) -> Sequence[int]:
        """What each candidate adds to the score. A crossed cell counts for its first site."""
        if (values := self.letter_values) is None:
            return site.table.scores
        own = [at for at, cell in enumerate(site.cells) if self.through[cell][0][0] is site]
        return [sum(values.get(word[at], 0) for at in own) for word in site.candidates]

    def filled(self, placed: Mapping[Slot, str]) -> Fill:
        """The rows, with these words on their sites."""
        pairs = (zip(site.cells, word, strict=True) for site, word in placed.items())
        return self.grid.filled({cell: letter for pair in pairs for cell, letter in pair})
