"""A trie for each site, which reads its cells in the order in which the beam decides them.

A node's weight is that of all its completions, each multiplied by the crossing sites' messages for
the letters still to come. Its gain is the logarithm of its share of its parent's weight.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.alphabet import ANY_LETTER, RADIX
from crossword_cp.engine.domains.store import spelling
from crossword_cp.engine.jit.kernels import entry, inline, kernel, length, lowest
from crossword_cp.engine.jit.parts import F64, I32, I64, Part

if TYPE_CHECKING:
    from crossword_cp.engine.beam.search import Beam
    from crossword_cp.engine.state import State

# The entries of a node. Its children lie side by side, and a leaf has its word for a first child.
LETTERS, CHILD, GAIN, NODE = range(4)
PER_NAT = 256  # gains are whole numbers


class Tries(Part):
    nodes: I32
    top: int
    root: I32  # [site]
    reading: I32  # [site's first lane + depth]: the position that is read there
    depth: I32  # [site]: its open cells
    order: I32  # scratch: the site's words, sorted, and room to sort them
    shared: I32  # scratch: [sorted word]: the letters that it shares with the one before
    weight: F64  # scratch: [node of one site]
    counts: I64  # scratch: [letter]

    def __init__(self, s: State, lanes: I32) -> None:
        """`lanes` are those of the open cells, in order."""
        self.allocate(s.network.sites, "root depth")
        self.allocate(len(s.network.site), "reading")
        both = np.stack([lanes, s.network.twin[lanes]], axis=1).ravel()
        for lane in both[both >= 0].tolist():
            site = s.network.site.item(lane)
            first = s.network.lane.item(site)
            self.reading[first + self.depth[site]] = lane - first
            self.depth[site] += 1
        most = 1 + self.depth.astype(np.int64) * s.domains.size
        self.nodes = np.empty(NODE * (int(most.sum()) + 1), np.int32)
        self.allocate(2 * int(s.domains.size.max()), "order shared")
        self.allocate(int(most.max()), "weight")
        self.allocate(RADIX + 1, "counts")


@inline
def letter_at(b: Beam, site: int, index: int, depth: int) -> int:
    position = b.tries.reading[b.state.network.lane[site] + depth]
    return int(b.state.lexicon.letters[spelling(b.state, site, b.beliefs.words[index]) + position])


@kernel
def sort_words(b: Beam, site: int, size: int) -> int:
    """By radix, from the last letter to the first. Returns where in `order` they end up."""
    order, counts, source, target = b.tries.order, b.tries.counts, 0, size
    for at in range(size):
        order[at] = b.beliefs.words_at[site] + at
    for depth in range(b.tries.depth[site] - 1, -1, -1):
        for letter in range(RADIX + 1):
            counts[letter] = 0
        for at in range(size):
            b.tries.shared[at] = letter = letter_at(b, site, order[source + at], depth)
            counts[letter + 1] += 1
        for letter in range(RADIX):
            counts[letter + 1] += counts[letter]
        for at in range(size):
            letter = b.tries.shared[at]
            order[target + counts[letter]] = order[source + at]
            counts[letter] += 1
        source, target = target, source
    return source


@kernel
def grow_trie(b: Beam, site: int) -> None:
    """A level at a time, which leaves the children of each node side by side."""
    tries, nodes, shared = b.tries, b.tries.nodes, b.tries.shared
    size, depths = b.state.domains.size[site], b.tries.depth[site]
    words = sort_words(b, site, size)
    shared[0] = -1
    for at in range(1, size):
        one, other, same = tries.order[words + at - 1], tries.order[words + at], 0
        while letter_at(b, site, one, same) == letter_at(b, site, other, same):
            same += 1
        shared[at] = same
    root = tries.root[site] = tries.top
    parent, end = root - NODE, root + NODE
    for depth in range(depths):
        for at in range(size):
            if shared[at] < depth:
                parent += NODE
                nodes[parent + LETTERS], nodes[parent + CHILD] = 0, end
            if shared[at] <= depth:
                nodes[parent + LETTERS] |= 1 << letter_at(b, site, tries.order[words + at], depth)
                nodes[parent + GAIN] = depth  # until it is weighed
                end += NODE
    group = b.state.network.group[site]
    for at in range(size):
        leaf, index = parent + NODE * (at + 1), tries.order[words + at]
        nodes[leaf + LETTERS] = -1  # so that nothing ahead of it is ever amiss
        nodes[leaf + CHILD] = b.state.lexicon.first[group] + b.beliefs.words[index]
        tries.weight[(leaf - root) // NODE] = b.beliefs.weight[index]
    tries.top = end
    weigh_trie(b, site, parent)
    b.work += 200 + 16 * size * depths


@kernel
def weigh_trie(b: Beam, site: int, last_parent: int) -> None:
    tries, nodes, root, first = (
        b.tries,
        b.tries.nodes,
        b.tries.root[site],
        b.state.network.lane[site],
    )
    for node in range(last_parent, root - 1, -NODE):
        lane = first + tries.reading[first + nodes[node + GAIN]]
        letters, children = nodes[node + LETTERS] & ANY_LETTER, (nodes[node + CHILD] - root) // NODE
        total, child = 1e-300, children
        while letters:
            total += tries.weight[child] * b.beliefs.message[lane * RADIX + lowest(letters)]
            letters &= letters - 1
            child += 1
        tries.weight[(node - root) // NODE] = total
        for each in range(children, child):
            nodes[root + each * NODE + GAIN] = int(
                PER_NAT * math.log(tries.weight[each] / total + 1e-300)
            )


@entry
def grow_tries(b: Beam) -> None:
    # The first node stands for the crossing site of a cell that has none.
    nodes, b.tries.top = b.tries.nodes, NODE
    nodes[LETTERS], nodes[CHILD], nodes[GAIN] = -1, 0, 0
    for at in range(length(b.beliefs.sites)):
        grow_trie(b, b.beliefs.sites[at])
