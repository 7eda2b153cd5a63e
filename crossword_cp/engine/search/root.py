"""Laying out the root of a search, and going back to it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.trail import undo
from crossword_cp.engine.jit.kernels import entry
from crossword_cp.engine.propagators.queue import clear_queue, enqueue, restrict
from crossword_cp.engine.search.tree import BRANCHING, PROPAGATING

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


@entry
def assume(s: State) -> None:
    for cell in range(s.network.cells):
        restrict(s, s.network.cell_lane[cell], s.tree.assumed[cell])
    s.tree.step = PROPAGATING


@entry
def open_root(s: State) -> None:
    """Each cell gets the letters that the words of its sites have there."""
    lexicon, network, allowed = s.lexicon, s.network, s.domains.allowed
    for site in range(network.sites):
        group = network.group[site]
        for position in range(lexicon.width[group]):
            letters = 1  # padding lanes hold letter 0 in every word
            if position < lexicon.lanes[group]:
                letters, shares = 0, lexicon.shares_at[group] + position * RADIX
                for letter in range(RADIX):
                    letters |= (lexicon.share[shares + letter] > 0) << letter
            lane = network.lane[site] + position
            allowed[lane] = s.domains.seen[lane] = letters
        enqueue(s, site)
    for cell in range(network.cells):
        lane = network.cell_lane[cell]
        if network.twin[lane] >= 0:
            restrict(s, lane, allowed[lane] & allowed[network.twin[lane]])
    assume(s)


@entry
def rewind(s: State) -> None:
    clear_queue(s)
    undo(s, s.tree.base_trail_top, s.tree.base_domains_top)
    s.tree.depth = s.tree.floor = 0
    assume(s)


@entry
def reopen(s: State) -> None:
    """Back to the node in the frame at the floor, to search another of its regions."""
    tree = s.tree
    undo(s, tree.trail_top[tree.floor - 1], tree.domains_top[tree.floor - 1])
    tree.step = BRANCHING
