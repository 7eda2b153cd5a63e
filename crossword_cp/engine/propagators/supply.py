"""Word supply, for lengths with few words to spare: Régin's all-different filtering.

Sites are matched to words. If some site gets none, the node is dead. A word stays on a site's
list only if some complete matching puts it there, which is so when the two lie on a cycle of this
graph: site -> word it could take, word -> site that holds it, word with a spare use -> pool,
pool -> word in use. Nodes are numbered sites first, then the group's words, then the pool.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.domains.store import LIST, writable_list
from crossword_cp.engine.jit.kernels import inline, kernel
from crossword_cp.engine.jit.parts import I32, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import enqueue

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


MAX_EDGES = 40_000  # above this the lists are so long that the argument seldom bites
FINISHED = 1 << 30  # the `order` of a node whose component is known


class Supply(Part):
    is_on: int
    match: I32  # [site]: a word, or -1
    next_holder: I32  # [site]: the next site matched to the same word
    holder: I32  # [word]: the first such site
    load: I32  # [word]: how many there are
    order: I32  # scratch by node, for finding paths and components
    low: I32
    parent: I32
    cursor: I32
    stack: I32

    def __init__(self, network: Network) -> None:
        self.is_on = bool(network.scarce.any())
        self.allocate(network.sites, "match next_holder")
        self.match[:] = -1
        nodes = network.sites + int((network.lexicon.words * network.scarce).max(initial=0)) + 1
        self.allocate(nodes, "holder load order low parent cursor stack")


@inline
def has_spare_use(s: State, group: int, word: int) -> bool:
    return bool(s.supply.load[word] < s.stock.uses_left[s.lexicon.first[group] + word])


@inline
def hold(s: State, site: int, word: int) -> None:
    s.supply.match[site] = word
    s.supply.next_holder[site] = s.supply.holder[word]
    s.supply.holder[word] = site
    s.supply.load[word] += 1


@inline
def release(s: State, site: int) -> None:
    word = s.supply.match[site]
    s.supply.load[word] -= 1
    if s.supply.holder[word] == site:
        s.supply.holder[word] = s.supply.next_holder[site]
        return
    before = s.supply.holder[word]
    while s.supply.next_holder[before] != site:
        before = s.supply.next_holder[before]
    s.supply.next_holder[before] = s.supply.next_holder[site]


@kernel
def augment(s: State, group: int, start: int) -> bool:
    """Find `start` a word, moving other sites along a shortest chain if need be."""
    s.supply.stack[0], s.supply.parent[start] = start, -1
    head, tail = 0, 1
    while head < tail:
        site = s.supply.stack[head]
        head += 1
        s.work += 2 * s.domains.size[site]
        for at in range(s.domains.start[site], s.domains.start[site] + s.domains.size[site]):
            word = s.domains.lists[at]
            if has_spare_use(s, group, word):
                while site != start:
                    freed = s.supply.match[site]
                    release(s, site)
                    hold(s, site, word)
                    site, word = s.supply.parent[site], freed
                hold(s, start, word)
                return True
            if s.supply.cursor[s.network.sites + word] != start:
                s.supply.cursor[s.network.sites + word] = start
                other = s.supply.holder[word]
                while other >= 0:
                    s.supply.parent[other] = site
                    s.supply.stack[tail] = other
                    tail += 1
                    other = s.supply.next_holder[other]
    return False


@kernel
def match_sites(s: State, group: int) -> bool:
    """Complete what is left of the previous matching."""
    for word in range(s.lexicon.words[group]):
        s.supply.holder[word], s.supply.load[word], s.supply.cursor[s.network.sites + word] = (
            -1,
            0,
            -1,
        )
    for member in range(s.network.members_at[group], s.network.members_at[group + 1]):
        site = s.network.members[member]
        word, s.supply.match[site] = s.supply.match[site], -1
        if s.domains.form[site] == LIST and word >= 0 and has_spare_use(s, group, word):
            for at in range(s.domains.start[site], s.domains.start[site] + s.domains.size[site]):
                if s.domains.lists[at] == word:
                    hold(s, site, word)
    for member in range(s.network.members_at[group], s.network.members_at[group + 1]):
        site = s.network.members[member]
        if (
            s.domains.form[site] == LIST
            and s.supply.match[site] < 0
            and not augment(s, group, site)
        ):
            s.weights.of_site[site] += s.weights.increment
            return False
    return True


@inline
def next_successor(s: State, group: int, node: int) -> int:
    """Step through a node's edges; -1 after the last."""
    words, at = s.lexicon.words[group], s.supply.cursor[node]
    if node < s.network.sites:
        if (
            at < s.domains.size[node]
            and s.domains.lists[s.domains.start[node] + at] == s.supply.match[node]
        ):
            at += 1
        s.supply.cursor[node] = at + 1
        return (
            s.network.sites + s.domains.lists[s.domains.start[node] + at]
            if at < s.domains.size[node]
            else -1
        )
    if node == s.network.sites + words:
        while at < words and not s.supply.load[at]:
            at += 1
        s.supply.cursor[node] = at + 1
        return s.network.sites + at if at < words else -1
    # A word's cursor: 0 at first, then 2 more than the holder to visit next.
    word = node - s.network.sites
    if at == 0:
        at = s.supply.cursor[node] = s.supply.holder[word] + 2
        if has_spare_use(s, group, word):
            return int(s.network.sites + words)
    if at >= 2:
        s.supply.cursor[node] = s.supply.next_holder[at - 2] + 2
    return int(at - 2)


@kernel
def find_components(s: State, group: int) -> None:
    """Tarjan's algorithm without recursion. Afterwards `low` names each node's component."""
    first, end = s.network.members_at[group], s.network.members_at[group + 1]
    for node in range(s.network.sites, s.network.sites + s.lexicon.words[group] + 1):
        s.supply.order[node] = s.supply.cursor[node] = 0
    for member in range(first, end):
        s.supply.order[s.network.members[member]] = s.supply.cursor[s.network.members[member]] = 0
    visited = height = 0
    for member in range(first, end):
        node = s.network.members[member]
        if s.domains.form[node] != LIST or s.supply.order[node]:
            continue
        s.supply.parent[node] = -1
        while node >= 0:
            if not s.supply.order[node]:
                visited += 1
                s.supply.order[node] = s.supply.low[node] = visited
                s.supply.stack[height] = node
                height += 1
            successor = next_successor(s, group, node)
            if successor >= 0 and s.supply.order[successor]:
                s.supply.low[node] = min(s.supply.low[node], s.supply.order[successor])
            elif successor >= 0:
                s.supply.parent[successor] = node
                node = successor
            else:
                low, parent = s.supply.low[node], s.supply.parent[node]
                if low != s.supply.order[node]:
                    s.supply.low[parent] = min(s.supply.low[parent], low)
                else:
                    while s.supply.order[node] != FINISHED:
                        height -= 1
                        (
                            s.supply.order[s.supply.stack[height]],
                            s.supply.low[s.supply.stack[height]],
                        ) = FINISHED, low
                node = parent


@kernel
def drop_unmatchable(s: State, site: int) -> None:
    source, size, component = s.domains.start[site], s.domains.size[site], s.supply.low[site]
    kept = 0
    for at in range(source, source + size):
        kept += (s.supply.low[s.network.sites + s.domains.lists[at]] == component) | (
            s.domains.lists[at] == s.supply.match[site]
        )
    if kept == size:
        return
    enqueue(s, site)
    end = writable_list(s, site, size)
    for at in range(source, source + size):
        word = s.domains.lists[end] = s.domains.lists[at]
        end += (s.supply.low[s.network.sites + word] == component) | (word == s.supply.match[site])
    s.domains.size[site] = kept


@kernel
def enforce_supply(s: State) -> bool:
    for group in range(s.lexicon.groups):
        if not s.network.scarce[group]:
            continue
        first, end = s.network.members_at[group], s.network.members_at[group + 1]
        edges, changed = 0, False
        for member in range(first, end):
            site = s.network.members[member]
            edges += s.domains.size[site] if s.domains.form[site] == LIST else 0
            changed |= s.trail.saved_in[site] == s.trail.epoch
        s.work += 2 * (end - first)
        if not changed or not 0 < edges <= MAX_EDGES:
            continue
        s.work += 6 * (edges + s.lexicon.words[group])
        if not match_sites(s, group):
            return False
        find_components(s, group)
        for member in range(first, end):
            if s.domains.form[s.network.members[member]] == LIST:
                drop_unmatchable(s, s.network.members[member])
    return True
