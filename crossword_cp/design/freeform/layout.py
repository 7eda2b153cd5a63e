"""Words that lie across each other in a grid, and the steps that put one down or lift it."""

import numpy as np

from crossword_cp.design.dice import Dice
from crossword_cp.jit.kernels import inline, kernel
from crossword_cp.jit.parts import I32, I64, U8, Part, offsets
from crossword_cp.model.grid import BLOCK, DIRECTIONS, Cell, Grid

CHECK_INDICES = False  # these run for every place that is tried

EMPTY = 0  # a cell's letter
NO_WORD = -1  # as a place's owner
UNPLACED = -1  # as a word's place
NO_FIT = -1


class Layout(Part):
    """The state of the annealing. A place is a cell and a direction, as `2 * cell + direction`."""

    dice: Dice
    words: int
    text: I32  # the words' letters, counted from 1, end to end
    text_at: I64  # [word]: where it starts
    # Where in the words each letter occurs.
    holders_at: I64  # [letter]: where it starts in the next two
    holder: I32
    holder_position: I32
    # The grid, in a frame of empty cells.
    height: int
    width: int
    steps: I32  # [direction]: to the next cell
    room_before: I32  # [place]: the open cells before it in its line, or -1 for a block
    room_after: I32
    givens: I32  # the cells that have a given letter
    is_given: U8  # [cell]
    letter: I32  # [cell]
    owner: I32  # [place]: the word that runs through it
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
    largest_piece: int
    chosen_word: int  # what is to be put down next
    chosen_place: int
    chosen_promise: float
    most_crossings: int
    sprawl_cost: float
    value: float
    best_place: I32  # [word]: in the best layout that is in one piece and has no fault
    best_value: float
    best_missing: int  # letters
    work: int
    strings: list[str]

    def __init__(self, grid: Grid, words: list[str], seed: int) -> None:
        """Start with only the given letters."""
        self.dice.state = seed
        self.strings = words
        self.words = len(words)
        alphabet = dict.fromkeys("".join([*words, *grid.givens.values()]))
        numbers = {letter: number for number, letter in enumerate(alphabet, 1)}
        self._take_words(numbers)
        self._take_grid(grid, numbers)
        self.place = np.full(self.words, UNPLACED)
        self.best_place = self.place.copy()
        self.best_value = -np.inf
        self.best_missing = self.missing_letters
        self.allocate(self.words, "old_place", "pool", "piece", "queue")

    def _take_words(self, numbers: dict[str, int]) -> None:
        lengths = list(map(len, self.strings))
        self.text = np.array([numbers[letter] for word in self.strings for letter in word])
        self.text_at = offsets(lengths)
        self.missing_letters = len(self.text)
        by_letter = np.argsort(self.text, kind="stable")
        self.holders_at = offsets(np.bincount(self.text, minlength=len(numbers) + 1))
        self.holder = np.repeat(np.arange(self.words, dtype=np.int32), lengths)[by_letter]
        self.holder_position = (by_letter - self.text_at[self.holder]).astype(np.int32)

    def _take_grid(self, grid: Grid, numbers: dict[str, int]) -> None:
        self.height = grid.height
        self.width = grid.width
        self.steps = np.array([1, grid.width + 1])
        cells = (grid.height + 2) * (grid.width + 1)
        self.allocate(cells, "letter", "is_given")
        self.owner = np.full(2 * cells, NO_WORD)
        self.room_before = np.full(2 * cells, -1)
        self.room_after = np.full(2 * cells, -1)
        for direction, name in enumerate(DIRECTIONS):
            for line in grid.lines(name):
                for room, in_order in ((self.room_before, line), (self.room_after, line[::-1])):
                    open_cells = 0
                    for cell in in_order:
                        open_cells = 0 if grid[cell] == BLOCK else open_cells + 1
                        room[2 * self._number(cell) + direction] = open_cells - 1
        givens = grid.givens
        self.givens = np.array(list(map(self._number, givens)))
        self.is_given[self.givens] = True
        self.letter[self.givens] = [numbers[letter] for letter in givens.values()]
        neighbours = [self.is_given[self.givens + step].sum() for step in self.steps]
        self.faults = len(givens) + int(sum(neighbours))

    def _number(self, cell: Cell) -> int:
        return (cell[0] + 1) * (self.width + 1) + cell[1]

    def best_letters(self) -> dict[Cell, str]:
        """Return the letters of the best layout, which has all the words."""
        letters = {}
        for word, place in zip(self.strings, self.best_place.tolist(), strict=True):
            for position, letter in enumerate(word):
                row, col = divmod(
                    place // 2 + position * self.steps.item(place % 2), self.width + 1
                )
                letters[row - 1, col] = letter
        return letters

    def best_left_out(self) -> list[str]:
        """Return the words that the best layout lacks."""
        return [self.strings[word] for word in np.flatnonzero(self.best_place == UNPLACED)]


@inline
def length_of(layout: Layout, word: int) -> int:
    """Return the number of a word's letters."""
    return int(layout.text_at[word + 1] - layout.text_at[word])


@inline
def cell_of(layout: Layout, place: int, position: int) -> int:
    """Return the cell at this position of a word that starts at this place."""
    return int((place >> 1) + position * layout.steps[place & 1])


@inline
def letters_met(layout: Layout, word: int, through: int, position: int) -> int:
    """Return how many letters a word would cross with this position on this place, or NO_FIT.

    Its other letters have to have no neighbours, so that it makes no further entry.
    """
    length = length_of(layout, word)
    if position > layout.room_before[through] or length - 1 - position > layout.room_after[through]:
        return NO_FIT
    direction = through & 1
    step = layout.steps[direction]
    side = layout.steps[1 - direction]
    start = (through >> 1) - position * step
    if layout.letter[start - step] != EMPTY or layout.letter[start + length * step] != EMPTY:
        return NO_FIT
    met = 0
    for at in range(length):
        cell = start + at * step
        if layout.letter[cell] == EMPTY:
            if layout.letter[cell - side] != EMPTY or layout.letter[cell + side] != EMPTY:
                return NO_FIT
            continue
        is_same = layout.letter[cell] == layout.text[layout.text_at[word] + at]
        if not is_same or layout.owner[2 * cell + direction] != NO_WORD:
            return NO_FIT
        met += 1
    return met


@inline
def neighbours_of(layout: Layout, cell: int) -> int:
    """Return how many of a cell's neighbours have a letter."""
    count = 0
    for direction in range(2):
        step = layout.steps[direction]
        count += 1 if layout.letter[cell - step] != EMPTY else 0
        count += 1 if layout.letter[cell + step] != EMPTY else 0
    return count


@kernel
def put(layout: Layout, word: int, place: int) -> None:
    """Put a word down, with its first letter on this place."""
    length = length_of(layout, word)
    direction = place & 1
    for at in range(length):
        cell = cell_of(layout, place, at)
        if layout.owner[2 * cell + 1 - direction] != NO_WORD:
            layout.crossings += 1
        elif layout.is_given[cell]:
            layout.faults -= 1
        else:
            layout.letter[cell] = layout.text[layout.text_at[word] + at]
            layout.faults += neighbours_of(layout, cell)
        layout.owner[2 * cell + direction] = word
    layout.faults -= length - 1
    layout.place[word] = place
    layout.placed += 1
    layout.missing_letters -= length


@kernel
def lift(layout: Layout, word: int) -> None:
    """Take a word out of the grid."""
    length = length_of(layout, word)
    place = layout.place[word]
    direction = place & 1
    for at in range(length):
        cell = cell_of(layout, place, at)
        if layout.owner[2 * cell + 1 - direction] != NO_WORD:
            layout.crossings -= 1
        elif layout.is_given[cell]:
            layout.faults += 1
        else:
            layout.letter[cell] = EMPTY
            layout.faults -= neighbours_of(layout, cell)
        layout.owner[2 * cell + direction] = NO_WORD
    layout.faults += length - 1
    layout.place[word] = UNPLACED
    layout.placed -= 1
    layout.missing_letters += length


@inline
def crossing_word(layout: Layout, word: int, position: int) -> int:
    """Return the word that crosses a placed one at this position, or NO_WORD."""
    place = layout.place[word]
    return int(layout.owner[2 * cell_of(layout, place, position) + 1 - (place & 1)])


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
            word = layout.queue[done]
            done += 1
            for position in range(length_of(layout, word)):
                other = crossing_word(layout, word, position)
                if other != NO_WORD and layout.piece[other] == NO_WORD:
                    layout.piece[other] = first
                    layout.queue[size] = other
                    size += 1
        if size > most:
            most = size
            layout.largest_piece = first
    layout.work += 3 * len(layout.text)
    return pieces
