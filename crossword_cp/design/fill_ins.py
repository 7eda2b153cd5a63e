"""A fill-in of exactly the user's words, which has exactly one solution."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from crossword_cp.design.freeform.designer import FreeForm
from crossword_cp.engine.solver import fills, network_of
from crossword_cp.jit.kernels import compile_entries
from crossword_cp.model.errors import OutOfTimeError
from crossword_cp.model.grid import Cell, Fill, Grid
from crossword_cp.model.problem import Problem
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.rules import Rules
from crossword_cp.model.run import Request, Run
from crossword_cp.model.words import Words
from crossword_cp.plumbing.text import Note

LAYOUTS = 5  # are tried for one that needs no given letter
NODE_LIMIT = 1_000_000  # of each search. Under a time limit, the machine would decide the result
RIVALS_AT_ONCE = 20  # other solutions that are looked for before the given letters are chosen anew


def fill_in_of(room: Puzzle, seed: int, note: Note) -> tuple[Puzzle, Fill] | None:
    """Return a fill-in of a free-form puzzle's words with its solution, or None if there is none.

    Raise OutOfTimeError if no layout is found within the limit.
    """
    compile_entries(note)
    words = Words.of(sorted(room.rules.require, key=lambda word: (len(word), word)))
    found: list[tuple[Puzzle, Fill]] = []
    for number in range(LAYOUTS):
        run = Run(Request(seed=LAYOUTS * seed + number, node_limit=NODE_LIMIT))
        try:
            design = next(FreeForm(room, run).designs(), None)
        except OutOfTimeError:
            if not found:
                raise
            break
        if design is None:
            return None
        solution = Grid(design).trimmed()
        blank = replace(room, grid=solution.cleared(), words=words, rules=Rules())
        found.append((_with_fewest_givens(blank, solution.rows), solution.rows))
        if not found[-1][0].grid.givens:
            break
    return min(found, key=lambda each: len(each[0].grid.givens))


def _with_fewest_givens(blank: Puzzle, solution: Fill) -> Puzzle:
    """Return the puzzle with as few of the solution's letters as leave it no other.

    Each other solution needs a given letter where it differs. The fewest that do that for all
    those found so far are given, until the engine's search ends without finding another.
    """
    differences: list[set[Cell]] = []
    answer = Grid(solution)
    puzzle = blank
    while rivals := _other_solutions(puzzle, solution):
        for rival in map(Grid, rivals):
            differences.append({cell for cell in answer.cells() if rival[cell] != answer[cell]})
        givens = {cell: answer[cell] for cell in _hitting_set(differences)}
        puzzle = replace(blank, grid=blank.grid.with_rows(blank.grid.filled(givens)))
    return puzzle


def _other_solutions(puzzle: Puzzle, solution: Fill) -> list[Fill]:
    """Return some of a puzzle's other solutions. If there are none, that is proved."""
    run = Run(Request("all", max_fills=RIVALS_AT_ONCE + 1, node_limit=NODE_LIMIT))
    found = islice(fills(network_of(Problem.of(puzzle), run), run), RIVALS_AT_ONCE + 1)
    return [fill for fill in found if fill != solution]


def _hitting_set(sets: Sequence[set[Cell]]) -> list[Cell]:
    """Return the fewest cells that have one of each set among them."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    cells = sorted(set().union(*sets))
    members = np.array([[cell in each for cell in cells] for each in sets])
    ones = np.ones(len(cells))
    covered = LinearConstraint(members, lb=1)
    chosen = milp(ones, constraints=covered, integrality=ones, bounds=Bounds(0, 1)).x
    return [cell for cell, value in zip(cells, chosen, strict=True) if round(value)]
