"""A count or a list in portions, between which all that is left can be stored or sent away."""

from typing import Any, NamedTuple

import numpy as np

from crossword_cp.engine.network import Network
from crossword_cp.engine.search.subtrees import Subtree
from crossword_cp.engine.tasks.all_fills import Census
from crossword_cp.model.grid import Fill
from crossword_cp.model.run import Run

MOST_FILLS = 50_000  # in one portion


class Piece(NamedTuple):
    """A restricted problem. Each of its fills counts `weight` times."""

    letters: list[tuple[int, int, str]]  # a row, a column, and what that cell may take
    weight: int = 1
    share: float = 1.0  # of the whole search, at a guess


class Portion(NamedTuple):
    found: int
    fills: list[Fill]  # all of them for a list; for a count, the first of all
    left: list[Piece]
    nodes: int
    failures: int


def search_portion(
    network: Network, run: Run, pieces: list[Piece], seconds: float, *, has_fill: bool
) -> Portion:
    """`run` is used for this portion alone."""
    if network.starved or not (census := Census(network, run)).is_alive:
        return Portion(0, [], [], 0, 0)
    census.has_shown = has_fill and not census.is_listing
    census.waiting = [_subtree(network, piece) for piece in pieces]
    fills: list[Fill] = []
    for batch in census.explore(seconds):
        fills += network.decode(batch)
        if len(fills) > MOST_FILLS:
            census.until = 0
    left = [_piece(network, subtree) for subtree in census.remaining()]
    return Portion(census.count, fills, left, run.nodes, run.failures)


def _subtree(network: Network, piece: Piece) -> Subtree:
    alphabet, masks = network.lexicon.alphabet, network.givens.copy()
    number = {cell: at for at, cell in enumerate(network.places)}
    for row, col, letters in piece.letters:
        masks.reshape(-1, alphabet.digits)[number[row, col]] &= np.array(
            alphabet.masks(letters), np.uint32
        )
    return Subtree(masks, piece.share, piece.weight)


def _piece(network: Network, subtree: Subtree) -> Piece:
    alphabet = network.lexicon.alphabet
    masks = subtree.masks.reshape(-1, alphabet.digits)
    changed = np.unique(np.flatnonzero(subtree.masks != network.givens) // alphabet.digits)
    letters: Any = [(*network.places[at], alphabet.within(masks[at])) for at in changed.tolist()]
    return Piece(letters, subtree.weight, subtree.share)
