"""Changes to a puzzle that change its fills in a known way, so that no reference is needed."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random
from typing import Any

from crossword_cp.model.grid import Fill, transposed
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.rules import Rules
from crossword_cp.model.words import Words
from crossword_cp.validate.features import alphabet

Variant = tuple[Puzzle, Callable[[Fill], Fill]]  # and how to turn its fills into the original's


def _transpose(puzzle: Puzzle, _chance: Random) -> Variant:
    grid = puzzle.grid
    right, below = (
        frozenset((c, r) for r, c in bars) for bars in (grid.bars_below, grid.bars_right)
    )
    turned = grid.moved(transposed(grid.rows), {(r, c): (c, r) for r, c in grid.cells()})
    return replace(puzzle, grid=replace(turned, bars_right=right, bars_below=below)), transposed


def _rename(puzzle: Puzzle, chance: Random) -> Variant:
    old = "".join(sorted(alphabet(puzzle)))
    new = "".join(chance.sample(old, len(old)))
    back = str.maketrans(new, old)
    return renamed(puzzle, old, new), lambda fill: tuple(row.translate(back) for row in fill)


def renamed(puzzle: Puzzle, old: str, new: str) -> Puzzle:
    table, words = str.maketrans(old, new), puzzle.words
    scores = {word.translate(table): score for word, score in words.scores.items()}
    rows = tuple(row.translate(table) for row in puzzle.grid.rows)
    sets = {cell: letters.translate(table) for cell, letters in puzzle.grid.letter_sets.items()}

    def respelled(rule: Any) -> Any:
        if isinstance(rule, Mapping):
            return {key.translate(table): value for key, value in rule.items() if key in old}
        if isinstance(rule, tuple):
            return tuple(map(respelled, rule))
        return rule.translate(table) if isinstance(rule, str) else rule

    return Puzzle(
        replace(puzzle.grid, rows=rows, letter_sets=sets),
        Words.of((word.translate(table) for word in words.listed), scores),
        Rules(**{name: respelled(rule) for name, rule in puzzle.rules.stated().items()}),
    )


def _shuffle(puzzle: Puzzle, chance: Random) -> Variant:
    listed = chance.sample(puzzle.words.listed, len(puzzle.words.listed))
    return replace(puzzle, words=Words.of(listed, puzzle.words.scores)), lambda fill: fill


RELATIONS: dict[str, Callable[[Puzzle, Random], Variant]] = {
    "transposing the grid": _transpose,
    "renaming the letters": _rename,
    "shuffling the list": _shuffle,
}
