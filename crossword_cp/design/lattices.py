"""Each row and column of a design as an automaton for the beam, with belief propagation.

A line's automaton is a lattice. It has a node for each place at which a word may start, and each
prefix of a word that fits from there. The block is a letter, which ends a word. A word weighs e to
the power of beta times its merit.

What is added to `work` is a step's rough cost in nanoseconds, by which methods share the time.
"""

import numpy as np

from crossword_cp.design.vocabulary import BLOCK_LETTER, Vocabulary
from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.beam.automata import (
    CHILD,
    EVERY_LETTER,
    GAIN,
    KEY,
    LETTERS,
    NODE,
    OWN,
    WORD,
    gain_of,
    mixed,
    room_for_nodes,
)
from crossword_cp.engine.beam.messages import TINY, send
from crossword_cp.engine.beam.work import CountsWork
from crossword_cp.jit.intrinsics import lowest_bit, popcount, without_lowest_bit
from crossword_cp.jit.kernels import entry, inline, kernel
from crossword_cp.jit.parts import F64, I32, I64, U8, U32

CHECK_INDICES = False  # these run for every prefix of every word

# If one way to go on has this share of a node's weight, the node is taken to be bound to it. It
# then has that WORD, and as its FUTURE the next letters: each plus one, the first lowest.
DOMINANT = 0.8
FUTURE = OWN
FUTURE_BITS = 6
FUTURE_MASK = (1 << (5 * FUTURE_BITS)) - 1
NO_NODE = 0  # while only messages are passed, no node is built


class Lattices(CountsWork):
    """The lines of a draft: its rows, and then its columns."""

    vocabulary: Vocabulary
    weight: F64  # [word]
    is_spent: U8  # [word]: a rule keeps it out, beside the words that are settled
    masks: U32  # [cell]: the letters that it may take
    message: F64  # [direction][cell][letter]: from the line in that direction
    price: F64  # [letter]: its weight, beside the messages
    height: int
    width: int
    trie: I64  # [direction]: the root of the vocabulary's trie that reads that way
    nodes: I32
    top: int  # the first free place in `nodes`, or NO_NODE
    root: I32  # [line]
    # The rest is of the line in hand, which has one more position, for a block beyond its end.
    size: int
    allowed: U32  # [position]
    incoming: F64  # [position][letter]: the crossing line's message, times the price
    open_before: I32  # [position]: how many cells before it are not settled
    ahead: F64  # [position]: the weight of the rest of the line, if a word starts here
    behind: F64  # [position]: the weight of the line before that
    first: I32  # [position]: the node at which that word starts
    start: int  # the position at which the word in hand starts
    lengths: int  # a bit for each length of it after which the line can be finished
    spans: F64  # [start][position]: the weight of the words whose block is there
    mass: F64  # [start][position][letter]: that of the ways to finish the line with that letter
    shares: F64  # scratch: [position][child]

    def __init__(self, vocabulary: Vocabulary, longest_line: int, most_nodes: int) -> None:
        positions = longest_line + 3
        self.vocabulary = vocabulary
        self.nodes = room_for_nodes(most_nodes)
        self.allocate(positions, "allowed", "open_before", "ahead", "behind", "first")
        self.allocate(positions * RADIX, "incoming", "shares")
        self.allocate(positions**2, "spans")
        self.allocate(positions**2 * RADIX, "mass")
        self.allocate(2 * longest_line, "root")
        self.price = np.ones(RADIX)

    def block_chances(self) -> F64:
        """Return the chance that each cell becomes a block."""
        across, down = self.message.reshape(2, -1, RADIX)
        is_allowed = (self.masks.reshape(-1, 1) >> np.arange(RADIX)) & 1
        beliefs = across * down * self.price * is_allowed
        return np.asarray(beliefs[:, BLOCK_LETTER] / (beliefs.sum(axis=1) + TINY))


@inline
def end_word(lattices: Lattices, word: int, position: int, before: float, node: int) -> float:
    """Return the weight of a word whose block is at this position, and of all that may follow.

    The node after the block goes on as the one at which the next word starts.
    """
    start = lattices.start
    is_settled = lattices.open_before[position + 1] == lattices.open_before[max(0, start - 1)]
    is_second_block = position == start and 0 < start < lattices.size
    if is_second_block or (lattices.is_spent[word] and not is_settled):
        return 0.0
    weight = 1.0 if is_settled else lattices.weight[word]
    lattices.spans[start * len(lattices.allowed) + position] += before * weight
    if node != NO_NODE:
        nodes = lattices.nodes
        following = lattices.first[position + 1]
        nodes[node + LETTERS] = nodes[following + LETTERS]
        nodes[node + CHILD] = nodes[following + CHILD]
        nodes[node + KEY] = nodes[following + KEY]
        nodes[node + WORD] = 0 if is_settled else word
        nodes[node + FUTURE] = nodes[following + FUTURE] if position < lattices.size else 0
    return float(weight * lattices.ahead[position + 1])


@inline
def link_children(
    lattices: Lattices, node: int, position: int, children: int, letters: int, total: float
) -> None:
    """Give a node its children, for these letters. Together their weight is `total`."""
    nodes = lattices.nodes
    for rank in range(popcount(letters)):
        share = lattices.shares[position * RADIX + rank] / (total + TINY)
        nodes[children + NODE * rank + GAIN] = gain_of(share)
    is_finished = position == lattices.size
    nodes[node + LETTERS] = EVERY_LETTER if is_finished else letters
    nodes[node + CHILD] = 0 if is_finished else children
    nodes[node + KEY] = mixed(nodes[node + CHILD]) >> 32
    if is_finished:
        nodes[node + FUTURE] = 0
    if is_finished or not letters:
        lattices.top = children  # nothing will read them


@kernel
def finish_line(lattices: Lattices, prefix: int, position: int, before: float, node: int) -> float:
    """Return the weight of all ways on from a prefix, which weighs `before`. Build its node."""
    vocabulary = lattices.vocabulary
    nodes = lattices.nodes
    here = position * RADIX
    letters = vocabulary.letters[prefix] & lattices.allowed[position]
    children = lattices.top
    if node != NO_NODE:
        if children + NODE * 2 * RADIX >= len(nodes):
            letters = 0  # there is no more room, so the beam has to do without these words
        lattices.top += NODE * popcount(letters)
    total = 0.0
    useful = 0  # the letters after which the line can be finished
    heaviest = 0.0
    word = 0
    future = 0
    while letters:
        letter = lowest_bit(letters)
        letters = without_lowest_bit(letters)
        lower_letters = popcount(vocabulary.letters[prefix] & ((1 << letter) - 1))
        longer = vocabulary.child[prefix] + lower_letters
        if not vocabulary.lengths[longer] & lattices.lengths:
            continue
        incoming = lattices.incoming[here + letter]
        rank = popcount(useful)
        child = NO_NODE if node == NO_NODE else children + NODE * rank
        if letter == BLOCK_LETTER:
            rest = end_word(lattices, vocabulary.child[longer], position, before * incoming, child)
        else:
            rest = finish_line(lattices, longer, position + 1, before * incoming, child)
        if rest > 0.0:
            lattices.mass[lattices.start * len(lattices.incoming) + here + letter] += before * rest
            lattices.shares[here + rank] = rest
            useful |= 1 << letter
            total += incoming * rest
            if node != NO_NODE and incoming * rest > heaviest:
                heaviest = incoming * rest
                word = nodes[child + WORD]
                future = ((nodes[child + FUTURE] << FUTURE_BITS) | (letter + 1)) & FUTURE_MASK
    lattices.work += 12
    if node != NO_NODE:
        is_bound = heaviest > DOMINANT * total
        nodes[node + WORD] = word if is_bound else 0
        nodes[node + FUTURE] = future if is_bound else 0
        link_children(lattices, node, position, children, useful, total)
    return total


@kernel
def take_up_line(lattices: Lattices, crossing: int, first_cell: int, step: int) -> None:
    """Gather a line's masks, and the messages of the crossing lines, which start at `crossing`."""
    size = lattices.size
    for position in range(size):
        cell = first_cell + position * step
        is_open = popcount(lattices.masks[cell]) > 1
        lattices.allowed[position] = lattices.masks[cell]
        lattices.open_before[position + 1] = lattices.open_before[position] + (1 if is_open else 0)
        for letter in range(RADIX):
            incoming = lattices.message[(crossing + cell) * RADIX + letter] * lattices.price[letter]
            lattices.incoming[position * RADIX + letter] = incoming if is_open else 1.0
    lattices.allowed[size] = 1 << BLOCK_LETTER
    lattices.incoming[size * RADIX + BLOCK_LETTER] = 1.0
    lattices.open_before[size + 1] = lattices.open_before[size]
    lattices.ahead[size + 1] = 1.0
    for at in range(len(lattices.mass)):
        lattices.mass[at] = 0.0
    for at in range(len(lattices.spans)):
        lattices.spans[at] = 0.0


@kernel
def send_messages(lattices: Lattices, own: int, first_cell: int, step: int) -> None:
    """Send the messages of the line in hand, which start at `own`, from its first cell on."""
    lattices.behind[0] = 1.0
    for position in range(lattices.size):
        behind = 0.0
        for start in range(position + 1):
            span = lattices.spans[start * len(lattices.allowed) + position]
            behind += lattices.behind[start] * span
        lattices.behind[position + 1] = behind
        for letter in range(RADIX):
            weight = 0.0
            for start in range(position + 1):
                mass = lattices.mass[start * len(lattices.incoming) + position * RADIX + letter]
                weight += lattices.behind[start] * mass
            lattices.shares[letter] = weight
        send(lattices.shares, lattices.message, (own + first_cell + position * step) * RADIX)


@entry
def weigh_line(lattices: Lattices, line: int) -> bool:
    """Send a line's messages or, if `top` is set, build its lattice. Tell if anything fits."""
    cells = len(lattices.masks)
    is_down = line >= lattices.height
    first_cell = line - lattices.height if is_down else line * lattices.width
    step = lattices.width if is_down else 1
    lattices.size = lattices.height if is_down else lattices.width
    take_up_line(lattices, 0 if is_down else cells, first_cell, step)
    is_building = lattices.top != NO_NODE
    trie = lattices.trie[1 if is_down else 0]
    lattices.lengths = 0
    for start in range(lattices.size, -1, -1):
        lattices.start = start
        lattices.lengths = (lattices.lengths << 1) | (1 if lattices.ahead[start + 1] > 0.0 else 0)
        lattices.ahead[start] = 0.0
        if start == 0 or lattices.allowed[start - 1] & (1 << BLOCK_LETTER):
            if lattices.top + NODE > len(lattices.nodes):
                return False
            node = lattices.top
            lattices.first[start] = node
            lattices.top += NODE if is_building else 0
            lattices.ahead[start] = finish_line(lattices, trie, start, 1.0, node)
    if is_building:
        lattices.root[line] = lattices.first[0]
        lattices.nodes[lattices.root[line] + WORD] = 0  # so that the first step claims it
    else:
        send_messages(lattices, cells if is_down else 0, first_cell, step)
    lattices.work += 2 * len(lattices.mass)
    return bool(lattices.ahead[0] > 0.0)
