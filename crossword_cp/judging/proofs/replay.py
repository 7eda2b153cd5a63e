"""Walks a proof's tree, and does at each leaf the reasoning that the leaf claims."""

import zlib
from pathlib import Path
from typing import Any

import numba
from numba.cpython.unsafe.numbers import trailing_zeros

from crossword_cp.judging.proofs.reasoning import (
    DEPTH,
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


@compiled
def can_serve(p: Statement, w: Walk, start: int) -> bool:
    """Match the site to a copy of a word, moving other sites to other words if need be."""
    sites, head, tail = len(w.stale), 0, 1
    for site in range(sites):
        w.parent[site] = -1
    w.queue[0] = w.parent[start] = start
    while head < tail:
        site, head = w.queue[head], head + 1
        first = p.live_at[site]
        for block in p.live[first : first + p.state[site * FACTS + BLOCKS]]:
            bits = p.state[p.bits_at + first + block]
            while bits:
                word, bits = p.words_at[site] + 64 * block + trailing_zeros(bits), bits & (bits - 1)
                item = p.items[p.items_at[word]] if p.items_at[word] < p.items_at[word + 1] else -2
                holders = 0
                for other in range(sites if item >= 0 else 0):
                    holders += w.match[other] == item
                    if w.match[other] == item and w.parent[other] < 0:
                        w.parent[other], w.queue[tail], tail = site, other, tail + 1
                if item < 0 or holders < p.state[p.stock_at + item]:
                    while site != start:
                        item, w.match[site], site = w.match[site], item, w.parent[site]
                    w.match[start] = item
                    return True
    return False


@compiled
def holds(p: Statement, w: Walk, leaf: int) -> bool:
    """At a node that is propagated."""
    if w.counters[IS_DEAD]:
        return leaf != FILL
    sites, placed = len(w.stale), 0
    for site in range(sites):
        placed += p.state[site * FACTS + PLACED]
        w.match[site] = -1
    for site in range(sites if leaf == SHORTAGE else 0):
        if not p.state[site * FACTS + PLACED] and not can_serve(p, w, site):
            return True
    w.counters[FILLS] += leaf == FILL
    return bool(leaf == FILL and placed == sites and w.counters[TARGET] == NO_TARGET)


@compiled
def enter_second_half(p: Statement, w: Walk) -> None:
    """Of the last split."""
    counters = w.counters
    counters[DEPTH] -= 1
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
    """`lines` are rows of `steps`. Returns the first whose reasoning fails, or -1."""
    counters = w.counters
    for line in range(len(lines)):
        step = steps[lines[line]]
        if step[0] < 0 or step[0] != counters[LAST_CELL]:  # not between the letters of one cell
            propagate(p, w)
        if step[0] >= 0:
            split = w.splits[counters[DEPTH]]
            split[0], split[1], split[2] = counters[TOP], counters[IS_DEAD], step[0]
            for at in range(p.masks_per_cell):
                split[3 + at] = step[1 + at]
                narrow(p, w, step[0] * p.masks_per_cell + at, step[1 + at], -1)
            counters[DEPTH], counters[LAST_CELL] = counters[DEPTH] + 1, -1
        elif not holds(p, w, step[0]):
            return line
        elif counters[DEPTH]:
            enter_second_half(p, w)
    return -1


def _cached(checksum: int) -> Any:
    """Numba's cache notices a change to this file or to a closure, and none to the other files."""

    def entry(p: Statement, w: Walk, lines: Any, steps: Any) -> int:
        return replay(p, w, lines, steps) + 0 * checksum

    return numba.njit(cache=True, _nrt=False)(entry)


cached_replay = _cached(
    zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
)
