"""Fill-in puzzles. Each is made from a fill, so it is known to have one."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from string import ascii_uppercase

from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Grid
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import Words

USUAL_LENGTHS = range(3, 10)
MAIN_LENGTH_SHARE = 0.9
TRIES_PER_CELL = 12


def made_up(
    height: int, width: int, length: int, letters: int, decoys: int, chance: Random
) -> Puzzle:
    """Random letters on a dense grid, in which every word off the edges has the given length."""
    period, alphabet = length + 1, ascii_uppercase[:letters]
    offsets = chance.sample(range(period), period)
    grid = Grid.of(
        "".join(
            BLOCK if col % period == offsets[row % period] else chance.choice(alphabet)
            for col in range(width)
        )
        for row in range(height)
    )
    spare = ["".join(chance.choices(alphabet, k=length)) for _ in range(decoys)]
    return _puzzle_of(grid, spare)


def criss_cross(
    height: int, width: int, words: Sequence[str], length: int | None, decoys: int, chance: Random
) -> Puzzle:
    """Real words, each laid across one that is already there."""
    layout = _Layout(height, width, words, chance)
    lengths = [n for n in USUAL_LENGTHS if n <= min(height, width) and layout.having[n]]
    if not layout.having[length] if length else not lengths:
        raise InputError(f"the dictionary has no words of {length or 'three to nine'} letters")
    first = length or max(lengths)
    layout.place([(height // 2, (width - first) // 2 + at) for at in range(first)], (0, 1))
    for _ in range(TRIES_PER_CELL * height * width):
        is_main = length and (not lengths or chance.random() < MAIN_LENGTH_SHARE)
        size = length if length and is_main else chance.choice(lengths)
        row, col = chance.choice(layout.order)
        step, back = chance.choice([(0, 1), (1, 0)]), chance.randrange(size)
        layout.place(
            [(row + step[0] * n, col + step[1] * n) for n in range(-back, size - back)], step
        )
    grid = Grid.of([BLOCK * width] * height)
    used_lengths = set(map(len, layout.used))
    unused = [word for word in words if len(word) in used_lengths and word not in layout.used]
    spare = chance.sample(unused, min(decoys, len(unused)))
    return _puzzle_of(grid.with_rows(grid.filled(layout.letters)), spare)


def _puzzle_of(filled: Grid, decoys: list[str]) -> Puzzle:
    empty = filled.cleared()
    grid = empty.with_rows(empty.filled(dict.fromkeys(empty.lone_cells, BLOCK)))
    words = [site.read(filled.rows) for site in filled.sites]
    return Puzzle(grid, Words.of(sorted([*words, *decoys], key=lambda word: (len(word), word))))


class _Layout:
    def __init__(self, height: int, width: int, words: Sequence[str], chance: Random) -> None:
        self.height, self.width, self.chance = height, width, chance
        # Words by length, and by length, position and letter.
        self.having: dict[object, list[str]] = defaultdict(list)
        for word in words:
            self.having[len(word)].append(word)
            for position, letter in enumerate(word):
                self.having[len(word), position, letter].append(word)
        self.letters: dict[Cell, str] = {}
        self.order: list[Cell] = []
        self.used: set[str] = set()

    def place(self, cells: list[Cell], step: Cell) -> None:
        """Put a word on these cells if one fits, and touches others only by crossing them."""
        (top, left), (bottom, right), letters = cells[0], cells[-1], self.letters
        if min(top, left) < 0 or bottom >= self.height or right >= self.width:
            return
        pattern = "".join(letters.get(cell, OPEN) for cell in cells)
        sides = [
            (row + sign * step[1], col + sign * step[0])
            for row, col in cells
            if (row, col) not in letters
            for sign in (1, -1)
        ]
        ends = [(top - step[0], left - step[1]), (bottom + step[0], right + step[1])]
        overlaps = any(OPEN not in pattern[at : at + 2] for at in range(len(cells) - 1))
        if overlaps or any(cell in letters for cell in (*sides, *ends)):
            return
        keys = [(len(cells), at, letter) for at, letter in enumerate(pattern) if letter != OPEN]
        shortlist = min(
            (self.having[key] for key in keys), key=len, default=self.having[len(cells)]
        )
        fitting = (word for word in shortlist if all(word[at] == key for _, at, key in keys))
        if candidates := [word for word in fitting if word not in self.used]:
            word = self.chance.choice(candidates)
            self.used.add(word)
            self.order += [cell for cell in cells if cell not in letters]
            letters.update(zip(cells, word, strict=True))
