"""Depth-first search on an explicit stack, so that it can stop anywhere and resume."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.trail import undo
from crossword_cp.engine.jit.kernels import entry, inline, length, lowest
from crossword_cp.engine.jit.parts import I32, I64, U8, U32, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED, FAILED, FOUND, OUT_OF_ROOM, PAUSED, SPLIT
from crossword_cp.engine.propagators.fixpoint import propagate
from crossword_cp.engine.propagators.needs import provider_cell
from crossword_cp.engine.propagators.queue import restrict
from crossword_cp.engine.search.branching import cheapest_cell, most_promising_letter
from crossword_cp.engine.search.log import BOUND, DEAD_END, FILL, forget_since_root, write
from crossword_cp.engine.search.regions import APART, JOINED, MULTIPLIED, split_regions
from crossword_cp.engine.search.restarts import is_stuck, note_failure, restart
from crossword_cp.engine.search.symmetry import break_symmetry, copies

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
    floor: int  # the search is exhausted when it is back at this depth
    step: int
    exhaustive: int  # 1: one branch per letter, smallest tree; 0: two-way, with restarts
    assumed: U32  # [cell]: the letters that `assume` leaves
    base_domains_top: int  # the node to which `rewind` returns
    base_trail_top: int
    nodes: int
    failures: int

    def __init__(self, network: Network, *, exhaustive: bool) -> None:
        self.allocate(
            network.cells + network.sites, "lane letters chosen untried domains_top trail_top"
        )
        self.exhaustive, self.assumed = exhaustive, network.givens


class Fills(Part):
    letters: U8  # [fill][cell]
    held: int
    room: int  # `search` returns at this many; 0 only counts
    count: int
    leaves: int  # nodes that added to the count

    def __init__(self, network: Network, batch: int) -> None:
        self.allocate(batch * network.cells, "letters")
        self.room = batch


@inline
def record_fill(s: State) -> None:
    fills, cells = s.fills, s.network.cells
    fills.count += max(1, copies(s))
    fills.leaves += 1
    write(s.log, BOUND if s.bound.is_on or s.values.is_on else FILL)
    if fills.held < fills.room:
        for cell in range(cells):
            letter = lowest(s.domains.allowed[s.network.cell_lane[cell]])
            fills.letters[fills.held * cells + cell] = letter
        fills.held += 1


@inline
def push_frame(s: State, lane: int) -> None:
    tree, frame = s.tree, s.tree.depth
    tree.depth += 1
    tree.lane[frame] = lane
    tree.letters[frame] = tree.untried[frame] = s.domains.allowed[lane]
    tree.domains_top[frame], tree.trail_top[frame] = s.domains.top, s.trail.top


@inline
def next_branch(s: State) -> None:
    """Leave the current node for the next branch of the deepest frame."""
    tree, frame, saved_phase = s.tree, s.tree.depth - 1, s.branching.saved_phase
    lane, untried = tree.lane[frame], tree.untried[frame]
    if not untried:
        tree.depth -= 1
        return
    undo(s, tree.trail_top[frame], tree.domains_top[frame])
    if not frame:  # all that lies behind is refuted for good
        s.log.kept = s.log.flushed + s.log.top
    if untried != tree.letters[frame]:
        s.restarts.shallowest = min(s.restarts.shallowest, frame)
    if not tree.exhaustive and untried != tree.letters[frame]:
        # "Any other letter" joins the parent node, which then chooses a cell afresh.
        chosen = untried
        saved_phase[lane] &= untried  # a remembered letter that failed is forgotten
        tree.depth -= 1
    elif untried & saved_phase[lane]:
        chosen = saved_phase[lane]
    elif tree.exhaustive and not (s.bound.is_on or s.values.is_on):
        chosen = untried & -untried
    else:
        chosen = most_promising_letter(s, lane, untried)
    tree.chosen[frame], tree.untried[frame] = chosen, untried & ~chosen
    if untried != chosen:
        write(s.log, lane * RADIX + lowest(chosen))
    tree.nodes += 1
    restrict(s, lane, chosen)
    break_symmetry(s, frame)
    tree.step = PROPAGATING


@inline
def may_split(s: State) -> bool:
    """Only where fills are plenty, and while looking in vain has cost little."""
    is_dense = 4 * s.fills.leaves > s.tree.nodes or s.tree.depth == 0
    return bool(s.regions.is_on and is_dense and 8 * s.regions.wasted <= s.work and copies(s))


@entry
def search(s: State) -> int:
    tree = s.tree
    while True:
        if tree.step == PROPAGATING:
            outcome = propagate(s)
            if outcome >= PAUSED:
                return outcome
            tree.step = BRANCHING
            if outcome == FAILED:
                tree.step = RETREATING
                note_failure(s)
                write(s.log, s.log.cause)
                s.log.cause = DEAD_END
        if s.work > s.budget:
            return PAUSED
        if tree.step == BRANCHING:
            tree.step = RETREATING
            regions = split_regions(s) if may_split(s) else JOINED
            if regions == APART:
                s.regions.product = copies(s)
                return SPLIT
            if regions == MULTIPLIED:
                s.fills.count += s.regions.product * copies(s)
                s.fills.leaves += 1
            else:
                lane = provider_cell(s) if s.needs.scarcest >= 0 else -1
                lane = lane if lane >= 0 else cheapest_cell(s)
                if lane >= 0:
                    push_frame(s, lane)

                else:
                    record_fill(s)
                    if 0 < s.fills.room == s.fills.held:
                        return FOUND
        if tree.depth == tree.floor:
            return EXHAUSTED
        if (
            s.domains.top + s.domains.margin > length(s.domains.lists)
            or s.trail.top + s.trail.margin > length(s.trail.saved)
            or 0 < length(s.log.entries) < s.log.top + 4
        ):
            return OUT_OF_ROOM
        if is_stuck(s):
            restart(s)
            forget_since_root(s.log)
            tree.step = PROPAGATING
        else:
            next_branch(s)
