"""Whether the open cells of a pattern hang together, by Tarjan's search for articulation points."""

import numpy as np

from crossword_cp.jit.kernels import entry, kernel
from crossword_cp.jit.parts import I32, U8, Part
from crossword_cp.model.styles import Style

CHECK_INDICES = False  # this runs for every move of a search

NOT_REACHED = 0


class Shape(Part):
    """A pattern of blocks, in a frame of further blocks, so that every cell has four neighbours."""

    blocked: U8  # [cell]; the frame is a row above, a row below, and a column on the right
    stride: int  # from a cell to the one below
    steps: I32  # to the right, down, to the left and up
    may_have_necks: bool
    order: I32  # [cell]: how many cells the search had reached, this one included
    reached: int
    open_cells: int
    necks: int  # that the last search has found

    def __init__(self, height: int, width: int, style: Style) -> None:
        self.stride = width + 1
        self.may_have_necks = style.may_have_necks
        self.steps = np.array([1, self.stride, -1, -self.stride])
        self.blocked = np.ones((height + 2) * self.stride, np.uint8)
        self.allocate(len(self.blocked), "order")

    def inside(self, by_cell: np.ndarray) -> np.ndarray:
        """Return a view of an array by row and column, without the frame."""
        return by_cell.reshape(-1, self.stride)[1:-1, :-1]


@kernel
def explore(shape: Shape, cell: int) -> int:
    """Search on from a cell, and count the necks. Return the earliest order that is touched."""
    shape.reached += 1
    own_order = shape.reached
    shape.order[cell] = own_order
    earliest = own_order
    cut_off = 0  # the cells that hang on the rest only by this one
    large_pieces = 0
    for side in range(4):
        neighbour = cell + shape.steps[side]
        if shape.blocked[neighbour]:
            continue
        if shape.order[neighbour] != NOT_REACHED:
            earliest = min(earliest, shape.order[neighbour])
            continue
        reached_before = shape.reached
        touched = explore(shape, neighbour)
        earliest = min(earliest, touched)
        if touched >= own_order:
            piece = shape.reached - reached_before
            cut_off += piece
            if piece > 1:
                large_pieces += 1
    rest = shape.open_cells - 1 - cut_off
    if rest > 1:
        large_pieces += 1
    if large_pieces > 1:
        shape.necks += 1
    return earliest


@entry
def hangs_together(shape: Shape) -> bool:
    """Tell whether the open cells are in one piece, with no neck unless the style allows it."""
    shape.open_cells = 0
    shape.reached = 0
    shape.necks = 0
    start = 0
    for cell in range(len(shape.blocked)):
        shape.order[cell] = NOT_REACHED
        if not shape.blocked[cell]:
            shape.open_cells += 1
            start = cell
    if shape.open_cells == 0:
        return False
    explore(shape, start)
    return shape.reached == shape.open_cells and (shape.may_have_necks or shape.necks == 0)
