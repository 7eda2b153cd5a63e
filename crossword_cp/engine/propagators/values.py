"""Pruning by score: every site at its best word must still reach the target.

A word's value may depend on its site. It does under letter values, if only some cells are crossed,
and once `dual` has moved score between sites.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.domains.bitsets import convert_to_list
from crossword_cp.engine.domains.store import BITSET, first_block, is_live, writable_list
from crossword_cp.engine.jit.kernels import inline, kernel
from crossword_cp.engine.jit.parts import I32, I64, Part, offsets
from crossword_cp.engine.lexicon import letter_worth
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import enqueue
from crossword_cp.engine.search.log import BOUND

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


SCALE = 64  # fine enough for the halves that `dual` moves


class Values(Part):
    is_on: int
    value: I64  # [site][word], in `scale` parts of a point
    ranked: I32  # [site][rank]: the words by falling value
    first: I64  # [site]: where it starts in those two. Sites that are alike may share
    scale: int
    best: I64  # [site]: scratch
    worst: I64
    target: int  # the least total score that is of interest
    ceiling: int  # the highest total that the current node allows


def site_values(network: Network, *, are_shared: bool = True) -> Values:
    """Each of a cell's two sites gets half of its letter's value. Alike sites may share a table."""
    lexicon, values = network.lexicon, Values()
    tables: dict[object, I64] = {}
    keys = []
    for group, lane in zip(network.group.tolist(), network.lane.tolist(), strict=False):
        halves = 1 + (network.twin[lane : lane + lexicon.lanes[group] : lexicon.digits] < 0)
        keys.append((group, halves.tobytes()))
        if keys[-1] in tables:
            continue
        tables[keys[-1]] = lexicon.score[lexicon.words_of(group)].astype(np.int64) * SCALE
        if network.problem.letter_values is not None:
            points = lexicon.alphabet.decode(lexicon.spellings(group))
            tables[keys[-1]] = letter_worth(network.problem, points) @ halves * (SCALE // 2)
    if not are_shared:
        tables, keys = dict(enumerate(map(tables.__getitem__, keys))), list(range(len(keys)))  # type: ignore[arg-type]
    starts = dict(zip(tables, offsets(list(map(len, tables.values()))), strict=False))
    values.is_on, values.scale, values.first = True, SCALE, np.array([starts[key] for key in keys])
    values.value = np.concatenate([np.zeros(0, np.int64), *tables.values()])
    if are_shared:
        rank(values)
    return values


def rank(values: Values) -> None:
    tables = np.split(values.value, np.unique(values.first)[1:])
    values.ranked = np.concatenate([np.argsort(-table).astype(np.int32) for table in tables])


@inline
def find_extremes(s: State, site: int) -> None:
    values, domains, first = s.values, s.domains, s.values.first[site]
    if domains.form[site] == BITSET:
        block, top = first_block(s, site), first
        while not is_live(s, block, values.ranked[top]):
            top += 1
        values.best[site] = values.worst[site] = values.value[first + values.ranked[top]]
        s.work += 4 + top - first
        return
    best, worst = -(1 << 62), 1 << 62
    for at in range(domains.start[site], domains.start[site] + domains.size[site]):
        value = values.value[first + domains.lists[at]]
        best, worst = max(best, value), min(worst, value)
    values.best[site], values.worst[site] = best, worst
    s.work += 4 + domains.size[site]


@kernel
def keep_from(s: State, site: int, floor: int) -> None:
    values, domains, first = s.values, s.domains, s.values.first[site]
    if domains.form[site] == BITSET:
        # Only if that makes a list of it, since anything less would not repay the pass.
        group = s.network.group[site]
        reach = s.lexicon.words[group] * s.network.list_limit[group] // domains.size[site]
        if (
            values.value[first + values.ranked[first + min(s.lexicon.words[group] - 1, reach)]]
            >= floor
        ):
            return
        enqueue(s, site)
        convert_to_list(s, site, domains.size[site])
    elif values.worst[site] >= floor:
        return
    enqueue(s, site)
    source, size = domains.start[site], domains.size[site]
    end = start = writable_list(s, site, size)
    for at in range(source, source + size):
        word = domains.lists[end] = domains.lists[at]
        end += values.value[first + word] >= floor
    domains.size[site] = end - start
    s.work += size


@kernel
def enforce_values(s: State) -> bool:
    values, ceiling = s.values, 0
    for site in range(s.network.sites):
        find_extremes(s, site)
        ceiling += values.best[site]
    s.values.ceiling = ceiling // values.scale
    slack = ceiling - s.values.target * values.scale
    if slack < 0:
        s.log.cause = BOUND
        return False
    for site in range(s.network.sites):
        if s.domains.size[site] > 1:
            keep_from(s, site, values.best[site] - slack)
    return True
