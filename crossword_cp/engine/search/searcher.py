"""One search tree: its memory, and running it a slice at a time."""

from collections.abc import Callable

import numpy as np

from crossword_cp.engine.jit.parts import U8, U32
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import DONE, OUT_OF_ROOM, PAUSED
from crossword_cp.engine.propagators.fixpoint import propagate
from crossword_cp.engine.search.root import open_root, rewind
from crossword_cp.engine.search.tree import search
from crossword_cp.engine.state import State

SLICE = 5_000_000  # work between two looks at the clock: a few milliseconds


class Searcher:
    def __init__(self, network: Network, seed: int, *, exhaustive: bool, batch: int = 1) -> None:
        """A search at its root, not yet propagated. It hands over `batch` fills at a time."""
        self.network, self._reported = network, (0, 0)
        self.state = State(network, seed, batch, exhaustive=exhaustive)
        open_root(self.state)

    def _make_room(self) -> None:
        self.state.domains.make_room()
        self.state.trail.make_room()
        self.state.log.flush()
        if self.state.resources.new_top:
            self.state.resources.look_up_new_words()

    def propagate(self) -> int:
        self.state.budget = self.state.work + SLICE
        while (outcome := propagate(self.state)) == OUT_OF_ROOM:
            self._make_room()
        return outcome

    def settle_root(self, tick: Callable[[], None]) -> bool:
        """Propagate, and make the fixpoint the node to which `rewind` returns. False if dead."""
        s = self.state
        while (outcome := self.propagate()) == PAUSED:
            tick()
        s.tree.base_domains_top, s.tree.base_trail_top = s.domains.top, s.trail.top
        self._make_room()
        return outcome == DONE

    def rewind(self, masks: U32) -> None:
        """Start again, with only the letters of its mask in each cell."""
        self.state.tree.assumed = masks
        rewind(self.state)

    def run(self, work: int = SLICE) -> int:
        """Search until the batch is FOUND, the tree is EXHAUSTED, or the work is done: PAUSED."""
        self.state.budget = self.state.work + work
        while (outcome := search(self.state)) == OUT_OF_ROOM:
            self._make_room()

        return outcome

    def hurry(self) -> None:
        """End the current slice early. For another thread to call."""
        self.state.budget = 0

    def take_fills(self) -> U8:
        s = self.state
        held, s.fills.held = s.fills.held, 0
        return s.fills.letters[: held * s.network.cells].reshape(held, s.network.cells).copy()

    def take_count(self) -> int:
        count, self.state.fills.count = self.state.fills.count, 0
        return count

    def take_effort(self) -> tuple[int, int]:
        """Nodes and failures since the last call."""
        before, self._reported = self._reported, (self.state.tree.nodes, self.state.tree.failures)
        return self._reported[0] - before[0], self._reported[1] - before[1]

    def follow(self, fill: U32) -> None:
        """Try the letters of these masks first."""
        self.state.branching.saved_phase[self.state.network.cell_lane] = fill

    def open_letters(self) -> U32:
        """[cell]: those that are left at the present node."""
        return np.asarray(self.state.domains.allowed[self.network.cell_lane])

    def share_done(self, depth: int = 12) -> float:
        """How much of an exhaustive tree lies behind, were all branches of a node equally big."""
        tree, done, branch = self.state.tree, 0.0, 1.0
        for frame in range(min(tree.depth, depth)):
            letters = tree.letters.item(frame).bit_count()
            branch /= letters
            done += branch * max(0, letters - tree.untried.item(frame).bit_count() - 1)
        return done
