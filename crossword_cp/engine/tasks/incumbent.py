"""What the searches for a best fill have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

import numpy as np

from crossword_cp.engine.jit.parts import I64, U8
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.values import Values
from crossword_cp.engine.search.searcher import Searcher

NO_SCORE = -(2**50)


@dataclass
class Incumbent:
    """The best fill so far. Scores in the engine leave out the problem's base score."""

    fill: U8 = field(default_factory=lambda: np.zeros(0, np.uint8))
    score: int = NO_SCORE

    def offer(self, fill: U8, score: int) -> None:
        if score >= self.score:
            self.fill, self.score = fill, score


def optimiser(
    network: Network,
    seed: int,
    tick: Callable[[], None],
    values: Values | None = None,
    scale: int = 0,
) -> Searcher:
    """An exhaustive search at its root, which prunes by `bound.target` and sets `bound.ceiling`."""
    searcher = Searcher(network, seed, exhaustive=True)
    s = searcher.state
    s.bound.target, s.branching.score_damping = NO_SCORE, 0.0
    if values is None:
        s.bound.is_on, s.bound.scale = True, scale or network.lexicon.scale
    else:
        s.values = values
        s.values.allocate(network.sites, "best worst")
        s.domains.margin += int(network.lexicon.words[network.group].sum())  # for longer lists
        s.domains.make_room()
    searcher.settle_root(tick)
    return searcher


def patch_around(places: I64, centre: int, size: int, chance: Random, most: float = 1.5) -> I64:
    """The cells nearest the centre, in an ellipse up to `2 ** most` times as long as wide."""
    stretch = 2 ** chance.uniform(-most, most)
    distance = (places - places[centre]) ** 2 @ np.array([stretch, 1 / stretch])
    return np.argsort(distance, kind="stable")[:size]
