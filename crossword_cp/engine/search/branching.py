"""Which cell to decide next, and which letter to try there."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.store import BITSET, PLACED, first_block
from crossword_cp.engine.jit.kernels import (
    VECTOR,
    inline,
    kernel,
    length,
    load,
    lowest,
    popcount,
    several,
)
from crossword_cp.engine.jit.parts import F32, F64, I32, U8, U32, Part
from crossword_cp.engine.lexicon import column
from crossword_cp.engine.network import Network

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


UNCROSSED = 1e18  # a cell of one site constrains nothing else, so it goes last
WORTH_TALLYING = 16_000  # below this cost, a subtree is smaller than the work of choosing well
SAMPLED_WORDS = 2_000  # of a bitset, which are enough to rank 32 letters
FEW_WORDS = 128  # with more, a site can hardly be robbed of them all
SHORTLIST = 10  # cells; tallying is dear, and the best cell is seldom further down
FIRST_SCORE_DAMPING = 0.01  # nearly none, so that an easy grid gets good words


class Branching(Part):
    saved_phase: U32  # [cell's lane]: a letter to try first, or 0
    contested: U8  # [group]: its sites have been seen to run out of words for their crossings
    tallies: F32  # scratch: [side][letter]
    shortlist: I32
    shortlist_cost: F64
    score_damping: float  # added to every word's preference, so that scores matter less
    random: int
    tallies_letters: int  # 0: the cell whose sites have the fewest words, and no more
    reach: F64  # [site]: scratch

    def __init__(self, network: Network, seed: int) -> None:
        self.allocate(network.lane[-1], "saved_phase")
        self.allocate(network.lexicon.groups, "contested")
        self.allocate(2 * RADIX, "tallies")
        self.allocate(SHORTLIST, "shortlist shortlist_cost")
        self.allocate(network.sites, "reach")
        self.tallies_letters = network.run.options.get("branching") != "fewest-words"
        self.score_damping = FIRST_SCORE_DAMPING
        self.random = (seed * 0x9E3779B97F4A7C15 + 1) % 2**63


@inline
def uniform(s: State) -> float:
    """A number in [0, 1), from Knuth's MMIX generator."""
    s.branching.random = s.branching.random * 6364136223846793005 + 1442695040888963407
    return ((s.branching.random >> 40) & 0xFFFFFF) / 0x1000000


@kernel
def tally(s: State, lane: int, out: int, by_score: float, base: float) -> None:
    """For each letter, weigh the site's words that have it at this lane."""
    site = s.network.site[lane]
    group, position = s.network.group[site], lane - s.network.lane[site]
    first, tallies = s.lexicon.first[group], s.branching.tallies
    for letter in range(RADIX):
        tallies[out + letter] = 0.0
    if s.domains.form[site] != BITSET:
        rows, width = s.lexicon.letters_at[group] + position, s.lexicon.width[group]
        for at in range(s.domains.start[site], s.domains.start[site] + s.domains.size[site]):
            word = s.domains.lists[at]
            tallies[out + s.lexicon.letters[rows + word * width]] += (
                base + by_score * s.lexicon.preference[first + word]
            )
        s.work += 20 + 2 * s.domains.size[site]
        return
    # A sample of the blocks ranks the letters well enough.
    start, blocks = first_block(s, site), (s.lexicon.words[group] + 63) >> 6
    stride = 1 + s.domains.size[site] // SAMPLED_WORDS
    letters = s.domains.allowed[lane]
    while letters:
        letter = lowest(letters)
        letters &= letters - 1
        words, total, block = column(s.lexicon, group, position, letter), 0.0, 0
        while block < blocks:
            live = popcount(s.domains.bitsets[start + block] & s.lexicon.columns[words + block])
            total += live * (base + by_score * s.lexicon.preference[first + block * 64])
            block += stride
        tallies[out + letter] = total * stride + 0.5 * (base + by_score * 0.01)
        s.work += 5 + blocks // stride


@inline
def tally_both(s: State, lane: int, by_score: float, base: float) -> None:
    tally(s, lane, 0, by_score, base)
    if s.network.twin[lane] >= 0:
        tally(s, s.network.twin[lane], RADIX, by_score, base)
    else:
        for letter in range(RADIX):
            s.branching.tallies[RADIX + letter] = 1.0


@inline
def find_reach(s: State) -> None:
    """How much a decision on each site tends to settle: more if it is long, or often fails."""
    network, reach = s.network, s.branching.reach
    for site in range(network.sites):
        group, weight = network.group[site], s.weights.of_site[site]
        if s.domains.form[site] == PLACED:
            continue
        if not s.tree.exhaustive or network.scarce[group]:
            reach[site] = s.lexicon.lanes[group] * weight
            continue
        # A whole tree is smallest if it goes by the cells still open. Failures matter little to a
        # count, and most of all to a refutation, which needs only the hardest region.
        cells = 0
        for lane in range(network.lane[site], network.lane[site + 1], VECTOR):
            cells += popcount(several(load(s.domains.allowed, lane)))
        root = math.sqrt(weight)
        reach[site] = cells * cells * (weight * root if s.weights.come_first else math.sqrt(root))


@inline
def must_claim_word(s: State, site: int) -> bool:
    """Its crossings are settled, and later sites must not count on the few words that fit them."""
    if not s.branching.contested[s.network.group[site]] or s.domains.size[site] > FEW_WORDS:
        return False
    is_settled = True
    for lane in range(s.network.lane[site], s.network.lane[site + 1]):
        is_settled &= (s.network.twin[lane] < 0) | (popcount(s.domains.allowed[lane]) < 2)
    return is_settled


@inline
def draw_up_shortlist(s: State) -> int:
    """The open cells with the smallest domains for their reach, best first. Returns how many."""
    network, size = s.network, s.domains.size
    shortlist, costs = s.branching.shortlist, s.branching.shortlist_cost
    room, listed = length(shortlist), 0
    find_reach(s)
    for cell in range(network.cells):
        lane = network.cell_lane[cell]
        site, twin = network.site[lane], network.twin[lane]
        if popcount(s.domains.allowed[lane]) < 2 or not s.regions.scope[site]:
            continue
        other = network.site[twin] if twin >= 0 else site
        cost = size[site] * (size[other] if twin >= 0 else UNCROSSED)
        if twin < 0 and must_claim_word(s, site):
            cost = 0.0
        cost /= s.branching.reach[site] * s.branching.reach[other]
        if listed == room and cost >= costs[room - 1]:
            continue
        at = min(listed, room - 1)
        listed = at + 1
        while at and cost < costs[at - 1]:
            shortlist[at], costs[at] = shortlist[at - 1], costs[at - 1]
            at -= 1
        shortlist[at], costs[at] = lane, cost
    s.work += 4 * network.cells
    return listed


@kernel
def cheapest_cell(s: State) -> int:
    """The cell whose letters leave the least to do. -1 if none is open.

    Orca sums words across times words down over the letters. Subtrees grow more slowly than that
    product, so its square roots are summed here, and only for a shortlist.
    """
    listed = draw_up_shortlist(s)
    branching, tallies = s.branching, s.branching.tallies
    if listed < 2 or not branching.tallies_letters:
        return branching.shortlist[0] if listed else -1
    best, least = branching.shortlist[0], math.inf
    for at in range(listed):
        lane = branching.shortlist[at]
        if s.network.twin[lane] < 0:
            break
        site, other = s.network.site[lane], s.network.site[s.network.twin[lane]]
        is_small = s.domains.size[site] * s.domains.size[other] < WORTH_TALLYING
        if not at and (
            is_small if s.tree.exhaustive else branching.shortlist_cost[0] < WORTH_TALLYING / 2
        ):
            break
        tally_both(s, lane, 0.0, 1.0)
        subtrees = 0.0
        for letter in range(RADIX):
            subtrees += math.sqrt(tallies[letter] * tallies[RADIX + letter])
        lanes = s.lexicon.lanes[s.network.group[site]] * s.lexicon.lanes[s.network.group[other]]
        cost = subtrees * subtrees / (lanes * branching.reach[site] * branching.reach[other])
        if cost < least:
            best, least = lane, cost
    return int(best)


@kernel
def most_promising_letter(s: State, lane: int, letters: int) -> int:
    """The letter with the most and the best words across times down, give or take, as a mask."""
    tally_both(s, lane, 1.0, s.branching.score_damping)
    best, most = letters & -letters, -1.0
    while letters:
        letter = lowest(letters)
        letters &= letters - 1
        promise = (
            s.branching.tallies[letter] * s.branching.tallies[RADIX + letter] * (1.0 + uniform(s))
        )
        if promise > most:
            best, most = 1 << letter, promise
    return best
