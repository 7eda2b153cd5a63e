"""Saving sites before they change, and putting them back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.domains.stock import give_back
from crossword_cp.engine.domains.store import PLACED
from crossword_cp.engine.jit.kernels import VECTOR, inline, kernel, load, store
from crossword_cp.engine.jit.parts import I64, Part
from crossword_cp.engine.network import Network

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


HALF = VECTOR // 2  # trail entries that one vector takes
HEADER = 4  # entries for a site's number, form, size and start


class Trail(Part):
    saved: I64  # a stack of sites as they were
    top: int
    margin: int  # the most that one node can add
    epoch: int  # a new one for every node
    saved_in: I64  # [site]: the epoch in which it was last saved

    def __init__(self, network: Network) -> None:
        self.epoch, self.margin = 1, int(network.lane[-1]) + HEADER * network.sites
        self.allocate(network.sites, "saved_in")
        self.allocate(4 * self.margin, "saved")

    def make_room(self) -> None:
        if self.top + self.margin > len(self.saved):
            self.saved = np.resize(self.saved, 2 * (self.top + self.margin))


@inline
def save(s: State, site: int) -> None:
    """Push the site's masks and domain header, once per node."""
    if s.trail.saved_in[site] == s.trail.epoch:
        return
    s.trail.saved_in[site] = s.trail.epoch
    top, lane, end = s.trail.top, s.network.lane[site], s.network.lane[site + 1]
    while lane < end:
        store(s.trail.saved, top, load(s.domains.allowed, lane))
        store(s.trail.saved, top + HALF, load(s.domains.seen, lane))
        top += VECTOR
        lane += VECTOR
    s.trail.saved[top] = site
    s.trail.saved[top + 1] = s.domains.form[site]
    s.trail.saved[top + 2] = s.domains.size[site]
    s.trail.saved[top + 3] = s.domains.start[site]
    s.trail.top = top + HEADER


@kernel
def undo(s: State, trail_top: int, domains_top: int) -> None:
    top = s.trail.top
    while top > trail_top:
        top -= HEADER
        site = s.trail.saved[top]
        if s.domains.form[site] == PLACED and s.trail.saved[top + 1] != PLACED:
            give_back(s, site)
        s.domains.form[site] = s.trail.saved[top + 1]
        s.domains.size[site] = s.trail.saved[top + 2]
        s.domains.start[site] = s.trail.saved[top + 3]
        lane, first = s.network.lane[site + 1], s.network.lane[site]
        while lane > first:
            top -= VECTOR
            lane -= VECTOR
            store(s.domains.allowed, lane, load(s.trail.saved, top))
            store(s.domains.seen, lane, load(s.trail.saved, top + HALF))
    s.trail.top = top
    s.domains.top = domains_top
    s.trail.epoch += 1
