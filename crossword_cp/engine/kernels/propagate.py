"""Narrowing sites and cells against each other until nothing changes."""

from crossword_cp.engine.kernels.bits import (
    differing,
    is_empty,
    load,
    lowest,
    one_hot,
    store,
    without,
)
from crossword_cp.engine.kernels.bitsets import (
    bitset_supports,
    convert_to_list,
    expected_survivors,
    filter_bitset,
)
from crossword_cp.engine.kernels.bound import enforce_target
from crossword_cp.engine.kernels.lists import drop_spent, filter_list, list_supports
from crossword_cp.engine.kernels.memory import inline, kernel
from crossword_cp.engine.kernels.queue import clear_queue, enqueue, narrow, take_smallest
from crossword_cp.engine.kernels.supply import enforce_supply
from crossword_cp.engine.state import BITSET, DONE, FAILED, LIST, PAUSED, PLACED, VECTOR, State

# A spent word is worth hunting down only in lists this short. Longer ones lose it when they shrink.
SHORT_LIST = 16


@kernel
def place(s: State, site: int) -> None:
    """The site has one word left: use it, and tell the sites that may want it too."""
    group, word = s.site_group[site], s.arena[s.home[site]]
    s.form[site] = PLACED
    s.placed[group] += 1
    s.uses_left[s.group_first[group] + word] -= 1
    if s.uses_left[s.group_first[group] + word] > 0:
        return
    start = one_hot(s.letters, s.group_letters[group] + word * s.group_width[group])
    for member in range(s.group_members[group], s.group_members[group + 1]):
        other = s.members[member]
        wants = is_empty(without(start, load(s.allowed, s.site_lane[other])))
        if wants & (s.form[other] == LIST) & (s.size[other] <= SHORT_LIST):
            enqueue(s, other)
    s.work += 2 * (s.group_members[group + 1] - s.group_members[group])


@inline
def publish(s: State, site: int) -> None:
    """Pass the letters that the site no longer supports on to the sites that cross it."""
    lane, end = s.site_lane[site], s.site_lane[site + 1]
    while lane < end:
        supported = load(s.seen, lane)
        changed = differing(supported, load(s.allowed, lane))
        store(s.allowed, lane, supported)
        while changed:
            here = lane + lowest(changed)
            changed &= changed - 1
            twin = s.twin[here]
            if twin >= 0:
                narrow(s, twin, s.seen[here])
        lane += VECTOR


@inline
def revise(s: State, site: int) -> bool:
    """Bring one site up to date with its cells. False if no word is left."""
    group = s.site_group[site]
    if s.form[site] == PLACED:
        return False  # its cells have one letter each, so any change empties one
    if s.form[site] == LIST:
        size = filter_list(s, site)
    else:
        crowded = s.size[site] > s.list_limit[group]
        if crowded and s.patience > 0 and expected_survivors(s, site) > 1 - s.patience:
            return True
        size = filter_bitset(s, site)
        if 0 < size <= s.list_limit[group]:
            convert_to_list(s, site, size)
    if size <= SHORT_LIST and s.form[site] == LIST and s.placed[group]:
        size = drop_spent(s, site, size)
    if size == 0:
        return False
    s.size[site] = size
    if s.form[site] == BITSET:
        bitset_supports(s, site)
    else:
        list_supports(s, site, size)
    publish(s, site)
    if size == 1:
        place(s, site)
    return True


@kernel
def propagate(s: State) -> int:
    """DONE at the fixpoint, FAILED at a dead end, or PAUSED with the queue intact."""
    while True:
        while s.queue_size:
            if s.work > s.budget:
                return PAUSED
            site = take_smallest(s)
            if not revise(s, site):
                s.blame[site] += s.bump
                s.failed_at[site] = s.failures
                clear_queue(s)
                return FAILED
        # The costlier arguments run only once the cheap ones have nothing to add.
        consistent = not s.optimising or enforce_target(s)
        if consistent and not s.queue_size:
            consistent = enforce_supply(s)
        if not consistent:
            clear_queue(s)
            return FAILED
        if not s.queue_size:
            return DONE
