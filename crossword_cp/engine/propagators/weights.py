"""Failure weights, as in dom/wdeg: sites that caused recent dead ends are decided early."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.jit.kernels import entry, inline
from crossword_cp.engine.jit.parts import F64, I64, Part
from crossword_cp.engine.network import Network

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


DECAY = 1.001  # each failure weighs this much more than the one before
LEAST_WEIGHT = 0.02
FADED_SHARE = 0.05  # of the failures until the next restart, which the heaviest site keeps


class Weights(Part):
    of_site: F64
    failed_at: I64  # [site]: the number of failures when it last caused one
    increment: float
    lead: int  # 1: an exhaustive search goes where the failures are, above all else

    def __init__(self, network: Network) -> None:
        self.allocate(network.sites, "of_site failed_at")
        self.of_site[:] = self.increment = 1.0


@inline
def weigh_failure(s: State, site: int) -> None:
    s.weights.of_site[site] += s.weights.increment
    s.weights.failed_at[site] = s.tree.failures


@inline
def decay_weights(s: State) -> None:
    """Raising the increment is cheaper than lowering every weight."""
    weights = s.weights
    weights.increment *= DECAY
    if weights.increment > 1e6:
        for site in range(s.network.sites):
            weights.of_site[site] = max(weights.of_site[site] / weights.increment, LEAST_WEIGHT)
        weights.increment = 1.0


@entry
def fade_weights(s: State) -> None:
    """An exhaustive search forgets only when it restarts, so that it stays in one region."""
    weights, heaviest = s.weights.of_site, 0.0
    for site in range(s.network.sites):
        heaviest = max(heaviest, weights[site])
    for site in range(s.network.sites):
        weights[site] = (weights[site] / heaviest + LEAST_WEIGHT) * FADED_SHARE * s.restarts.gap
