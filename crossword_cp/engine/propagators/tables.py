"""Each site is a table constraint on its cells, kept arc consistent."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.bitsets import (
    bitset_supports,
    combine,
    convert_to_list,
    expected_survivors,
    filter_bitset,
)
from crossword_cp.engine.domains.lists import drop_spent, filter_list, list_supports
from crossword_cp.engine.domains.stock import take
from crossword_cp.engine.domains.store import (
    BITSET,
    LIST,
    PLACED,
    first_block,
    first_word,
    is_live,
    spelling,
    writable_list,
)
from crossword_cp.engine.jit.kernels import (
    VECTOR,
    differing,
    inline,
    is_empty,
    kernel,
    load,
    lowest,
    one_hot,
    store,
)
from crossword_cp.engine.jit.parts import I32, I64, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import enqueue, narrow

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


# A spent word is worth hunting down only in lists this short. Longer ones lose it when they shrink.
SHORT_LIST = 16
LAZINESS = 0.3  # in a search for one fill; a whole tree repays every revision


class Tables(Part):
    residue: I32  # [lane][letter]: the block that last held a word with that letter
    terms: I64  # scratch: the columns of one bitset operation
    laziness: float  # a bitset waits until it would lose this share of its words
    is_eager: int  # a spent word leaves every domain at once

    def __init__(self, network: Network, *, is_lazy: bool) -> None:
        self.allocate(network.lane[-1] * RADIX, "residue")
        self.allocate(RADIX * int(network.lexicon.lanes.max(initial=0)), "terms")
        self.laziness = LAZINESS * is_lazy


@kernel
def remove_word(s: State, site: int, word: int) -> None:
    domains = s.domains
    if domains.form[site] == BITSET:
        if is_live(s, first_block(s, site), word):
            enqueue(s, site)
            combine(s, site, 0, 0, 0)  # for a copy of its own
            domains.bitsets[first_block(s, site) + (word >> 6)] ^= 1 << (word & 63)
        return
    source, size, is_there = domains.start[site], domains.size[site], False
    for at in range(source, source + size):
        is_there |= domains.lists[at] == word
    if is_there:
        enqueue(s, site)
    if is_there and domains.form[site] == LIST:
        end = writable_list(s, site, size)
        for at in range(source, source + size):
            kept = domains.lists[end] = domains.lists[at]
            end += kept != word
        domains.size[site] = size - 1


@kernel
def place(s: State, site: int) -> None:
    """The site has one word left: use it, and tell the sites that may want it too."""
    s.domains.form[site] = PLACED
    if take(s, site) > 0:
        return
    group = s.network.group[site]
    start = one_hot(s.lexicon.letters, spelling(s, site, first_word(s, site)))
    for member in range(s.network.members_at[group], s.network.members_at[group + 1]):
        other = s.network.members[member]
        wants = is_empty(start & ~load(s.domains.allowed, s.network.lane[other]))
        if s.tables.is_eager and wants and s.domains.form[other] != PLACED:
            remove_word(s, other, first_word(s, site))
        elif wants & (s.domains.form[other] == LIST) & (s.domains.size[other] <= SHORT_LIST):
            enqueue(s, other)
    s.work += 2 * (s.network.members_at[group + 1] - s.network.members_at[group])


@inline
def publish(s: State, site: int) -> None:
    """Pass the letters that the site no longer supports on to the sites that cross it."""
    lane, end = s.network.lane[site], s.network.lane[site + 1]
    while lane < end:
        supported = load(s.domains.seen, lane)
        changed = differing(supported, load(s.domains.allowed, lane))
        store(s.domains.allowed, lane, supported)
        while changed:
            here = lane + lowest(changed)
            changed &= changed - 1
            twin = s.network.twin[here]
            if twin >= 0:
                narrow(s, twin, s.domains.seen[here])
        lane += VECTOR


@inline
def revise(s: State, site: int) -> bool:
    """Bring one site up to date with its cells. False if no word is left."""
    group = s.network.group[site]
    if s.domains.form[site] == PLACED:
        return False  # its cells have one letter each, so any change empties one
    if s.domains.form[site] == LIST:
        size = filter_list(s, site)
    else:
        crowded = s.domains.size[site] > s.network.list_limit[group]
        if (
            crowded
            and s.tables.laziness > 0
            and expected_survivors(s, site) > 1 - s.tables.laziness
        ):
            return True
        size = filter_bitset(s, site)
        if 0 < size <= s.network.list_limit[group]:
            convert_to_list(s, site, size)
    is_tight = size <= SHORT_LIST or s.network.scarce[group]
    if is_tight and s.domains.form[site] == LIST and s.stock.placed[group]:
        fitting, size = size, drop_spent(s, site, size)
        s.supply.spent_failures[group] += (size == 0) & (fitting > 1)
    if size == 0:
        return False
    s.domains.size[site] = size
    if s.domains.form[site] == BITSET:
        bitset_supports(s, site)
    else:
        list_supports(s, site, size)
    publish(s, site)
    if size == 1:
        place(s, site)
    return True
