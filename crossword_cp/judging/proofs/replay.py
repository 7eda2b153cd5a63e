"""Walks a proof's tree, and does at each leaf the reasoning that the leaf claims."""

import zlib
from pathlib import Path
from typing import Any

import numba
from numba.cpython.unsafe.numbers import trailing_zeros

from crossword_cp.judging.proofs.reasoning import (
    DEPTH,
    EPOCH,
    FILLS,
    IS_DEAD,
    LAST_CELL,
    NO_TARGET,
    STALE,
    TARGET,
    TOP,
    Walk,
    compiled,
    mark_stale,
    narrow,
    propagate,
)
from crossword_cp.judging.proofs.statement import BLOCKS, FACTS, PLACED, Statement

DEAD, SHORTAGE, BOUND, FILL = -1, -2, -3, -4  # steps; a split is its cell's number
NOTHING, HELD = -1, -2  # in place of an item


@compiled
def free_item(p: Statement, w: Walk, site: int) -> int:
    """What one of its words needs, if a copy is left; otherwise HELD. The others are wanted."""
    first = p.live_at[site]
    for block in p.live[first : first + p.state[site * FACTS + BLOCKS]]:
        bits = p.state[p.bits_at + first + block]
        while bits:
            word, bits = p.words_at[site] + 64 * block + trailing_zeros(bits), bits & (bits - 1)
            if p.items_at[word] == p.items_at[word + 1]:
                return NOTHING
            item = p.items[p.items_at[word]]
            if w.held[item] < p.state[p.stock_at + item]:
                return int(item)
            w.wanted_by[item] = site
    return HELD


@compiled
def can_serve(p: Statement, w: Walk, start: int) -> bool:
    """Match the site to a copy of a word, moving other sites to other words if need be."""
    sites, head, tail = len(w.stale), 0, 1
    for site in range(sites):
        w.parent[site] = -1
        if w.match[site] >= 0:
            w.wanted_by[w.match[site]] = -1
    w.queue[0] = w.parent[start] = start
    while head < tail:
        site, head = w.queue[head], head + 1
        item = free_item(p, w, site)
        if item != HELD:
            if item >= 0:
                w.held[item] += 1
            while site != start:
                item, w.match[site], site = w.match[site], item, w.parent[site]
            w.match[start] = item
            return True
        for other in range(sites):
            if w.parent[other] < 0 <= w.match[other] and w.wanted_by[w.match[other]] == site:
                w.parent[other], w.queue[tail], tail = site, other, tail + 1
    return False


@compiled
def is_short(p: Statement, w: Walk) -> bool:
    for site in range(len(w.stale)):
        w.match[site] = NOTHING
    site = 0
    while site < len(w.stale) and (p.state[site * FACTS + PLACED] or can_serve(p, w, site)):
        site += 1
    for item in w.match:
        if item >= 0:
            w.held[item] = 0
    return site < len(w.stale)


@compiled
def holds(p: Statement, w: Walk, leaf: int) -> bool:
    """At a node that is propagated."""
    if w.counters[IS_DEAD]:
        return leaf != FILL
    sites, placed = len(w.stale), 0
    for site in range(sites):
        placed += p.state[site * FACTS + PLACED]
    if leaf == SHORTAGE:
        return is_short(p, w)
    w.counters[FILLS] += leaf == FILL
    return bool(leaf == FILL and placed == sites and w.counters[TARGET] == NO_TARGET)


@compiled
def enter_second_half(p: Statement, w: Walk) -> None:
    """Of the last split."""
    counters = w.counters
    counters[DEPTH], counters[EPOCH] = counters[DEPTH] - 1, counters[EPOCH] + 1
    split = w.splits[counters[DEPTH]]
    while counters[TOP] > split[0]:
        counters[TOP] -= 1
        p.state[w.trail[counters[TOP], 0]] = w.trail[counters[TOP], 1]
    for site in w.stale[: counters[STALE]]:
        w.is_stale[site] = False
    counters[STALE], counters[IS_DEAD], counters[LAST_CELL] = 0, split[1], split[2]
    for at in range(p.masks_per_cell):
        narrow(p, w, split[2] * p.masks_per_cell + at, ~split[3 + at], -1)
    for site in p.sites_of[split[2] * p.masks_per_cell]:
        mark_stale(w, site)  # they may have been stale when the split was made


@compiled
def replay(p: Statement, w: Walk, lines: Any, steps: Any) -> int:
    """`lines` are rows of `steps`. Returns how many the trail had room for, or ~n if n fails."""
    counters = w.counters
    for line in range(len(lines)):
        if counters[TOP] + 2 * len(p.state) > len(w.trail):
            return line
        step = steps[lines[line]]
        if step[0] < 0 or step[0] != counters[LAST_CELL]:  # not between the letters of one cell
            propagate(p, w)
        if step[0] >= 0:
            split = w.splits[counters[DEPTH]]
            split[0], split[1], split[2] = counters[TOP], counters[IS_DEAD], step[0]
            counters[EPOCH] += 1
            for at in range(p.masks_per_cell):
                split[3 + at] = step[1 + at]
                narrow(p, w, step[0] * p.masks_per_cell + at, step[1 + at], -1)
            counters[DEPTH], counters[LAST_CELL] = counters[DEPTH] + 1, -1
        elif not holds(p, w, step[0]):
            return ~line
        elif counters[DEPTH]:
            enter_second_half(p, w)
    return len(lines)


def _cached(checksum: int) -> Any:
    """Numba's cache notices a change to this file or to a closure, and none to the other files."""

    def entry(p: Statement, w: Walk, lines: Any, steps: Any) -> int:
        return replay(p, w, lines, steps) + 0 * checksum

    return numba.njit(cache=True, _nrt=False)(entry)


cached_replay = _cached(
    zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
)
