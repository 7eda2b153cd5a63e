"""A pattern of blocks around a theme, and its cost: for its looks, and for being hard to fill.

A run's entropy is the logarithm of the number of words that fit it, less half of what it costs two
words to agree at each open cell. Summed over a region, that estimates the logarithm of the number
of its fills. A pattern is as hard as its hardest regions, so only a lack of entropy is charged.
"""

import math
from collections.abc import Iterator

import numpy as np

from crossword_cp.design.conventions import most_threes
from crossword_cp.design.dice import Dice
from crossword_cp.design.problem import DesignProblem
from crossword_cp.design.shape import Shape
from crossword_cp.design.themes import Freedom, ThemeLayout
from crossword_cp.engine.lexicon import Lexicon, column
from crossword_cp.jit.intrinsics import popcount
from crossword_cp.jit.kernels import entry, inline, kernel
from crossword_cp.jit.parts import F64, I32, I64, U8, Part
from crossword_cp.model.grid import BLOCK, Fill, Grid

CHECK_INDICES = False  # these run for every move

ACROSS = 0
DOWN = 1
NONE = -1  # for a length that has no words, and for a cell that has no letter
NO_WORD = -1e9  # the entropy of a run that nothing fits
ENOUGH_ENTROPY = 1.0  # for each cell; it is that of a corner of five-letter words
FAULTY_ENTROPY = -0.5  # what such a run counts as, so that it is no way out of a tight spot
BLURS = 4  # a region reaches this many cells

# What an editor frowns at. A cheater is a block that adds no word, and a clump is two by two.
COST_BY_LENGTH = {3: 1.5}
BLOCK_COST = 0.2
CHEATER = 1.2
RELAXED_SHARE = 0.3  # of the cost by length, once that convention may be broken
CLUMP = 2.0
NECK = 2.0
# A British setter keeps to a lattice, and has hardly any short entries.
BRITISH_COST_BY_LENGTH = {3: 4.0, 4: 0.7, 11: 1.0, 12: 1.0, 13: 1.5, 14: 2.0, 15: 2.0}
BRITISH_NOISE = 0.7
OPEN_GAP = 6.0
BRITISH_BLOCK_COST = 0.6
WALL = 1.5  # for a block between two others
BLOCKED_CROSSING = 1.5


class Pattern(Part):
    """The blocks that are being annealed, with all that their cost depends on."""

    shape: Shape
    dice: Dice
    lexicon: Lexicon
    group: I32  # [length]: its words in the lexicon, or NONE
    given: I32  # [cell][digit]: its letter, or NONE
    columns: I64  # scratch: the lexicon's bitsets for the given letters of one run
    agreement: float  # minus the logarithm of the chance that two letters are the same
    run_entropy: F64  # [cell][direction][length]: for each cell of the run that starts there
    entropy: F64  # [cell]
    blurred: F64  # [cell]
    caution: F64  # [cell]: what a lack of entropy costs there
    length_cost: F64  # [length]
    block_cost: F64  # [cell]
    is_movable: U8  # [cell]
    movable: I32  # those cells
    twin: I32  # [cell]
    shortest_entry: int
    is_fully_crossed: bool
    is_half_crossed: bool
    blocks_may_touch: bool
    most_blocks: int
    most_words: int
    most_threes: int  # entries of three letters
    longest_filler: int  # of the across entries that have a cell which is not the theme's
    # What the last look at the pattern has counted.
    blocks: int
    words: int
    threes: int
    faults: int
    # The state of the annealing.
    flipped: I32  # the cells that the present move has changed, without their twins
    flips: int
    best: U8  # [cell]: the cheapest sound pattern so far
    best_cost: float
    last_cost: float  # with that of its faults
    work: int
    draft: Grid

    def __init__(self, problem: DesignProblem, layout: ThemeLayout, seed: int) -> None:
        """Start with the blocks that the layout has, and those of its lattice."""
        grid = problem.grid
        style = problem.style
        self.draft = grid.with_rows(grid.filled(layout.marks))
        self.shape = Shape(grid.height, grid.width, style)
        self.dice.state = seed
        cells = len(self.shape.blocked)
        self.allocate(cells, "entropy", "blurred", "caution", "block_cost")
        self.allocate(cells, "is_movable", "twin", "flipped", "best")
        self.best_cost = math.inf
        self.shortest_entry = style.shortest_entry
        self.is_fully_crossed = style.is_fully_crossed
        self.is_half_crossed = style.is_half_crossed
        self.blocks_may_touch = style.blocks_may_touch
        self.most_blocks = min(problem.most_blocks, cells)
        self.most_words = min(problem.most_words, cells)
        keeps_threes_few = style.is_fully_crossed and layout.freedom < Freedom.MANY_THREES
        self.most_threes = most_threes(problem.puzzle) if keeps_threes_few else cells
        keeps_fillers_short = style.is_fully_crossed and layout.freedom < Freedom.LONG_FILLERS
        self.longest_filler = grid.width
        if keeps_fillers_short and layout.theme.longest_filler:
            self.longest_filler = layout.theme.longest_filler
        self._take_words(problem)
        self._take_cells(problem, layout)
        self._set_costs(layout)
        if style.is_half_crossed:  # or every seed would end at the same lattice
            self.block_cost += np.random.default_rng(seed).normal(0, BRITISH_NOISE, cells)

    def _number(self, row: int, col: int) -> int:
        """Return a cell's place in the arrays, which have the shape's frame."""
        return (row + 1) * self.shape.stride + col

    def _take_words(self, problem: DesignProblem) -> None:
        lexicon = problem.lexicon
        lengths = range(max(problem.grid.height, problem.grid.width) + 1)
        tables = map(problem.tables.get, lengths)
        self.lexicon = lexicon
        self.group = np.array([lexicon.group_of[table] if table else NONE for table in tables])
        shares = lexicon.frequency / lexicon.frequency.sum()
        self.agreement = -math.log(shares @ shares)
        self.allocate(len(lengths) * lexicon.digits, "columns")
        self.allocate(2 * len(self.entropy) * len(lengths), "run_entropy")

    def _take_cells(self, problem: DesignProblem, layout: ThemeLayout) -> None:
        alphabet = problem.lexicon.alphabet
        given = np.full((len(self.entropy), alphabet.digits), NONE)
        for cell, letter in self.draft.givens.items():
            given[self._number(*cell)] = [mask.bit_length() - 1 for mask in alphabet.masks(letter)]
        self.given = given.ravel()
        for cell in problem.grid.cells():
            number = self._number(*cell)
            self.twin[number] = self._number(*problem.puzzle.twin(cell))
            self.is_movable[number] = cell not in layout.marks
            self.shape.blocked[number] = layout.marks.get(cell) == BLOCK
        self.movable = np.flatnonzero(self.is_movable).astype(np.int32)

    def _set_costs(self, layout: ThemeLayout) -> None:
        by_length = BRITISH_COST_BY_LENGTH if self.is_half_crossed else COST_BY_LENGTH
        self.length_cost = np.array(
            [by_length.get(min(each, 15), 0.0) for each in range(len(self.group))]
        )
        if layout.freedom >= Freedom.MANY_THREES:
            self.length_cost *= RELAXED_SHARE
        self.block_cost[:] = BRITISH_BLOCK_COST if self.is_half_crossed else BLOCK_COST
        for row, col in layout.gaps:
            self.block_cost[self._number(row, col)] = -OPEN_GAP
            for corner in (
                (row - 1, col - 1),
                (row - 1, col + 1),
                (row + 1, col - 1),
                (row + 1, col + 1),
            ):
                if self.draft.has(corner) and corner not in layout.gaps:
                    self.block_cost[self._number(*corner)] = BLOCKED_CROSSING

    def weigh(self) -> Iterator[int]:
        """Work out the entropy of every run, before any annealing. Yield the work of each row."""
        for first in range(0, len(self.entropy), self.shape.stride):
            self.work = 0
            weigh_runs(self, first)
            yield self.work

    def best_draft(self) -> Fill | None:
        """Return the cheapest sound pattern, with the theme's letters, if there has been one."""
        if self.best_cost == math.inf:
            return None
        blocks = [(row, col) for row, col in np.argwhere(self.shape.inside(self.best)).tolist()]
        return self.draft.filled(dict.fromkeys(blocks, BLOCK))


@kernel
def fitting_words(pattern: Pattern, group: int, columns: int) -> int:
    """Return how many of a group's words are in each of that many of `pattern.columns`."""
    lexicon = pattern.lexicon
    if columns == 0:
        return int(lexicon.words[group])
    words = 0
    for block in range(lexicon.blocks[group]):
        fitting = lexicon.columns[pattern.columns[0] + block]
        for at in range(1, columns):
            fitting &= lexicon.columns[pattern.columns[at] + block]
        words += popcount(fitting)
    pattern.work += columns * lexicon.blocks[group]
    return words


@kernel
def entropy_of(pattern: Pattern, start: int, direction: int, length: int) -> float:
    """Return the entropy for each cell of a run, or NO_WORD if there can be no such run."""
    group = pattern.group[length]
    if length == 1 and not pattern.is_fully_crossed:
        return pattern.agreement / 2  # which the other run through the cell need not have paid
    if group == NONE:
        return NO_WORD
    digits = pattern.lexicon.digits
    columns = 0
    for at in range(length):
        cell = start + at * pattern.shape.steps[direction]
        if direction == ACROSS and length > pattern.longest_filler and pattern.is_movable[cell]:
            return NO_WORD
        for digit in range(digits):
            letter = pattern.given[cell * digits + digit]
            if letter != NONE:
                pattern.columns[columns] = column(
                    pattern.lexicon, group, at * digits + digit, letter
                )
                columns += 1
    words = fitting_words(pattern, group, columns)
    open_cells = length - columns // digits
    if words == 0:
        return NO_WORD
    if open_cells == 0:
        return ENOUGH_ENTROPY / 2
    return (math.log(words) - open_cells * pattern.agreement / 2) / length


@inline
def run_at(pattern: Pattern, start: int, direction: int, length: int) -> int:
    """Return a run's place in `run_entropy`."""
    return (2 * start + direction) * len(pattern.group) + length


@entry
def weigh_runs(pattern: Pattern, first: int) -> None:
    """Weigh the runs that start in one row, whose first cell this is."""
    for cell in range(first, first + pattern.shape.stride):
        for direction in range(2):
            length = 0
            while not pattern.shape.blocked[cell + length * pattern.shape.steps[direction]]:
                length += 1
                entropy = entropy_of(pattern, cell, direction, length)
                pattern.run_entropy[run_at(pattern, cell, direction, length)] = entropy


@inline
def crossing_faults(pattern: Pattern, start: int, direction: int, length: int) -> int:
    """Return how many of the rules of a half-crossed style a run breaks."""
    blocked = pattern.shape.blocked
    side = pattern.shape.steps[1 - direction]
    faults = 0
    uncrossed = 0
    was_uncrossed = False
    for at in range(length):
        cell = start + at * pattern.shape.steps[direction]
        is_uncrossed = bool(blocked[cell - side] and blocked[cell + side])
        if is_uncrossed:
            uncrossed += 1
        if is_uncrossed and (was_uncrossed or length == 1):
            faults += 1
        was_uncrossed = is_uncrossed
    if length - uncrossed < length // 2:
        faults += 1
    return faults


@inline
def look_at_run(pattern: Pattern, start: int, direction: int) -> float:
    """Count the run that starts here, and add its entropy to its cells'. Return its cost."""
    step = pattern.shape.steps[direction]
    length = 1
    while not pattern.shape.blocked[start + length * step]:
        length += 1
    if length > 1:
        pattern.words += 1
    if length == 3:
        pattern.threes += 1
    if pattern.is_half_crossed:
        pattern.faults += crossing_faults(pattern, start, direction, length)
    entropy = pattern.run_entropy[run_at(pattern, start, direction, length)]
    if entropy == NO_WORD:
        pattern.faults += 1
        entropy = FAULTY_ENTROPY
    for at in range(length):
        pattern.entropy[start + at * step] += entropy
    return float(pattern.length_cost[length])


@inline
def look_at_block(pattern: Pattern, cell: int, is_top_row: bool, is_first_column: bool) -> float:
    """Count a block, and return its cost. The frame is not taken for a block that it touches."""
    blocked = pattern.shape.blocked
    stride = pattern.shape.stride
    pattern.blocks += 1
    touches_left = not is_first_column and blocked[cell - 1]
    touches_above = not is_top_row and blocked[cell - stride]
    if not pattern.blocks_may_touch and (touches_left or touches_above):
        pattern.faults += 1
    cost = float(pattern.block_cost[cell])
    ends_no_across_entry = blocked[cell - 1] or blocked[cell + 1]
    ends_no_down_entry = blocked[cell - stride] or blocked[cell + stride]
    if pattern.is_half_crossed:
        is_in_a_row = blocked[cell - 1] and blocked[cell + 1]
        is_in_a_column = blocked[cell - stride] and blocked[cell + stride]
        cost += WALL if is_in_a_row or is_in_a_column else 0.0
    elif ends_no_across_entry and ends_no_down_entry:
        cost += CHEATER
    if touches_left and touches_above and blocked[cell - stride - 1]:
        cost += CLUMP
    return cost


@kernel
def cost_of_looks(pattern: Pattern) -> float:
    """Return the cost of the blocks and the short words. Count faults, and each cell's entropy."""
    blocked = pattern.shape.blocked
    stride = pattern.shape.stride
    pattern.blocks = 0
    pattern.words = 0
    pattern.threes = 0
    pattern.faults = 0
    for cell in range(len(blocked)):
        pattern.entropy[cell] = ENOUGH_ENTROPY if blocked[cell] else 0.0
    cost = 0.0
    for first in range(stride, len(blocked) - stride, stride):
        for cell in range(first, first + stride - 1):
            if blocked[cell]:
                cost += look_at_block(pattern, cell, first == stride, cell == first)
                continue
            if blocked[cell - 1]:
                cost += look_at_run(pattern, cell, ACROSS)
            if blocked[cell - stride]:
                cost += look_at_run(pattern, cell, DOWN)
    # A move changes a cell and its twin, so a fault is each two that there are too many.
    pattern.faults += (max(0, pattern.blocks - pattern.most_blocks) + 1) // 2
    pattern.faults += (max(0, pattern.words - pattern.most_words) + 1) // 2
    pattern.faults += (max(0, pattern.threes - pattern.most_threes) + 1) // 2
    return cost


@inline
def blur(pattern: Pattern, source: F64, target: F64) -> None:
    """Give each open cell the mean of itself and its four neighbours."""
    stride = pattern.shape.stride
    for cell in range(stride, len(source) - stride):
        around = source[cell - 1] + source[cell + 1] + source[cell - stride] + source[cell + stride]
        mean = (source[cell] + around) * 0.2
        target[cell] = ENOUGH_ENTROPY if pattern.shape.blocked[cell] else mean


@kernel
def cost_of_filling(pattern: Pattern) -> float:
    """Return the cost of the regions that lack entropy. `cost_of_looks` has to come first."""
    for cell in range(len(pattern.entropy)):
        pattern.blurred[cell] = ENOUGH_ENTROPY
    for _ in range(BLURS // 2):
        blur(pattern, pattern.entropy, pattern.blurred)
        blur(pattern, pattern.blurred, pattern.entropy)
    cost = 0.0
    for cell in range(len(pattern.entropy)):
        lack = max(0.0, ENOUGH_ENTROPY - pattern.entropy[cell])
        cost += pattern.caution[cell] * lack * lack
    return cost
