"""The most of each item, for every resource but the copies of words, which `stock` sees to.

The placed words' items are counted afresh at each fixpoint, which leaves nothing to undo. Words
that would pass a limit are struck from the short lists. A search sees few of a dictionary's words,
so a kernel stops when it meets new ones, and Python tells it what they use.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.domains.store import BITSET, LIST, PLACED, first_word, writable_list
from crossword_cp.engine.jit.kernels import inline, kernel
from crossword_cp.engine.jit.parts import I32, I64, Part, offsets
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import enqueue
from crossword_cp.engine.propagators.weights import weigh_failure

if TYPE_CHECKING:
    from crossword_cp.engine.state import State

LONGEST_LIST = 32  # a longer one loses such words when it has shrunk
END = -1  # of a word's items


class Resources(Part):
    is_on: int
    first: I64  # [site]: where its words start in `items_at`. Sites of one kind share
    items_at: I32  # [site][word]: where its items start, or 0 if that is not yet known
    items: I32
    most: I64  # [item]
    used: I64  # [item]: in the round of `counted_in`
    counted_in: I64
    round: int
    new_words: I32  # pairs of a site and a word
    new_top: int

    def __init__(self, network: Network) -> None:
        self.network, self.is_on = network, bool(network.limits)
        if not network.limits:
            return
        members = [(each, set(each.sites)) for each in network.limits]
        sites = network.problem.sites
        self.at = [[each for each, own in members if site in own] for site in sites]
        kinds = [
            (s.table, *((r, r.kind(s)) for r in at)) for s, at in zip(sites, self.at, strict=True)
        ]
        sizes = {kind: len(site.table) for kind, site in zip(kinds, sites, strict=True)}
        starts = dict(zip(sizes, offsets(list(sizes.values())), strict=False))
        self.first = np.array([starts[kind] for kind in kinds])
        self.allocate(sum(sizes.values()), "items_at")
        self.allocate(2 * LONGEST_LIST * network.sites, "new_words")
        self.allocate(1024, "items most used counted_in")
        self.number, self.top = dict[str, int](), 1

    def look_up_new_words(self) -> None:
        network, number, items, most = self.network, self.number, list[int](), list[int]()
        for site, word in self.new_words[: self.new_top].reshape(-1, 2).tolist():
            slot, text = network.problem.sites[site], network.word(site, word)
            self.items_at[self.first[site] + word] = self.top + len(items)
            for resource in self.at[site]:
                for item in resource.uses(slot, text):
                    if item not in number:
                        number[item] = len(number)
                        most.append(resource.most(item))
                    items.append(number[item])
            items.append(END)
        self.top, self.new_top = self.top + len(items), 0
        for name in ("items", "most", "used", "counted_in") if self.top > len(self.items) else ():
            setattr(self, name, np.pad(getattr(self, name), (0, self.top)))
        self.items[self.top - len(items) : self.top] = items
        self.most[len(number) - len(most) : len(number)] = most


@kernel
def has_new_words(s: State) -> bool:
    r, domains = s.resources, s.domains
    for site in range(s.network.sites):
        if domains.form[site] != BITSET and domains.size[site] <= LONGEST_LIST:
            for at in range(domains.start[site], domains.start[site] + domains.size[site]):
                if not r.items_at[r.first[site] + domains.lists[at]]:
                    r.new_words[r.new_top], r.new_words[r.new_top + 1] = site, domains.lists[at]
                    r.new_top += 2
            s.work += domains.size[site]
    s.work += 1_000 * r.new_top
    return r.new_top > 0


@inline
def can_have(s: State, site: int, word: int, takes: int) -> bool:
    r, at = s.resources, s.resources.items_at[s.resources.first[site] + word]
    while r.items[at] != END:
        item = r.items[at]
        used = r.used[item] if r.counted_in[item] == r.round else 0
        if used >= r.most[item]:
            return False
        if takes:
            r.used[item], r.counted_in[item] = used + 1, r.round
        at += 1
    return True


@kernel
def enforce_limits(s: State) -> bool:
    domains = s.domains
    s.resources.round += 1
    for site in range(s.network.sites):
        if domains.form[site] == PLACED and not can_have(s, site, first_word(s, site), 1):
            weigh_failure(s, site)
            return False
    for site in range(s.network.sites):
        source, size, kept = domains.start[site], domains.size[site], 0
        if domains.form[site] != LIST or size > LONGEST_LIST:
            continue
        while kept < size and can_have(s, site, domains.lists[source + kept], 0):
            kept += 1
        s.work += 4 * size
        if kept < size:
            enqueue(s, site)
            end = start = writable_list(s, site, size)
            for at in range(source, source + size):
                word = domains.lists[end] = domains.lists[at]
                end += can_have(s, site, word, 0)
            domains.size[site] = end - start
    return True
