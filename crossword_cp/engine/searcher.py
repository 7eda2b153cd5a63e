"""One search tree: its memory, and running it a slice at a time."""

from collections.abc import Callable

import numpy as np

from crossword_cp.engine.lexicon import aligned_blocks
from crossword_cp.engine.machine_code import call
from crossword_cp.engine.network import Network
from crossword_cp.engine.state import (
    ASSUME,
    CRAMPED,
    DONE,
    PAUSED,
    PROPAGATE,
    RADIX,
    REWIND,
    SEARCH,
    START,
    U8,
    U32,
    State,
)

SLICE = 5_000_000  # work between two looks at the clock: a few milliseconds
FIRST_RESTART = 100  # failures
SHORTLIST = 10
FIRST_BLINDNESS = 0.01
PATIENCE = 0.3  # in a search for one fill; a whole tree repays every revision
LOST_LETTERS_WEIGHT = 12


class Searcher:
    def __init__(self, network: Network, seed: int, *, exhaustive: bool, batch: int = 1) -> None:
        """A search at its root, not yet propagated. It hands over `batch` fills at a time."""
        self.network = network
        self._reported = (0, 0)
        s = self.state = State()
        s.share(network.state)
        self._allocate(batch)
        s.exhaustive = exhaustive
        s.random = (seed * 0x9E3779B97F4A7C15 + 1) % 2**63
        s.blame[:] = s.bump = 1.0
        letters = np.maximum(np.arange(RADIX + 1), 0.5)
        s.letters_log = (16 * LOST_LETTERS_WEIGHT * np.log2(letters)).astype(np.int64)
        s.blindness = FIRST_BLINDNESS
        s.patience = 0.0 if exhaustive else PATIENCE
        s.restart_gap = s.restart_at = FIRST_RESTART
        call(s, START)
        self.assume(network.givens)

    def _allocate(self, batch: int) -> None:
        s = self.state
        lanes = int(s.site_lane[-1])
        s.allocate(lanes, "allowed", "seen", "guide")
        s.allocate(lanes * RADIX, "residue")
        s.allocate(s.sites, "form", "size", "home", "saved_in", "copied_in", "queued")
        s.allocate(s.sites, "outlook", "blame", "failed_at", "match", "next_holder")
        s.match[:] = -1
        s.allocate(s.sites + 1, "queue")
        s.allocate(s.groups, "placed", "contested")
        s.uses_left = self.network.uses.copy()
        s.allocate(RADIX * int(s.group_lanes.max(initial=0)), "terms")
        nodes = s.sites + int((s.group_words * s.scarce).max(initial=0)) + 1
        s.allocate(nodes, "holder", "load", "order", "low", "parent", "cursor", "stack")
        s.allocate(s.cells, "frame_lane", "frame_arena", "frame_trail")
        s.allocate(s.cells, "frame_chosen", "frame_untried", "frame_letters")
        s.allocate(2 * RADIX, "tallies")
        s.allocate(SHORTLIST, "shortlist", "shortlist_cost")
        s.allocate(batch * s.cells, "fills")
        s.fills_room = batch
        # In one node a site can copy its bitset once, and make a list once.
        per_site = 2 * s.group_blocks + s.list_limit + 16
        s.arena_margin = int(per_site[s.site_group].sum())
        s.trail_margin = lanes + 4 * s.sites
        s.allocate(0, "arena", "trail")
        self._resize(4 * s.arena_margin + 2 * int(s.group_blocks.sum()), 4 * s.trail_margin)

    def _resize(self, arena: int, trail: int) -> None:
        s = self.state
        live_arena, live_trail = s.arena[: s.arena_top], s.trail[: s.trail_top]
        s.arena_blocks = aligned_blocks(arena // 2 + 1)
        s.arena = s.arena_blocks.view(np.uint32)
        s.trail = np.empty(trail, np.int64)
        s.arena[: s.arena_top], s.trail[: s.trail_top] = live_arena, live_trail

    def _make_room(self) -> None:
        s = self.state
        arena, trail = s.arena_top + s.arena_margin, s.trail_top + s.trail_margin
        if arena > len(s.arena) or trail > len(s.trail):
            self._resize(max(2 * arena, len(s.arena)), max(2 * trail, len(s.trail)))

    def assume(self, masks: U32) -> None:
        """Leave each cell only the letters of its mask."""
        self.state.assumed = masks
        call(self.state, ASSUME)

    def settle_root(self, tick: Callable[[], None]) -> bool:
        """Propagate, and make the fixpoint the node to which `rewind` returns. False if dead."""
        s = self.state
        while True:
            s.budget = s.work + SLICE
            if (outcome := call(s, PROPAGATE)) != PAUSED:
                break
            tick()
        s.base_arena, s.base_trail = s.arena_top, s.trail_top
        self._make_room()
        return outcome == DONE

    def rewind(self, masks: U32) -> None:
        call(self.state, REWIND)
        self.assume(masks)

    def run(self, work: int = SLICE) -> int:
        """Search until the batch is FOUND, the tree is EXHAUSTED, or the work is done: PAUSED."""
        self.state.budget = self.state.work + work
        while (outcome := call(self.state, SEARCH)) == CRAMPED:
            self._make_room()
        return outcome

    def hurry(self) -> None:
        """End the current slice early. For another thread to call."""
        self.state.budget = 0

    def take_fills(self) -> U8:
        s = self.state
        held, s.fills_held = s.fills_held, 0
        return s.fills[: held * s.cells].reshape(held, s.cells).copy()

    def take_count(self) -> int:
        count, self.state.count = self.state.count, 0
        return count

    def take_effort(self) -> tuple[int, int]:
        """Nodes and failures since the last call."""
        before, self._reported = self._reported, (self.state.nodes, self.state.failures)
        return self._reported[0] - before[0], self._reported[1] - before[1]

    def follow(self, fill: U8) -> None:
        """Try this fill's letters first."""
        self.state.guide[self.state.cell_lane] = np.uint32(1) << fill

    def share_done(self) -> float:
        """How much of an exhaustive tree lies behind, were all branches of a node equally big."""
        s = self.state
        done, branch = 0.0, 1.0
        for frame in range(min(s.depth, 12)):
            letters = s.frame_letters.item(frame).bit_count()
            branch /= letters
            done += branch * max(0, letters - s.frame_untried.item(frame).bit_count() - 1)
        return done

    def give_away(self, masks: U32) -> tuple[U32, float] | None:
        """Split off one untried letter nearest the root.

        Given several, the taker would branch on another cell first, and its tree would grow.
        `masks` is what this search assumed. Returns the same for the part given away, and its
        share of this search's tree.
        """
        s = self.state
        part, share = masks.copy(), 1.0
        for frame in range(s.depth):
            cell = np.flatnonzero(s.cell_lane == s.frame_lane[frame])[0]
            untried = s.frame_untried.item(frame)
            share /= s.frame_letters.item(frame).bit_count()
            if untried:
                part[cell] = letter = untried & -untried
                s.frame_untried[frame] = untried ^ letter
                return part, share
            part[cell] = s.frame_chosen[frame]
        return None
