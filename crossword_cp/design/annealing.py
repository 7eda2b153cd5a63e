"""Finds designs by annealing one pattern after another, and giving the engine a while on each."""

import math
from collections.abc import Callable, Generator, Iterator
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from crossword_cp.design.conventions import Theme, breaches
from crossword_cp.design.pattern_moves import anneal
from crossword_cp.design.patterns import Pattern
from crossword_cp.design.problem import DesignProblem
from crossword_cp.design.solver import design_of, offer
from crossword_cp.design.themes import Freedom, ThemeLayout
from crossword_cp.engine.network import Network, letters_of
from crossword_cp.engine.propagators.values import site_values
from crossword_cp.engine.search.portfolio import Incumbent, Method
from crossword_cp.engine.search.searcher import NO_SCORE, SLICE
from crossword_cp.engine.tasks.first_fill import Restarting
from crossword_cp.engine.tasks.patching import ExactRepair
from crossword_cp.jit.parts import F64
from crossword_cp.model.grid import Cell, Fill
from crossword_cp.model.styles import DAILY_CELLS

TEMPERATURES = np.geomspace(2_500, 400, 12).astype(int).tolist()  # in thousandths
REHEATED = TEMPERATURES[5:]  # those at which a pattern keeps its outline
# The moves at each temperature, for each cell.
TRIAL_MOVES = 2
FINAL_MOVES = 10
REPAIR_MOVES = 3
MOVE_WORK = 6  # for each cell

FRESH_LAYOUTS = 3  # of the theme. Many allow no sound pattern at all
VARIATIONS = 1.5  # of the cheapest, times the square of the words and pairs that can be moved
MOST_MOVABLE = 5  # more do not count for that
# What a layout costs beside its pattern.
UNSOUND = 10.0
BROKEN_CONVENTION = 10.0
FORBIDDEN = 1_000.0  # for a word with no place, or a convention that is not yet to be broken

CAUTION = 1.5  # the weight of a lack of entropy, against looks
BLAME = 2.0  # where a fill fails, the caution grows by up to this. It saves a third of the time
REPAIRS = 3  # of a pattern that is not filled, on a grid of up to `DAILY_CELLS`
FILL_WORK = 10 * SLICE  # a pattern that fills at all mostly does so at once
PATIENCE = 6  # attempts that fail. With each so many, it works longer and may break more
# Once a convention may be broken, an attempt with no sound pattern counts as so many. That saves
# a third of a hard theme's time.
UNSOUND_FAILURES = 3
POLISHING_SHARE = 0.05  # while another method finds the designs
USUAL_THREES = 13  # entries of three letters, on a grid of `DAILY_CELLS`
ADVICE = (
    "no design yet for these required words; "
    "a longer word list, a larger grid or higher limits on words and blocks may help"
)


class _Trial(NamedTuple):
    """A layout of the theme, with the pattern around it."""

    cost: float
    layout: ThemeLayout
    pattern: Pattern

    @property
    def is_sound(self) -> bool:
        """Return whether the words have their places, in a pattern that has kept all the rules."""
        return not self.layout.unplaced and self.pattern.best_cost < math.inf


class ConventionLimits:
    """Under `best`, no design may break more conventions than the first. Threads share these."""

    def __init__(self, problem: DesignProblem) -> None:
        self.problem = problem
        self.most_broken = math.inf
        self.most_threes = problem.cells

    def admits(self, design: Fill) -> bool:
        """Tell whether a design is within the limits. The first one sets them."""
        problem = self.problem
        if problem.run.task != "best" or problem.style.shortest_entry < 3:
            return True
        broken = sum(breach.entries for breach in breaches(problem.puzzle, design))
        threes = sum(site.length == 3 for site in problem.grid.with_rows(design).sites)
        if self.most_broken == math.inf:
            self.most_broken = broken
            self.most_threes = max(threes, USUAL_THREES * problem.cells // DAILY_CELLS)
        return broken <= self.most_broken and threes <= self.most_threes


class Annealing(Method):
    """Lays the theme out, anneals blocks around it, and moves those where the fill fails."""

    def __init__(
        self,
        problem: DesignProblem,
        seed: int,
        limits: ConventionLimits,
        is_needed: Callable[[], bool] = lambda: True,
    ) -> None:
        """Once there is a design, it only polishes the best one, unless it `is_needed`."""
        self.problem = problem
        self.theme = Theme(problem.puzzle)
        self.random = Random(seed)
        self.limits = limits
        self.is_needed = is_needed
        self.failures = 0

    @property
    def effort(self) -> float:
        """Return a factor that grows from 1 with the failures."""
        return 1 + self.failures / PATIENCE

    def steps(self, best: Incumbent) -> Iterator[int]:
        """Make attempt after attempt."""
        for attempt in count(1):
            while best.score > NO_SCORE and not self.is_needed():
                yield from self._polish_the_best(best)
            self.share = 1.0
            trial = yield from self._good_trial(self._freedom())
            is_filled = yield from self._fill(trial.pattern, best, polish_work=FILL_WORK * attempt)
            if not is_filled and best.score == NO_SCORE:
                self._count_failure(trial)

    def _count_failure(self, trial: _Trial) -> None:
        """Count an attempt that has failed. Once each freedom has had its turn, give advice."""
        is_worth_patience = trial.is_sound or trial.layout.freedom is Freedom.NONE
        weight = 1 if is_worth_patience else UNSOUND_FAILURES
        self.failures += weight
        if self.theme.words and self.failures >= PATIENCE * len(Freedom):
            self.problem.run.note(ADVICE)  # the run passes it on only once

    def _freedom(self) -> Freedom:
        """Return which conventions the next attempt may break. Each step has its turn first."""
        step = int(self.failures / PATIENCE)
        if step < len(Freedom):
            return Freedom(step)
        return self.random.choice(list(Freedom))

    def _good_trial(self, freedom: Freedom) -> Generator[int, None, _Trial]:
        """Draw a few layouts of the theme, vary the cheapest so far, and anneal it further."""
        trials: list[_Trial] = []
        for _ in range(FRESH_LAYOUTS if self.theme.words else 1):
            layout = ThemeLayout(self.problem, self.theme, freedom, self._lattice_gaps())
            yield from layout.lay_out(self.random)
            trials.append((yield from self._trial(layout)))
        cheapest = min(trials, key=lambda trial: trial.cost)
        for _ in range(int(VARIATIONS * min(len(cheapest.layout.wishes), MOST_MOVABLE) ** 2)):
            layout = ThemeLayout(self.problem, self.theme, freedom, cheapest.layout.gaps)
            yield from layout.vary(cheapest.layout, self.random)
            trial = yield from self._trial(layout)
            cheapest = min(cheapest, trial, key=lambda trial: trial.cost)
        yield from self._anneal(cheapest.pattern, REHEATED, FINAL_MOVES)
        return cheapest

    def _trial(self, layout: ThemeLayout) -> Generator[int, None, _Trial]:
        """Anneal a pattern around a layout, quickly."""
        problem = self.problem
        pattern = Pattern(problem, layout, self.random.getrandbits(62))
        pattern.most_threes = min(pattern.most_threes, self.limits.most_threes)
        yield problem.set_up_work
        yield from pattern.weigh()
        pattern.caution[:] = CAUTION
        yield from self._anneal(pattern, TEMPERATURES, TRIAL_MOVES)
        cost = min(pattern.best_cost, pattern.last_cost + UNSOUND)
        cost += FORBIDDEN * layout.unplaced
        if problem.style.is_fully_crossed:
            broken = sum(breach.entries for breach in self.theme.breaches(layout.places))
            cost += broken * (FORBIDDEN if layout.freedom < Freedom.ANY_ROW else BROKEN_CONVENTION)
        return _Trial(cost, layout, pattern)

    def _lattice_gaps(self) -> set[Cell]:
        """Return the blocks that leave entries on every other line, if the style wants that."""
        problem = self.problem
        if not problem.style.is_half_crossed:
            return set()
        # Most grids have entries along the edge. Given letters may need the lines between.
        is_usual = self.failures == 0 and not problem.fixed
        first_row = 1 if is_usual else self.random.randrange(2)
        first_col = 1 if is_usual else self.random.randrange(2)
        gaps = {
            (row, col)
            for row in range(first_row, (problem.grid.height + 1) // 2, 2)
            for col in range(first_col, problem.grid.width, 2)
        }
        return gaps | set(map(problem.puzzle.twin, gaps))

    def _anneal(
        self, pattern: Pattern, temperatures: list[int], moves_per_cell: float
    ) -> Iterator[int]:
        """Cool a pattern through these temperatures, a slice of work at a time."""
        move_work = MOVE_WORK * self.problem.cells
        for temperature in temperatures:
            left = int(moves_per_cell * self.problem.cells * math.sqrt(self.effort))
            while left:
                moves = min(left, SLICE // move_work)
                anneal(pattern, moves, temperature)
                left -= moves
                self.problem.run.nodes += 1
                yield moves * move_work

    def _fill(
        self, pattern: Pattern, best: Incumbent, polish_work: float
    ) -> Generator[int, None, bool]:
        """Fill a pattern, after moving its blocks where that fails. Return whether it was."""
        problem = self.problem
        # A larger grid has more corners that can fail, and a new pattern for it costs more.
        size = max(1, problem.cells / DAILY_CELLS)
        most_repairs = int(REPAIRS * size**2)
        for repair in range(1 + most_repairs):
            if repair:
                pattern.best_cost = math.inf  # it was by the caution so far
                yield from self._anneal(pattern, REHEATED, REPAIR_MOVES)
            draft = pattern.best_draft()
            if draft is None:
                continue
            network = problem.network(draft)
            if network is None:
                return False
            yield problem.set_up_work
            found = Incumbent()
            search = Restarting(network, self.random.getrandbits(31))
            yield from _for_a_while(search, found, FILL_WORK * self.effort)
            if found.score > NO_SCORE:
                [design] = network.decode(found.fill[None])
                if self.limits.admits(design):
                    offer(problem.puzzle, design, best)
                    yield 0
                    yield from self._polish(network, design, best, polish_work)
                return True
            caution = pattern.shape.inside(pattern.caution)
            caution *= 1 + BLAME * _blame(search, caution.shape)
        return False

    def _polish_the_best(self, best: Incumbent) -> Iterator[int]:
        """Polish the design of another method, which may have known only some of the words."""
        self.share = POLISHING_SHARE
        puzzle = self.problem.puzzle
        design = design_of(puzzle, best)
        network = self.problem.network(puzzle.with_blocks_of(design).grid.rows)
        yield self.problem.set_up_work
        if network:
            yield from self._polish(network, design, best, FILL_WORK)

    def _polish(
        self, network: Network, design: Fill, best: Incumbent, work: float
    ) -> Iterator[int]:
        """Look for better words for the blocks of a design, and offer what is found."""
        puzzle = self.problem.puzzle
        masks = network.masks((row, col, design[row][col]) for row, col in network.problem_cells)
        own = Incumbent(letters_of(masks), puzzle.score(design) - network.problem.base_score)
        offered = own.score
        repair = ExactRepair(network, site_values(network), self.random.getrandbits(31))
        for step in _for_a_while(repair, own, work):
            if own.score > offered:
                offered = own.score
                offer(puzzle, network.decode(own.fill[None])[0], best)
            yield step


def _blame(search: Restarting, shape: tuple[int, ...]) -> F64:
    """Return, by row and column, how much a search has failed there. The most is 1."""
    searcher = search.searcher
    weights = searcher.state.weights.of_site
    excesses = (weights - weights.min()).tolist()
    blame = np.zeros(shape)
    for site, excess in zip(searcher.network.problem.sites, excesses, strict=False):
        for cell in site.cells:
            blame[cell] += excess
    return blame / (blame.max() or 1)


def _for_a_while(method: Method, best: Incumbent, budget: float) -> Iterator[int]:
    """Take a method's steps until it ends, or has done that much work."""
    for work in method.steps(best):
        yield work
        budget -= work
        if budget < 0:
            return
