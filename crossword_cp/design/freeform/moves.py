"""Simulated annealing of a layout. A move lifts a few words, and puts them back.

They go back greedily: always the word and the place that cross the most letters. Ties are drawn.

What is added to `work` is a step's rough cost in nanoseconds, by which methods share the time.
"""

from crossword_cp.design.dice import below, tolerance
from crossword_cp.design.freeform.layout import (
    LINE,
    NO_WORD,
    UNPLACED,
    Layout,
    beside,
    count_pieces,
    length_of,
    lift,
    list_crossing_words,
    put,
)
from crossword_cp.jit.intrinsics import lowest_bit, popcount, without_lowest_bit
from crossword_cp.jit.kernels import entry, inline, kernel

CHECK_INDICES = False  # these run for every move

MOST_IN_A_WALK = 3  # words that a move lifts one after the other
SCATTERED = 4  # words that it then draws from anywhere, for about 3% more crossings
FEW_CROSSINGS = 2  # one of those is lifted if it has no more
MOST_POOLED = 14  # with the words that then hang loose
MOST_RETRIED = 4  # of the words that had no place before the move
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
        crossings = list_crossing_words(layout, word)
        lift_into_pool(layout, word)
        word = layout.crossers[below(layout.dice, crossings)] if crossings else NO_WORD


@kernel
def lift_scattered(layout: Layout) -> None:
    """Lift a few poorly crossed words, which may be just what closes a circle somewhere else."""
    for _ in range(SCATTERED):
        word = below(layout.dice, layout.words)
        if layout.place[word] != UNPLACED and list_crossing_words(layout, word) <= FEW_CROSSINGS:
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
def consider(layout: Layout, word: int, line: int, starts: int, crossings: int) -> None:
    """Let these starts of a word take part in the draw among those that cross the most letters."""
    if crossings > layout.chosen_crossings:
        layout.chosen_crossings = crossings
        layout.ties = 0
    if crossings == layout.chosen_crossings:
        layout.ties += popcount(starts)
        if below(layout.dice, layout.ties) < popcount(starts):
            layout.chosen_word = word
            layout.chosen_line = line
            layout.chosen_starts = starts


@inline
def consider_line(layout: Layout, word: int, line: int) -> None:
    """Consider the starts at which a word fits a line, and makes no further entry.

    This is the shift-and search for a string. Crossings are counted up to three.
    """
    length = length_of(layout, word)
    filled = layout.filled[line]
    free = layout.room[line] & ~filled & ~beside(layout, line)
    starts = ~(filled << 1) & ~(filled >> length)  # no letter just before the word, or after it
    once = 0
    twice = 0
    thrice = 0
    for at in range(length):
        letter = layout.text[layout.text_at[word] + at]
        crossing = layout.crossable[line * layout.letters + letter] >> at
        starts &= crossing | (free >> at)
        thrice |= twice & crossing
        twice |= once & crossing
        once |= crossing
    if starts & thrice:
        consider(layout, word, line, starts & thrice, 3)
    elif starts & twice:
        consider(layout, word, line, starts & twice, 2)
    elif starts & once:
        consider(layout, word, line, starts & once, 1)
    elif starts and layout.placed == 0:
        consider(layout, word, line, starts, 0)


@kernel
def consider_word(layout: Layout, word: int) -> None:
    """Consider each place at which a word crosses a letter, or any if no word is down."""
    for line in range(1, len(layout.filled) - 1):
        if layout.filled[line] or layout.placed == 0:
            consider_line(layout, word, line)
    layout.work += 2 * len(layout.filled) * length_of(layout, word)


@kernel
def put_back(layout: Layout) -> None:
    """Put the pool's words down, the best crossed first, until none fits."""
    for _ in range(layout.pooled):
        layout.chosen_crossings = 0
        layout.ties = 0
        for at in range(layout.pooled):
            if layout.place[layout.pool[at]] == UNPLACED:
                consider_word(layout, layout.pool[at])
        if layout.ties == 0:
            return
        starts = layout.chosen_starts
        for _ in range(below(layout.dice, popcount(starts))):
            starts = without_lowest_bit(starts)
        put(layout, layout.chosen_word, LINE * layout.chosen_line + lowest_bit(starts))


@inline
def sprawl(layout: Layout) -> int:
    """Return how many rows and columns have a letter, and so are printed."""
    lines = 0
    for line in range(len(layout.filled)):
        if layout.filled[line]:
            lines += 1
    return lines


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
