"""Every free-form design, each once. This alone can count them, or prove.

A layout grows from its first word. Each step takes one letter, and decides which word crosses it,
if any. The layout is not tied to the grid: it keeps the set of places at which it still fits, so
that it is not searched again for each of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

from crossword_cp.model.grid import BLOCK, OPEN, Cell, Fill, beyond
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.resources import clashing_words

Step = tuple[int, int]  # from one cell of a word to the next
STEPS = ((0, 1), (1, 0))


class _Node(NamedTuple):
    """A partial layout. Its cells count from the first letter of the first word."""

    letters: dict[Cell, str]
    blocks: frozenset[Cell]
    undecided: dict[Cell, Step]  # the letters that a word may still cross, and in which direction
    unplaced: tuple[str, ...]
    origins: int  # a bit for each cell of the grid at which the layout may start

    def has_neighbour(self, cell: Cell) -> bool:
        """Tell whether an undecided letter has another beside it, so that a word must cross it."""
        return any(other in self.letters for other in _beside(cell, self.undecided[cell]))


def _beside(cell: Cell, step: Step) -> list[Cell]:
    row, col = cell
    return [(row - step[0], col - step[1]), (row + step[0], col + step[1])]


class Enumeration:
    """The search of one puzzle."""

    def __init__(self, puzzle: Puzzle) -> None:
        grid = puzzle.grid
        self.puzzle = puzzle
        self.words = sorted(set(puzzle.rules.require), key=lambda word: (-len(word), word))
        self.stride = grid.width + 1  # so that no row runs on into the next
        self.needs_letter = 0
        self.takes_any = 0
        self.takes: dict[str, int] = {}  # the other cells that take each letter
        for cell in grid.cells():
            bit = 1 << self._offset(cell)
            letters = grid.letter_sets.get(cell, grid[cell])
            if letters == OPEN:
                self.takes_any |= bit
            elif letters != BLOCK:
                self.needs_letter |= bit
                for letter in letters:
                    self.takes[letter] = self.takes.get(letter, 0) | bit

    def designs(self) -> Iterator[Fill | None]:
        """Yield each design, and None for each other step, as a pause."""
        first, *rest = self.words
        empty = _Node({}, frozenset(), {}, (first, *rest), origins=-1)
        stack = [(self._with_word(empty, first, (0, 0), step) for step in STEPS)]
        while stack:
            for node in stack[-1]:
                yield None
                if node and node.unplaced and node.undecided:
                    stack.append(each for each in self._children(node))
                    break
                if node and not node.unplaced and not any(map(node.has_neighbour, node.undecided)):
                    yield from self._in_the_grid(node)
            else:
                stack.pop()

    def _children(self, node: _Node) -> Iterator[_Node | None]:
        """Yield each way to decide one letter, or None for one that does not fit."""
        forced = next(filter(node.has_neighbour, node.undecided), None)
        cell = forced or next(iter(node.undecided))
        step = node.undecided[cell]
        for word in node.unplaced:
            for position, letter in enumerate(word):
                if letter == node.letters[cell]:
                    start = (cell[0] - position * step[0], cell[1] - position * step[1])
                    yield self._with_word(node, word, start, step)
        if not forced:
            undecided = {other: way for other, way in node.undecided.items() if other != cell}
            yield self._with_blocks(node._replace(undecided=undecided), _beside(cell, step))

    def _with_word(self, node: _Node, word: str, start: Cell, step: Step) -> _Node | None:
        """Return a layout with one more word, or None if that does not fit."""
        cells = [(start[0] + at * step[0], start[1] + at * step[1]) for at in range(len(word))]
        origins = node.origins
        for cell, letter in zip(cells, word, strict=True):
            if cell in node.letters:
                if node.letters[cell] != letter or node.undecided.get(cell) != step:
                    return None
            elif cell in node.blocks:
                return None
            origins &= self._seen_from(cell, self.takes_any | self.takes.get(letter, 0))
        undecided = {cell: way for cell, way in node.undecided.items() if cell not in cells}
        undecided |= {cell: (step[1], step[0]) for cell in cells if cell not in node.letters}
        letters = node.letters | dict(zip(cells, word, strict=True))
        unplaced = tuple(other for other in node.unplaced if other != word)
        grown = _Node(letters, node.blocks, undecided, unplaced, origins)
        return self._with_blocks(grown, beyond(cells))

    def _with_blocks(self, node: _Node, cells: list[Cell]) -> _Node | None:
        """Return a layout with blocks on these cells, or None if it then fits nowhere."""
        origins = node.origins
        for cell in cells:
            if cell in node.letters:
                return None
            origins &= ~self._seen_from(cell, self.needs_letter)
        return node._replace(blocks=node.blocks.union(cells), origins=origins) if origins else None

    def _offset(self, cell: Cell) -> int:
        return cell[0] * self.stride + cell[1]

    def _seen_from(self, cell: Cell, bits: int) -> int:
        """Return the origins at which this cell of the layout lies on one of these of the grid."""
        offset = self._offset(cell)
        return bits >> offset if offset >= 0 else bits << -offset

    def _in_the_grid(self, node: _Node) -> Iterator[Fill | None]:
        """Yield a finished layout at each of its origins, or None where it breaks a rule."""
        for origin in range(node.origins.bit_length()):
            if (node.origins >> origin) & 1:
                top, left = divmod(origin, self.stride)
                letters = {
                    (top + row, left + col): mark for (row, col), mark in node.letters.items()
                }
                yield design_of_letters(self.puzzle, letters)


def design_of_letters(puzzle: Puzzle, letters: dict[Cell, str]) -> Fill | None:
    """Return the design that has these letters, or None if a given cell or a rule forbids it."""
    grid = puzzle.grid
    cells = grid.height * grid.width
    for cell, allowed in (grid.givens | dict(grid.letter_sets)).items():
        if letters.get(cell, BLOCK) not in allowed:
            return None
    if cells - len(letters) > puzzle.rules.most_blocks(cells):
        return None
    design = grid.filled({cell: letters.get(cell, BLOCK) for cell in grid.cells()})
    if clashing := clashing_words(puzzle.rules):
        for site, word in grid.with_rows(design).entries(design).items():
            if word in clashing and site.read(grid.rows) != word:
                return None
    return design
