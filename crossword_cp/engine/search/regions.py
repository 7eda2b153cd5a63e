"""Regions that can be counted apart: they share no open cell, and cannot compete for a word."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.domains.store import BITSET, LIST, PLACED, first_block, is_live
from crossword_cp.engine.jit.kernels import entry, inline, kernel, popcount
from crossword_cp.engine.jit.parts import I32, I64, U8, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.search.symmetry import copies

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


JOINED, MULTIPLIED, APART = range(3)  # what an attempt to split finds
LARGEST_PRODUCT = 2.0**40  # a larger one is left to Python's integers
WORTH_A_VISIT = 24  # words; Python counts regions apart only if two have as many


class Regions(Part):
    is_on: int
    scope: U8  # [site]: it belongs to the region that is being counted
    leader: I32  # [site]: a union-find forest; -1 for a site that is placed or out of scope
    members: I32  # [leader]: its sites
    words: I64  # [leader]: their words. For a site alone, those that can still be placed
    product: int
    wasted: int  # work on attempts that found nothing

    def __init__(self, network: Network) -> None:
        self.allocate(network.sites, "scope leader members words")
        self.scope[:] = 1


@inline
def leader_of(regions: Regions, site: int) -> int:
    while regions.leader[site] != site:
        regions.leader[site] = regions.leader[regions.leader[site]]
        site = regions.leader[site]
    return site


@kernel
def may_compete(s: State, site: int, other: int) -> bool:
    domains, lane, other_lane = s.domains, s.network.lane[site], s.network.lane[other]
    for position in range(s.lexicon.lanes[s.network.group[site]]):
        if not domains.allowed[lane + position] & domains.allowed[other_lane + position]:
            return False
    if domains.form[site] == BITSET or domains.form[other] == BITSET:
        return True
    if s.supply.has_filtered[s.network.group[site]]:
        return True  # a region has to stay apart when it is resumed from its letters alone
    at, end = domains.start[other], domains.start[other] + domains.size[other]
    for index in range(domains.start[site], domains.start[site] + domains.size[site]):
        while at < end and domains.lists[at] < domains.lists[index]:
            at += 1
        if at < end and domains.lists[at] == domains.lists[index]:
            return True
    return False


@kernel
def unspent_words(s: State, site: int) -> int:
    domains, group = s.domains, s.network.group[site]
    first, words = s.lexicon.first[group], domains.size[site]
    if not (s.network.uses_up[group] and s.stock.placed[group]):
        return int(words)
    if domains.form[site] == LIST:
        for at in range(domains.start[site], domains.start[site] + domains.size[site]):
            words -= s.stock.uses_left[first + domains.lists[at]] <= 0
        return int(words)
    for word in range(s.lexicon.words[group]):
        words -= is_live(s, first_block(s, site), word) & (s.stock.uses_left[first + word] <= 0)
    return int(words)


@kernel
def join_regions(s: State) -> int:
    """Returns how many there are."""
    regions, network, found = s.regions, s.network, 0
    for site in range(network.sites):
        is_open = regions.scope[site] and s.domains.form[site] != PLACED
        regions.leader[site] = site if is_open else -1
        regions.members[site], regions.words[site] = 0, 0
        found += regions.leader[site] >= 0
    for cell in range(network.cells):
        lane, twin = network.cell_lane[cell], network.twin[network.cell_lane[cell]]
        if (
            twin >= 0
            and regions.scope[network.site[lane]]
            and popcount(s.domains.allowed[lane]) > 1
        ):
            one, other = (
                leader_of(regions, network.site[lane]),
                leader_of(regions, network.site[twin]),
            )
            regions.leader[one] = other
            found -= one != other
    s.work += 3 * network.cells
    for member in range(network.sites):
        site, at = network.members[member], member + 1
        if regions.leader[site] < 0 or not network.uses_up[network.group[site]]:
            continue
        while found > 1 and at < network.members_at[network.group[site] + 1]:
            rival = network.members[at]
            at += 1
            if regions.leader[rival] >= 0:
                one, other = leader_of(regions, site), leader_of(regions, rival)
                s.work += 10
                if one != other and may_compete(s, site, rival):
                    regions.leader[one] = other
                    found -= 1
    return found


@entry
def split_regions(s: State) -> int:
    """MULTIPLIED if every open site stands alone, and `product` is the number of fills."""
    regions, before = s.regions, s.work
    found, product, large, shared = join_regions(s), 1.0, 0, 0
    for site in range(s.network.sites):
        if regions.leader[site] >= 0:
            leader = regions.leader[site] = leader_of(regions, site)
            regions.members[leader] += 1
            regions.words[leader] += s.domains.size[site]
    for site in range(s.network.sites):
        if regions.members[site] == 1:
            regions.words[site] = unspent_words(s, site)
            product *= regions.words[site]
        shared += regions.members[site] > 1
        large += regions.members[site] > 1 and regions.words[site] >= WORTH_A_VISIT
    if found and not shared and product < LARGEST_PRODUCT:
        regions.product = int(product)
        return MULTIPLIED
    if large > 1 or (found > 1 and product >= WORTH_A_VISIT**2):
        return APART
    regions.wasted += s.work - before
    return JOINED


@inline
def count_regions(s: State) -> int:
    """Looks only where fills are plenty, and while looking in vain has cost little."""
    is_dense = 4 * s.fills.leaves > s.tree.nodes or s.tree.depth == 0
    if not (s.regions.is_on and is_dense and 8 * s.regions.wasted <= s.work and copies(s)):
        return JOINED
    found = split_regions(s)
    if found == APART:
        s.regions.product = copies(s)
    elif found == MULTIPLIED:
        s.fills.count += s.regions.product * copies(s)
        s.fills.leaves += 1
    return found
