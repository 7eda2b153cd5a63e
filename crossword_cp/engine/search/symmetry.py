"""A problem that is its own transpose needs only half of its fills looked at.

As long as the decisions are on the diagonal, they leave it symmetric. The first one elsewhere gives
the cell's image no earlier letter, and a fill in which the two differ stands for its transpose too.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.jit.kernels import inline
from crossword_cp.engine.jit.parts import I32, Part
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import restrict

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


class Symmetry(Part):
    image: I32  # [a cell's lane]
    is_on: int
    frame: int  # of the first decision off the diagonal, or -1

    def __init__(self, network: Network) -> None:
        self.allocate(len(network.site), "image")


@inline
def break_symmetry(s: State, frame: int) -> None:
    symmetry, lane = s.symmetry, s.tree.lane[frame]
    if symmetry.is_on and not 0 <= symmetry.frame < frame:
        symmetry.frame = -1 if symmetry.image[lane] == lane else frame
        restrict(s, symmetry.image[lane], -s.tree.chosen[frame])


@inline
def copies(s: State) -> int:
    """How many fills each one below this node stands for; 0 if that is not yet settled."""
    symmetry, tree = s.symmetry, s.tree
    if not symmetry.is_on or tree.floor:  # a region's count is multiplied where it was split off
        return 1
    if symmetry.frame < 0:
        return 0
    letters, chosen = (
        s.domains.allowed[symmetry.image[tree.lane[symmetry.frame]]],
        tree.chosen[symmetry.frame],
    )
    return 1 if letters == chosen else 0 if letters & chosen else 2
