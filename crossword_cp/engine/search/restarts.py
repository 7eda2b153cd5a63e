"""Learning from failures, and starting again with what was learnt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.domains.store import PLACED
from crossword_cp.engine.domains.trail import undo
from crossword_cp.engine.jit.kernels import inline
from crossword_cp.engine.jit.parts import Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import restrict
from crossword_cp.engine.propagators.weights import decay_weights, fade_weights

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


HEADWAY = 10  # frames
# The first gap, in failures, and how it grows.
FILLING_GAPS, REFUTING_GAPS = (100, 1.2), (8_000, 1.4)
DAMPING_GROWTH = 3.0  # the harder a grid proves, the less its scores are allowed to matter
RECENT_SHARE = 0.1  # of the failures since the last restart


class Restarts(Part):
    is_on: int
    due: int  # at this number of failures
    gap: float
    growth: float
    shallowest: int  # of the frames that have had a new branch since the last look
    headway: int  # a search that comes back to one of so many first frames is not stuck

    def __init__(self, network: Network, *, exhaustive: bool) -> None:
        """An exhaustive search may restart only for as long as it has met no fill."""
        self.is_on = network.is_on("restarts") and not exhaustive
        self.due, self.growth = REFUTING_GAPS if exhaustive else FILLING_GAPS
        self.gap, self.headway = self.due, HEADWAY * exhaustive


@inline
def note_failure(s: State) -> None:
    s.tree.failures += 1
    if not s.tree.exhaustive:
        decay_weights(s)
        if s.tree.depth and s.network.twin[s.tree.lane[s.tree.depth - 1]] < 0:
            # A letter that crosses nothing can fail only by taking a word that another site needs.
            s.branching.contested[
                s.network.group[s.network.site[s.tree.lane[s.tree.depth - 1]]]
            ] = 1


@inline
def save_phases(s: State) -> None:
    """Settled regions get their letters back next time, so only the troubled one costs work."""
    recent = s.tree.failures - RECENT_SHARE * s.restarts.gap
    for cell in range(s.network.cells):
        lane = s.network.cell_lane[cell]
        site = s.network.site[lane]
        other = s.network.site[s.network.twin[lane]] if s.network.twin[lane] >= 0 else site
        if max(s.weights.failed_at[site], s.weights.failed_at[other]) > recent:
            s.branching.saved_phase[lane] = 0
        elif s.domains.form[site] == PLACED and s.domains.form[other] == PLACED:
            s.branching.saved_phase[lane] = s.domains.allowed[lane]


@inline
def is_stuck(s: State) -> bool:
    restarts = s.restarts
    if not restarts.is_on or s.tree.failures < restarts.due or s.tree.depth < 2:
        return False
    shallowest, restarts.shallowest = restarts.shallowest, s.tree.depth
    restarts.due = s.tree.failures + int(restarts.gap)
    return shallowest >= restarts.headway


@inline
def restart(s: State) -> None:
    """Back to the root. What was refuted there stays refuted, and the weights are kept."""
    tree = s.tree
    if tree.exhaustive:
        fade_weights(s)
    else:
        save_phases(s)
    undo(s, tree.trail_top[0], tree.domains_top[0])
    restrict(s, tree.lane[0], tree.chosen[0] | tree.untried[0])
    tree.depth = 0
    s.restarts.gap *= s.restarts.growth
    s.restarts.due = s.tree.failures + int(s.restarts.gap)
    s.branching.score_damping = min(1000.0, s.branching.score_damping * DAMPING_GROWTH)
