"""The designer for the free-form style, and its two methods."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np

from crossword_cp.design.freeform.exhaustive import Enumeration, design_of_letters
from crossword_cp.design.freeform.layout import Layout
from crossword_cp.design.freeform.moves import anneal
from crossword_cp.design.obstacles.freeform import most_crossings
from crossword_cp.design.solver import Designer, offer
from crossword_cp.engine.search.portfolio import LEAST_SHARE, Incumbent, Method
from crossword_cp.engine.search.searcher import CALL_WORK, NO_SCORE, SLICE
from crossword_cp.model.errors import OutOfTimeError
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import Run
from crossword_cp.plumbing.numbers import first_few

TEMPERATURES = np.geomspace(1_000, 300, 10).astype(int).tolist()  # in thousandths of a crossing
MOVES = 60  # of the first cooling, for each word at each temperature
MOST_FIRST_MOVES = 1_500  # at each temperature, however many words there are
GROWTH = 1.3  # each cooling is this many times as slow as the last
# What each row and column of a layout costs, in crossings. The best design is by crossings alone.
SPRAWL_COST = 0.3
SPRAWL_COST_FOR_BEST = 0.01
LAST_SECONDS = 0.2  # with less time left, a first design is handed over before it has cooled
LAST_NODES = 2_000
PATIENCE = 600 * SLICE  # after so much work, the user is told which words have no place yet
NAMED_WORDS = 50

FEW_WORDS = 8  # with more, the exhaustive search seldom ends
NODE_WORK = 20_000  # the Python of one of its steps
PROVER_DELAY = 4 * SLICE


class FreeForm(Designer):
    """Lays the required words across each other."""

    def __init__(self, puzzle: Puzzle, run: Run) -> None:
        super().__init__(puzzle, run)
        self.annealers: list[Annealing] = []

    def finders(self, seed: int) -> list[Method]:
        self.annealers.append(Annealing(self.puzzle, self.run, seed))
        return [self.annealers[-1]]

    def prover(self) -> Method:
        return Exhaustive(self.puzzle, self.run, self.annealers[-1])

    def every_design(self) -> Iterator[Fill]:
        for design in Enumeration(self.puzzle).designs():
            self.run.nodes += 1
            self.run.tick()
            if design:
                yield design

    def designs(self) -> Iterator[Fill]:
        """Yield the designs. At a limit, name the words that have found no place."""
        try:
            yield from super().designs()
        except OutOfTimeError:
            layouts = (annealer.layout for annealer in self.annealers)
            fullest = min(layouts, key=lambda layout: layout.best_missing, default=None)
            if fullest is None or not (lack := _lack(fullest)):
                raise
            limit = "time" if self.run.time_left() < 0 else "node"
            raise OutOfTimeError(f"gave up at the {limit} limit, with {lack}") from None


def _lack(layout: Layout) -> str:
    """Say what the best layout so far lacks, if that is known."""
    if layout.best_value == -math.inf:
        return "no layout that joins all the given letters" if layout.is_given.any() else ""
    left_out = layout.best_left_out()
    return f"no place for {first_few(left_out, NAMED_WORDS)}" if left_out else ""


class Annealing(Method):
    """Cools a layout again and again, ever more slowly."""

    def __init__(self, puzzle: Puzzle, run: Run, seed: int) -> None:
        self.puzzle = puzzle
        self.run = run
        self.work = 0
        self.random = Random(seed)
        self.words = list(dict.fromkeys(puzzle.rules.require))
        self.layout = self._new_layout()
        self.offered_value = -math.inf

    def _new_layout(self) -> Layout:
        """Return an empty layout. A cell with a letter set is given one of its letters."""
        grid = self.puzzle.grid
        letters = "".join(self.words)
        drawn = {
            cell: self.random.choice([each for each in letters if each in allowed] or allowed)
            for cell, allowed in grid.letter_sets.items()
        }
        layout = Layout(grid.with_rows(grid.filled(drawn)), self.words, self.random.getrandbits(62))
        layout.value = -math.inf
        layout.sprawl_cost = SPRAWL_COST_FOR_BEST if self.run.task == "best" else SPRAWL_COST
        # Each crossing saves a cell, which is then a block.
        cells = grid.height * grid.width
        layout.most_crossings = len(letters) - cells + self.puzzle.rules.most_blocks(cells)
        return layout

    @property
    def has_design(self) -> bool:
        """Return whether some layout has had all the words."""
        return self.layout.best_missing == 0

    @property
    def is_about_to_offer(self) -> bool:
        """Return whether it has a design, which is still cooling, and has offered none."""
        return self.has_design and self.offered_value == -math.inf

    def steps(self, best: Incumbent) -> Iterator[int]:
        """Cool and reheat without end. A first design is offered once it has cooled."""
        run = self.run
        if run.task == "best":
            best.bound = most_crossings(self.words)
            run.bound = best.bound
        moves: float = min(MOVES * self.layout.words, MOST_FIRST_MOVES)
        while True:
            for temperature in TEMPERATURES:
                for work in self._anneal(int(moves), temperature):
                    is_late = run.time_left() < LAST_SECONDS or run.nodes_left() < LAST_NODES
                    if run.task == "best" or is_late:
                        self._offer(best)
                    yield work
            self._offer(best)
            if self.puzzle.grid.letter_sets and not self.has_design:
                self.layout = self._new_layout()
            moves *= GROWTH

    def _anneal(self, moves: int, temperature: int) -> Iterator[int]:
        """Try that many moves, each of which is a node, a slice of work at a time."""
        layout = self.layout
        while moves:
            at_once = min(moves, 1 + max(0, min(LAST_NODES, self.run.nodes_left()) // 2))
            done = anneal(layout, at_once, SLICE, temperature)
            moves -= done
            self.run.nodes += done
            was_patient = self.work < PATIENCE
            self.work += layout.work
            if was_patient and self.work >= PATIENCE and (lack := _lack(layout)):
                self.run.note(f"so far there is {lack}; a larger or emptier grid would help")
            yield layout.work + CALL_WORK

    def _offer(self, best: Incumbent) -> None:
        """Offer the best layout, if it has all the words and is new."""
        layout = self.layout
        if self.has_design and layout.best_value > self.offered_value:
            self.offered_value = layout.best_value
            if design := design_of_letters(self.puzzle, layout.best_letters()):
                offer(self.puzzle, design, best)


class Exhaustive(Method):
    """Tries every layout. It alone finds words that lie side by side."""

    delay = PROVER_DELAY

    def __init__(self, puzzle: Puzzle, run: Run, annealing: Annealing) -> None:
        self.puzzle = puzzle
        self.run = run
        self.annealing = annealing
        self.share = 1.0 if len(puzzle.rules.require) <= FEW_WORDS else LEAST_SHARE

    def steps(self, best: Incumbent) -> Iterator[int]:
        """Offer each design, and then set the bound to the best score."""
        for design in Enumeration(self.puzzle).designs():
            while best.score == NO_SCORE and self.annealing.is_about_to_offer:
                yield SLICE  # its first design will be the better crossed
            self.run.nodes += 1
            if design:
                offer(self.puzzle, design, best)
            yield NODE_WORK
        best.bound = best.score
        yield 0
