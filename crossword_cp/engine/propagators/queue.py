"""The sites that wait to be revised."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.trail import save
from crossword_cp.engine.jit.kernels import highest, inline, kernel, popcount
from crossword_cp.engine.jit.parts import I32, I64, U8, Part
from crossword_cp.engine.network import Network

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


LOST_LETTERS_WEIGHT = 12
WINDOW = 32  # the newest entries compete; a full scan would be quadratic on huge grids
SIZE_WEIGHT = 4  # against the weight of lost letters in `letters_log`


_LETTERS_LOG = 16 * LOST_LETTERS_WEIGHT * np.log2(np.maximum(np.arange(RADIX + 1), 0.5))


class Queue(Part):
    sites: I32
    size: int
    queued: U8  # [site]
    expected_size: I64  # [site]: while it is queued, the logarithm of what a revision will leave
    letters_log: I64  # [number of letters]: its logarithm, as weighted in `expected_size`

    def __init__(self, network: Network) -> None:
        self.allocate(network.sites + 1, "sites queued expected_size")
        self.letters_log = _LETTERS_LOG.astype(np.int64)


@inline
def rough_log(number: int) -> int:
    """Sixteen times the logarithm to base 2, straight between the powers of two."""
    power = highest(number | 1)
    return int(16 * power + (number << 4 >> power))


@inline
def narrow(s: State, lane: int, letters: int) -> None:
    site = s.network.site[lane]
    enqueue(s, site)
    s.queue.expected_size[site] += (
        s.queue.letters_log[popcount(letters)]
        - s.queue.letters_log[popcount(s.domains.allowed[lane])]
    )
    s.domains.allowed[lane] = letters


@inline
def enqueue(s: State, site: int) -> None:
    save(s, site)
    s.queue.sites[s.queue.size] = site
    s.queue.expected_size[site] = (
        s.queue.expected_size[site]
        if s.queue.queued[site]
        else rough_log(s.domains.size[site]) * SIZE_WEIGHT
    )
    s.queue.size += 1 - s.queue.queued[site]
    s.queue.queued[site] = 1


@inline
def take_smallest(s: State) -> int:
    """The site expected to keep the fewest words: the cheapest to revise, the likeliest to fail."""
    last = s.queue.size - 1
    best = 1 << 62
    for at in range(max(0, last - WINDOW), last + 1):
        best = min(best, s.queue.expected_size[s.queue.sites[at]] << 24 | at)
    at = best & 0xFFFFFF
    site = s.queue.sites[at]
    s.queue.sites[at] = s.queue.sites[last]
    s.queue.size = last
    s.queue.queued[site] = 0
    return int(site)


@inline
def clear_queue(s: State) -> None:
    for at in range(s.queue.size):
        s.queue.queued[s.queue.sites[at]] = 0
    s.queue.size = 0


@kernel
def restrict(s: State, lane: int, letters: int) -> None:
    """Leave a cell only these letters."""
    for is_twin in range(2):
        side = s.network.twin[lane] if is_twin else lane
        if side >= 0 and s.domains.allowed[side] & ~letters:
            narrow(s, side, s.domains.allowed[side] & letters)
