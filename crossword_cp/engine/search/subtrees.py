"""Pieces of one exhaustive search, for threads, checkpoints and clusters alike."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from crossword_cp.engine.alphabet import ANY_LETTER
from crossword_cp.engine.jit.parts import U8, U32
from crossword_cp.engine.outcomes import EXHAUSTED, SPLIT
from crossword_cp.engine.search.root import reopen
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.tree import RETREATING


@dataclass
class Subtree:
    masks: U32  # [cell]
    share: float = 1.0  # of the whole search, at a guess
    weight: int = 1  # each of its fills stands for this many

    def narrowed(self, cell: int, letters: int, share: float = 1.0) -> "Subtree":
        masks = self.masks.copy()
        masks[cell] &= letters
        return Subtree(masks, self.share * share, self.weight)


@dataclass
class _Product:
    """A node whose regions are counted one after another."""

    floor: int  # and the scope, as they were outside it
    scope: U8
    waiting: list[U8]
    factor: int  # of the regions that are done
    count: int = 0  # of the region at hand


class Explorer:
    """Takes one subtree after another to its end, and can give away what it has not begun."""

    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.count, self.uses_symmetry = searcher, 0, False
        self.subtree: Subtree | None = None

        self._products: list[_Product] = []

    def begin(self, subtree: Subtree) -> None:
        self.subtree = subtree
        self.searcher.rewind(subtree.masks)
        if self.uses_symmetry:
            self.searcher.state.symmetry.apply_to(self.searcher.network, subtree.masks)

    def run(self, work: int = SLICE) -> int:
        s = self.searcher.state
        until = s.work + work
        while True:
            outcome = self.searcher.run(until - s.work)
            self._add(self.searcher.take_count())
            if outcome == SPLIT:
                self._open_product()
            elif outcome != EXHAUSTED or not self._products:
                self.subtree = None if outcome == EXHAUSTED else self.subtree
                return outcome
            self._next_region()
            s.work += 30_000  # for the Python here

    def take_count(self) -> int:
        count, self.count = self.count, 0
        return count

    def _add(self, count: int) -> None:
        """A fill of a product's last region is final at once, times the other regions' fills."""
        assert self.subtree
        for product in reversed(self._products):
            if product.waiting:
                product.count += count
                return
            count *= product.factor
        self.count += count * self.subtree.weight

    def _open_product(self) -> None:
        s = self.searcher.state
        tree, regions = s.tree, s.regions
        leaders = np.flatnonzero(regions.members > 1)
        # The largest goes last, where its work can be shared and saved.
        scopes = [regions.leader == each for each in leaders[np.argsort(-regions.words[leaders])]]
        alone = regions.product * math.prod(regions.words[regions.members == 1].tolist())
        waiting = [scope.astype(np.uint8) for scope in scopes] or [np.zeros_like(regions.scope)]
        self._products.append(_Product(tree.floor, regions.scope.copy(), waiting, 1, alone))
        # A frame that decides nothing, but holds the node.
        frame, tree.lane[tree.depth] = tree.depth, s.network.cell_lane[0]
        tree.letters[frame], tree.chosen[frame], tree.untried[frame] = 1, ANY_LETTER, 0
        tree.domains_top[frame], tree.trail_top[frame] = s.domains.top, s.trail.top
        tree.floor = tree.depth = frame + 1

    def _next_region(self) -> None:
        s, product = self.searcher.state, self._products[-1]
        product.factor, product.count = product.factor * product.count, 0
        if product.waiting and product.factor:
            s.regions.scope[:] = product.waiting.pop()
            reopen(s)
        else:
            self._products.pop()
            s.regions.scope[:], s.tree.floor, s.tree.step = product.scope, product.floor, RETREATING

    def _shared_depth(self) -> int | None:
        """The depth of the first product that is not yet in its last region, if there is one."""
        floors = [
            *(product.floor for product in self._products[1:]),
            self.searcher.state.tree.floor,
        ]
        return next((f for f, p in zip(floors, self._products, strict=False) if p.waiting), None)

    def untried(self) -> Iterator[tuple[int, int, list[Subtree]]]:
        """Each branch that is not begun, from the root down, with its frame and its letter.

        They come a letter at a time. Given several, a search would branch on another cell first,
        and its tree would grow. The node at hand comes last, as frame -1, unless it is done.
        """
        assert self.subtree
        tree, paths, limit = self.searcher.state.tree, [self.subtree], self._shared_depth()
        for frame in range(tree.depth if limit is None else limit):
            left = tree.untried.item(frame)
            if left == tree.letters[frame]:  # it paused before its first branch
                limit = frame
                break
            while letter := left & -left:
                left ^= letter
                yield frame, letter, self._branch(paths, frame, letter)
            paths = self._branch(paths, frame, tree.chosen.item(frame))
        if limit is not None or tree.step != RETREATING:
            yield -1, 0, paths

    def _branch(self, paths: list[Subtree], frame: int, letter: int) -> list[Subtree]:
        s, cell_of = self.searcher.state, self.searcher.network.cell_of
        lane, share = s.tree.lane[frame], 1 / s.tree.letters.item(frame).bit_count()
        paths = [path.narrowed(cell_of[lane], letter, share) for path in paths]
        if not s.symmetry.is_on or frame != s.symmetry.frame:
            return [path for path in paths if path.masks.all()]
        [path], image = paths, cell_of[s.symmetry.image[lane]]
        later = replace(path.narrowed(image, ANY_LETTER & -2 * letter, 0.9), weight=2 * path.weight)
        return [path.narrowed(image, letter, 0.1), later]

    def give_away(self) -> list[Subtree]:
        frame, letter, subtrees = next(self.untried(), (-1, 0, []))
        if frame < 0:
            return []
        self.searcher.state.tree.untried[frame] ^= letter
        return subtrees

    def share_left(self) -> float:
        subtree = self.subtree  # another thread may be finishing it
        return subtree.share * (1 - self.searcher.share_done()) if subtree else 0.0
