"""Each site's domain and letters. Domains lie on one stack, copied on their first change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from crossword_cp.engine.jit.kernels import VECTOR, inline, lowest
from crossword_cp.engine.jit.parts import I32, I64, U32, U64, Part, aligned_blocks
from crossword_cp.engine.lexicon import CHUNK
from crossword_cp.engine.network import Network

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


BITSET, LIST, PLACED = range(3)  # the forms of a domain
ENTRIES_PER_BLOCK = 2  # the stack is counted in 32-bit list entries, and a bitset's block has 64


class Domains(Part):
    allowed: U32  # [lane]: letters still possible
    seen: U32  # [lane]: `allowed` when the site was last revised
    form: I32  # [site]
    size: I32  # [site]: live words
    start: I64  # [site]: where its domain is on the stack
    copied_in: I64  # [site]: the epoch in which its domain was last copied
    lists: U32  # the stack
    bitsets: U64  # the same memory, as blocks
    top: int
    margin: int  # the most that one node can add

    def __init__(self, network: Network) -> None:
        """Each site starts with all the words of its group, in a bitset that the group shares."""
        lexicon = network.lexicon
        self.allocate(network.lane[-1], "allowed seen")
        self.allocate(network.sites, "form size start copied_in")
        # In one node a site can copy its bitset once, and make a list once.
        per_site = ENTRIES_PER_BLOCK * lexicon.blocks + network.list_limit + 16

        self.margin = int(per_site[network.group].sum())
        self.lists = np.zeros(0, np.uint32)
        self._resize(5 * self.margin + ENTRIES_PER_BLOCK * int(lexicon.blocks.sum()))
        shared = [self._push(np.ones(words, np.bool_)) for words in lexicon.words]
        self.start[:], self.size[:] = np.take(shared, network.group), lexicon.words[network.group]
        for site in range(network.sites if lexicon.digits > 1 or network.live else 0):
            if (words := network.first_domain(site)) is not None:
                self.start[site], self.size[site] = self._push(words), words.sum()

    def _push(self, words: Any) -> int:
        start, bits = self.top, np.packbits(words, bitorder="little")
        self.lists[start:].view(np.uint8)[: len(bits)] = bits
        self.top += -(-len(words) // (64 * CHUNK)) * CHUNK * ENTRIES_PER_BLOCK
        return start

    def _resize(self, entries: int) -> None:
        live = self.lists[: self.top]
        self.bitsets = aligned_blocks(entries // ENTRIES_PER_BLOCK + 1)
        self.lists = self.bitsets.view(np.uint32)
        self.lists[: self.top] = live

    def words(self, site: int, among: int) -> U32:
        """The numbers of the site's live words, out of that many in its group."""
        stack = self.lists[self.start.item(site) :]
        if self.form.item(site) != BITSET:
            return stack[: self.size.item(site)].copy()
        bits = np.unpackbits(stack.view(np.uint8)[: among // 8 + 1], bitorder="little")
        return np.flatnonzero(bits[:among]).astype(np.uint32)

    def make_room(self) -> None:
        if self.top + self.margin > len(self.lists):
            self._resize(2 * (self.top + self.margin))


@inline
def claim(s: State, entries: int) -> int:
    """Room on top of the stack, aligned for vectors."""
    start = s.domains.top
    s.domains.top = (start + entries + VECTOR - 1) & -VECTOR
    return start


@inline
def writable_list(s: State, site: int, entries: int) -> int:
    """Where to write the site's narrowed domain: in place, if this node already copied it."""
    if s.domains.copied_in[site] != s.trail.epoch:
        s.domains.copied_in[site] = s.trail.epoch
        s.domains.start[site] = claim(s, entries)
    return int(s.domains.start[site])


@inline
def first_block(s: State, site: int) -> int:
    return int(s.domains.start[site] // ENTRIES_PER_BLOCK)


@inline
def writable_bitset(s: State, site: int) -> int:
    writable_list(s, site, ENTRIES_PER_BLOCK * s.lexicon.blocks[s.network.group[site]])
    return first_block(s, site)


@inline
def is_live(s: State, block: int, word: int) -> int:
    """In the bitset that starts at this block."""
    return int(s.domains.bitsets[block + (word >> 6)] >> (word & 63) & 1)


@inline
def first_word(s: State, site: int) -> int:
    """Of a list, or of a site that is placed."""
    return int(s.domains.lists[s.domains.start[site]])


@inline
def spelling(s: State, site: int, word: int) -> int:
    """Where the word's letters start."""
    group = s.network.group[site]
    return int(s.lexicon.letters_at[group] + word * s.lexicon.width[group])


@inline
def copy_words(s: State, site: int, target: I32, at: int) -> None:
    """The site's live words, whatever form they are in."""
    if s.domains.form[site] != BITSET:
        for index in range(s.domains.size[site]):
            target[at + index] = s.domains.lists[s.domains.start[site] + index]
        return
    for block in range(s.lexicon.blocks[s.network.group[site]]):
        bits = s.domains.bitsets[first_block(s, site) + block]
        while bits:
            target[at] = block * 64 + lowest(bits)
            at += 1
            bits &= bits - 1
