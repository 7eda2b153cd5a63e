"""A small model that has only some of the free-form designs, and finds one far sooner.

Each word has a row, a column and a direction. Two words cross or keep a cell apart, and each word
crosses a longer one. It takes no given cell, and shows nothing by having no solution.
"""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

from ortools.sat.python import cp_model

from crossword_cp.model.grid import BLOCK, OPEN, Fill, Grid
from crossword_cp.model.problem import Problem
from crossword_cp.model.resources import clashes
from crossword_cp.model.run import Run, Task


class Position(NamedTuple):
    """The variables that say where one word lies."""

    word: str
    row: Any
    col: Any
    is_down: Any

    @staticmethod
    def new(model: cp_model.CpModel, word: str, grid: Grid) -> "Position":
        """Return new variables, under which the word starts anywhere in the grid."""
        row = model.new_int_var(0, grid.height - 1, "")
        col = model.new_int_var(0, grid.width - 1, "")
        return Position(word, row, col, model.new_bool_var(""))

    def cell(self, at: int) -> tuple[Any, Any]:
        """Return the row and the column of one of its letters."""
        return self.row + at * self.is_down, self.col + at * (1 - self.is_down)

    @property
    def end(self) -> tuple[Any, Any]:
        """Return the row and the column of its last letter."""
        return self.cell(len(self.word) - 1)


class Meeting(NamedTuple):
    """Two equal letters at which two words may cross."""

    is_here: Any  # the Boolean that makes their cells the same
    cell: tuple[Any, Any]
    other_cell: tuple[Any, Any]


def crossing(model: cp_model.CpModel, one: Position, other: Position) -> tuple[Any, list[Meeting]]:
    """Return a Boolean under which two words cross, and the meetings of which one then holds."""
    meetings = []
    for at, other_at in product(range(len(one.word)), range(len(other.word))):
        if one.word[at] == other.word[other_at]:
            meetings.append(Meeting(model.new_bool_var(""), one.cell(at), other.cell(other_at)))
    for is_here, (row, col), (other_row, other_col) in meetings:
        model.add(row == other_row).only_enforce_if(is_here)
        model.add(col == other_col).only_enforce_if(is_here)
    crosses = model.new_bool_var("")
    model.add_exactly_one([~crosses, *(meeting.is_here for meeting in meetings)])
    model.add(one.is_down != other.is_down).only_enforce_if(crosses)
    return crosses, meetings


class CoordinateModel:
    """The model of one problem."""

    has_empty_domain = False
    parameters = "linearization_level: 0"

    @staticmethod
    def suits(problem: Problem) -> bool:
        """Tell whether the room is empty, and nothing but the words restricts a design."""
        rules = problem.rules
        is_empty = set("".join(problem.grid.rows)) == {OPEN} and not problem.grid.letter_sets
        is_free = rules.max_blocks is None and rules.max_words is None and not any(clashes(rules))
        return is_empty and is_free and min(map(len, rules.require)) > 1

    def __init__(self, problem: Problem, run: Run, task: Task) -> None:
        model = cp_model.CpModel()
        self.model = model
        self.grid = problem.grid
        words = sorted(dict.fromkeys(problem.rules.require), key=len, reverse=True)
        self.positions = [Position.new(model, word, self.grid) for word in words]
        for position in self.positions:
            last_row, last_col = position.end
            model.add(last_row < self.grid.height)
            model.add(last_col < self.grid.width)
        with_longer: dict[str, list[Any]] = {word: [] for word in words[1:]}
        for longer, shorter in combinations(self.positions, 2):
            run.tick()
            crosses, _meetings = crossing(model, longer, shorter)
            self._keep_apart(longer, shorter, unless=crosses)
            with_longer[shorter.word].append(crosses)
        for crossings in with_longer.values():
            model.add_bool_or(crossings)
        if task == "best":
            model.maximize(sum(map(sum, with_longer.values())))

    def _keep_apart(self, one: Position, other: Position, unless: Any) -> None:
        """Say that a row or a column lies between two words."""
        sides = []
        for first, second in ((one, other), (other, one)):
            for end, start in zip(first.end, second.cell(0), strict=True):
                is_before = self.model.new_bool_var("")
                self.model.add(end + 1 < start).only_enforce_if(is_before)
                self.model.add_implication(unless, ~is_before)
                sides.append(is_before)
        self.model.add_bool_or([*sides, unless])

    def fill(self, values: Sequence[int]) -> Fill:
        """Return the design that a solution stands for."""
        marks = dict.fromkeys(self.grid.cells(), BLOCK)
        for word, *variables in self.positions:
            placed = Position(word, *(values[variable.index] for variable in variables))
            for at, letter in enumerate(word):
                marks[placed.cell(at)] = letter
        return self.grid.filled(marks)
