"""Belief propagation: each site tells each of its cells how much weight it gives each letter."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.store import PLACED, copy_words, spelling
from crossword_cp.engine.jit.kernels import entry, length
from crossword_cp.engine.jit.parts import F64, I32, I64, Part, offsets

if TYPE_CHECKING:
    from crossword_cp.engine.beam.search import Beam
    from crossword_cp.engine.state import State

DAMPING = 0.3
FAINTEST = 1e-9  # of a message, beside its strongest letter's 1
LOWEST_EXPONENT = -200.0


class Beliefs(Part):
    sites: I32  # those that are open
    words: I32  # [site][word]: the live ones
    words_at: I64  # [site]
    weight: F64  # [site][word]: e to the power of `beta` times its score
    message: F64  # [lane][letter]: what the crossing site says
    said: F64  # scratch: [position][letter]
    beta: float

    def __init__(self, s: State, beta: float) -> None:
        is_open = s.domains.form != PLACED
        self.sites, self.beta = np.flatnonzero(is_open).astype(np.int32), beta
        self.words_at = offsets(s.domains.size * is_open)
        self.allocate(self.words_at[-1], "words weight")
        self.allocate(RADIX * int(s.lexicon.lanes.max(initial=2)), "said")
        self.message = np.ones(len(s.domains.allowed) * RADIX)


@entry
def weigh_words(b: Beam) -> None:
    s, beliefs = b.state, b.beliefs
    for at in range(length(beliefs.sites)):
        site = beliefs.sites[at]
        start, end = beliefs.words_at[site], beliefs.words_at[site + 1]
        copy_words(s, site, beliefs.words, start)
        best, first = -math.inf, s.values.first[site]
        for index in range(start, end):
            beliefs.weight[index] = s.values.value[first + beliefs.words[index]] / s.values.scale
            best = max(best, beliefs.weight[index])
        for index in range(start, end):
            exponent = beliefs.beta * (beliefs.weight[index] - best)
            beliefs.weight[index] = math.exp(max(LOWEST_EXPONENT, exponent))
        b.work += 6 * (end - start)


@entry
def pass_messages(b: Beam) -> None:
    """One round, in which each site hears what the sites before it have just said."""
    s, beliefs, letters = b.state, b.beliefs, b.state.lexicon.letters
    message, said = beliefs.message, beliefs.said
    for at in range(length(beliefs.sites)):
        site = beliefs.sites[at]
        lanes, first = s.lexicon.lanes[s.network.group[site]], s.network.lane[site]
        for index in range(lanes * RADIX):
            said[index] = 0.0
        for index in range(beliefs.words_at[site], beliefs.words_at[site + 1]):
            row, weight = spelling(s, site, beliefs.words[index]), beliefs.weight[index]
            for position in range(lanes):
                weight *= message[(first + position) * RADIX + letters[row + position]]
            for position in range(lanes):
                said[position * RADIX + letters[row + position]] += weight
        for position in range(lanes):
            twin = s.network.twin[first + position]
            if twin < 0:
                continue
            strongest = 1e-300
            for index in range(position * RADIX, (position + 1) * RADIX):
                said[index] /= message[first * RADIX + index]  # a site is not told what it said
                strongest = max(strongest, said[index])
            for letter in range(RADIX):
                news = max(FAINTEST, said[position * RADIX + letter] / strongest)
                message[twin * RADIX + letter] += (1 - DAMPING) * (
                    news - message[twin * RADIX + letter]
                )
        b.work += lanes * (100 + 2 * s.domains.size[site])
