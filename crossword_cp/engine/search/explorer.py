"""An exhaustive search of one piece, which can stop anywhere and say what is left."""

import math
from dataclasses import dataclass

import numpy as np

from crossword_cp.engine.alphabet import ANY_LETTER
from crossword_cp.engine.jit.parts import U8, U32
from crossword_cp.engine.outcomes import EXHAUSTED, SPLIT
from crossword_cp.engine.search.operations import reopen
from crossword_cp.engine.search.pieces import Piece
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.tree import RETREATING

PYTHON_WORK = 30_000  # for going from one region to the next


@dataclass
class _Product:
    """A node whose regions are counted one after another."""

    frame: int  # that holds the node
    masks: U32
    floor: int  # and the scope, as they were outside it
    scope: U8
    waiting: list[U8]
    factor: int  # of the regions that are done
    count: int = 0  # of the region at hand


class Explorer:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.network, self.count = searcher, searcher.network, 0
        self.piece: Piece | None = None
        self._products: list[_Product] = []

    def begin(self, piece: Piece, *, uses_symmetry: bool) -> None:
        self.piece, whole, s = piece, piece.detached(), self.searcher.state
        self._masks, self._products = self.network.masks(whole.letters), []
        s.regions.scope[:] = whole.region is None
        s.regions.scope[whole.region or []] = 1
        self.searcher.rewind(self._masks)
        self.searcher.use_symmetry(self._masks if uses_symmetry and whole.region is None else None)

    def run(self, work: int = SLICE) -> int:
        s = self.searcher.state
        until = s.work + work
        while True:
            outcome = self.searcher.run(until - s.work)
            self._add(self.searcher.take_count())
            if outcome == SPLIT:
                self._open_product()
            elif outcome != EXHAUSTED or not self._products:
                return outcome
            self._next_region()
            s.work += PYTHON_WORK

    def _add(self, count: int) -> None:
        """A fill of a product's last region is final at once, times the other regions' fills."""
        for product in reversed(self._products):
            if product.waiting:
                product.count += count
                return
            count *= product.factor
        self.count += count

    def _open_product(self) -> None:
        s = self.searcher.state
        tree, regions, frame = s.tree, s.regions, s.tree.depth
        leaders = np.flatnonzero(regions.members > 1)
        # The largest goes last, since any other may turn out to have no fill.
        scopes = [regions.leader == each for each in leaders[np.argsort(-regions.words[leaders])]]
        alone = regions.product * math.prod(regions.words[regions.members == 1].tolist())
        waiting = [scope.astype(np.uint8) for scope in scopes] or [np.zeros_like(regions.scope)]
        outside = tree.floor, regions.scope.copy()
        self._products.append(_Product(frame, self.searcher.letters(), *outside, waiting, 1, alone))
        tree.lane[frame] = s.network.cell_lane[0]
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

    def suspend(self) -> list[Piece]:
        """Replace the piece by the leaves that are left of it. The deepest come last."""
        assert self.piece
        s, products = self.searcher.state, {each.frame: each for each in self._products}
        # The sites that are being counted inside each product.
        scopes = iter([*(each.scope for each in self._products[1:]), s.regions.scope])
        owner, masks, paths, leaves = self.piece, self._masks, [self.piece], list[Piece]()
        is_open = s.tree.step != RETREATING
        for frame in range(s.tree.depth):
            left = s.tree.untried.item(frame)
            if product := products.get(frame):
                letters, masks = self.network.letters(product.masks, masks), product.masks
                node = Piece(owner, letters, product.factor)
                share = sum(path.share for path in paths) / (1 + len(product.waiting))
                *waiting, owner = (
                    Piece(node, [], 1, share, np.flatnonzero(scope).tolist())
                    for scope in [*product.waiting, next(scopes)]
                )
                owner.add(product.count)
                paths, leaves = [owner], leaves + waiting
            elif left == s.tree.letters[frame]:  # it paused before its first branch
                is_open = True
            else:
                # A letter at a time. Given several, a search would first branch on another cell.
                for letter in reversed(range(left.bit_length())):
                    leaves += self._branch(paths, frame, 1 << letter) if left >> letter & 1 else []
                paths = self._branch(paths, frame, s.tree.chosen.item(frame))
        leaves = [leaf.opened() for leaf in leaves + (paths if is_open else [])]
        self.close()
        return leaves

    def _branch(self, paths: list[Piece], frame: int, letter: int) -> list[Piece]:
        s, letters_at = self.searcher.state, self.network.letters_at
        lane, share = s.tree.lane[frame], 1 / s.tree.letters.item(frame).bit_count()
        paths = [Piece(path, [letters_at(lane, letter)], 1, path.share * share) for path in paths]
        if not s.symmetry.is_on or frame != s.symmetry.frame:
            return paths
        [path], image = paths, s.symmetry.image[lane]
        return [
            Piece(path, [letters_at(image, letter)], 1, 0.1 * path.share),
            Piece(path, [letters_at(image, ANY_LETTER & -2 * letter)], 2, 0.9 * path.share),
        ]

    def close(self) -> None:
        assert self.piece
        self.piece.finish()
        self.piece = None

    def share_left(self) -> float:
        return self.piece.share * (1 - self.searcher.share_done()) if self.piece else 0.0
