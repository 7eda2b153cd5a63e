"""Which cell to decide next, and which letter to try there."""

import math

from crossword_cp.engine.kernels.bits import lowest, popcount
from crossword_cp.engine.kernels.bitsets import column
from crossword_cp.engine.kernels.memory import inline, kernel, length
from crossword_cp.engine.state import BITSET, RADIX, State

UNCROSSED = 1e18  # a cell of one site constrains nothing else, so it goes last
WORTH_TALLYING = 8_000  # below this cost, a subtree is smaller than the work of choosing well
SAMPLED_WORDS = 2_000
FEW_WORDS = 128


@inline
def uniform(s: State) -> float:
    """A number in [0, 1), from Knuth's MMIX generator."""
    s.random = s.random * 6364136223846793005 + 1442695040888963407
    return ((s.random >> 40) & 0xFFFFFF) / 0x1000000


@kernel
def tally(s: State, lane: int, out: int, appeal: float, base: float) -> None:
    """For each letter, weigh the site's words that have it at this lane."""
    site = s.lane_site[lane]
    group, position = s.site_group[site], lane - s.site_lane[site]
    first, tallies = s.group_first[group], s.tallies
    for letter in range(RADIX):
        tallies[out + letter] = 0.0
    if s.form[site] != BITSET:
        rows, width = s.group_letters[group] + position, s.group_width[group]
        for at in range(s.home[site], s.home[site] + s.size[site]):
            word = s.arena[at]
            tallies[out + s.letters[rows + word * width]] += base + appeal * s.appeal[first + word]
        s.work += 20 + 2 * s.size[site]
        return
    # A sample of the blocks ranks the letters well enough.
    home, blocks = s.home[site] >> 1, (s.group_words[group] + 63) >> 6
    stride = 1 + s.size[site] // SAMPLED_WORDS
    letters = s.allowed[lane]
    while letters:
        letter = lowest(letters)
        letters &= letters - 1
        words, total, block = column(s, group, position, letter), 0.0, 0
        while block < blocks:
            live = popcount(s.arena_blocks[home + block] & s.columns[words + block])
            total += live * (base + appeal * s.appeal[first + block * 64])
            block += stride
        tallies[out + letter] = total * stride + 0.5 * (base + appeal * 0.01)
        s.work += 5 + blocks // stride


@inline
def tally_both(s: State, lane: int, appeal: float, base: float) -> None:
    tally(s, lane, 0, appeal, base)
    if s.twin[lane] >= 0:
        tally(s, s.twin[lane], RADIX, appeal, base)
    else:
        for letter in range(RADIX):
            s.tallies[RADIX + letter] = 1.0


@inline
def reach(s: State, site: int) -> float:
    """How much a decision here tends to settle: more if the site is long, or often fails."""
    return float(s.group_lanes[s.site_group[site]] * s.blame[site])


@inline
def must_claim_word(s: State, site: int) -> bool:
    """Its crossings are settled, and later sites must not count on the few words that fit them."""
    if not s.contested[s.site_group[site]] or s.size[site] > FEW_WORDS:
        return False
    is_settled = True
    for lane in range(s.site_lane[site], s.site_lane[site + 1]):
        is_settled &= (s.twin[lane] < 0) | (popcount(s.allowed[lane]) < 2)
    return is_settled


@inline
def draw_up_shortlist(s: State) -> int:
    """The open cells with the smallest domains for their reach, best first. Returns how many."""
    room, listed = length(s.shortlist), 0
    for cell in range(s.cells):
        lane = s.cell_lane[cell]
        if popcount(s.allowed[lane]) < 2:
            continue
        site, twin = s.lane_site[lane], s.twin[lane]
        other = s.lane_site[twin] if twin >= 0 else site
        cost = s.size[site] * (s.size[other] if twin >= 0 else UNCROSSED)
        if twin < 0 and must_claim_word(s, site):
            cost = 0.0
        cost /= reach(s, site) * reach(s, other)
        if listed == room and cost >= s.shortlist_cost[room - 1]:
            continue
        at = min(listed, room - 1)
        listed = at + 1
        while at and cost < s.shortlist_cost[at - 1]:
            s.shortlist[at], s.shortlist_cost[at] = s.shortlist[at - 1], s.shortlist_cost[at - 1]
            at -= 1
        s.shortlist[at], s.shortlist_cost[at] = lane, cost
    s.work += 4 * s.cells
    return listed


@kernel
def cheapest_cell(s: State) -> int:
    """The cell whose letters leave the least to do. -1 if none is open.

    Orca sums words across times words down over the letters. Subtrees grow more slowly than that
    product, so its square roots are summed here, and only for a shortlist.
    """
    listed = draw_up_shortlist(s)
    if listed < 2 or s.shortlist_cost[0] < WORTH_TALLYING:
        return s.shortlist[0] if listed else -1
    best, least = s.shortlist[0], math.inf
    for at in range(listed):
        lane = s.shortlist[at]
        if s.twin[lane] < 0:
            break
        tally_both(s, lane, 0.0, 1.0)
        subtrees = 0.0
        for letter in range(RADIX):
            subtrees += math.sqrt(s.tallies[letter] * s.tallies[RADIX + letter])
        site, other = s.lane_site[lane], s.lane_site[s.twin[lane]]
        lanes = s.group_lanes[s.site_group[site]] * s.group_lanes[s.site_group[other]]
        cost = subtrees * subtrees / (lanes * reach(s, site) * reach(s, other))
        if cost < least:
            best, least = lane, cost
    return int(best)


@kernel
def most_promising_letter(s: State, lane: int, letters: int) -> int:
    """The letter with the most and the best words across times down, give or take, as a mask."""
    tally_both(s, lane, 1.0, s.blindness)
    best, most = letters & -letters, -1.0
    while letters:
        letter = lowest(letters)
        letters &= letters - 1
        promise = s.tallies[letter] * s.tallies[RADIX + letter] * (1.0 + uniform(s))
        if promise > most:
            best, most = 1 << letter, promise
    return best
