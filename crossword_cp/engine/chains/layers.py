"""A grid as a layered graph, whose paths are its fills if words may repeat.

The sites are taken in order. The boundary is the open cells that the sites so far share with those
to come, and a state is the letters on it. What can follow depends on the state alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crossword_cp.engine.jit.parts import I64, offsets
from crossword_cp.engine.search.searcher import Searcher

LETTER_BITS = 5
WIDEST = 12  # cells of a boundary, so that a state is one 64-bit number


class TooWideError(Exception):
    pass


class Layer(NamedTuple):
    """One site. Its words are of one kind if they agree on all its open crossed cells."""

    site: int
    words: I64  # the live ones, by kind
    kinds_at: I64  # [kind]: where it starts in `words`; one more entry ends the last
    source: I64  # [arc]: the state before it
    kind: I64  # [arc]
    arcs_at: I64  # [state after]: where its arcs start; likewise


def _order(crossed: list[dict[int, int]]) -> Iterator[int]:
    """Each time the site that widens the boundary least."""
    sites_at: dict[int, set[int]] = {}
    for site, cells in enumerate(crossed):
        for cell in cells:
            sites_at.setdefault(cell, set()).add(site)
    left = dict.fromkeys(sorted(range(len(crossed)), key=lambda site: len(crossed[site])))
    boundary: set[int] = set()
    while left:
        near = [site for cell in sorted(boundary) for site in sites_at[cell] if site in left]
        site = min(near or [next(iter(left))], key=lambda at: len(boundary ^ crossed[at].keys()))
        boundary ^= crossed[site].keys()
        if len(boundary) > WIDEST:
            raise TooWideError
        del left[site]
        yield site


def _packed(letters: I64) -> I64:
    return np.asarray(letters @ (1 << LETTER_BITS * np.arange(letters.shape[1])))


def _grouped(keys: I64) -> tuple[I64, I64]:
    """The order that sorts them, and where each run of equal ones starts."""
    order = np.argsort(keys, kind="stable")
    return order, np.append(np.flatnonzero(np.diff(keys[order], prepend=-1)), len(keys))


def layers(root: Searcher, most_arcs: int) -> Iterator[Layer]:
    """Of a search at a fixpoint. Raises TooWideError if a layer would have more arcs."""
    network, allowed = root.network, root.state.domains.allowed
    is_open = (network.twin >= 0) & (np.bitwise_count(allowed) > 1)
    crossed: list[dict[int, int]] = [{} for _ in range(network.sites)]  # by cell: its position
    for lane in np.flatnonzero(is_open).tolist():
        site = network.site.item(lane)
        crossed[site][min(lane, network.twin.item(lane))] = lane - network.lane.item(site)
    boundary, states = list[int](), np.zeros((1, 0), np.int64)  # [state][cell]
    for site in list(_order(crossed)):
        old = [cell for cell in boundary if cell in crossed[site]]
        new = [cell for cell in crossed[site] if cell not in old]
        words = root.words(site).astype(np.int64)
        spelled = network.lexicon.spellings(network.group[site])[words].astype(np.int64)
        met, made = (spelled[:, [crossed[site][cell] for cell in each]] for each in (old, new))
        order, kinds_at = _grouped(
            np.unique(_packed(met), return_inverse=True)[1] * len(words)
            + np.unique(_packed(made), return_inverse=True)[1]
        )
        met, made = _packed(met[order[kinds_at[:-1]]]), made[order[kinds_at[:-1]]]
        wanted = _packed(states[:, list(map(boundary.index, old))])
        first = np.searchsorted(met, wanted)
        fitting = np.searchsorted(met, wanted, side="right") - first
        if fitting.sum() > most_arcs:
            raise TooWideError
        source = np.repeat(np.arange(len(states)), fitting)
        kind = np.arange(len(source)) + (first - offsets(fitting)[:-1])[source]
        kept = [at for at, cell in enumerate(boundary) if cell not in old]
        after = _packed(states[:, kept])[source] | _packed(made)[kind] << LETTER_BITS * len(kept)
        arcs, arcs_at = _grouped(after)
        boundary = [boundary[at] for at in kept] + new
        states = after[arcs[arcs_at[:-1]], None] >> LETTER_BITS * np.arange(len(boundary)) & 31
        yield Layer(site, words[order], kinds_at, source[arcs], kind[arcs], arcs_at)
