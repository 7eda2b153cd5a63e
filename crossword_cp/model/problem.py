"""What every solver is asked. The rules are interpreted here, once, and nothing is pruned."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from crossword_cp.model.grid import OPEN, Cell, Fill, Grid
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.resources import Agreement, Need, Resource, resources_of
from crossword_cp.model.rules import Rules, WithRules
from crossword_cp.model.slot import Slot
from crossword_cp.model.words import Words, WordTable


class Crossing(NamedTuple):
    """A cell that a site shares with another, by its position in each."""

    position: int
    other: Slot
    other_position: int


@dataclass(frozen=True, eq=False)
class Problem(WithRules):
    """The sites, the cells and the rules of a puzzle, in the form that backends read."""

    grid: Grid
    words: Words
    sites: tuple[Slot, ...]
    cells: Mapping[Cell, str | None]  # the letters that each may take, or None for any
    rules: Rules
    base_score: int  # what every fill scores beside its sites
    earlier_fills: tuple[Fill, ...] = ()  # those that the rule `differ` keeps a fill away from
    is_part: bool = False  # it lacks some sites, which may be the ones that meet a need

    @staticmethod
    def of(puzzle: Puzzle) -> "Problem":
        """State a puzzle as a problem."""
        grid = puzzle.grid
        sites = _slots(grid, puzzle.words)
        known = {**grid.letter_sets, **grid.givens}
        cells = {cell: known.get(cell) for site in sites for cell in site.cells}
        base_score = puzzle.rules.base_score
        if values := puzzle.letter_values:
            in_no_site = (letter for cell, letter in grid.givens.items() if cell not in cells)
            base_score += sum(values.get(letter, 0) for letter in in_no_site)
        return Problem(grid, puzzle.words, sites, cells, puzzle.rules, base_score)

    @property
    def puzzle(self) -> Puzzle:
        """Return the whole puzzle that this problem states."""
        return Puzzle(self.grid, self.words, self.rules)

    def restricted(
        self, sites: Iterable[Slot] | None = None, letters: Mapping[Cell, Collection[str]] = {}
    ) -> "Problem":
        """Return the part that has only these sites, and at these cells only these letters."""
        kept = self.sites if sites is None else tuple(sites)
        cells = {cell: self.cells[cell] for site in kept for cell in site.cells}
        for cell, wanted in letters.items():
            cells[cell] = "".join(letter for letter in wanted if self.allows(cell, letter))
        is_part = self.is_part or len(kept) < len(self.sites)
        return replace(self, sites=kept, cells=cells, is_part=is_part)

    @property
    def features(self) -> set[str]:
        """Return the features that a backend has to support for this problem."""
        grid = self.grid
        marks = {"bars": grid.barred, "letter-sets": grid.letter_sets, "wild-cells": grid.wild}
        return {name for name, is_there in marks.items() if is_there} | self.rules.features

    @cached_property
    def tables(self) -> dict[WordTable, list[Slot]]:
        """Return the sites that share each table of words."""
        groups: dict[WordTable, list[Slot]] = {}
        for site in self.sites:
            groups.setdefault(site.table, []).append(site)
        return groups

    @cached_property
    def through(self) -> dict[Cell, list[tuple[Slot, int]]]:
        """Return each cell's one or two sites, with its position in them."""
        found: dict[Cell, list[tuple[Slot, int]]] = {cell: [] for cell in self.cells}
        for site in self.sites:
            for position, cell in enumerate(site.cells):
                found[cell].append((site, position))
        return found

    def crossings(self, site: Slot) -> list[Crossing]:
        """Return where other sites cross this one."""
        return [
            Crossing(position, other, other_position)
            for position, cell in enumerate(site.cells)
            for other, other_position in self.through[cell]
            if other is not site
        ]

    def allows(self, cell: Cell, letter: str) -> bool:
        """Return whether a cell may take a letter."""
        letters = self.cells[cell]
        return letters is None or letter in letters

    def fitting(self, site: Slot) -> Sequence[str]:
        """Return the candidates that a site's own cells allow."""
        words = site.candidates
        for position, cell in enumerate(site.cells):
            if (letters := self.cells[cell]) is not None:
                words = [word for word in words if word[position] in letters]
        return words

    def uses_up_words(self, site: Slot) -> bool:
        """Return whether a word on this site is lost to the other sites."""
        return site.is_whole and not self.allow_reuse

    @cached_property
    def resources(self) -> list[Resource]:
        """Return the rules on words, each as a resource."""
        resources = list(resources_of(self.rules, self.sites, self.words))
        if self.earlier_fills and self.rules.differ and not self.is_part:
            resources.append(Agreement(self.sites, self.earlier_fills, self.rules.differ))
        return resources

    @cached_property
    def resources_at(self) -> dict[Slot, list[Resource]]:
        """Return the resources that the words of each site may use."""
        found: dict[Slot, list[Resource]] = {site: [] for site in self.sites}
        for resource in self.resources:
            for site in resource.sites:
                found[site].append(resource)
        return found

    @cached_property
    def needs(self) -> dict[str, Need]:
        """Return the items that a fill has to use."""
        resources = () if self.is_part else self.resources
        return {item: need for each in resources for item, need in each.needs.items()}

    @property
    def has_too_many_needs(self) -> bool:
        """Return whether some sites would have to take more words than there are sites."""
        wanted: Counter[frozenset[Slot]] = Counter()
        for least, providers in self.needs.values():
            wanted[frozenset(site for site, _ in providers)] += least
        return any(words > len(sites) for sites, words in wanted.items())

    def uses(self, site: Slot, word: str) -> list[str]:
        """Return the items that placing a word on a site takes from the stock."""
        return [item for each in self.resources_at[site] for item in each.uses(site, word)]

    def stock(self, item: str) -> int:
        """Return how often an item may be used."""
        is_word = not item.startswith(Resource.prefix)
        if is_word:
            return self.words.copies(item)
        owners = (each for each in self.resources if item.startswith(each.prefix))
        return max(owners, key=lambda each: len(each.prefix)).most(item)

    def scores(self, site: Slot) -> Sequence[int]:
        """Return what each of a site's candidates adds to the score."""
        if (values := self.letter_values) is None:
            return site.table.scores
        own = self.scored_positions(site)
        return [sum(values.get(word[at], 0) for at in own) for word in site.candidates]

    def scored_positions(self, site: Slot) -> list[int]:
        """Return the positions whose letters count for this site. A cell counts for its first."""
        firsts = (self.through[cell][0] for cell in site.cells)
        return [position for first, position in firsts if first is site]

    def filled(self, placed: Mapping[Slot, str]) -> Fill:
        """Return the rows, with these words on their sites."""
        letters: dict[Cell, str] = {}
        for site, word in placed.items():
            letters.update(zip(site.cells, word, strict=True))
        return self.grid.filled(letters)


def _slots(grid: Grid, words: Words) -> tuple[Slot, ...]:
    """Return the grid's sites as solvers see them. Those that are alike share a table."""
    tables: dict[tuple[int, tuple[int, ...]], WordTable] = {}
    slots = []
    for site in grid.sites:
        kept = tuple(at for at, cell in enumerate(site.cells) if cell not in grid.wild)
        is_whole = len(kept) == site.length
        kind = (site.length, kept)
        if kind not in tables:
            table = words.tables.get(site.length) or WordTable(site.length, "", [])
            tables[kind] = table if is_whole else table.projected(kept)
        entry = site.read(grid.rows)
        given = entry if is_whole and OPEN not in entry else None
        cells = site.cells if is_whole else tuple(site.cells[at] for at in kept)
        slots.append(Slot(site.direction, site.cells[0], cells, tables[kind], is_whole, given))
    return tuple(slots)
