"""Large domains: one bit for every word of the site's length."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.store import LIST, claim, first_block, writable_bitset
from crossword_cp.engine.jit.kernels import (
    inline,
    is_empty,
    kernel,
    load,
    lowest,
    nothing,
    popcount,
    store,
)
from crossword_cp.engine.lexicon import CHUNK, column

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


HALF = CHUNK // 2  # blocks in one vector


@inline
def add_terms(s: State, terms: int, group: int, position: int, letters: int) -> int:
    while letters:
        s.tables.terms[terms] = column(s.lexicon, group, position, lowest(letters))
        terms += 1
        letters &= letters - 1
    return terms


@kernel
def combine(s: State, site: int, first: int, end: int, keep: int) -> None:
    """Keep, or else remove, the words in the union of the columns `terms[first:end]`."""
    domain, columns, blocks = (
        s.domains.bitsets,
        s.lexicon.columns,
        s.lexicon.blocks[s.network.group[site]],
    )
    source = first_block(s, site)
    start = writable_bitset(s, site)
    block = 0
    while block < blocks:
        front, back = nothing(), nothing()
        for term in range(first, end):
            front |= load(columns, s.tables.terms[term] + block)
            back |= load(columns, s.tables.terms[term] + block + HALF)
        store(domain, start + block, load(domain, source + block) & (front if keep else ~front))
        block += HALF
        store(domain, start + block, load(domain, source + block) & (back if keep else ~back))
        block += HALF
    s.work += 10 + blocks * (end - first + 1) // 8


@kernel
def filter_bitset(s: State, site: int) -> int:
    """Apply each changed mask by its smaller side, the letters lost or the letters left."""
    group, lane = s.network.group[site], s.network.lane[site]
    removals = 0
    for position in range(s.lexicon.lanes[group]):
        left = s.domains.allowed[lane + position]
        lost = s.domains.seen[lane + position] & ~left
        if popcount(left) < popcount(lost):
            combine(s, site, removals, add_terms(s, removals, group, position, left), 1)
        else:
            removals = add_terms(s, removals, group, position, lost)
    if removals:
        combine(s, site, 0, removals, 0)
    start, size = first_block(s, site), 0
    for block in range(start, start + s.lexicon.blocks[group]):
        size += popcount(s.domains.bitsets[block])
    s.work += 40 + s.lexicon.blocks[group] // 4
    return size


@kernel
def bitset_supports(s: State, site: int) -> None:
    """Set `seen` to the allowed letters that some live word still has."""
    domain, columns, group = s.domains.bitsets, s.lexicon.columns, s.network.group[site]
    start, blocks = first_block(s, site), s.lexicon.blocks[group]
    for position in range(s.lexicon.lanes[group]):
        lane = s.network.lane[site] + position
        supported = letters = s.domains.allowed[lane]
        s.work += 3 * popcount(letters)
        while letters:
            letter = lowest(letters)
            letters &= letters - 1
            words, block = (
                column(s.lexicon, group, position, letter),
                s.tables.residue[lane * RADIX + letter],
            )
            if not is_empty(load(domain, start + block) & load(columns, words + block)):
                continue
            block = 0
            while block < blocks and is_empty(
                load(domain, start + block) & load(columns, words + block)
            ):
                block += HALF
            s.work += 10 + block // 8
            if block < blocks:
                s.tables.residue[lane * RADIX + letter] = block
            else:
                supported &= ~(1 << letter)
        s.domains.seen[lane] = supported


@kernel
def convert_to_list(s: State, site: int, size: int) -> None:
    lists, source, blocks = (
        s.domains.lists,
        first_block(s, site),
        s.lexicon.blocks[s.network.group[site]],
    )
    end = s.domains.start[site] = claim(s, size + 4)
    for block in range(blocks):
        bits = s.domains.bitsets[source + block]
        at, end = end, end + popcount(bits)
        # Four at a time, past the end if need be: a loop of exact length would mispredict.
        while True:
            for step in range(4):
                lists[at + step] = block * 64 + lowest(bits)
                bits &= bits - 1
            at += 4
            if not bits:
                break
    s.domains.form[site] = LIST
    s.domains.copied_in[site] = s.trail.epoch
    s.work += 3 * blocks + size // 2


@kernel
def expected_survivors(s: State, site: int) -> float:
    """The share of its words that a revision would leave, were positions independent.

    A newly decided cell counts as leaving none, so that every complete fill is verified.
    """
    group, lane = s.network.group[site], s.network.lane[site]
    survivors = 1.0
    for position in range(s.lexicon.lanes[group]):
        left = s.domains.allowed[lane + position]
        lost = s.domains.seen[lane + position] & ~left
        if lost and not left & (left - 1):
            return 0.0
        shares, gone = s.lexicon.shares_at[group] + position * RADIX, 0.0
        while lost:
            gone += s.lexicon.share[shares + lowest(lost)]
            lost &= lost - 1
        survivors *= 1.0 - gone
    s.work += 30
    return survivors
