"""No two words share too long a substring.

The substrings of the placed words go into a hash table afresh at each fixpoint, which leaves
nothing to undo. Words that have one of them are struck from the short lists.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.domains.store import LIST, PLACED, first_word, spelling, writable_list
from crossword_cp.engine.jit.kernels import inline, kernel, length
from crossword_cp.engine.jit.parts import I32, I64, U8, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import enqueue
from crossword_cp.engine.propagators.weights import weigh_failure

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


LONGEST_LIST = 64  # a longer one loses such words when it has shrunk
IGNORED, GIVEN, COMPARED = range(3)


class Substrings(Part):
    lanes: int  # of the shortest substring that may not be shared; 0 without the rule
    role: U8  # [site]
    holder: I32  # [slot]: the site whose word has the substring
    letters_at: I64  # [slot]: where the substring starts among the lexicon's letters
    filled_in: I64  # [slot]: the round in which it was filled
    round: int

    def __init__(self, network: Network) -> None:
        problem = network.problem
        if (limit := problem.max_shared_substring) and limit < network.lane[-1]:
            self.lanes = (limit + 1) * network.lexicon.digits
            roles = [s.is_whole * (GIVEN if s.given else COMPARED) for s in problem.sites]
            self.role = np.array(roles, np.uint8)
            self.allocate(4 << int(network.lane[-1]).bit_length(), "holder letters_at filled_in")


@inline
def slot_of(s: State, at: int) -> int:
    """Where the substring that starts at this letter is in the table, or else would go."""
    table, letters, slot = s.substrings, s.lexicon.letters, 0
    for lane in range(table.lanes):
        slot = (slot * 37 + letters[at + lane]) & 0xFFFFFFF
    while True:
        slot = (slot + 1) & (length(table.holder) - 1)
        if table.filled_in[slot] != table.round:
            return slot
        same = 0
        while same < table.lanes and letters[at + same] == letters[table.letters_at[slot] + same]:
            same += 1
        if same == table.lanes:
            return slot


@kernel
def clashes(s: State, site: int, word: int, is_placed: int) -> bool:
    """Whether the word shares a substring with another site's. A placed word's are entered."""
    table, at = s.substrings, spelling(s, site, word)
    last = at + s.lexicon.lanes[s.network.group[site]] - table.lanes
    while at <= last:
        slot = slot_of(s, at)
        s.work += 8
        if table.filled_in[slot] != table.round:
            if is_placed:
                table.filled_in[slot], table.holder[slot] = table.round, site
                table.letters_at[slot] = at
        elif table.holder[slot] != site and table.role[site] != GIVEN:
            return True
        at += s.lexicon.digits
    return False


@kernel
def enforce_substrings(s: State) -> bool:
    table, domains = s.substrings, s.domains
    table.round += 1
    for role in range(GIVEN, COMPARED + 1):  # given words come first, and may share with each other
        for site in range(s.network.sites):
            is_due = table.role[site] == role and domains.form[site] == PLACED
            if is_due and clashes(s, site, first_word(s, site), 1):
                weigh_failure(s, site)
                return False
    for site in range(s.network.sites):
        source, size = domains.start[site], domains.size[site]
        if table.role[site] != COMPARED or domains.form[site] != LIST or size > LONGEST_LIST:
            continue
        kept = 0
        while kept < size and not clashes(s, site, domains.lists[source + kept], 0):
            kept += 1
        if kept < size:
            enqueue(s, site)
            end = start = writable_list(s, site, size)
            for at in range(source, source + size):
                word = domains.lists[end] = domains.lists[at]
                end += not clashes(s, site, word, 0)
            domains.size[site] = end - start
    return True
