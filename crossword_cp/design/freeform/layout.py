"""Words that lie across each other in a grid, and the steps that put one down or lift it.

The grid is held twice, as its rows and as its columns. Each of these lines is a few sets of bits,
so that a word can be tried at all of a line's cells at once. A place is a cell as one of its two
lines has it: `LINE * line + bit`. Empty lines, and an empty bit at each end, make a frame.
"""

import numpy as np

from crossword_cp.design.dice import Dice
from crossword_cp.jit.intrinsics import lowest_bit, popcount, without_lowest_bit
from crossword_cp.jit.kernels import inline, kernel
from crossword_cp.jit.parts import I32, I64, U8, Part, offsets
from crossword_cp.model.grid import BLOCK, Cell, Grid

CHECK_INDICES = False  # these run for every move

LINE = 64  # bits, which is more than a design's side and the frame
NEIGHBOURS = 0b101  # of the middle one of three cells
NO_WORD = -1  # as a place's owner
UNPLACED = -1  # as a word's place


class Layout(Part):
    """The state of the annealing."""

    dice: Dice
    words: int
    letters: int  # of the alphabet
    text: I32  # the words' letters, end to end
    text_at: I64  # [word]: where it starts
    room: I64  # [line]: the cells that are no given block
    filled: I64  # [line]: those that have a letter
    crossable: I64  # [line][letter]: those that have this letter, and no word along the line
    turned: I32  # [place]: the same cell in its other line
    is_given: U8  # [place]
    owner: I32  # [place]: the word that runs through it, along its line
    place: I32  # [word]: that of its first letter
    placed: int  # words
    missing_letters: int  # of the others
    crossings: int
    # A fault is two neighbouring letters that no word joins, or a given letter that none covers.
    faults: int
    # What `moves` keeps.
    old_place: I32  # [word]: before the present move
    pool: I32  # the words that the move is to put down
    pooled: int
    piece: I32  # [word]: the first word of those that it hangs together with
    queue: I32
    crossers: I32  # the words that cross the last one that was looked at
    largest_piece: int
    # What is to be put down next: a word, at one of some starts in a line.
    chosen_word: int
    chosen_line: int
    chosen_starts: int
    chosen_crossings: int
    ties: int  # the places so far that cross as many letters
    most_crossings: int
    sprawl_cost: float
    value: float
    best_place: I32  # [word]: in the best layout that is in one piece and has no fault
    best_value: float
    best_missing: int  # letters
    work: int
    strings: list[str]
    cell_at: dict[int, Cell]  # by place

    def __init__(self, grid: Grid, words: list[str], seed: int) -> None:
        """Start with only the given letters."""
        self.dice.state = seed
        self.strings = words
        self.words = len(words)
        alphabet = dict.fromkeys("".join([*words, *grid.givens.values()]))
        numbers = {letter: number for number, letter in enumerate(alphabet)}
        self.letters = len(numbers)
        self.text = np.array([numbers[letter] for word in words for letter in word])
        self.text_at = offsets(list(map(len, words)))
        self.missing_letters = len(self.text)
        self._take_grid(grid, numbers)
        self.place = np.full(self.words, UNPLACED)
        self.best_place = self.place.copy()
        self.best_value = -np.inf
        self.best_missing = self.missing_letters
        self.allocate(self.words, "old_place", "pool", "piece", "queue", "crossers")

    def _take_grid(self, grid: Grid, numbers: dict[str, int]) -> None:
        """Give each place its number, and mark the given blocks and letters."""
        lines = [[], *grid.lines("across"), [], *grid.lines("down"), []]
        self.allocate(len(lines), "room", "filled")
        self.allocate(len(lines) * self.letters, "crossable")
        self.allocate(len(lines) * LINE, "turned", "is_given")
        self.owner = np.full(len(lines) * LINE, NO_WORD)
        self.cell_at = {}
        givens = grid.givens
        places_of: dict[Cell, list[int]] = {cell: [] for cell in grid.cells()}
        for line, cells in enumerate(lines):
            for bit, cell in enumerate(cells, 1):
                place = LINE * line + bit
                self.cell_at[place] = cell
                places_of[cell].append(place)
                if grid[cell] != BLOCK:
                    self.room[line] |= 1 << bit
                if cell in givens:
                    self.is_given[place] = True
                    self.filled[line] |= 1 << bit
                    self.crossable[line * self.letters + numbers[givens[cell]]] |= 1 << bit
        for in_row, in_column in places_of.values():
            self.turned[in_row] = in_column
            self.turned[in_column] = in_row
        neighbours = sum((bits & (bits >> 1)).bit_count() for bits in self.filled.tolist())
        self.faults = len(givens) + neighbours

    def best_letters(self) -> dict[Cell, str]:
        """Return the letters of the best layout, which has all the words."""
        letters = {}
        for word, start in zip(self.strings, self.best_place.tolist(), strict=True):
            for place, letter in enumerate(word, start):
                letters[self.cell_at[place]] = letter
        return letters

    def best_left_out(self) -> list[str]:
        """Return the words that the best layout lacks."""
        return [self.strings[word] for word in np.flatnonzero(self.best_place == UNPLACED)]


@inline
def length_of(layout: Layout, word: int) -> int:
    """Return the number of a word's letters."""
    return int(layout.text_at[word + 1] - layout.text_at[word])


@inline
def flip_crossable(layout: Layout, place: int, letter: int) -> None:
    """Let a word along this place's line cross its letter, or no longer."""
    layout.crossable[place // LINE * layout.letters + letter] ^= 1 << (place % LINE)


@inline
def flip_filled(layout: Layout, place: int) -> int:
    """Fill a place or empty it. Return how many letters are next to it in its line."""
    bit = place % LINE
    filled = layout.filled[place // LINE] ^ (1 << bit)
    layout.filled[place // LINE] = filled
    return popcount((filled >> (bit - 1)) & NEIGHBOURS)


@inline
def flip_word(layout: Layout, word: int, start: int, sign: int) -> None:
    """Add a word's letters to the grid, with a sign of 1, or take them out, with -1."""
    length = length_of(layout, word)
    for at in range(length):
        letter = layout.text[layout.text_at[word] + at]
        place = start + at
        turned = layout.turned[place]
        layout.owner[place] = word if sign > 0 else NO_WORD
        if layout.owner[turned] != NO_WORD:
            flip_crossable(layout, place, letter)
            layout.crossings += sign
        elif layout.is_given[place]:
            flip_crossable(layout, place, letter)
            layout.faults -= sign
        else:
            flip_crossable(layout, turned, letter)
            neighbours = flip_filled(layout, place) + flip_filled(layout, turned)
            layout.faults += sign * neighbours
    layout.faults -= sign * (length - 1)  # the neighbours that the word itself joins
    layout.placed += sign
    layout.missing_letters -= sign * length
    layout.work += 5 * length


@kernel
def put(layout: Layout, word: int, place: int) -> None:
    """Put a word down, with its first letter on this place."""
    flip_word(layout, word, place, 1)
    layout.place[word] = place


@kernel
def lift(layout: Layout, word: int) -> None:
    """Take a word out of the grid."""
    flip_word(layout, word, layout.place[word], -1)
    layout.place[word] = UNPLACED


@inline
def beside(layout: Layout, line: int) -> int:
    """Return the cells of a line that have a letter next to them in another."""
    return int(layout.filled[line - 1] | layout.filled[line + 1])


@kernel
def list_crossing_words(layout: Layout, word: int) -> int:
    """Write the words that cross a placed one into `layout.crossers`, and return their number."""
    start = layout.place[word]
    own_cells = (1 << length_of(layout, word)) - 1
    touched = own_cells & (beside(layout, start // LINE) >> (start % LINE))
    count = 0
    while touched:
        other = layout.owner[layout.turned[start + lowest_bit(touched)]]
        touched = without_lowest_bit(touched)
        if other != NO_WORD:
            layout.crossers[count] = other
            count += 1
    return count


@kernel
def count_pieces(layout: Layout) -> int:
    """Return how many pieces the placed words are in. Record each word's, and the largest."""
    for word in range(layout.words):
        layout.piece[word] = NO_WORD
    pieces = 0
    most = 0
    for first in range(layout.words):
        if layout.place[first] == UNPLACED or layout.piece[first] != NO_WORD:
            continue
        pieces += 1
        layout.piece[first] = first
        layout.queue[0] = first
        size = 1
        done = 0
        while done < size:
            for at in range(list_crossing_words(layout, layout.queue[done])):
                other = layout.crossers[at]
                if layout.piece[other] == NO_WORD:
                    layout.piece[other] = first
                    layout.queue[size] = other
                    size += 1
            done += 1
        if size > most:
            most = size
            layout.largest_piece = first
    layout.work += 20 * layout.words
    return pieces
