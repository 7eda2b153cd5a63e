"""Cells, sites and crossings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_SIDE

BLOCK = "#"
OPEN = "."
WILD = "*"

Cell = tuple[int, int]  # row and column, counted from 0
Direction = Literal["across", "down"]
Fill = tuple[str, ...]  # the rows of a filled grid


class Site(NamedTuple):
    """A run of cells that takes one word."""

    direction: Direction
    cells: tuple[Cell, ...]

    @property
    def length(self) -> int:
        return len(self.cells)

    def read(self, rows: Sequence[str]) -> str:
        return "".join([rows[row][col] for row, col in self.cells])


@dataclass(frozen=True)
class Grid:
    """Equally long rows of `#`, `.` and given letters, and the cells that a bar follows."""

    rows: tuple[str, ...]
    bars_right: frozenset[Cell] = frozenset()
    bars_below: frozenset[Cell] = frozenset()
    wild: frozenset[Cell] = (
        frozenset()
    )  # these show `*`, which elsewhere is a letter like any other
    letter_sets: Mapping[Cell, str] = field(default_factory=dict, hash=False)  # these show `.`

    @staticmethod
    def of(rows: Iterable[str]) -> "Grid":
        """A grid in which the cells missing from short rows are blocks."""
        ragged = list(rows)
        width = max(map(len, ragged), default=0)
        require_size(len(ragged), width)
        return Grid(tuple(row.ljust(width, BLOCK) for row in ragged))

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    @property
    def barred(self) -> bool:
        return bool(self.bars_right or self.bars_below)

    def __getitem__(self, cell: Cell) -> str:
        return self.rows[cell[0]][cell[1]]

    def cells(self) -> Iterator[Cell]:
        return ((row, col) for row in range(self.height) for col in range(self.width))

    @cached_property
    def sites(self) -> tuple[Site, ...]:
        """Across by row, then down by column."""
        rows, cols = range(self.height), range(self.width)
        across = [self._runs([(r, c) for c in cols], self.bars_right) for r in rows]
        down = [self._runs([(r, c) for r in rows], self.bars_below) for c in cols]
        return (
            *(Site("across", run) for line in across for run in line),
            *(Site("down", run) for line in down for run in line),
        )

    def _runs(self, line: list[Cell], bars: frozenset[Cell]) -> list[tuple[Cell, ...]]:
        runs: list[list[Cell]] = [[]]
        for cell in line:
            if self[cell] != BLOCK:
                runs[-1].append(cell)
            if self[cell] == BLOCK or cell in bars:
                runs.append([])
        return [tuple(run) for run in runs if len(run) >= 2 and not self.wild.issuperset(run)]

    def pattern(self, site: Site) -> str:
        """For people: `Q?[AE]*`."""
        sets = self.letter_sets
        marks = (f"[{sets[cell]}]" if cell in sets else self[cell] for cell in site.cells)
        return "".join(marks).replace(OPEN, "?")

    def entries(self, rows: Sequence[str]) -> dict[Site, str]:
        """What `rows` has on each site that takes a whole word."""
        return {site: site.read(rows) for site in self.sites if self.wild.isdisjoint(site.cells)}

    @property
    def givens(self) -> dict[Cell, str]:
        marked = (cell for cell in self.cells() if self[cell] not in (BLOCK, OPEN))
        return {cell: self[cell] for cell in marked if cell not in self.wild}

    @property
    def lone_cells(self) -> list[Cell]:
        """Open cells that no site covers."""
        covered = {cell for site in self.sites for cell in site.cells}
        return [cell for cell in self.cells() if self[cell] == OPEN and cell not in covered]

    @property
    def numbers(self) -> dict[Cell, int]:
        """The printed number of each cell at which a site starts."""
        starts = sorted({site.cells[0] for site in self.sites})
        return {cell: number for number, cell in enumerate(starts, 1)}

    def filled(self, letters: Mapping[Cell, str]) -> Fill:
        rows = [list(row) for row in self.rows]
        for (row, col), letter in letters.items():
            rows[row][col] = letter
        return tuple(map("".join, rows))

    def with_rows(self, rows: Iterable[str]) -> "Grid":
        return replace(self, rows=tuple(rows))

    def cleared(self) -> "Grid":
        return replace(self, rows=self.filled(dict.fromkeys(self.givens, OPEN)), letter_sets={})

    def moved(self, rows: Fill, places: Mapping[Cell, Cell]) -> "Grid":
        """A grid of `rows`, with our wild cells and letter sets at their new places. No bars."""
        kept = {old: (r, c) for old, (r, c) in places.items() if rows[r][c] != BLOCK}
        return Grid(
            rows,
            wild=frozenset(kept[cell] for cell in self.wild if cell in kept),
            letter_sets={kept[c]: letters for c, letters in self.letter_sets.items() if c in kept},
        )


def require_size(height: int, width: int) -> None:
    if max(height, width) > MAX_SIDE:
        raise InputError(
            f"the grid has {height:,} rows and {width:,} columns; "
            f"the limit is {MAX_SIDE} x {MAX_SIDE} cells"
        )


def transposed(rows: Sequence[str]) -> Fill:
    return tuple(map("".join, zip(*rows, strict=True)))
