"""Fill-in puzzles. Each is made from a fill, so it is known to have one."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from string import ascii_uppercase
from typing import NamedTuple

from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, Cell, Fill, Grid
from crossword_cp.model.puzzle import Presentation, Puzzle
from crossword_cp.model.words import Words

USUAL_LENGTHS = range(3, 10)
MAIN_LENGTH_SHARE = 0.9
TRIES_PER_CELL = 12
ACROSS = (0, 1)  # the step from one cell of a word to the next
DOWN = (1, 0)


class FillIn(NamedTuple):
    """A fill-in, and the fill from which it was made."""

    puzzle: Puzzle
    solution: Fill


def made_up(
    height: int, width: int, length: int, letters: int, decoys: int, random: Random
) -> FillIn:
    """Return a dense fill-in of random letters. Each word off the edges has the given length."""
    period = length + 1
    alphabet = ascii_uppercase[:letters]
    offsets = random.sample(range(period), period)
    grid = Grid.of(
        "".join(
            BLOCK if col % period == offsets[row % period] else random.choice(alphabet)
            for col in range(width)
        )
        for row in range(height)
    )
    spare = ["".join(random.choices(alphabet, k=length)) for _ in range(decoys)]
    return _fill_in_of(grid, spare)


def criss_cross(
    height: int, width: int, words: Sequence[str], length: int | None, decoys: int, random: Random
) -> FillIn:
    """Return a fill-in of real words, each laid across one that is there. Most have `length`."""
    layout = _Layout(height, width, words, random)
    lengths = [size for size in USUAL_LENGTHS if size <= min(height, width) and layout.having[size]]
    has_words = layout.having[length] if length else lengths
    if not has_words:
        raise InputError(f"the dictionary has no words of {length or 'three to nine'} letters")
    first = length or max(lengths)
    layout.place([(height // 2, (width - first) // 2 + at) for at in range(first)], ACROSS)
    for _ in range(TRIES_PER_CELL * height * width):
        if length and (not lengths or random.random() < MAIN_LENGTH_SHARE):
            size = length
        else:
            size = random.choice(lengths)
        row, col = random.choice(layout.order)
        down, across = random.choice([ACROSS, DOWN])
        before = random.randrange(size)  # its letters before the crossing
        cells = [(row + down * at, col + across * at) for at in range(-before, size - before)]
        layout.place(cells, (down, across))
    used_lengths = set(map(len, layout.used))
    unused = [word for word in words if len(word) in used_lengths and word not in layout.used]
    spare = random.sample(unused, min(decoys, len(unused)))
    blocks = Grid.of([BLOCK * width] * height)
    return _fill_in_of(blocks.with_rows(blocks.filled(layout.letters)), spare)


def _fill_in_of(filled: Grid, decoys: list[str]) -> FillIn:
    """Return the fill-in of a finished grid. Its list is sorted, so as to give nothing away."""
    solution = filled.filled(dict.fromkeys(filled.cleared().lone_cells, BLOCK))
    words = [site.read(solution) for site in filled.sites]
    listed = Words.of(sorted([*words, *decoys], key=lambda word: (len(word), word)))
    presentation = Presentation(decoys=tuple(decoys))
    return FillIn(Puzzle(Grid(solution).cleared(), listed, presentation=presentation), solution)


class _Layout:
    """The words that have been laid so far."""

    def __init__(self, height: int, width: int, words: Sequence[str], random: Random) -> None:
        self.height = height
        self.width = width
        self.random = random
        # Words by length, and by length, position and letter.
        self.having: dict[object, list[str]] = defaultdict(list)
        for word in words:
            self.having[len(word)].append(word)
            for position, letter in enumerate(word):
                self.having[len(word), position, letter].append(word)
        self.letters: dict[Cell, str] = {}
        self.order: list[Cell] = []  # the cells with a letter, as they got it
        self.used: set[str] = set()

    def place(self, cells: list[Cell], step: Cell) -> None:
        """Put a word on these cells if one fits, and touches others only by crossing them."""
        if not self._is_free(cells, step):
            return
        length = len(cells)
        known = {at: self.letters[cell] for at, cell in enumerate(cells) if cell in self.letters}
        with_one_letter = (self.having[length, at, letter] for at, letter in known.items())
        shortlist = min(with_one_letter, key=len, default=self.having[length])
        candidates = [
            word
            for word in shortlist
            if all(word[at] == letter for at, letter in known.items()) and word not in self.used
        ]
        if candidates:
            word = self.random.choice(candidates)
            self.used.add(word)
            self.order += [cell for cell in cells if cell not in self.letters]
            self.letters.update(zip(cells, word, strict=True))

    def _is_free(self, cells: list[Cell], step: Cell) -> bool:
        """Return whether the cells lie inside the grid, and neither along nor beside a word."""
        top, left = cells[0]
        bottom, right = cells[-1]
        down, across = step
        if min(top, left) < 0 or bottom >= self.height or right >= self.width:
            return False
        if any(one in self.letters and other in self.letters for one, other in pairwise(cells)):
            return False
        touching = [(top - down, left - across), (bottom + down, right + across)]
        for row, col in cells:
            if (row, col) not in self.letters:
                touching += [(row + across, col + down), (row - across, col - down)]
        return self.letters.keys().isdisjoint(touching)
