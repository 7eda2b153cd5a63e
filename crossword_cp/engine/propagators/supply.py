"""Word supply, where sites have few words to spare: Régin's all-different filtering.

Sites are matched to words. If some site gets none, the node is dead. A word stays on a site's
list only if some complete matching puts it there, which is so when the two lie on a cycle of this
graph: site -> word it could take, word -> site that holds it, word with a spare use -> pool,
pool -> word in use. Nodes are numbered sites first, then the pool, then the group's words.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.domains.store import LIST, writable_list
from crossword_cp.engine.jit.kernels import inline, kernel
from crossword_cp.engine.jit.parts import I32, I64, U8, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import enqueue
from crossword_cp.engine.propagators.weights import weigh_failure
from crossword_cp.engine.search.log import SHORTAGE

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


MAX_EDGES = 40_000  # above this the lists are so long that the argument seldom bites
FINISHED = 1 << 30  # the `order` of a node whose component is known
OFTEN = 4  # a group is watched while one failure in this many is for want of an unused word


class Supply(Part):
    is_on: int
    filters: int  # 0 if it may only fail, since a proof cannot say why a word goes
    spent_failures: I64  # [group]: dead ends at which a site's last words were all in use
    has_filtered: U8  # [group]: its lists may lack words that their letters allow
    rivals: I32  # the sites that take part
    size: int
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
        self.is_on, self.filters = network.is_on("supply"), not network.proves
        self.allocate(network.lexicon.groups, "spent_failures has_filtered")
        self.allocate(network.sites, "rivals match next_holder")
        self.match[:] = -1
        nodes = network.sites + 1 + int(network.lexicon.words.max(initial=0))
        self.allocate(nodes, "holder load order low parent cursor stack")


@inline
def word_node(s: State, word: int) -> int:
    return int(s.network.sites + 1 + word)


@inline
def has_spare_use(s: State, group: int, word: int) -> bool:
    return bool(s.supply.load[word] < s.stock.uses_left[s.lexicon.first[group] + word])


@inline
def hold(supply: Supply, site: int, word: int) -> None:
    supply.match[site], supply.next_holder[site] = word, supply.holder[word]
    supply.holder[word] = site
    supply.load[word] += 1


@inline
def release(supply: Supply, site: int) -> None:
    word = supply.match[site]
    supply.load[word] -= 1
    if supply.holder[word] == site:
        supply.holder[word] = supply.next_holder[site]
        return
    before = supply.holder[word]
    while supply.next_holder[before] != site:
        before = supply.next_holder[before]
    supply.next_holder[before] = supply.next_holder[site]


@kernel
def augment(s: State, group: int, start: int) -> bool:
    """Find `start` a word, moving other sites along a shortest chain if need be."""
    supply, domains, head, tail = s.supply, s.domains, 0, 1
    supply.stack[0], supply.parent[start] = start, -1
    while head < tail:
        site = supply.stack[head]
        head += 1
        s.work += 2 * domains.size[site]
        for at in range(domains.start[site], domains.start[site] + domains.size[site]):
            word = domains.lists[at]
            if has_spare_use(s, group, word):
                while site != start:
                    freed = supply.match[site]
                    release(supply, site)
                    hold(supply, site, word)
                    site, word = supply.parent[site], freed
                hold(supply, start, word)
                return True
            if supply.cursor[word_node(s, word)] != start:
                supply.cursor[word_node(s, word)] = start
                other = supply.holder[word]
                while other >= 0:
                    supply.parent[other], supply.stack[tail] = site, other
                    tail += 1
                    other = supply.next_holder[other]
    return False


@kernel
def match_sites(s: State, group: int) -> bool:
    """Complete what is left of the previous matching."""
    supply, domains = s.supply, s.domains
    for rival in range(supply.size):
        site = supply.rivals[rival]
        previous, supply.match[site] = supply.match[site], -1
        for at in range(domains.start[site], domains.start[site] + domains.size[site]):
            word = domains.lists[at]
            supply.holder[word], supply.load[word], supply.cursor[word_node(s, word)] = -1, 0, -1
            if word == previous:
                supply.match[site] = word
    for rival in range(supply.size):
        site = supply.rivals[rival]
        word, supply.match[site] = supply.match[site], -1
        if word >= 0 and has_spare_use(s, group, word):
            hold(supply, site, word)
    for rival in range(supply.size):
        site = supply.rivals[rival]
        if supply.match[site] < 0 and not augment(s, group, site):
            weigh_failure(s, site)
            return False
    return True


@inline
def next_successor(s: State, group: int, node: int) -> int:
    """Step through a node's edges; -1 after the last."""
    supply, domains, pool, at = s.supply, s.domains, s.network.sites, s.supply.cursor[node]
    if node < pool:
        start, size = domains.start[node], domains.size[node]
        at += at < size and domains.lists[start + at] == supply.match[node]
        supply.cursor[node] = at + 1
        return word_node(s, domains.lists[start + at]) if at < size else -1
    if node == pool:
        supply.cursor[node] = at + 1
        return word_node(s, supply.match[supply.rivals[at]]) if at < supply.size else -1
    # A word's cursor: 0 at first, then 2 more than the holder to visit next.
    word = node - word_node(s, 0)
    if at == 0:
        at = supply.cursor[node] = supply.holder[word] + 2
        if has_spare_use(s, group, word):
            return int(pool)
    if at >= 2:
        supply.cursor[node] = supply.next_holder[at - 2] + 2
    return int(at - 2)


@kernel
def find_components(s: State, group: int) -> None:
    """Tarjan's algorithm without recursion. Afterwards `low` names each node's component."""
    supply, domains, order, low = s.supply, s.domains, s.supply.order, s.supply.low
    order[s.network.sites] = supply.cursor[s.network.sites] = 0
    for rival in range(supply.size):
        site = supply.rivals[rival]
        order[site] = supply.cursor[site] = 0
        for at in range(domains.start[site], domains.start[site] + domains.size[site]):
            node = word_node(s, domains.lists[at])
            order[node] = supply.cursor[node] = 0
    visited = height = 0
    for rival in range(supply.size):
        node = supply.rivals[rival]
        if order[node]:
            continue
        supply.parent[node] = -1
        while node >= 0:
            if not order[node]:
                visited += 1
                order[node] = low[node] = visited
                supply.stack[height] = node
                height += 1
            successor = next_successor(s, group, node)
            if successor >= 0 and order[successor]:
                low[node] = min(low[node], order[successor])
            elif successor >= 0:
                supply.parent[successor] = node
                node = successor
            else:
                least, parent = low[node], supply.parent[node]
                if least != order[node]:
                    low[parent] = min(low[parent], least)
                else:
                    while order[node] != FINISHED:
                        height -= 1
                        order[supply.stack[height]], low[supply.stack[height]] = FINISHED, least
                node = parent


@kernel
def drop_unmatchable(s: State, site: int) -> None:
    lists, low, match = s.domains.lists, s.supply.low, s.supply.match[site]
    source, size, kept = s.domains.start[site], s.domains.size[site], 0
    for at in range(source, source + size):
        kept += (low[word_node(s, lists[at])] == low[site]) | (lists[at] == match)
    if kept == size:
        return
    enqueue(s, site)
    s.supply.has_filtered[s.network.group[site]] = 1
    end = writable_list(s, site, size)
    for at in range(source, source + size):
        word = lists[end] = lists[at]
        end += (low[word_node(s, word)] == low[site]) | (word == match)
    s.domains.size[site] = kept


@kernel
def enforce_supply(s: State) -> bool:
    supply, network, domains = s.supply, s.network, s.domains
    for group in range(s.lexicon.groups):
        is_watched = OFTEN * supply.spent_failures[group] > s.tree.failures + 20
        if not (
            network.scarce[group] or is_watched or (network.uses_up[group] and not s.tree.nodes)
        ):
            continue
        # Among many words, a site with more of them than there are sites can always be served.
        first, end = network.members_at[group], network.members_at[group + 1]
        longest = s.lexicon.words[group] if network.scarce[group] else end - first
        supply.size, edges, changed = 0, 0, False
        for member in range(first, end):
            site = supply.rivals[supply.size] = network.members[member]
            if domains.form[site] == LIST and domains.size[site] <= longest:
                supply.size += 1
                edges += domains.size[site]
            changed |= s.trail.saved_in[site] == s.trail.epoch
        s.work += 2 * (end - first)
        if not changed or not edges or (edges > MAX_EDGES and s.tree.nodes):
            continue
        s.work += 8 * edges
        if not match_sites(s, group):
            supply.spent_failures[group] += 1
            s.log.cause = SHORTAGE
            return False
        if supply.filters and edges <= MAX_EDGES:
            find_components(s, group)
            for rival in range(supply.size):
                drop_unmatchable(s, supply.rivals[rival])
    return True
