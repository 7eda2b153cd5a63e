"""Indexing the lexicon, and laying out the root of a search."""

from crossword_cp.engine.kernels.bitsets import column
from crossword_cp.engine.kernels.memory import kernel
from crossword_cp.engine.kernels.queue import clear_queue, enqueue, restrict
from crossword_cp.engine.kernels.trail import claim, undo
from crossword_cp.engine.state import BITSET, PROPAGATING, RADIX, State


@kernel
def index_columns(s: State) -> None:
    for group in range(s.groups):
        words = s.group_words[group]
        for word in range(words):
            row = s.group_letters[group] + word * s.group_width[group]
            for position in range(s.group_lanes[group]):
                letter = s.letters[row + position]
                s.columns[column(s, group, position, letter) + (word >> 6)] |= 1 << (word & 63)
                s.column_share[s.group_shares[group] + position * RADIX + letter] += 1.0
        for at in range(s.group_lanes[group] * RADIX):
            s.column_share[s.group_shares[group] + at] /= max(1, words)


@kernel
def start(s: State) -> None:
    """Give each site all the words of its length, in a bitset that the group shares."""
    for group in range(s.groups):
        home = claim(s, 2 * s.group_blocks[group])
        for block in range(s.group_blocks[group]):
            bits = max(0, s.group_words[group] - block * 64)
            s.arena_blocks[(home >> 1) + block] = -1 if bits >= 64 else (1 << bits) - 1
        for member in range(s.group_members[group], s.group_members[group + 1]):
            site = s.members[member]
            s.form[site], s.size[site], s.home[site] = BITSET, s.group_words[group], home
            for position in range(s.group_width[group]):
                letters = 1  # padding lanes hold letter 0 in every word
                if position < s.group_lanes[group]:
                    letters, shares = 0, s.group_shares[group] + position * RADIX
                    for letter in range(RADIX):
                        letters |= (s.column_share[shares + letter] > 0) << letter
                lane = s.site_lane[site] + position
                s.allowed[lane] = s.seen[lane] = letters
    s.epoch = 1
    for site in range(s.sites):
        enqueue(s, site)
    for cell in range(s.cells):
        lane = s.cell_lane[cell]
        if s.twin[lane] >= 0:
            restrict(s, lane, s.allowed[lane] & s.allowed[s.twin[lane]])


@kernel
def assume(s: State) -> None:
    for cell in range(s.cells):
        restrict(s, s.cell_lane[cell], s.assumed[cell])
    s.phase = PROPAGATING


@kernel
def rewind(s: State) -> None:
    clear_queue(s)
    undo(s, s.base_trail, s.base_arena)
    s.depth = 0
