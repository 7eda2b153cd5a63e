"""Small domains: lists of word numbers, ascending, so the best score comes first."""

from crossword_cp.engine.kernels.bits import is_empty, load, nothing, one_hot, store, union, without
from crossword_cp.engine.kernels.memory import inline
from crossword_cp.engine.kernels.trail import writable_home
from crossword_cp.engine.state import VECTOR, State


@inline
def filter_list(s: State, site: int) -> int:
    """Keep the words whose letters are all allowed; return how many there are."""
    arena, letters, group = s.arena, s.letters, s.site_group[site]
    width, rows, lane = s.group_width[group], s.group_letters[group], s.site_lane[site]
    source, size = s.home[site], s.size[site]
    home = writable_home(s, site, size)
    s.work += 40 + size
    # Each loop writes every word and advances only past those that fit: no branch to mispredict.
    end = home
    if width == VECTOR:
        allowed = load(s.allowed, lane)
        for at in range(source, source + size):
            word = arena[at]
            arena[end] = word
            end += is_empty(without(one_hot(letters, rows + word * VECTOR), allowed))
        return end - home
    for part in range(0, width, 2 * VECTOR):
        second = min(part + VECTOR, width - VECTOR)
        front, back = load(s.allowed, lane + part), load(s.allowed, lane + second)
        end = home
        for at in range(source, source + size):
            word = arena[at]
            arena[end] = word
            row = rows + word * width
            stray = without(one_hot(letters, row + part), front)
            end += is_empty(union(stray, without(one_hot(letters, row + second), back)))
        source, size = home, end - home
    return int(size)


@inline
def drop_spent(s: State, site: int, size: int) -> int:
    """Remove, in place, the words that other sites have used up."""
    arena, first, home = s.arena, s.group_first[s.site_group[site]], s.home[site]
    end = home
    for at in range(home, home + size):
        word = arena[at]
        arena[end] = word
        end += s.uses_left[first + word] > 0
    return int(end - home)


@inline
def list_supports(s: State, site: int, size: int) -> None:
    """Set `seen` to the letters that the live words have at each position."""
    arena, letters, group = s.arena, s.letters, s.site_group[site]
    width, rows, home = s.group_width[group], s.group_letters[group], s.home[site]
    part = 0
    while part < width:
        supported = nothing()
        for at in range(home, home + size):
            supported = union(supported, one_hot(letters, rows + part + arena[at] * width))
        store(s.seen, s.site_lane[site] + part, supported)
        part += VECTOR
    s.work += size
