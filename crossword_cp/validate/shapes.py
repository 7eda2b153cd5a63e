"""Empty grids for test cases."""

from collections.abc import Collection
from dataclasses import replace
from random import Random

from crossword_cp.model.grid import BLOCK, OPEN, Grid, transposed


def scattered(chance: Random, skipped: Collection[str], longest_side: int, most_sites: int) -> Grid:
    """Blocks at random, or words laid at random on a field of blocks."""
    while True:
        height, width = (chance.randint(1, longest_side) for _ in range(2))
        share = chance.choice([0, 0.15, 0.3, 0.45, 1, 1])
        rows = [
            [BLOCK if chance.random() < share else OPEN for _ in range(width)]
            for _ in range(height)
        ]
        for _ in range(chance.randint(1, most_sites) if share == 1 else 0):
            row, col, (down, right) = (
                chance.randrange(height),
                chance.randrange(width),
                chance.choice([(0, 1), (1, 0)]),
            )
            for step in range(-chance.randint(0, 3), chance.randint(1, 4)):
                if 0 <= row + down * step < height and 0 <= col + right * step < width:
                    rows[row + down * step][col + right * step] = OPEN
        grid = Grid.of(map("".join, rows))
        if "lone-cells" in skipped or chance.random() < 0.4:
            grid = grid.with_rows(grid.filled(dict.fromkeys(grid.lone_cells, BLOCK)))
        if len(grid.sites) <= most_sites and (grid.sites or chance.random() < 0.1):
            return grid


def comb(chance: Random, length: int) -> Grid:
    """One or two long sites, crossed by a few short ones."""
    teeth = {0, length - 1, chance.randrange(0, length - 2, 2)}
    middle = "".join(OPEN if col in teeth else BLOCK for col in range(length))
    rows = [OPEN * length, middle, chance.choice([middle, OPEN * length])]
    return Grid.of(transposed(rows) if chance.random() < 0.5 else rows)


def dense(chance: Random, side: int) -> Grid:
    """Dozens of sites, most of one length."""
    period = chance.randint(5, 7)
    offsets = chance.sample(range(period), period)
    return Grid.of(
        "".join(BLOCK if col % period == offsets[row % period] else OPEN for col in range(side))
        for row in range(side)
    )


def barred(grid: Grid, chance: Random) -> Grid:
    cuts = [
        (site.direction, chance.choice(site.cells[:-1])) for site in chance.choices(grid.sites, k=2)
    ]
    return replace(
        grid,
        bars_right=frozenset(cell for direction, cell in cuts if direction == "across"),
        bars_below=frozenset(cell for direction, cell in cuts if direction == "down"),
    )
