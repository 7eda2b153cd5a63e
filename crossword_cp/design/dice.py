"""Random numbers for the kernels that anneal."""

import math

from crossword_cp.jit.intrinsics import wrapped
from crossword_cp.jit.kernels import inline
from crossword_cp.jit.parts import Part

# Those of Knuth's linear congruential generator.
MULTIPLIER = 6364136223846793005
INCREMENT = 1442695040888963407
BITS = 31  # that are drawn at a time


class Dice(Part):
    """The state of a generator."""

    state: int


@inline
def below(dice: Dice, limit: int) -> int:
    """Draw a whole number that is at least 0 and less than the limit."""
    dice.state = wrapped(dice.state * MULTIPLIER + INCREMENT)
    highest_bits = (dice.state >> (64 - BITS)) & ((1 << BITS) - 1)
    return int((highest_bits * limit) >> BITS)


@inline
def uniform(dice: Dice) -> float:
    """Draw a number that is more than 0 and at most 1."""
    return (1 + below(dice, 1 << BITS)) / (1 << BITS)


@inline
def tolerance(dice: Dice, temperature: float) -> float:
    """Draw how much worse a move may be and still be made, by Metropolis's rule."""
    return -temperature * math.log(uniform(dice))
