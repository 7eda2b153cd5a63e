"""Pruning by score: every site at its best word must still reach the target."""

from crossword_cp.engine.kernels.bits import highest, lowest
from crossword_cp.engine.kernels.memory import inline, kernel
from crossword_cp.engine.kernels.queue import enqueue
from crossword_cp.engine.kernels.trail import writable_home
from crossword_cp.engine.state import BITSET, State


@inline
def best_word(s: State, site: int) -> int:
    if s.form[site] != BITSET:
        return int(s.arena[s.home[site]])
    home, block = s.home[site] >> 1, 0
    while not s.arena_blocks[home + block]:
        block += 1
    return int(block * 64 + lowest(s.arena_blocks[home + block]))


@inline
def worst_word(s: State, site: int) -> int:
    if s.form[site] != BITSET:
        return int(s.arena[s.home[site] + s.size[site] - 1])
    home, block = s.home[site] >> 1, s.group_blocks[s.site_group[site]] - 1
    while not s.arena_blocks[home + block]:
        block -= 1
    return int(block * 64 + highest(s.arena_blocks[home + block]))


@kernel
def drop_below(s: State, site: int, floor: int) -> None:
    """Words are in order of score, so this cuts off a tail. The best word always stays."""
    group = s.site_group[site]
    first = s.group_first[group]
    enqueue(s, site)
    if s.form[site] != BITSET:
        while s.score[first + s.arena[s.home[site] + s.size[site] - 1]] < floor:
            s.size[site] -= 1
        return
    kept, dropped = 0, s.group_words[group]
    while dropped - kept > 1:
        middle = (kept + dropped) >> 1
        if s.score[first + middle] < floor:
            dropped = middle
        else:
            kept = middle
    source = s.home[site] >> 1
    home = writable_home(s, site, 2 * s.group_blocks[group]) >> 1
    for block in range(s.group_blocks[group]):
        bits = max(0, dropped - block * 64)
        mask = -1 if bits >= 64 else (1 << bits) - 1
        s.arena_blocks[home + block] = s.arena_blocks[source + block] & mask
    s.work += s.group_blocks[group]


@kernel
def enforce_target(s: State) -> bool:
    ceiling = 0
    for site in range(s.sites):
        ceiling += s.score[s.group_first[s.site_group[site]] + best_word(s, site)]
    s.ceiling = ceiling
    s.work += 6 * s.sites
    slack = ceiling - s.target
    if slack < 0:
        return False
    for site in range(s.sites):
        if s.size[site] > 1:
            first = s.group_first[s.site_group[site]]
            floor = s.score[first + best_word(s, site)] - slack
            if s.score[first + worst_word(s, site)] < floor:
                drop_below(s, site, floor)
    return True
