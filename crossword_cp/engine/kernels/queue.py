"""The sites that wait to be revised."""

from crossword_cp.engine.kernels.bits import highest, popcount
from crossword_cp.engine.kernels.memory import inline, kernel
from crossword_cp.engine.kernels.trail import save
from crossword_cp.engine.state import State

WINDOW = 32  # the newest entries compete; a full scan would be quadratic on huge grids
SIZE_WEIGHT = 4  # against the weight of lost letters in `letters_log`


@inline
def rough_log(number: int) -> int:
    """Sixteen times the logarithm to base 2, straight between the powers of two."""
    power = highest(number | 1)
    return int(16 * power + (number << 4 >> power))


@inline
def narrow(s: State, lane: int, letters: int) -> None:
    site = s.lane_site[lane]
    enqueue(s, site)
    s.outlook[site] += s.letters_log[popcount(letters)] - s.letters_log[popcount(s.allowed[lane])]
    s.allowed[lane] = letters


@inline
def enqueue(s: State, site: int) -> None:
    save(s, site)
    s.queue[s.queue_size] = site
    s.outlook[site] = s.outlook[site] if s.queued[site] else rough_log(s.size[site]) * SIZE_WEIGHT
    s.queue_size += 1 - s.queued[site]
    s.queued[site] = 1


@inline
def take_smallest(s: State) -> int:
    """The site expected to keep the fewest words: the cheapest to revise, the likeliest to fail."""
    last = s.queue_size - 1
    best = 1 << 62
    for at in range(max(0, last - WINDOW), last + 1):
        best = min(best, s.outlook[s.queue[at]] << 24 | at)
    at = best & 0xFFFFFF
    site = s.queue[at]
    s.queue[at] = s.queue[last]
    s.queue_size = last
    s.queued[site] = 0
    return int(site)


@inline
def clear_queue(s: State) -> None:
    for at in range(s.queue_size):
        s.queued[s.queue[at]] = 0
    s.queue_size = 0


@kernel
def restrict(s: State, lane: int, letters: int) -> None:
    """Leave a cell only these letters."""
    for side in (lane, s.twin[lane]):
        if side >= 0 and s.allowed[side] & ~letters:
            narrow(s, side, s.allowed[side] & letters)
