"""The partial fills that the beam keeps, and the step that decides one more cell in all of them.

A partial fill is a row: its value, the last word that it finished, a Bloom filter of all those
words, and a trie node for each site that is begun but not finished.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.alphabet import ANY_LETTER, RADIX
from crossword_cp.engine.beam.tries import CHILD, GAIN, LETTERS, NODE, Tries
from crossword_cp.engine.jit.kernels import (
    VECTOR,
    entry,
    highest,
    inline,
    kernel,
    load,
    lowest,
    popcount,
    store,
)
from crossword_cp.engine.jit.parts import I32, I64, Part

if TYPE_CHECKING:
    from crossword_cp.engine.beam.search import Beam
    from crossword_cp.engine.state import State

FILTER, VALUE, LAST_WORD, SLOTS = 0, 8, 9, 10  # the entries of a row
# The entries of a cell's side: its site's slot in a row, its root if it begins here, and whether it
# ends here. A side ahead is the crossing site at that site's next cell, if it is ready for it.
SLOT, ROOT, ENDS, SIDE = range(4)
AHEAD, STEP = 2 * SIDE, 4 * SIDE
BINS, BIN_SHIFT, HEADROOM = 8192, 3, 48 * 256  # values are sorted into bins, to find the best
MIXER = -0x61C8864680B583EB  # Fibonacci hashing


class Frontier(Part):
    rows: I32  # two generations
    keys: I64  # [row]: a hash of its nodes. Rows with the same future are merged
    row_size: int
    width: int  # the most rows in a generation
    old: int  # the first row of the present generation
    size: int
    best: int  # its highest value
    sides: I64  # [step][side]
    step: int
    moves: I32  # [move]: a row, a letter, and the bin of the value that it leads to
    bins: I64
    merged: I32  # a hash table of the new rows
    history: I32  # [entry]: a finished word, and the entry before it in its row
    history_top: int

    def __init__(self, s: State, tries: Tries, lanes: I32, width: int) -> None:
        network, slots, free, sides = s.network, dict[int, int](), list[int](), []
        read = [0] * network.sites

        def next_lane(site: int) -> int:
            first, is_open = network.lane.item(site), read[site] < tries.depth[site]
            return first + tries.reading.item(first + read[site]) if is_open else -1

        def side(site: int) -> list[int]:
            return [SLOTS + slots.get(site, 0), 0 if read[site] else tries.root.item(site), 0]

        for pair in zip(lanes.tolist(), network.twin[lanes].tolist(), strict=True):
            sites, entries = [network.site.item(lane) for lane in pair if lane >= 0], [0] * STEP
            for at, site in zip((0, SIDE), sites, strict=False):
                if site not in slots:
                    slots[site] = free.pop() if free else len(slots)
                entries[at : at + SIDE] = side(site)
                read[site] += 1
                entries[at + ENDS] = (lane := next_lane(site)) < 0
                twin = -1 if lane < 0 else network.twin.item(lane)
                if (
                    twin >= 0
                    and network.site[twin] not in sites
                    and next_lane(network.site.item(twin)) == twin
                ):
                    entries[AHEAD + at : AHEAD + at + SIDE] = side(network.site.item(twin))
            free += [slots.pop(site) for site in sites if next_lane(site) < 0]
            sides += entries
        self.sides, self.width, self.size = np.array(sides), width, 1
        self.row_size = -(-(SLOTS + len(free)) // VECTOR) * VECTOR
        self.allocate(2 * width * self.row_size, "rows")
        self.allocate(2 * width, "keys")
        self.allocate(2 * (3 * width + RADIX), "moves")
        self.allocate(BINS, "bins")
        self.allocate(2 << width.bit_length(), "merged")
        self.history = np.empty(2 * (1 + width * np.count_nonzero(tries.depth)), np.int32)
        self.history_top = 2

    @staticmethod
    def bytes_per_row(sites: int) -> int:
        return 8 * sites + 8 * (SLOTS + VECTOR + 4 * math.isqrt(sites)) + 64

    def best_words(self) -> list[int]:
        """Those of the best row, in the order in which they were finished."""
        rows = self.rows[self.old * self.row_size :][: self.size * self.row_size]
        entry, words = rows[LAST_WORD :: self.row_size][rows[VALUE :: self.row_size].argmax()], []
        while entry:
            words.append(self.history.item(entry))
            entry = self.history[entry + 1]
        return words[::-1]


@inline
def node_of(b: Beam, row: int, side: int) -> int:
    sides = b.frontier.sides
    if sides[side + ROOT] or not sides[side + SLOT]:
        return int(sides[side + ROOT])
    return int(b.frontier.rows[row + sides[side + SLOT]])


@inline
def child_of(b: Beam, node: int, letter: int) -> int:
    earlier = popcount(b.tries.nodes[node + LETTERS] & ((1 << letter) - 1))
    return int(b.tries.nodes[node + CHILD] + NODE * earlier) if node else 0


@kernel
def keep_best_moves(b: Beam, moves: int) -> int:
    """Drop all but `width` of them. Returns the last bin that is still of use."""
    f, last, room, kept = b.frontier, 0, b.frontier.width, 0
    while last < BINS - 1 and f.bins[last] < room:
        room -= f.bins[last]
        last += 1
    for at in range(0, 2 * moves, 2):
        number = f.moves[at + 1] // RADIX
        f.moves[kept], f.moves[kept + 1] = f.moves[at], f.moves[at + 1]
        room -= number == last
        kept += 2 * ((number < last) | ((number == last) & (room >= 0)))
    return last


@kernel
def list_moves(b: Beam) -> int:
    f, nodes, side = b.frontier, b.tries.nodes, STEP * b.frontier.step
    moves, cutoff, ceiling = 0, BINS, f.best + HEADROOM
    for number in range(BINS):
        f.bins[number] = 0
    for index in range(f.old, f.old + f.size):
        row = index * f.row_size
        one, other = node_of(b, row, side), node_of(b, row, side + SIDE)
        letters = nodes[one + LETTERS] & nodes[other + LETTERS] & ANY_LETTER
        ahead = nodes[node_of(b, row, side + AHEAD) + LETTERS]
        other_ahead = nodes[node_of(b, row, side + AHEAD + SIDE) + LETTERS]
        while letters:
            letter = lowest(letters)
            letters &= letters - 1
            child, other_child = child_of(b, one, letter), child_of(b, other, letter)
            if not (nodes[child + LETTERS] & ahead and nodes[other_child + LETTERS] & other_ahead):
                continue
            gain = nodes[child + GAIN] + nodes[other_child + GAIN]
            number = min(BINS - 1, max(0, (ceiling - f.rows[row + VALUE] - gain) >> BIN_SHIFT))
            f.moves[2 * moves], f.moves[2 * moves + 1] = index, number * RADIX + letter
            f.bins[number] += number < cutoff
            moves += number < cutoff
        if moves >= 3 * f.width:
            cutoff, moves = keep_best_moves(b, moves), f.width
    if moves > f.width:
        keep_best_moves(b, moves)
    return min(moves, f.width)


@inline
def filter_bit(word: int) -> int:
    return (word * MIXER >> 56) & 255


@kernel
def is_spent(b: Beam, row: int, word: int, placed: int) -> bool:
    """Whether the row cannot have the word once more, beside `placed` times in this step."""
    f, bit = b.frontier, filter_bit(word)
    entry = f.rows[row + LAST_WORD] if f.rows[row + FILTER + (bit >> 5)] >> (bit & 31) & 1 else 0
    while entry:
        placed += f.history[entry] == word
        entry = f.history[entry + 1]
    return bool(placed >= b.state.stock.uses_left[word])


@inline
def mixed(node: int) -> int:
    spread = node * MIXER
    return (spread ^ (spread >> 29)) * MIXER


@inline
def advance(b: Beam, row: int, side: int, child: int) -> None:
    f, nodes = b.frontier, b.tries.nodes
    if f.sides[side + ENDS]:
        word, bit = nodes[child + CHILD], filter_bit(nodes[child + CHILD])
        f.rows[row + FILTER + (bit >> 5)] |= 1 << (bit & 31)
        f.history[f.history_top], f.history[f.history_top + 1] = word, f.rows[row + LAST_WORD]
        f.rows[row + LAST_WORD] = f.history_top
        f.history_top += 2
    elif f.sides[side + SLOT]:
        f.rows[row + f.sides[side + SLOT]] = child


@entry
def decide_cell(b: Beam) -> int:
    """Returns how many partial fills are left."""
    f, nodes, side = b.frontier, b.tries.nodes, STEP * b.frontier.step
    moves, first, size, best = list_moves(b), f.width - f.old, 0, -(1 << 60)
    ends, other_ends = f.sides[side + ENDS], f.sides[side + SIDE + ENDS]
    mask = (4 << highest(moves | 1)) - 1
    for slot in range(mask + 1):
        f.merged[slot] = -1
    for at in range(0, 2 * moves, 2):
        row, letter = f.moves[at] * f.row_size, f.moves[at + 1] & (RADIX - 1)
        one, other = node_of(b, row, side), node_of(b, row, side + SIDE)
        child, other_child = child_of(b, one, letter), child_of(b, other, letter)
        word, other_word = nodes[child + CHILD], nodes[other_child + CHILD]
        if ends and is_spent(b, row, word, 0):
            continue
        if other_ends and is_spent(b, row, other_word, ends & (word == other_word)):
            continue
        value = f.rows[row + VALUE] + nodes[child + GAIN] + nodes[other_child + GAIN] - f.best
        key = f.keys[f.moves[at]] - mixed(one) - mixed(other)
        key += mixed(0 if ends else child) + mixed(0 if other_ends else other_child)
        key &= (1 << 62) - 1
        slot = key >> 20 & mask
        while f.merged[slot] >= 0 and f.keys[f.merged[slot]] != key:
            slot = (slot + 1) & mask
        if f.merged[slot] < 0:
            f.merged[slot], f.keys[first + size] = first + size, key
            size += 1
        elif f.rows[f.merged[slot] * f.row_size + VALUE] >= value:
            continue
        new = f.merged[slot] * f.row_size
        for part in range(0, f.row_size, VECTOR):
            store(f.rows, new + part, load(f.rows, row + part))
        f.rows[new + VALUE], best = value, max(best, value)
        advance(b, new, side, child)
        advance(b, new, side + SIDE, other_child)
    b.work += 4_000 + 20 * f.size + 30 * moves
    f.old, f.size, f.best = first, size, best
    f.step += 1
    return size
