"""Patterns of blocks with half-turn symmetry, all in one piece."""

from collections.abc import Iterable
from math import prod
from random import Random

from crossword_cp.model.grid import BLOCK, OPEN, Cell

SHORTEST = 3
LONGEST_AMERICAN = 21
LONGEST_BRITISH = 13
STEPS = ((0, 1), (1, 0))
TOURNAMENT = 60  # of this many cells, the one on the longest words is blocked
REACH = 14  # how far a detour around a new block may stray


class _Pattern:
    def __init__(self, height: int, width: int, blocks: Iterable[Cell] = ()) -> None:
        self.height, self.width = height, width
        self.cells = [(row, col) for row in range(height) for col in range(width)]
        self.open = set(self.cells) - set(blocks)

    def with_mirror(self, cell: Cell) -> set[Cell]:
        return {cell, (self.height - 1 - cell[0], self.width - 1 - cell[1])}

    def ray(self, cell: Cell, step: Cell, sign: int) -> list[Cell]:
        """The open cells that follow this one in a direction."""
        found = []
        while (cell := (cell[0] + sign * step[0], cell[1] + sign * step[1])) in self.open:
            found.append(cell)
        return found

    def run_lengths(self, cell: Cell) -> list[int]:
        return [1 + len(self.ray(cell, step, 1)) + len(self.ray(cell, step, -1)) for step in STEPS]

    def rays(self, cells: Iterable[Cell]) -> list[list[Cell]]:
        return [self.ray(cell, step, sign) for cell in cells for step in STEPS for sign in (1, -1)]

    def is_joined_around(self, blocked: set[Cell]) -> bool:
        """Whether the neighbours of the new blocks still reach each other, close by."""
        remaining = set(blocked)
        while remaining:
            centre = min(remaining)
            near = {
                c for c in remaining if max(abs(c[0] - centre[0]), abs(c[1] - centre[1])) <= REACH
            }
            remaining -= near
            waiting = {ray[0] for ray in self.rays(near) if ray}
            if not waiting or not self._reaches(waiting, centre):
                return False
        return True

    def _reaches(self, waiting: set[Cell], centre: Cell) -> bool:
        queue = [min(waiting)]
        seen = set(queue)
        for row, col in queue:
            waiting.discard((row, col))
            if not waiting:
                return True
            for cell in ((row, col + 1), (row, col - 1), (row + 1, col), (row - 1, col)):
                is_near = max(abs(cell[0] - centre[0]), abs(cell[1] - centre[1])) <= REACH + 1
                if is_near and cell in self.open and cell not in seen:
                    seen.add(cell)
                    queue.append(cell)
        return False

    def rows(self) -> list[str]:
        marks = "".join(OPEN if cell in self.open else BLOCK for cell in self.cells)
        return [marks[at : at + self.width] for at in range(0, len(marks), self.width)]


def american(height: int, width: int, share: float, chance: Random) -> list[str]:
    """Every cell is in two words of three letters or more. Small grids get fewer blocks."""
    pattern = _Pattern(height, width)
    if share and max(height, width) > LONGEST_AMERICAN:  # first, while there is room to cut them
        for cell in chance.sample(pattern.cells, len(pattern.cells)):
            if cell in pattern.open and max(pattern.run_lengths(cell)) > LONGEST_AMERICAN:
                _block_if_sound(pattern, cell)
    for _ in range(20 * height * width):
        if len(pattern.open) <= (1 - share) * height * width:
            break
        if rivals := pattern.open.intersection(chance.choices(pattern.cells, k=TOURNAMENT)):
            _block_if_sound(
                pattern, max(sorted(rivals), key=lambda c: prod(pattern.run_lengths(c)))
            )
    return pattern.rows()


def _block_if_sound(pattern: _Pattern, cell: Cell) -> None:
    """Stubs too short for a word are blocked too, unless there are many."""
    blocked: set[Cell] = set()
    fresh = pattern.with_mirror(cell)
    while fresh and len(blocked) <= 2 * SHORTEST:
        blocked |= fresh
        pattern.open -= fresh
        fresh = {stub for ray in pattern.rays(fresh) if len(ray) < SHORTEST for stub in ray}
    if len(blocked) > 2 * SHORTEST or not pattern.is_joined_around(blocked):
        pattern.open |= blocked


def british(height: int, width: int, chance: Random) -> list[str]:
    """Words lie on alternate rows and columns, and long lines are cut in places."""

    def is_gap(at: int, size: int) -> bool:
        return min(at, size - 1 - at) % 2 == 1 or (size % 4 == 2 and size - 1 - 2 * at in (1, -1))

    gaps = [
        (r, c)
        for r in range(height)
        for c in range(width)
        if is_gap(r, height) and is_gap(c, width)
    ]
    pattern = _Pattern(height, width, gaps)
    for cell in chance.sample(pattern.cells, len(pattern.cells)):
        lengths = pattern.run_lengths(cell)
        if cell not in pattern.open or min(lengths) > 1:
            continue
        if max(lengths) > chance.randint(LONGEST_BRITISH - 3, LONGEST_BRITISH + 2):
            blocked = pattern.with_mirror(cell)
            pattern.open -= blocked
            leaves_stub = any(0 < len(ray) < SHORTEST for ray in pattern.rays(blocked))
            if leaves_stub or not pattern.is_joined_around(blocked):
                pattern.open |= blocked
    return pattern.rows()
