"""Learning from failures, and starting again with what was learnt."""

from crossword_cp.engine.kernels.memory import inline
from crossword_cp.engine.kernels.trail import undo
from crossword_cp.engine.state import BRANCHING, PLACED, State

FORGETTING = 1.001  # each failure weighs this much more than the one before
LEAST_BLAME = 0.02
GAP_GROWTH = 1.2
BLINDNESS_GROWTH = 3.0  # the harder a grid proves, the less its scores are allowed to matter
RECENT_SHARE = 0.1  # of the failures since the last restart


@inline
def note_failure(s: State) -> None:
    s.failures += 1
    if not s.exhaustive:
        s.bump *= FORGETTING  # cheaper than letting all earlier blame decay
        if s.depth and s.twin[s.frame_lane[s.depth - 1]] < 0:
            # A letter that crosses nothing can fail only by taking a word that another site needs.
            s.contested[s.site_group[s.lane_site[s.frame_lane[s.depth - 1]]]] = 1
    if s.bump > 1e6:
        for site in range(s.sites):
            s.blame[site] = max(s.blame[site] / s.bump, LEAST_BLAME)
        s.bump = 1.0


@inline
def remember_settled_regions(s: State) -> None:
    """Their letters are tried first next time, so only the troubled region costs work again."""
    recent = s.failures - RECENT_SHARE * s.restart_gap
    for cell in range(s.cells):
        lane = s.cell_lane[cell]
        site = s.lane_site[lane]
        other = s.lane_site[s.twin[lane]] if s.twin[lane] >= 0 else site
        if max(s.failed_at[site], s.failed_at[other]) > recent:
            s.guide[lane] = 0
        elif s.form[site] == PLACED and s.form[other] == PLACED:
            s.guide[lane] = s.allowed[lane]


@inline
def restart(s: State) -> None:
    """Back to the root. What was refuted there stays refuted, and blame is kept."""
    remember_settled_regions(s)
    undo(s, s.frame_trail[0], s.frame_arena[0])
    s.depth = 0
    s.phase = BRANCHING
    s.restart_gap *= GAP_GROWTH
    s.restart_at = s.failures + int(s.restart_gap)
    s.blindness = min(1000.0, s.blindness * BLINDNESS_GROWTH)
