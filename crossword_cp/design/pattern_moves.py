"""Simulated annealing of a pattern. A move adds a block, removes one, or does both close by."""

import math

from crossword_cp.design.dice import below, tolerance
from crossword_cp.design.patterns import NECK, Pattern, cost_of_filling, cost_of_looks
from crossword_cp.design.shape import hangs_together
from crossword_cp.jit.kernels import entry, inline, kernel

CHECK_INDICES = False  # these run for every move

# For each broken rule. It is divided by the temperature, so a hot pattern can pass through them.
FAULT = 12.0
FAULTS_FOR_PIECES = 3  # open cells that do not hang together count as so many
MOST_FLIPS = 8  # in one move
REDRAWS = 4  # blocks are few, so a cell that is open is drawn again up to so many times
REACH = 2  # a block moves at most so many rows and columns
SHIFTS_IN_TEN = 7  # of the moves that remove a block, so many add another


@inline
def flip(pattern: Pattern, cell: int) -> None:
    """Turn a cell and its twin from open to blocked, or back."""
    blocked = pattern.shape.blocked
    blocked[cell] = 1 - blocked[cell]
    blocked[pattern.twin[cell]] = blocked[cell]


@inline
def flip_in_move(pattern: Pattern, cell: int) -> None:
    """Flip a cell as a part of the present move, unless it is fixed or the move is too large."""
    if pattern.is_movable[cell] and pattern.flips < MOST_FLIPS:
        flip(pattern, cell)
        pattern.flipped[pattern.flips] = cell
        pattern.flips += 1


@inline
def open_cells_after(pattern: Pattern, cell: int, step: int) -> int:
    """Return how many open cells follow this one, up to the length of the shortest entry."""
    count = 0
    while count < pattern.shortest_entry and not pattern.shape.blocked[cell + (count + 1) * step]:
        count += 1
    return count


@inline
def block_stubs(pattern: Pattern, cell: int) -> None:
    """Block the next cell of each run that this new block has left too short."""
    for side in range(4):
        step = pattern.shape.steps[side]
        if 0 < open_cells_after(pattern, cell, step) < pattern.shortest_entry:
            flip_in_move(pattern, cell + step)


@inline
def lengthen_runs(pattern: Pattern, cell: int) -> None:
    """Open a block at one end of each run through this newly open cell that is too short."""
    for direction in range(2):
        step = pattern.shape.steps[direction]
        after = open_cells_after(pattern, cell, step)
        before = open_cells_after(pattern, cell, -step)
        if before + 1 + after < pattern.shortest_entry:
            end = cell + (after + 1) * step
            other_end = cell - (before + 1) * step
            can_choose = pattern.is_movable[end] and pattern.is_movable[other_end]
            takes_other = below(pattern.dice, 2) if can_choose else pattern.is_movable[other_end]
            flip_in_move(pattern, other_end if takes_other else end)


@kernel
def flip_and_mend(pattern: Pattern, cell: int) -> None:
    """Flip a cell. Where every run has to be an entry, flip the further cells that this takes."""
    mended = pattern.flips
    flip_in_move(pattern, cell)
    while pattern.is_fully_crossed and mended < pattern.flips:
        flipped = pattern.flipped[mended]
        if pattern.shape.blocked[flipped]:
            block_stubs(pattern, flipped)
        else:
            lengthen_runs(pattern, flipped)
        mended += 1


@kernel
def make_move(pattern: Pattern) -> None:
    """Change the pattern at random."""
    blocked = pattern.shape.blocked
    cell = pattern.movable[below(pattern.dice, len(pattern.movable))]
    for _ in range(REDRAWS):
        if not blocked[cell]:
            cell = pattern.movable[below(pattern.dice, len(pattern.movable))]
    is_shift = blocked[cell] and below(pattern.dice, 10) < SHIFTS_IN_TEN
    flip_and_mend(pattern, cell)
    if is_shift:
        down = below(pattern.dice, 2 * REACH + 1) - REACH
        right = below(pattern.dice, 2 * REACH + 1) - REACH
        other = cell + down * pattern.shape.stride + right
        if 0 <= other < len(blocked) and not blocked[other]:
            flip_and_mend(pattern, other)


@kernel
def cost_up_to(pattern: Pattern, limit: float, fault_cost: float) -> float:
    """Return the pattern's cost, or as much of it as shows that it is above the limit."""
    cost = cost_of_looks(pattern)
    cost += fault_cost * pattern.faults
    if cost <= limit:
        cost += cost_of_filling(pattern)
    if cost <= limit:
        if not hangs_together(pattern.shape):
            pattern.faults += FAULTS_FOR_PIECES
            cost += FAULTS_FOR_PIECES * fault_cost
        cost += NECK * pattern.shape.necks
    return cost


@inline
def keep_if_best(pattern: Pattern, cost: float) -> None:
    """Record the pattern, whose cost this is, if it is the cheapest sound one so far."""
    if pattern.faults == 0 and cost < pattern.best_cost:
        pattern.best_cost = cost
        for cell in range(len(pattern.best)):
            pattern.best[cell] = pattern.shape.blocked[cell]


@entry
def anneal(pattern: Pattern, moves: int, thousandths: int) -> None:
    """Try that many moves, at a temperature of so many thousandths."""
    temperature = thousandths / 1000
    fault_cost = FAULT / temperature
    cost = cost_up_to(pattern, math.inf, fault_cost)
    keep_if_best(pattern, cost)
    for _ in range(moves if len(pattern.movable) else 0):
        pattern.flips = 0
        make_move(pattern)
        limit = cost + tolerance(pattern.dice, temperature)
        new_cost = cost_up_to(pattern, limit, fault_cost)
        if new_cost <= limit:
            cost = new_cost
            keep_if_best(pattern, cost)
        else:
            for at in range(pattern.flips):
                flip(pattern, pattern.flipped[at])
    pattern.last_cost = cost
