"""A free-form design as one model, with a Boolean for each placement of each word.

Every other variable follows from the placements, so each design is exactly one solution.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any

from ortools.sat.python import cp_model

from crossword_cp.backends.cpsat.coordinates import Position, crossing
from crossword_cp.model.grid import BLOCK, DIRECTIONS, OPEN, Cell, Fill, Site
from crossword_cp.model.problem import Problem
from crossword_cp.model.resources import clashing_words
from crossword_cp.model.run import Run


class PlacementModel:
    """The model of one problem."""

    parameters = "linearization_level: 0 cp_model_probing_level: 0 symmetry_level: 0"

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem = problem
        self.run = run
        self.model = cp_model.CpModel()
        self.words = sorted(set(problem.rules.require), key=lambda word: (-len(word), word))
        self.clashing = clashing_words(problem.rules)
        self.placements = {word: self._placements(word) for word in self.words}
        most_words = problem.rules.max_words
        has_too_many_words = most_words is not None and len(self.words) > most_words
        self.has_empty_domain = has_too_many_words or not all(self.placements.values())
        if self.has_empty_domain:
            return
        self.is_open = {cell: self.model.new_bool_var("") for cell in problem.grid.cells()}
        self._cover_cells()
        self._keep_given_cells()
        self._join_words()
        if run.task == "best":
            self.model.maximize(sum(map(len, self.words)) - sum(self.is_open.values()))

    def _placements(self, word: str) -> dict[Site, Any]:
        """Return a Boolean for each place that the given cells leave a word. One is true."""
        self.run.tick()
        grid = self.problem.grid
        placements = {}
        for site in grid.places(len(word)) if len(word) > 1 else ():
            marks = [grid.letter_sets.get(cell, grid[cell]) for cell in site.cells]
            fits = all(
                mark == OPEN or letter in mark for mark, letter in zip(marks, word, strict=True)
            )
            if fits and (word not in self.clashing or site.read(grid.rows) == word):
                placements[site] = self.model.new_bool_var("")
        self.model.add_exactly_one(placements.values())
        return placements

    def _cover_cells(self) -> None:
        """Say that words agree where they cross, and that two open neighbours are in one word."""
        model = self.model
        spelling: dict[tuple[Cell, str], dict[str, list[Any]]] = defaultdict(
            lambda: defaultdict(list)
        )
        joining: dict[tuple[Cell, Cell], list[Any]] = defaultdict(list)
        for word, placements in self.placements.items():
            self.run.tick()
            for site, is_placed in placements.items():
                for cell, letter in zip(site.cells, word, strict=True):
                    spelling[cell, site.direction][letter].append(is_placed)
                for neighbours in pairwise(site.cells):
                    joining[neighbours].append(is_placed)
        for cell, is_open in self.is_open.items():
            self.run.tick()
            across, down = (spelling[cell, direction] for direction in DIRECTIONS)
            has_letters = {letter: model.new_bool_var("") for letter in across | down}
            for letter, has_letter in has_letters.items():
                model.add_at_most_one([*across[letter], ~has_letter])
                model.add_at_most_one([*down[letter], ~has_letter])
                model.add_bool_or([*across[letter], *down[letter], ~has_letter])
            model.add_exactly_one([*has_letters.values(), ~is_open])
        for direction in DIRECTIONS:
            for line in self.problem.grid.lines(direction):
                for one, other in pairwise(line):
                    either_is_a_block = [~self.is_open[one], ~self.is_open[other]]
                    model.add_bool_or([*joining[one, other], *either_is_a_block])

    def _keep_given_cells(self) -> None:
        """Say that each given letter is in a word, and keep the limit on blocks."""
        grid = self.problem.grid
        for cell in [*grid.givens, *grid.letter_sets]:
            self.model.add_bool_or([self.is_open[cell]])
        cells = len(self.is_open)
        if (fewest := cells - self.problem.rules.most_blocks(cells)) > 0:
            self.model.add(sum(self.is_open.values()) >= fewest)

    def _join_words(self) -> None:
        """Say that the words are in one piece: each is so many crossings from the first."""
        model = self.model
        words = self.words
        positions = {word: self._position(word) for word in words}
        far = len(words)
        distance = {word: model.new_int_var(0, far - 1, "") for word in words}
        ways: dict[str, list[Any]] = defaultdict(list)  # the distance through each other word
        for one, other in combinations(words, 2):
            self.run.tick()
            crosses = self._crosses(positions[one], positions[other])
            ways[one].append(distance[other] + 1 + far * (1 - crosses))
            ways[other].append(distance[one] + 1 + far * (1 - crosses))
        model.add(distance[words[0]] == 0)
        for word in words[1:]:
            model.add_min_equality(distance[word], ways[word])

    def _position(self, word: str) -> Position:
        """Return the variables that say where a word's one placement is."""
        model = self.model
        position = Position.new(model, word, self.problem.grid)
        variables = (position.row, position.col, position.is_down)
        by_value: list[dict[int, list[Any]]] = [defaultdict(list) for _ in variables]
        for site, is_placed in self.placements[word].items():
            values = (*site.cells[0], DIRECTIONS.index(site.direction))
            for having, value in zip(by_value, values, strict=True):
                having[value].append(is_placed)
        for variable, having in zip(variables, by_value, strict=True):
            for value, placements in having.items():
                has_value = model.new_bool_var("")
                model.add_exactly_one([*placements, ~has_value])
                model.add(variable == value).only_enforce_if(has_value)
                model.add(variable != value).only_enforce_if(~has_value)
        return position

    def _crosses(self, one: Position, other: Position) -> Any:
        """Return a Boolean that is true if and only if two words share a cell."""
        width = self.problem.grid.width
        crosses, meetings = crossing(self.model, one, other)
        for is_here, (row, col), (other_row, other_col) in meetings:
            are_apart = width * row + col != width * other_row + other_col
            self.model.add(are_apart).only_enforce_if(~is_here)
        return crosses

    def fill(self, values: Sequence[int]) -> Fill:
        """Return the design that a solution stands for."""
        marks = dict.fromkeys(self.is_open, BLOCK)
        for word, placements in self.placements.items():
            site = next(site for site, is_placed in placements.items() if values[is_placed.index])
            marks.update(zip(site.cells, word, strict=True))
        return self.problem.grid.filled(marks)
