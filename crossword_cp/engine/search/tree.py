"""Depth-first search on an explicit stack, so that it can stop anywhere and resume."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.domains.trail import undo
from crossword_cp.engine.jit.kernels import entry, inline, length, lowest
from crossword_cp.engine.jit.parts import I32, I64, U8, U32, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import DONE, EXHAUSTED, FOUND, OUT_OF_ROOM, PAUSED
from crossword_cp.engine.propagators.fixpoint import propagate
from crossword_cp.engine.propagators.queue import restrict
from crossword_cp.engine.search.branching import cheapest_cell, most_promising_letter
from crossword_cp.engine.search.restarts import note_failure, restart

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


PROPAGATING, BRANCHING, RETREATING = range(3)  # what the search does next


class Tree(Part):
    """The path from the root, with a frame for each decision."""

    lane: I32  # [frame]: the cell that is decided
    letters: U32  # [frame]: those that it had
    chosen: U32
    untried: U32
    domains_top: I64  # [frame]: what to undo to
    trail_top: I64
    depth: int
    step: int
    exhaustive: int  # 1: one branch per letter, smallest tree; 0: two-way, with restarts
    assumed: U32  # [cell]: the letters that `assume` leaves
    base_domains_top: int  # the node to which `rewind` returns
    base_trail_top: int
    nodes: int
    failures: int

    def __init__(self, network: Network, *, exhaustive: bool) -> None:
        self.allocate(network.cells, "lane letters chosen untried domains_top trail_top")
        self.exhaustive, self.assumed = exhaustive, network.givens


class Fills(Part):
    letters: U8  # [fill][cell]
    held: int
    room: int  # `search` returns at this many; 0 only counts
    count: int

    def __init__(self, network: Network, batch: int) -> None:
        self.allocate(batch * network.cells, "letters")
        self.room = batch


@inline
def record_fill(s: State) -> None:
    s.fills.count += 1
    if s.fills.held < s.fills.room:
        for cell in range(s.network.cells):
            s.fills.letters[s.fills.held * s.network.cells + cell] = lowest(
                s.domains.allowed[s.network.cell_lane[cell]]
            )
        s.fills.held += 1


@inline
def push_frame(s: State, lane: int) -> None:
    frame = s.tree.depth
    s.tree.depth += 1
    s.tree.lane[frame] = lane
    s.tree.letters[frame] = s.tree.untried[frame] = s.domains.allowed[lane]
    s.tree.domains_top[frame], s.tree.trail_top[frame] = s.domains.top, s.trail.top


@inline
def next_branch(s: State) -> None:
    """Leave the current node for the next branch of the deepest frame."""
    frame = s.tree.depth - 1
    lane, untried = s.tree.lane[frame], s.tree.untried[frame]
    if not untried:
        s.tree.depth -= 1
        return
    undo(s, s.tree.trail_top[frame], s.tree.domains_top[frame])
    if not s.tree.exhaustive and untried != s.tree.letters[frame]:
        # "Any other letter" joins the parent node, which then chooses a cell afresh.
        chosen = untried
        s.branching.saved_phase[lane] &= untried  # a remembered letter that failed is forgotten
        s.tree.depth -= 1
    elif untried & s.branching.saved_phase[lane]:
        chosen = s.branching.saved_phase[lane]
    elif s.tree.exhaustive and not (s.bound.is_on or s.values.is_on):
        chosen = untried & -untried
    else:
        chosen = most_promising_letter(s, lane, untried)
    s.tree.chosen[frame], s.tree.untried[frame] = chosen, untried & ~chosen
    s.tree.nodes += 1
    restrict(s, lane, chosen)
    s.tree.step = PROPAGATING


@entry
def search(s: State) -> int:
    while True:
        if s.tree.step == PROPAGATING:
            outcome = propagate(s)
            if outcome == PAUSED:
                return PAUSED
            if outcome == DONE:
                s.tree.step = BRANCHING
            else:
                s.tree.step = RETREATING
                note_failure(s)
        if s.work > s.budget:
            return PAUSED
        if s.tree.step == BRANCHING:
            s.tree.step = RETREATING
            lane = cheapest_cell(s)
            if lane >= 0:
                push_frame(s, lane)
            else:
                record_fill(s)
                if 0 < s.fills.room == s.fills.held:
                    return FOUND
        if s.tree.depth == 0:
            return EXHAUSTED
        if s.domains.top + s.domains.margin > length(s.domains.lists):
            return OUT_OF_ROOM
        if s.trail.top + s.trail.margin > length(s.trail.saved):
            return OUT_OF_ROOM
        if not s.tree.exhaustive and s.tree.failures >= s.restarts.due and s.tree.depth > 1:
            restart(s)
            s.tree.step = BRANCHING
        else:
            next_branch(s)
