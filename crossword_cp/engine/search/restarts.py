"""When a search starts again from its root, and what it takes along."""

import numpy as np

from crossword_cp.engine.domains.store import PLACED
from crossword_cp.engine.propagators.weights import LEAST_WEIGHT
from crossword_cp.engine.search.tree import restart
from crossword_cp.engine.state import State

# The first gap, in failures, and how it grows. A refutation loses more by a restart.
FILLING_GAPS, REFUTING_GAPS = (100, 1.2), (8_000, 1.4)
HEADWAY = 10  # a refutation that has come back to one of so many first decisions is not stuck
FADED_SHARE = 0.05  # of the next gap; with more weight, old failures would outvote the new ones
RECENT_SHARE = 0.1  # of the last gap; the sites that failed within it are the troubled region
DAMPING_GROWTH = 3.0  # the harder a grid proves, the less its scores are allowed to matter


class Restarts:
    """An exhaustive search may restart only for as long as it has met no fill."""

    def __init__(self, state: State) -> None:
        self.state, self.is_refuting = state, state.tree.exhaustive
        self.gap, self.growth = REFUTING_GAPS if self.is_refuting else FILLING_GAPS
        self.headway = HEADWAY if self.is_refuting else 0
        if state.network.is_on("restarts"):
            state.tree.stuck_at = self.gap

    def consider(self) -> None:
        s = self.state
        if s.tree.shallowest >= self.headway:
            self.fade_weights() if self.is_refuting else self._save_phases()
            restart(s)
            self.gap = round(self.gap * self.growth)
            s.branching.score_damping = min(1e3, s.branching.score_damping * DAMPING_GROWTH)
        s.tree.shallowest, s.tree.stuck_at = s.network.cells, s.tree.failures + self.gap

    def fade_weights(self) -> None:
        """A refutation forgets only when it restarts, so that it stays in one region."""
        weights = self.state.weights.of_site
        weights[:] = (weights / weights.max() + LEAST_WEIGHT) * FADED_SHARE * self.gap

    def _save_phases(self) -> None:
        """Settled regions get their letters back next time, so only the troubled one costs work."""
        s, network = self.state, self.state.network
        lanes = network.cell_lane
        sites = network.site[np.stack([lanes, np.maximum(lanes, network.twin[lanes])])]
        settled = lanes[(s.domains.form[sites] == PLACED).all(axis=0)]
        s.branching.saved_phase[settled] = s.domains.allowed[settled]
        recent = s.tree.failures - RECENT_SHARE * self.gap
        s.branching.saved_phase[lanes[s.weights.failed_at[sites].max(axis=0) > recent]] = 0
