"""Simulated annealing of a layout. A move lifts a few words, and puts them back.

They go back greedily: always the word and the place that cross the most letters. Ties are drawn.

What is added to `work` is a step's rough cost in nanoseconds, by which methods share the time.
"""

import math

from crossword_cp.design.dice import below, tolerance, uniform
from crossword_cp.design.freeform.layout import (
    NO_FIT,
    NO_WORD,
    UNPLACED,
    Layout,
    cell_of,
    count_pieces,
    crossing_word,
    length_of,
    letters_met,
    lift,
    put,
)
from crossword_cp.jit.kernels import entry, inline, kernel

CHECK_INDICES = False  # these run for every move

MOST_IN_A_WALK = 3  # words that a move lifts one after the other
SCATTERED = 4  # words that it then draws from anywhere; they gain about one crossing in 35
FEW_CROSSINGS = 2  # one of those is lifted if it has no more
MOST_POOLED = 14  # with the words that then hang loose
MOST_RETRIED = 4  # of the words that had no place before the move
FIRST_WORD_TRIES = 20
# What a layout loses, in crossings.
MISSING_WORD = 2.0
MISSING_LETTER = 0.1
FAULT = 3.0
FURTHER_PIECE = 3.0


@inline
def lift_into_pool(layout: Layout, word: int) -> None:
    """Lift a word, for the present move to put back."""
    lift(layout, word)
    layout.pool[layout.pooled] = word
    layout.pooled += 1


@kernel
def lift_along_a_walk(layout: Layout) -> None:
    """Lift a random word, and perhaps one that crosses it, and so on."""
    word = below(layout.dice, layout.words)
    for _ in range(1 + below(layout.dice, MOST_IN_A_WALK)):
        if word == NO_WORD or layout.place[word] == UNPLACED:
            return
        length = length_of(layout, word)
        start = below(layout.dice, length)
        following = NO_WORD
        for at in range(length):
            other = crossing_word(layout, word, (start + at) % length)
            if other != NO_WORD:
                following = other
        lift_into_pool(layout, word)
        word = following


@kernel
def lift_scattered(layout: Layout) -> None:
    """Lift a few poorly crossed words, which may be just what closes a circle somewhere else."""
    for _ in range(SCATTERED):
        word = below(layout.dice, layout.words)
        if layout.place[word] == UNPLACED:
            continue
        crossings = 0
        for position in range(length_of(layout, word)):
            if crossing_word(layout, word, position) != NO_WORD:
                crossings += 1
        if crossings <= FEW_CROSSINGS:
            lift_into_pool(layout, word)


@kernel
def lift_loose_pieces(layout: Layout) -> None:
    """Lift the words that no longer hang on the largest piece, unless they are many."""
    if count_pieces(layout) < 2:
        return
    loose = 0
    for word in range(layout.words):
        if layout.piece[word] != NO_WORD and layout.piece[word] != layout.largest_piece:
            layout.queue[loose] = word
            loose += 1
    if layout.pooled + loose <= MOST_POOLED:
        for at in range(loose):
            lift_into_pool(layout, layout.queue[at])


@kernel
def pool_unplaced(layout: Layout) -> None:
    """Add a few of the words that have no place to the pool."""
    start = below(layout.dice, layout.words)
    for at in range(layout.words):
        word = (start + at) % layout.words
        if layout.place[word] == UNPLACED and layout.pooled < MOST_RETRIED:
            layout.pool[layout.pooled] = word
            layout.pooled += 1


@inline
def consider(layout: Layout, word: int, through: int, position: int) -> None:
    """Make a word with this position on this place the choice, if it fits and promises the most."""
    met = letters_met(layout, word, through, position)
    if met == NO_FIT or met + 1 < layout.chosen_promise:
        return
    promise = met + uniform(layout.dice)
    if promise > layout.chosen_promise:
        layout.chosen_promise = promise
        layout.chosen_word = word
        layout.chosen_place = 2 * cell_of(layout, through, -position) + (through & 1)


@kernel
def consider_word(layout: Layout, word: int) -> None:
    """Consider each place at which a word crosses a letter, or some at random if none is down."""
    for position in range(length_of(layout, word)):
        letter = layout.text[layout.text_at[word] + position]
        for at in range(layout.holders_at[letter], layout.holders_at[letter + 1]):
            place = layout.place[layout.holder[at]]
            if place != UNPLACED:
                through = 2 * cell_of(layout, place, layout.holder_position[at]) + 1 - (place & 1)
                if layout.owner[through] == NO_WORD:
                    consider(layout, word, through, position)
        layout.work += 12 * (layout.holders_at[letter + 1] - layout.holders_at[letter])
        for at in range(len(layout.givens)):
            if layout.letter[layout.givens[at]] == letter:
                consider(layout, word, 2 * layout.givens[at], position)
                consider(layout, word, 2 * layout.givens[at] + 1, position)
        layout.work += len(layout.givens)
    if layout.placed == 0:
        for _ in range(FIRST_WORD_TRIES):
            consider(layout, word, below(layout.dice, len(layout.owner)), 0)


@kernel
def put_back(layout: Layout) -> None:
    """Put the pool's words down, the most promising first, until none fits."""
    for _ in range(layout.pooled):
        layout.chosen_promise = -math.inf
        for at in range(layout.pooled):
            if layout.place[layout.pool[at]] == UNPLACED:
                consider_word(layout, layout.pool[at])
        if layout.chosen_promise == -math.inf:
            return
        put(layout, layout.chosen_word, layout.chosen_place)


@kernel
def sprawl(layout: Layout) -> int:
    """Return the height plus the width of the box around the words, which is what is printed."""
    stride = layout.steps[1]
    top = layout.height
    bottom = 0
    left = layout.width
    right = 0
    for word in range(layout.words):
        if layout.place[word] != UNPLACED:
            first = cell_of(layout, layout.place[word], 0)
            last = cell_of(layout, layout.place[word], length_of(layout, word) - 1)
            top = min(top, first // stride)
            bottom = max(bottom, last // stride)
            left = min(left, first % stride)
            right = max(right, last % stride)
    return int(max(0, bottom - top) + max(0, right - left))


@inline
def keep_if_best(layout: Layout) -> None:
    """Record a sound layout, if it lacks fewer letters than the best, or is of more value."""
    is_fuller = layout.missing_letters < layout.best_missing
    is_as_full = layout.missing_letters == layout.best_missing
    if is_fuller or (is_as_full and layout.value > layout.best_value):
        layout.best_missing = layout.missing_letters
        layout.best_value = layout.value
        for word in range(layout.words):
            layout.best_place[word] = layout.place[word]


@kernel
def accepts(layout: Layout, least: float) -> bool:
    """Take the layout as it now is, if it has at least this value. Tell whether it has."""
    value = layout.crossings - FAULT * layout.faults
    value -= MISSING_WORD * (layout.words - layout.placed) + MISSING_LETTER * layout.missing_letters
    if value < least or layout.crossings > layout.most_crossings:
        return False
    pieces = count_pieces(layout)
    value -= FURTHER_PIECE * max(0, pieces - 1) + layout.sprawl_cost * sprawl(layout)
    if value < least:
        return False
    layout.value = value
    if pieces == 1 and layout.faults == 0:
        keep_if_best(layout)
    return True


@kernel
def take_back(layout: Layout) -> None:
    """Undo the present move."""
    for at in range(layout.pooled):
        if layout.place[layout.pool[at]] != UNPLACED:
            lift(layout, layout.pool[at])
    for at in range(layout.pooled):
        word = layout.pool[at]
        if layout.old_place[word] != UNPLACED:
            put(layout, word, layout.old_place[word])


@entry
def anneal(layout: Layout, most_moves: int, most_work: int, thousandths: int) -> int:
    """Try moves at a temperature of so many thousandths, up to either limit. Return how many."""
    layout.work = 0
    moves = 0
    while moves < most_moves and layout.work < most_work:
        moves += 1
        for word in range(layout.words):
            layout.old_place[word] = layout.place[word]
        layout.pooled = 0
        pool_unplaced(layout)
        lift_along_a_walk(layout)
        lift_scattered(layout)
        lift_loose_pieces(layout)
        put_back(layout)
        if not accepts(layout, layout.value - tolerance(layout.dice, thousandths / 1000)):
            take_back(layout)
    return moves
