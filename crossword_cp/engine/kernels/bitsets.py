"""Large domains: one bit for every word of the site's length."""

from crossword_cp.engine.kernels.bits import (
    common,
    is_empty,
    load,
    lowest,
    nothing,
    popcount,
    store,
    union,
    without,
)
from crossword_cp.engine.kernels.memory import inline, kernel
from crossword_cp.engine.kernels.trail import claim, writable_home
from crossword_cp.engine.state import CHUNK, LIST, RADIX, State

HALF = CHUNK // 2  # blocks in one vector


@inline
def column(s: State, group: int, position: int, letter: int) -> int:
    return int(s.group_columns[group] + (position * RADIX + letter) * s.group_blocks[group])


@inline
def add_terms(s: State, terms: int, group: int, position: int, letters: int) -> int:
    while letters:
        s.terms[terms] = column(s, group, position, lowest(letters))
        terms += 1
        letters &= letters - 1
    return terms


@kernel
def combine(s: State, site: int, first: int, end: int, keep: int) -> None:
    """Keep, or else remove, the words in the union of the columns `terms[first:end]`."""
    domain, columns, blocks = s.arena_blocks, s.columns, s.group_blocks[s.site_group[site]]
    source = s.home[site] >> 1
    home = writable_home(s, site, 2 * blocks) >> 1
    block = 0
    while block < blocks:
        front, back = nothing(), nothing()
        for term in range(first, end):
            front = union(front, load(columns, s.terms[term] + block))
            back = union(back, load(columns, s.terms[term] + block + HALF))
        old_front, old_back = load(domain, source + block), load(domain, source + block + HALF)
        store(domain, home + block, common(old_front, front) if keep else without(old_front, front))
        store(
            domain, home + block + HALF, common(old_back, back) if keep else without(old_back, back)
        )
        block += CHUNK
    s.work += 10 + blocks * (end - first + 1) // 8


@kernel
def filter_bitset(s: State, site: int) -> int:
    """Apply each changed mask by its smaller side, the letters lost or the letters left."""
    group, lane = s.site_group[site], s.site_lane[site]
    removals = 0
    for position in range(s.group_lanes[group]):
        left = s.allowed[lane + position]
        lost = s.seen[lane + position] & ~left
        if popcount(left) < popcount(lost):
            combine(s, site, removals, add_terms(s, removals, group, position, left), 1)
        else:
            removals = add_terms(s, removals, group, position, lost)
    if removals:
        combine(s, site, 0, removals, 0)
    home, size = s.home[site] >> 1, 0
    for block in range(home, home + s.group_blocks[group]):
        size += popcount(s.arena_blocks[block])
    s.work += 40 + s.group_blocks[group] // 4
    return size


@kernel
def bitset_supports(s: State, site: int) -> None:
    """Set `seen` to the allowed letters that some live word still has."""
    domain, columns, group = s.arena_blocks, s.columns, s.site_group[site]
    home, blocks = s.home[site] >> 1, s.group_blocks[group]
    for position in range(s.group_lanes[group]):
        lane = s.site_lane[site] + position
        supported = letters = s.allowed[lane]
        s.work += 3 * popcount(letters)
        while letters:
            letter = lowest(letters)
            letters &= letters - 1
            words, block = column(s, group, position, letter), s.residue[lane * RADIX + letter]
            if not is_empty(common(load(domain, home + block), load(columns, words + block))):
                continue
            block = 0
            while block < blocks and is_empty(
                common(load(domain, home + block), load(columns, words + block))
            ):
                block += HALF
            s.work += 10 + block // 8
            if block < blocks:
                s.residue[lane * RADIX + letter] = block
            else:
                supported &= ~(1 << letter)
        s.seen[lane] = supported


@kernel
def convert_to_list(s: State, site: int, size: int) -> None:
    arena, source, blocks = s.arena, s.home[site] >> 1, s.group_blocks[s.site_group[site]]
    end = s.home[site] = claim(s, size + 4)
    for block in range(blocks):
        bits = s.arena_blocks[source + block]
        at, end = end, end + popcount(bits)
        # Four at a time, past the end if need be: a loop of exact length would mispredict.
        while True:
            for step in range(4):
                arena[at + step] = block * 64 + lowest(bits)
                bits &= bits - 1
            at += 4
            if not bits:
                break
    s.form[site] = LIST
    s.copied_in[site] = s.epoch
    s.work += 3 * blocks + size // 2


@kernel
def expected_survivors(s: State, site: int) -> float:
    """The share of its words that a revision would leave, were positions independent.

    A newly decided cell counts as leaving none, so that every complete fill is verified.
    """
    group, lane = s.site_group[site], s.site_lane[site]
    survivors = 1.0
    for position in range(s.group_lanes[group]):
        left = s.allowed[lane + position]
        lost = s.seen[lane + position] & ~left
        if lost and not left & (left - 1):
            return 0.0
        shares, gone = s.group_shares[group] + position * RADIX, 0.0
        while lost:
            gone += s.column_share[shares + lowest(lost)]
            lost &= lost - 1
        survivors *= 1.0 - gone
    s.work += 30
    return survivors
