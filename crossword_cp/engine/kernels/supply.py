"""Word supply, for lengths with few words to spare: Régin's all-different filtering.

Sites are matched to words. If some site gets none, the node is dead. A word stays on a site's
list only if some complete matching puts it there, which is so when the two lie on a cycle of this
graph: site -> word it could take, word -> site that holds it, word with a spare use -> pool,
pool -> word in use. Nodes are numbered sites first, then the group's words, then the pool.
"""

from crossword_cp.engine.kernels.memory import inline, kernel
from crossword_cp.engine.kernels.queue import enqueue
from crossword_cp.engine.kernels.trail import writable_home
from crossword_cp.engine.state import LIST, State

MAX_EDGES = 40_000  # above this the lists are so long that the argument seldom bites
FINISHED = 1 << 30  # the `order` of a node whose component is known


@inline
def has_spare_use(s: State, group: int, word: int) -> bool:
    return bool(s.load[word] < s.uses_left[s.group_first[group] + word])


@inline
def hold(s: State, site: int, word: int) -> None:
    s.match[site] = word
    s.next_holder[site] = s.holder[word]
    s.holder[word] = site
    s.load[word] += 1


@inline
def release(s: State, site: int) -> None:
    word = s.match[site]
    s.load[word] -= 1
    if s.holder[word] == site:
        s.holder[word] = s.next_holder[site]
        return
    before = s.holder[word]
    while s.next_holder[before] != site:
        before = s.next_holder[before]
    s.next_holder[before] = s.next_holder[site]


@kernel
def augment(s: State, group: int, start: int) -> bool:
    """Find `start` a word, moving other sites along a shortest chain if need be."""
    s.stack[0], s.parent[start] = start, -1
    head, tail = 0, 1
    while head < tail:
        site = s.stack[head]
        head += 1
        s.work += 2 * s.size[site]
        for at in range(s.home[site], s.home[site] + s.size[site]):
            word = s.arena[at]
            if has_spare_use(s, group, word):
                while site != start:
                    freed = s.match[site]
                    release(s, site)
                    hold(s, site, word)
                    site, word = s.parent[site], freed
                hold(s, start, word)
                return True
            if s.cursor[s.sites + word] != start:
                s.cursor[s.sites + word] = start
                other = s.holder[word]
                while other >= 0:
                    s.parent[other] = site
                    s.stack[tail] = other
                    tail += 1
                    other = s.next_holder[other]
    return False


@kernel
def match_sites(s: State, group: int) -> bool:
    """Complete what is left of the previous matching."""
    for word in range(s.group_words[group]):
        s.holder[word], s.load[word], s.cursor[s.sites + word] = -1, 0, -1
    for member in range(s.group_members[group], s.group_members[group + 1]):
        site = s.members[member]
        word, s.match[site] = s.match[site], -1
        if s.form[site] == LIST and word >= 0 and has_spare_use(s, group, word):
            for at in range(s.home[site], s.home[site] + s.size[site]):
                if s.arena[at] == word:
                    hold(s, site, word)
    for member in range(s.group_members[group], s.group_members[group + 1]):
        site = s.members[member]
        if s.form[site] == LIST and s.match[site] < 0 and not augment(s, group, site):
            s.blame[site] += s.bump
            return False
    return True


@inline
def next_successor(s: State, group: int, node: int) -> int:
    """Step through a node's edges; -1 after the last."""
    words, at = s.group_words[group], s.cursor[node]
    if node < s.sites:
        if at < s.size[node] and s.arena[s.home[node] + at] == s.match[node]:
            at += 1
        s.cursor[node] = at + 1
        return s.sites + s.arena[s.home[node] + at] if at < s.size[node] else -1
    if node == s.sites + words:
        while at < words and not s.load[at]:
            at += 1
        s.cursor[node] = at + 1
        return s.sites + at if at < words else -1
    # A word's cursor: 0 at first, then 2 more than the holder to visit next.
    word = node - s.sites
    if at == 0:
        at = s.cursor[node] = s.holder[word] + 2
        if has_spare_use(s, group, word):
            return int(s.sites + words)
    if at >= 2:
        s.cursor[node] = s.next_holder[at - 2] + 2
    return int(at - 2)


@kernel
def find_components(s: State, group: int) -> None:
    """Tarjan's algorithm without recursion. Afterwards `low` names each node's component."""
    first, end = s.group_members[group], s.group_members[group + 1]
    for node in range(s.sites, s.sites + s.group_words[group] + 1):
        s.order[node] = s.cursor[node] = 0
    for member in range(first, end):
        s.order[s.members[member]] = s.cursor[s.members[member]] = 0
    visited = height = 0
    for member in range(first, end):
        node = s.members[member]
        if s.form[node] != LIST or s.order[node]:
            continue
        s.parent[node] = -1
        while node >= 0:
            if not s.order[node]:
                visited += 1
                s.order[node] = s.low[node] = visited
                s.stack[height] = node
                height += 1
            successor = next_successor(s, group, node)
            if successor >= 0 and s.order[successor]:
                s.low[node] = min(s.low[node], s.order[successor])
            elif successor >= 0:
                s.parent[successor] = node
                node = successor
            else:
                low, parent = s.low[node], s.parent[node]
                if low != s.order[node]:
                    s.low[parent] = min(s.low[parent], low)
                else:
                    while s.order[node] != FINISHED:
                        height -= 1
                        s.order[s.stack[height]], s.low[s.stack[height]] = FINISHED, low
                node = parent


@kernel
def drop_unmatchable(s: State, site: int) -> None:
    source, size, component = s.home[site], s.size[site], s.low[site]
    kept = 0
    for at in range(source, source + size):
        kept += (s.low[s.sites + s.arena[at]] == component) | (s.arena[at] == s.match[site])
    if kept == size:
        return
    enqueue(s, site)
    end = writable_home(s, site, size)
    for at in range(source, source + size):
        word = s.arena[end] = s.arena[at]
        end += (s.low[s.sites + word] == component) | (word == s.match[site])
    s.size[site] = kept


@kernel
def enforce_supply(s: State) -> bool:
    for group in range(s.groups):
        if not s.scarce[group]:
            continue
        first, end = s.group_members[group], s.group_members[group + 1]
        edges, changed = 0, False
        for member in range(first, end):
            site = s.members[member]
            edges += s.size[site] if s.form[site] == LIST else 0
            changed |= s.saved_in[site] == s.epoch
        s.work += 2 * (end - first)
        if not changed or not 0 < edges <= MAX_EDGES:
            continue
        s.work += 6 * (edges + s.group_words[group])
        if not match_sites(s, group):
            return False
        find_components(s, group)
        for member in range(first, end):
            if s.form[s.members[member]] == LIST:
                drop_unmatchable(s, s.members[member])
    return True
