"""The memory that Python and the kernels share: every array and number, declared once.

A kernel takes one argument, a pointer to a table with two slots per field: an array's address
and length, or a number. That spares Numba's reference counting and long argument lists.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

U8 = NDArray[np.uint8]
U32 = NDArray[np.uint32]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
F32 = NDArray[np.float32]
F64 = NDArray[np.float64]

RADIX = 32  # values of a cell: one bit each in a 32-bit mask
VECTOR = 8  # masks in one SIMD register
CHUNK = 8  # 64-bit blocks that a bitset loop takes at a time

# The forms of a site's domain.
BITSET, LIST, PLACED = range(3)
# What the kernels can be asked to do.
INDEX, START, SEARCH, REWIND, ASSUME, PROPAGATE = range(6)
# Why a kernel returned.
DONE, FAILED, PAUSED, CRAMPED, FOUND, EXHAUSTED = range(6)
# What the search does next.
PROPAGATING, BRANCHING, RETREATING = range(3)


class State:
    """One search. Assigning to a field publishes it to the kernels."""

    # The lexicon, read-only. A group is the words of one length, best score first.
    letters: U8  # [group][word][lane]
    columns: I64  # [group][lane][letter][block]: the words with that letter there
    column_share: F32  # [group][lane][letter]: their share of the group
    score: I32  # [group][word]
    appeal: F32  # [group][word]: its weight when letters are ranked
    group_words: I64
    group_lanes: I64  # lanes that hold letters
    group_width: I64  # the same, padded to whole vectors
    group_blocks: I64
    group_letters: I64  # where the group starts in `letters`
    group_columns: I64  # ... in `columns`
    group_shares: I64  # ... in `column_share`
    group_first: I64  # ... in the arrays by word
    groups: int

    # The grid, read-only. A lane is one position of one site; a cell has one lane or two.
    site_group: I32
    site_lane: I32  # its first lane; one more entry ends the last site
    lane_site: I32
    twin: I32  # [lane]: the crossing site's lane for the same cell, or -1
    cell_lane: I32
    members: I32  # sites, by group
    group_members: I32  # where each group starts in `members`
    list_limit: I64  # [group]: a domain this small becomes a list
    scarce: U8  # [group]: few enough words to reason about their supply
    sites: int
    cells: int

    # Domains, restored on backtracking.
    allowed: U32  # [lane]: letters still possible
    seen: U32  # [lane]: `allowed` when the site was last revised
    form: I32  # [site]
    size: I32  # [site]: live words
    home: I64  # [site]: where its domain starts in `arena`
    uses_left: I32  # [group][word]
    placed: I32  # [group]: sites that hold their word
    arena: U32  # a stack of lists and bitsets
    arena_blocks: I64  # the same memory, as bitset blocks
    arena_top: int
    arena_margin: int  # the most that one node can add
    trail: I64  # a stack of saved sites
    trail_top: int
    trail_margin: int
    epoch: int  # a new one for every node
    saved_in: I64  # [site]: the epoch in which it was last saved
    copied_in: I64  # [site]: the epoch in which its domain was last copied

    # Propagation.
    queue: I32
    queued: U8  # [site]
    queue_size: int
    outlook: I64  # [site]: while queued, the logarithm of the size it is expected to shrink to
    letters_log: I64  # [number of letters]: its logarithm, as weighted in `outlook`
    residue: I32  # [lane][letter]: the block that last held a word with that letter
    terms: I64  # scratch: the columns of one bitset operation
    patience: float  # a bitset waits until it would lose this share of its words

    # Word supply: a matching of sites to words, and scratch by graph node.
    match: I32  # [site]: a word, or -1
    next_holder: I32  # [site]: the next site matched to the same word
    holder: I32
    load: I32
    order: I32
    low: I32
    parent: I32
    cursor: I32
    stack: I32

    # The path from the root: one frame per decision.
    frame_lane: I32
    frame_chosen: U32
    frame_untried: U32
    frame_letters: U32
    frame_arena: I64
    frame_trail: I64
    depth: int
    phase: int
    base_arena: int  # the root, to which REWIND returns
    base_trail: int

    # Branching.
    exhaustive: int  # 1: one branch per letter, smallest tree; 0: two-way, with restarts
    blame: F64  # [site]: decaying count of the failures it caused
    bump: float
    failed_at: I64  # [site]: the number of failures when it last caused one
    contested: U8  # [group]: its sites have been seen to run out of words for their crossings
    guide: U32  # [cell's lane]: a letter to try first, or 0
    tallies: F32  # scratch: [side][letter]
    shortlist: I32
    shortlist_cost: F64
    blindness: float  # added to every appeal, so that scores matter less
    random: int
    restart_at: int  # in failures
    restart_gap: float

    # What is asked, and what was found.
    assumed: U32  # [cell]: the letters that ASSUME leaves
    optimising: int
    target: int  # the least total score that is of interest
    ceiling: int  # the highest total that the current node allows
    fills: U8  # [fill][cell]
    fills_held: int
    fills_room: int  # SEARCH returns at this many; 0 only counts
    count: int
    nodes: int
    failures: int
    work: int  # roughly in nanoseconds, but the same on every run
    budget: int

    def __init__(self) -> None:
        vars(self)["_table"] = _apart(2 * len(FIELDS), np.int64)
        vars(self)["_reals"] = self._table.view(np.float64)

    def __setattr__(self, name: str, value: Any) -> None:
        slot, kind = FIELDS[name]
        if kind is int:
            self._table[slot] = value
        elif kind is float:
            self._reals[slot] = value
        else:
            # Kept as an attribute too, so that the memory lives as long as the state.
            array = vars(self)[name] = np.ascontiguousarray(value, kind)
            self._table[slot] = array.ctypes.data
            self._table[slot + 1] = array.size

    def __getattr__(self, name: str) -> Any:
        slot, kind = FIELDS[name]
        return (self._reals if kind is float else self._table).item(slot)

    def address(self) -> int:
        return int(self._table.ctypes.data)

    def allocate(self, length: int, *names: str) -> None:
        for name in names:
            setattr(self, name, _apart(length, FIELDS[name][1]))

    def share(self, other: "State") -> None:
        """Take over the other's fields, without copying its arrays."""
        self._table[:] = other._table
        vars(self).update((name, array) for name, array in vars(other).items() if name in FIELDS)


def _apart(length: int, kind: Any) -> Any:
    """Zeros with a margin, so that no two threads write to one cache line."""
    return np.zeros(length + 2 * _MARGIN, kind)[_MARGIN:-_MARGIN]


_MARGIN = 64
_KINDS = {
    int: int,
    float: float,
    U8: np.uint8,
    U32: np.uint32,
    I32: np.int32,
    I64: np.int64,
    F32: np.float32,
    F64: np.float64,
}
FIELDS: dict[str, tuple[int, Any]] = {
    name: (2 * number, _KINDS[annotation])
    for number, (name, annotation) in enumerate(State.__annotations__.items())
}
