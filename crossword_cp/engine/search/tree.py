"""Depth-first search on an explicit stack, so that it can stop anywhere and resume."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.trail import undo
from crossword_cp.engine.jit.kernels import entry, inline, length, lowest
from crossword_cp.engine.jit.parts import I32, I64, U8, U32, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED, FAILED, FOUND, OUT_OF_ROOM, PAUSED, SPLIT, STUCK
from crossword_cp.engine.propagators.fixpoint import propagate
from crossword_cp.engine.propagators.needs import provider_cell
from crossword_cp.engine.propagators.queue import restrict
from crossword_cp.engine.propagators.weights import decay_weights
from crossword_cp.engine.search.branching import cheapest_cell, most_promising_letter
from crossword_cp.engine.search.log import BOUND, DEAD_END, FILL, forget_since_root, write
from crossword_cp.engine.search.regions import APART, JOINED, count_regions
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
    newest: int  # the frame of the latest decision
    shallowest: int  # of the frames that have had a second branch since `stuck_at` was set
    stuck_at: int  # `search` reports back at this number of failures
    nodes: int
    failures: int

    def __init__(self, network: Network, *, exhaustive: bool) -> None:
        self.allocate(
            network.cells + network.sites, "lane letters chosen untried domains_top trail_top"
        )
        self.exhaustive, self.assumed, self.stuck_at = exhaustive, network.givens, 2**62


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
    write(s.log, BOUND if s.values.is_on else FILL)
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
        tree.shallowest = min(tree.shallowest, frame)
    if not tree.exhaustive and untried != tree.letters[frame]:
        # "Any other letter" joins the parent node, which then chooses a cell afresh.
        chosen = untried
        saved_phase[lane] &= untried  # a remembered letter that failed is forgotten
        tree.depth -= 1
    elif untried & saved_phase[lane]:
        chosen = saved_phase[lane]
    elif tree.exhaustive and not s.values.is_on:
        chosen = untried & -untried
    else:
        chosen = most_promising_letter(s, lane, untried)
    tree.chosen[frame], tree.untried[frame] = chosen, untried & ~chosen
    if untried != chosen:
        write(s.log, lane * RADIX + lowest(chosen))
    tree.nodes, tree.newest = tree.nodes + 1, frame
    restrict(s, lane, chosen)
    break_symmetry(s, frame)
    tree.step = PROPAGATING


@inline
def note_failure(s: State) -> None:
    s.tree.failures += 1
    write(s.log, s.log.cause)
    s.log.cause = DEAD_END
    if not s.tree.exhaustive:
        decay_weights(s)
        if s.tree.depth and s.network.twin[s.tree.lane[s.tree.depth - 1]] < 0:
            # A letter that crosses nothing can fail only by taking a word that another site needs.
            site = s.network.site[s.tree.lane[s.tree.depth - 1]]
            s.branching.contested[s.network.group[site]] = 1


@inline
def lacks_room(s: State) -> bool:
    """For all that one more node can add."""
    return (
        s.domains.top + s.domains.margin > length(s.domains.lists)
        or s.trail.top + s.trail.margin > length(s.trail.saved)
        or 0 < length(s.log.entries) < s.log.top + 4
    )


@entry
def search(s: State, work: int, nodes: int) -> int:
    """Pauses after that much work, or once that many new nodes have been propagated."""
    tree, s.budget, last_node = s.tree, s.work + work, s.tree.nodes + nodes
    while True:
        if tree.step == PROPAGATING:
            outcome = propagate(s)
            if outcome >= PAUSED:
                return outcome
            tree.step = BRANCHING
            if outcome == FAILED:
                tree.step = RETREATING
                note_failure(s)
        if s.work > s.budget or tree.nodes >= last_node:
            return PAUSED
        if tree.step == BRANCHING:
            tree.step = RETREATING
            regions = count_regions(s)
            if regions == APART:
                return SPLIT
            if regions == JOINED:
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
        if lacks_room(s):
            return OUT_OF_ROOM
        if tree.failures >= tree.stuck_at and tree.depth > 1:
            return STUCK
        next_branch(s)


@entry
def restart(s: State) -> None:
    """Back to the root. What was refuted there stays refuted, and the weights are kept."""
    tree = s.tree
    undo(s, tree.trail_top[0], tree.domains_top[0])
    restrict(s, tree.lane[0], tree.chosen[0] | tree.untried[0])
    forget_since_root(s.log)
    tree.depth, tree.step = 0, PROPAGATING
