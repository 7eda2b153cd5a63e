"""Depth-first search on an explicit stack, so that it can stop anywhere and resume."""

from crossword_cp.engine.kernels.bits import lowest
from crossword_cp.engine.kernels.branch import cheapest_cell, most_promising_letter
from crossword_cp.engine.kernels.memory import inline, kernel, length
from crossword_cp.engine.kernels.propagate import propagate
from crossword_cp.engine.kernels.queue import restrict
from crossword_cp.engine.kernels.restarts import note_failure, restart
from crossword_cp.engine.kernels.trail import undo
from crossword_cp.engine.state import (
    BRANCHING,
    CRAMPED,
    DONE,
    EXHAUSTED,
    FOUND,
    PAUSED,
    PROPAGATING,
    RETREATING,
    State,
)


@inline
def record_fill(s: State) -> None:
    s.count += 1
    if s.fills_held < s.fills_room:
        for cell in range(s.cells):
            s.fills[s.fills_held * s.cells + cell] = lowest(s.allowed[s.cell_lane[cell]])
        s.fills_held += 1


@inline
def push_frame(s: State, lane: int) -> None:
    frame = s.depth
    s.depth += 1
    s.frame_lane[frame] = lane
    s.frame_letters[frame] = s.frame_untried[frame] = s.allowed[lane]
    s.frame_arena[frame], s.frame_trail[frame] = s.arena_top, s.trail_top


@inline
def next_branch(s: State) -> None:
    """Leave the current node for the next branch of the deepest frame."""
    frame = s.depth - 1
    lane, untried = s.frame_lane[frame], s.frame_untried[frame]
    if not untried:
        s.depth -= 1
        return
    undo(s, s.frame_trail[frame], s.frame_arena[frame])
    if not s.exhaustive and untried != s.frame_letters[frame]:
        # "Any other letter" joins the parent node, which then chooses a cell afresh.
        chosen = untried
        s.guide[lane] &= untried  # a remembered letter that failed is forgotten
        s.depth -= 1
    elif untried & s.guide[lane]:
        chosen = s.guide[lane]
    elif s.exhaustive and not s.optimising:
        chosen = untried & -untried
    else:
        chosen = most_promising_letter(s, lane, untried)
    s.frame_chosen[frame], s.frame_untried[frame] = chosen, untried & ~chosen
    s.nodes += 1
    restrict(s, lane, chosen)
    s.phase = PROPAGATING


@kernel
def search(s: State) -> int:
    while True:
        if s.phase == PROPAGATING:
            outcome = propagate(s)
            if outcome == PAUSED:
                return PAUSED
            if outcome == DONE:
                s.phase = BRANCHING
            else:
                s.phase = RETREATING
                note_failure(s)
        if s.work > s.budget:
            return PAUSED
        if s.phase == BRANCHING:
            s.phase = RETREATING
            lane = cheapest_cell(s)
            if lane >= 0:
                push_frame(s, lane)
            else:
                record_fill(s)
                if 0 < s.fills_room == s.fills_held:
                    return FOUND
        if s.depth == 0:
            return EXHAUSTED
        if s.arena_top + s.arena_margin > length(s.arena):
            return CRAMPED
        if s.trail_top + s.trail_margin > length(s.trail):
            return CRAMPED
        if not s.exhaustive and s.failures >= s.restart_at and s.depth > 1:
            restart(s)
        else:
            next_branch(s)
