"""Small domains: lists of word numbers, ascending, so the best score comes first."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.domains.store import writable_list
from crossword_cp.engine.jit.kernels import (
    VECTOR,
    inline,
    is_empty,
    load,
    nothing,
    one_hot,
    store,
)

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


@inline
def filter_list(s: State, site: int) -> int:
    """Keep the words whose letters are all allowed; return how many there are."""
    lists, letters, group = s.domains.lists, s.lexicon.letters, s.network.group[site]
    width, rows, lane = s.lexicon.width[group], s.lexicon.letters_at[group], s.network.lane[site]
    source, size = s.domains.start[site], s.domains.size[site]
    start = writable_list(s, site, size)
    s.work += 40 + size
    # Each loop writes every word and advances only past those that fit: no branch to mispredict.
    end = start
    if width == VECTOR:
        allowed = load(s.domains.allowed, lane)
        for at in range(source, source + size):
            word = lists[at]
            lists[end] = word
            end += is_empty(one_hot(letters, rows + word * VECTOR) & ~allowed)
        return end - start
    for part in range(0, width, 2 * VECTOR):
        second = min(part + VECTOR, width - VECTOR)
        front, back = load(s.domains.allowed, lane + part), load(s.domains.allowed, lane + second)
        end = start
        for at in range(source, source + size):
            word = lists[at]
            lists[end] = word
            row = rows + word * width
            stray = one_hot(letters, row + part) & ~front
            end += is_empty(stray | one_hot(letters, row + second) & ~back)
        source, size = start, end - start
    return int(size)


@inline
def drop_spent(s: State, site: int, size: int) -> int:
    """Remove, in place, the words that other sites have used up."""
    lists, first, start = (
        s.domains.lists,
        s.lexicon.first[s.network.group[site]],
        s.domains.start[site],
    )
    end = start
    for at in range(start, start + size):
        word = lists[at]
        lists[end] = word
        end += s.stock.uses_left[first + word] > 0
    return int(end - start)


@inline
def list_supports(s: State, site: int, size: int) -> None:
    """Set `seen` to the letters that the live words have at each position."""
    lists, letters, group = s.domains.lists, s.lexicon.letters, s.network.group[site]
    width, rows, start = s.lexicon.width[group], s.lexicon.letters_at[group], s.domains.start[site]
    part = 0
    while part < width:
        supported = nothing()
        for at in range(start, start + size):
            supported |= one_hot(letters, rows + part + lists[at] * width)
        store(s.domains.seen, s.network.lane[site] + part, supported)
        part += VECTOR
    s.work += size
