"""Walks a proof's tree, and does at each leaf the reasoning that the leaf claims.

Every change to `Statement.state` goes on a trail, so that the second half of a split can start
from what was known before the first.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numba

from crossword_cp.judging.proofs.statement import BEST, FACTS, PLACED, SIZE, WORST, Statement

F = TypeVar("F", bound=Callable[..., Any])
DEAD, SHORTAGE, BOUND, FILL = -1, -2, -3, -4  # steps; a split is its cell's number
TOP, DEPTH, IS_DEAD, FILLS, TARGET, LAST_CELL = range(6)  # the entries of `Walk.counters`
NO_TARGET = -(2**61)


class Walk(NamedTuple):
    counters: Any
    trail: Any  # [change]: a place in the state, and what was there
    splits: Any  # [depth]: the trail's top, whether the node was dead, the cell, and its letters
    stale: Any  # [site]: it has to be revised
    masks: Any  # scratch, as are the rest
    match: Any
    parent: Any
    queue: Any


def compiled(function: F) -> F:
    return cast(
        F, numba.njit(cache=True, _nrt=False, forceinline=True, error_model="numpy")(function)
    )


@compiled
def change(p: Statement, w: Walk, at: int, value: int) -> None:
    if p.state[at] != value:
        w.trail[w.counters[TOP], 0], w.trail[w.counters[TOP], 1] = at, p.state[at]
        w.counters[TOP] += 1
        p.state[at] = value


@compiled
def narrow(p: Statement, w: Walk, cell: int, block: int, letters: int) -> None:
    at = p.masks_at + cell * p.blocks + block
    if p.state[at] & ~letters:
        change(p, w, at, p.state[at] & letters)
        w.stale[p.sites_of[cell, 0]] = w.stale[p.sites_of[cell, 1]] = True


@compiled
def fits(p: Statement, site: int, word: int) -> bool:
    cells, letters = p.cells_at[site], p.letters_at[word]
    for position in range(p.cells_at[site + 1] - cells):
        letter, masks = (
            p.letters[letters + position],
            p.masks_at + p.cells[cells + position] * p.blocks,
        )
        if not p.state[masks + (letter >> 5)] >> (letter & 31) & 1:
            return False
    return True


@compiled
def revise(p: Statement, w: Walk, site: int, floor: int) -> bool:
    """Drop the words that break a cell, need a used-up item or score too little."""
    # Unsigned, since Numba would test every signed index for being negative.
    state, live, letters, scratch, index = p.state, p.live, p.letters, w.masks, numba.uint64
    first, cells, facts, blocks = p.live_at[site], p.cells_at[site], site * FACTS, p.blocks
    end, length = first + state[facts + SIZE], p.cells_at[site + 1] - cells
    at, best, worst, found, is_placed = (
        first,
        NO_TARGET,
        -NO_TARGET,
        length * blocks,
        state[facts + PLACED],
    )
    for position in range(length):
        for block in range(blocks):
            scratch[position * blocks + block] = state[
                p.masks_at + p.cells[cells + position] * blocks + block
            ]
            scratch[found + position * blocks + block] = 0
    while at < end:
        word, is_kept = live[index(at)], 1
        start, value = p.letters_at[index(word)], p.value[index(word)]
        for position in range(length):
            letter = letters[index(start + position)]
            is_kept &= scratch[index(position * blocks + (letter >> 5))] >> (letter & 31)
        if is_kept and not is_placed:
            for item in range(p.items_at[index(word)], p.items_at[index(word + 1)]):
                is_kept &= state[index(p.stock_at + p.items[index(item)])] > 0
        if not is_kept or value < floor:
            end -= 1
            live[index(at)], live[index(end)] = live[index(end)], word
            continue
        for position in range(length):
            letter = letters[index(start + position)]
            scratch[index(found + position * blocks + (letter >> 5))] |= 1 << (letter & 31)
        at, best, worst = at + 1, max(best, value), min(worst, value)
    if end == first:
        return False
    change(p, w, facts + SIZE, end - first)
    change(p, w, facts + BEST, best)
    change(p, w, facts + WORST, worst)
    for position in range(length):
        for block in range(blocks):
            narrow(
                p, w, p.cells[cells + position], block, scratch[found + position * blocks + block]
            )
    w.stale[site] = False
    if end - first == 1 and not is_placed:
        place(p, w, site, live[first])
    return True


@compiled
def place(p: Statement, w: Walk, site: int, word: int) -> None:
    change(p, w, site * FACTS + PLACED, 1)
    for item in range(p.items_at[word], p.items_at[word + 1]):
        change(p, w, p.stock_at + p.items[item], p.state[p.stock_at + p.items[item]] - 1)
    length = p.cells_at[site + 1] - p.cells_at[site]
    for other in range(len(w.stale)):
        is_alike = p.cells_at[other + 1] - p.cells_at[other] == length
        if not p.state[other * FACTS + PLACED]:
            w.stale[other] |= p.has_substrings or (is_alike and fits(p, other, word))


@compiled
def propagate(p: Statement, w: Walk) -> None:
    """Until nothing changes, or the node is dead."""
    sites, target = len(w.stale), w.counters[TARGET]
    while not w.counters[IS_DEAD]:
        chosen, slack = -1, -target
        for site in range(sites):
            slack += p.state[site * FACTS + BEST]
            if w.stale[site] and (chosen < 0 or p.state[site * FACTS] < p.state[chosen * FACTS]):
                chosen = site
        if chosen >= 0:
            w.counters[IS_DEAD] = not revise(p, w, chosen, NO_TARGET)
            continue
        # Every site at its best word must reach the target, and so must each word on its own.
        w.counters[IS_DEAD] = slack < 0
        for site in range(sites):
            floor = p.state[site * FACTS + BEST] - slack
            if chosen < 0 <= slack and p.state[site * FACTS + WORST] < floor:
                chosen = site
                w.counters[IS_DEAD] = not revise(p, w, site, floor)
        if chosen < 0:
            return


@compiled
def can_serve(p: Statement, w: Walk, start: int) -> bool:
    """Match the site to a copy of a word, moving other sites to other words if need be."""
    sites, head, tail = len(w.stale), 0, 1
    for site in range(sites):
        w.parent[site] = -1
    w.queue[0] = w.parent[start] = start
    while head < tail:
        site, head = w.queue[head], head + 1
        for at in range(p.live_at[site], p.live_at[site] + p.state[site * FACTS + SIZE]):
            word, holders = p.live[at], 0
            item = p.items[p.items_at[word]] if p.items_at[word] < p.items_at[word + 1] else -2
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
    propagate(p, w)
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
def replay(p: Statement, w: Walk, lines: Any, steps: Any) -> int:
    """`lines` are rows of `steps`. Returns the first whose reasoning fails, or -1."""
    counters, splits = w.counters, w.splits
    for at in range(len(lines)):
        step = steps[lines[at], 0]
        if step >= 0:
            if step != counters[LAST_CELL]:  # one letter after another of a cell needs it only once
                propagate(p, w)
            depth = counters[DEPTH]
            splits[depth, 0], splits[depth, 1], splits[depth, 2] = (
                counters[TOP],
                counters[IS_DEAD],
                step,
            )
            for block in range(p.blocks):
                splits[depth, 3 + block] = steps[lines[at], 1 + block]
                narrow(p, w, step, block, splits[depth, 3 + block])
            counters[DEPTH], counters[LAST_CELL] = depth + 1, -1
            continue
        if not holds(p, w, step):
            return at
        if counters[DEPTH]:  # on to the other half of the last split
            depth = counters[DEPTH] = counters[DEPTH] - 1
            while counters[TOP] > splits[depth, 0]:
                counters[TOP] -= 1
                p.state[w.trail[counters[TOP], 0]] = w.trail[counters[TOP], 1]
            cell = counters[LAST_CELL] = splits[depth, 2]
            for site in range(len(w.stale)):
                w.stale[site] = site == p.sites_of[cell, 0] or site == p.sites_of[cell, 1]
            counters[IS_DEAD] = splits[depth, 1]
            for block in range(p.blocks):
                narrow(p, w, cell, block, ~splits[depth, 3 + block])
    return -1
