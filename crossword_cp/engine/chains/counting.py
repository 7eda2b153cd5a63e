"""Counting a layered graph's paths: the transfer-matrix method."""

import numpy as np

from crossword_cp.engine.chains.layers import TooWideError, layers
from crossword_cp.engine.network import Network
from crossword_cp.engine.search.searcher import Searcher

MOST_ARCS = 2_000_000  # of a layer, which then takes half a second and 150 MB


def count_paths(network: Network) -> int | None:
    """The number of fills, or None if the grid is too wide or its sites compete for words."""
    if np.any(network.uses_up & (np.diff(network.members_at) > 1)) or network.resources:
        return None
    root, paths = Searcher(network), np.ones(1, object)
    root.settle(network.run.tick)
    try:
        for layer in layers(root, MOST_ARCS):
            network.run.tick()
            words = np.diff(layer.kinds_at)[layer.kind]
            paths = np.add.reduceat(paths[layer.source] * words, layer.arcs_at[:-1])
    except TooWideError:
        return None
    return int(paths.sum())
