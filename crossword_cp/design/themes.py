"""Lays the required words out in an empty grid, before any other block is placed."""

import math
from collections.abc import Generator
from enum import IntEnum
from random import Random
from typing import NamedTuple

from crossword_cp.design.conventions import Ring, Theme
from crossword_cp.design.problem import DesignProblem
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Site, beyond
from crossword_cp.model.styles import Symmetry

Marks = dict[Cell, str]  # here OPEN marks a cell that stays open, though it has no letter yet

WORDS_PER_ROW = 2 / 3  # a theme of no more words is laid out whole
# Of a larger one, the longest few words are, and so is any long one. The engine places the others.
ALWAYS_LAID = 6
LONG_WORD = 7
EDGE_ROWS = 2.3  # the first entry lies about so many rows below the top
# What a place costs. One that costs 1 more is e times less likely to be chosen.
UNCONVENTIONAL = 30.0  # for running down, or for lying off the middle where it should not
DOWN = 3.0  # for running down, where no convention forbids it
OFF_ROW = 1.5  # times the square of its distance from the row that spreads the entries evenly
BESIDE = 1.0  # for each letter next to another entry's; a quarter of that, two cells away
BESIDE_EDGE = 0.5  # the same, since every crossing word then starts or ends with a given letter
STUB = 0.5  # for each cell that is left too short for a word, and so must become a block
ON_GAP = 5.0  # for each letter where a British lattice has a block
RELAXED_NOISE = 3.0  # once any row will do, costs count this many times less
PLACE_WORK = 5_000  # the Python that lists one place
LETTER_WORK = 3_000  # and that weighs one of its letters


class Freedom(IntEnum):
    """Which conventions a layout may break. Each step allows all that those before it do."""

    NONE = 0
    MANY_THREES = 1
    LONG_FILLERS = 2
    ANY_ROW = 3
    ANYWHERE = 4


class _Wish(NamedTuple):
    """Where one word should go."""

    word: str
    partner: str | None = None  # the word for its twin place
    row: float | None = None
    is_centred: bool = False


class ThemeLayout:
    """One random way to place the required words, with the blocks at their ends."""

    def __init__(
        self, problem: DesignProblem, theme: Theme, freedom: Freedom, gaps: set[Cell]
    ) -> None:
        """`gaps` are the cells that should become blocks."""
        self.problem = problem
        self.theme = theme
        self.freedom = freedom
        self.gaps = gaps
        given_entries = problem.grid.entries(problem.grid.rows).items()
        self.places = {word: site for site, word in given_entries if word in theme.words}
        self.wishes: list[_Wish] = []  # those that have been granted
        given = problem.fixed | dict.fromkeys(problem.grid.letter_sets, OPEN)
        self.unplaced = 0  # words that should have been laid out, and found no place
        self.marks = self._with_twins(given, beside={}) or given

    def lay_out(self, random: Random) -> Generator[int, None, None]:
        """Place the words, and yield the work. One that finds no place is left to the engine."""
        laid = self._words_to_lay(random)
        for wish in self._wishes(random):
            if wish.word in laid:
                yield from self._place(wish, random)
        for word in laid:
            yield from self._place(_Wish(word), random)
        self.unplaced = sum(word not in self.places for word in laid)

    def _words_to_lay(self, random: Random) -> list[str]:
        """Return the words that are not left to the engine, the longest first."""
        words = sorted(self.theme.words, key=len, reverse=True)
        has_room = len(words) <= WORDS_PER_ROW * self.problem.grid.height
        if has_room and self.problem.style.is_fully_crossed and self.freedom < Freedom.ANY_ROW:
            return words
        is_last_resort = self.freedom is Freedom.ANYWHERE and random.choice([False, True])
        always = 0 if is_last_resort else ALWAYS_LAID
        return [word for at, word in enumerate(words) if at < always or len(word) >= LONG_WORD]

    def vary(self, other: "ThemeLayout", random: Random) -> Generator[int, None, None]:
        """Place the words as another layout does, but draw a new place for one or for a pair."""
        moved = random.choice(other.wishes)
        for wish in other.wishes:
            site = other.places[wish.word]
            if wish is not moved and (marks := self._fitted(wish, site)):
                self._grant(wish, site, marks)
        yield from self._place(moved, random, taboo=other.places[moved.word])
        self.unplaced = other.unplaced + len(other.places) - len(self.places)

    def _wishes(self, random: Random) -> list[_Wish]:
        """Return where the conventions want each word, as far as they are to be kept."""
        theme = self.theme
        if self.freedom is Freedom.ANYWHERE or self.problem.style.symmetry is Symmetry.NONE:
            return []
        wishes = self._mirrored_wishes(random) if theme.is_mirrored else self._turned_wishes(random)
        if self.freedom is Freedom.ANY_ROW:
            return [_Wish(wish.word, wish.partner) for wish in wishes]
        return wishes

    def _mirrored_wishes(self, random: Random) -> list[_Wish]:
        """Return a row for each word or pair, from top to bottom."""
        theme = self.theme
        firsts: list[str] = []
        for word in theme.words:
            if theme.partner.get(word) not in firsts:
                firsts.append(word)
        width = self.problem.grid.width
        across = [word for word in firsts if theme.can_be_centred(word) or 2 * len(word) < width]
        wishes = []
        for word, row in zip(across, self._spread_rows(len(across)), strict=True):
            wishes.append(_Wish(word, theme.partner.get(word), row, theme.can_be_centred(word)))
        # The others would overlap their own mirror image, and so run down. They get in each
        # other's way less in one order or in the other.
        down = [_Wish(word, theme.partner.get(word)) for word in firsts if word not in across]
        return random.choice([wishes + down, down + wishes])

    def _turned_wishes(self, random: Random) -> list[_Wish]:
        """Return the centre row for its word, and then a row for each ring."""
        theme = self.theme
        rings = theme.rings
        if rings is None:
            rings = []
            for word in theme.words:
                if word != theme.centre and all(word not in ring for ring in rings):
                    rings.append(Ring(word, theme.partner.get(word)))
            random.shuffle(rings)
        centre = [theme.centre] if theme.centre else []
        rows = self._spread_rows(2 * len(rings) + len(centre))
        wishes = [_Wish(word, row=rows[len(rings)], is_centred=True) for word in centre]
        for (upper, lower), top, bottom in zip(rings, rows, reversed(rows), strict=False):
            if upper:
                wishes.append(_Wish(upper, lower, top))
            elif lower:
                wishes.append(_Wish(lower, row=bottom))
        return wishes

    def _spread_rows(self, count: int) -> list[float]:
        """Return that many rows, evenly spread between the top and the bottom."""
        last = self.problem.grid.height - 1
        if count <= 1:
            return [last / 2] * count
        first = min(last / 2, max(EDGE_ROWS, last / (count + 1) - 0.5))
        return [first + number * (last - 2 * first) / (count - 1) for number in range(count)]

    def _place(
        self, wish: _Wish, random: Random, taboo: Site | None = None
    ) -> Generator[int, None, None]:
        """Draw a place for a word and its partner, the cheaper the likelier."""
        if wish.word in self.places:
            return
        if wish.partner in self.places:
            wish = wish._replace(partner=None, row=None)
        self.problem.run.nodes += 1
        noisy_costs = {}
        noise = RELAXED_NOISE if self.freedom >= Freedom.ANY_ROW else 1.0
        for site in self.problem.grid.places(len(wish.word)):
            yield PLACE_WORK
            if site != taboo:
                gumbel = math.log(random.expovariate(1) + 1e-300)
                noisy_costs[site] = self._wish_cost(wish, site) + noise * gumbel
        least = math.inf
        chosen = None
        # No other cost is negative, so most places need never be looked at closely.
        for site in sorted(noisy_costs, key=noisy_costs.__getitem__):
            if noisy_costs[site] >= least:
                break
            yield LETTER_WORK * site.length
            if marks := self._fitted(wish, site):
                cost = noisy_costs[site] + self._crowding(site) + self._blocks_cost(site)
                if cost < least:
                    least = cost
                    chosen = (site, marks)
        if chosen:
            self._grant(wish, *chosen)

    def _grant(self, wish: _Wish, site: Site, marks: Marks) -> None:
        """Put a wish's word on a place, for which these are its marks."""
        self.marks |= marks
        self.wishes.append(wish)
        self.places[wish.word] = site
        if wish.partner:
            self.places[wish.partner] = self.problem.puzzle.twin_site(site)

    def _wish_cost(self, wish: _Wish, site: Site) -> float:
        """Return the cost of how far a place is from the wish."""
        problem = self.problem
        has_conventions = problem.style.is_fully_crossed and self.freedom is not Freedom.ANYWHERE
        if site.direction == "down":
            return UNCONVENTIONAL if has_conventions or wish.row is not None else DOWN
        row, col = site.cells[0]
        cost = 0.0 if wish.row is None else OFF_ROW * (row - wish.row) ** 2
        if has_conventions and wish.is_centred:
            is_in_the_middle = 2 * col + site.length == problem.grid.width
            is_off_its_row = wish.word == self.theme.centre and 2 * row + 1 != problem.grid.height
            if is_off_its_row or not is_in_the_middle:
                cost += UNCONVENTIONAL
        return cost

    def _fitted(self, wish: _Wish, site: Site) -> Marks | None:
        """Return the marks that a wish adds at this place, or None if it does not fit there."""
        grid = self.problem.grid
        entries = [(wish.word, site)]
        if wish.partner:
            entries.append((wish.partner, self.problem.puzzle.twin_site(site)))
        new: Marks = {}
        for word, place in entries:
            ends = dict.fromkeys(filter(grid.has, beyond(place.cells)), BLOCK)
            for cell, mark in (dict(zip(place.cells, word, strict=True)) | ends).items():
                is_taken = cell in new and new[cell] != mark
                is_barred = cell in grid.letter_sets and mark not in grid.letter_sets[cell]
                if is_taken or is_barred:
                    return None
                new[cell] = mark
        return self._with_twins(new, beside=self.marks)

    def _with_twins(self, new: Marks, beside: Marks) -> Marks | None:
        """Return new marks with those of their twins, or None if any two marks clash."""
        twin = self.problem.puzzle.twin
        twins = [(twin(cell), BLOCK if mark == BLOCK else OPEN) for cell, mark in new.items()]
        merged: Marks = {}
        for cell, mark in [*new.items(), *twins]:
            old = merged.get(cell) or beside.get(cell, mark)
            can_agree = OPEN in (old, mark) and BLOCK not in (old, mark)
            if old != mark and not can_agree:
                return None
            merged[cell] = old if mark == OPEN else mark
        return merged

    def _crowding(self, site: Site) -> float:
        """Return the cost of the entries and the edges that run close beside a place."""
        twin_cells = self.problem.puzzle.twin_site(site).cells
        cost = 0.0
        for row, col in site.cells:
            for distance in (-2, -1, 1, 2):
                near = (row, col + distance) if site.direction == "down" else (row + distance, col)
                if near in twin_cells or self.marks.get(near, BLOCK) != BLOCK:
                    cost += BESIDE / distance**2
                elif not self.problem.grid.has(near) and not self.problem.style.is_half_crossed:
                    cost += BESIDE_EDGE / distance**2
        return cost

    def _blocks_cost(self, site: Site) -> float:
        """Return the cost of the further blocks that a place forces, and of those it rules out."""
        grid = self.problem.grid
        style = self.problem.style
        cost = ON_GAP * len(self.gaps.intersection(site.cells))
        for row, col in filter(grid.has, beyond(site.cells)):
            to_edges = (row, col, grid.height - 1 - row, grid.width - 1 - col)
            cost += STUB * sum(length for length in to_edges if not style.allows_run(length))
        return cost
