"""Saving sites before they change, and putting them back."""

from crossword_cp.engine.kernels.bits import load, store
from crossword_cp.engine.kernels.memory import inline, kernel
from crossword_cp.engine.state import PLACED, VECTOR, State

HALF = VECTOR // 2  # trail entries that one vector takes


@inline
def save(s: State, site: int) -> None:
    """Push the site's masks and domain header, once per node."""
    if s.saved_in[site] == s.epoch:
        return
    s.saved_in[site] = s.epoch
    top, lane, end = s.trail_top, s.site_lane[site], s.site_lane[site + 1]
    while lane < end:
        store(s.trail, top, load(s.allowed, lane))
        store(s.trail, top + HALF, load(s.seen, lane))
        top += VECTOR
        lane += VECTOR
    s.trail[top] = site
    s.trail[top + 1] = s.form[site]
    s.trail[top + 2] = s.size[site]
    s.trail[top + 3] = s.home[site]
    s.trail_top = top + 4


@kernel
def undo(s: State, trail_top: int, arena_top: int) -> None:
    top = s.trail_top
    while top > trail_top:
        top -= 4
        site = s.trail[top]
        if s.form[site] == PLACED and s.trail[top + 1] != PLACED:
            group = s.site_group[site]
            s.uses_left[s.group_first[group] + s.arena[s.home[site]]] += 1
            s.placed[group] -= 1
        s.form[site] = s.trail[top + 1]
        s.size[site] = s.trail[top + 2]
        s.home[site] = s.trail[top + 3]
        lane, first = s.site_lane[site + 1], s.site_lane[site]
        while lane > first:
            top -= VECTOR
            lane -= VECTOR
            store(s.allowed, lane, load(s.trail, top))
            store(s.seen, lane, load(s.trail, top + HALF))
    s.trail_top = top
    s.arena_top = arena_top
    s.epoch += 1


@inline
def claim(s: State, entries: int) -> int:
    """Room on top of the arena, aligned for vectors."""
    home = s.arena_top
    s.arena_top = (home + entries + VECTOR - 1) & -VECTOR
    return home


@inline
def writable_home(s: State, site: int, entries: int) -> int:
    """Where to write the site's narrowed domain: in place, if this node already copied it."""
    if s.copied_in[site] != s.epoch:
        s.copied_in[site] = s.epoch
        s.home[site] = claim(s, entries)
    return int(s.home[site])
