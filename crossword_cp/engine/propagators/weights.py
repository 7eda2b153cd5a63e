"""Failure weights, as in dom/wdeg: sites that caused recent dead ends are decided early."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.jit.kernels import inline
from crossword_cp.engine.jit.parts import F64, I64, Part
from crossword_cp.engine.network import Network

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


DECAY = 1.001  # each failure weighs this much more than the one before
LEAST_WEIGHT = 0.02  # so that sites with no recent failure are still told apart by their size


class Weights(Part):
    of_site: F64
    failed_at: I64  # [site]: the number of failures when it last caused one
    increment: float
    last_failed: int  # a site
    come_first: int  # 1: an exhaustive search goes where the failures are, above all else

    def __init__(self, network: Network) -> None:
        self.allocate(network.sites, "of_site failed_at")
        self.of_site[:] = self.increment = 1.0


@inline
def weigh_failure(s: State, site: int) -> None:
    s.weights.of_site[site] += s.weights.increment
    s.weights.failed_at[site], s.weights.last_failed = s.tree.failures, site


@inline
def decay_weights(s: State) -> None:
    """Raising the increment is cheaper than lowering every weight."""
    weights = s.weights
    weights.increment *= DECAY
    if weights.increment > 1e6:
        for site in range(s.network.sites):
            weights.of_site[site] = max(weights.of_site[site] / weights.increment, LEAST_WEIGHT)
        weights.increment = 1.0
