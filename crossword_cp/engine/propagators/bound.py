"""Pruning by score: every site at its best word must still reach the target."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.domains.store import BITSET, first_block, writable_bitset
from crossword_cp.engine.jit.kernels import highest, inline, kernel, lowest
from crossword_cp.engine.jit.parts import Part
from crossword_cp.engine.propagators.queue import enqueue
from crossword_cp.engine.search.log import BOUND

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


class Bound(Part):
    is_on: int
    scale: int  # the words' scores are in so many parts of a point
    target: int  # the least total score that is of interest
    ceiling: int  # the highest total that the current node allows


@inline
def best_word(s: State, site: int) -> int:
    if s.domains.form[site] != BITSET:
        return int(s.domains.lists[s.domains.start[site]])
    start, block = first_block(s, site), 0
    while not s.domains.bitsets[start + block]:
        block += 1
    return int(block * 64 + lowest(s.domains.bitsets[start + block]))


@inline
def worst_word(s: State, site: int) -> int:
    if s.domains.form[site] != BITSET:
        return int(s.domains.lists[s.domains.start[site] + s.domains.size[site] - 1])
    start, block = first_block(s, site), s.lexicon.blocks[s.network.group[site]] - 1
    while not s.domains.bitsets[start + block]:
        block -= 1
    return int(block * 64 + highest(s.domains.bitsets[start + block]))


@kernel
def drop_below(s: State, site: int, floor: int) -> None:
    """Words are in order of score, so this cuts off a tail. The best word always stays."""
    group = s.network.group[site]
    first = s.lexicon.first[group]
    enqueue(s, site)
    if s.domains.form[site] != BITSET:
        while (
            s.lexicon.score[
                first + s.domains.lists[s.domains.start[site] + s.domains.size[site] - 1]
            ]
            < floor
        ):
            s.domains.size[site] -= 1
        return
    kept, dropped = 0, s.lexicon.words[group]
    while dropped - kept > 1:
        middle = (kept + dropped) >> 1
        if s.lexicon.score[first + middle] < floor:
            dropped = middle
        else:
            kept = middle
    source = first_block(s, site)
    start = writable_bitset(s, site)
    for block in range(s.lexicon.blocks[group]):
        bits = max(0, dropped - block * 64)
        mask = -1 if bits >= 64 else (1 << bits) - 1
        s.domains.bitsets[start + block] = s.domains.bitsets[source + block] & mask
    s.work += s.lexicon.blocks[group]


@kernel
def enforce_target(s: State) -> bool:
    ceiling = 0
    for site in range(s.network.sites):
        ceiling += s.lexicon.score[s.lexicon.first[s.network.group[site]] + best_word(s, site)]
    s.bound.ceiling = ceiling // s.bound.scale
    s.work += 6 * s.network.sites
    slack = ceiling - s.bound.target * s.bound.scale
    if slack < 0:
        s.log.cause = BOUND
        return False
    for site in range(s.network.sites):
        if s.domains.size[site] > 1:
            first = s.lexicon.first[s.network.group[site]]
            floor = s.lexicon.score[first + best_word(s, site)] - slack
            if s.lexicon.score[first + worst_word(s, site)] < floor:
                drop_below(s, site, floor)
    return True
