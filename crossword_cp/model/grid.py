"""A grid as it is drawn: its cells, blocks and bars, and the sites that follow from those."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_SIDE

BLOCK = "#"
OPEN = "."
WILD = "*"

Cell = tuple[int, int]  # row and column, counted from 0
Direction = Literal["across", "down"]
DIRECTIONS: tuple[Direction, ...] = ("across", "down")
Fill = tuple[str, ...]  # the rows of a filled grid


class Site(NamedTuple):
    """A run of cells that takes one word."""

    direction: Direction
    cells: tuple[Cell, ...]

    @property
    def length(self) -> int:
        """Return the number of its cells."""
        return len(self.cells)

    def read(self, rows: Sequence[str]) -> str:
        """Return what these rows have on its cells."""
        return "".join([rows[row][col] for row, col in self.cells])


@dataclass(frozen=True)
class Grid:
    """Equally long rows of `#`, `.` and given letters, and the cells that a bar follows."""

    rows: tuple[str, ...]
    bars_right: frozenset[Cell] = frozenset()
    bars_below: frozenset[Cell] = frozenset()
    # Cells that take any letter, in each word on its own. Only there does `*` stand for that.
    wild: frozenset[Cell] = frozenset()
    # Cells that take one of certain letters. They show `.` in the rows.
    letter_sets: Mapping[Cell, str] = field(default_factory=dict, hash=False)

    @staticmethod
    def of(rows: Iterable[str]) -> "Grid":
        """Return a grid of these rows. The cells that short rows lack are blocks."""
        ragged = list(rows)
        width = max(map(len, ragged), default=0)
        require_size(len(ragged), width)
        return Grid(tuple(row.ljust(width, BLOCK) for row in ragged))

    @property
    def height(self) -> int:
        """Return the number of rows."""
        return len(self.rows)

    @property
    def width(self) -> int:
        """Return the number of columns."""
        return len(self.rows[0]) if self.rows else 0

    @property
    def barred(self) -> bool:
        """Return whether it has any bar."""
        return bool(self.bars_right or self.bars_below)

    def __getitem__(self, cell: Cell) -> str:
        return self.rows[cell[0]][cell[1]]

    def cells(self) -> Iterator[Cell]:
        """Yield every cell in reading order, blocks included."""
        return ((row, col) for row in range(self.height) for col in range(self.width))

    def has(self, cell: Cell) -> bool:
        """Tell whether a cell lies inside the grid."""
        return 0 <= cell[0] < self.height and 0 <= cell[1] < self.width

    def lines(self, direction: Direction) -> list[list[Cell]]:
        """Return the cells of each row, or of each column."""
        if direction == "across":
            return [[(row, col) for col in range(self.width)] for row in range(self.height)]
        return [[(row, col) for row in range(self.height)] for col in range(self.width)]

    def places(self, length: int) -> Iterator[Site]:
        """Yield each site of that length that blocks could make, wherever the blocks are now."""
        for direction in DIRECTIONS:
            for line in self.lines(direction):
                for start in range(len(line) - length + 1):
                    yield Site(direction, tuple(line[start : start + length]))

    @cached_property
    def sites(self) -> tuple[Site, ...]:
        """Return the sites: across by row, and then down by column."""
        sites = []
        for line in self.lines("across"):
            sites += [Site("across", run) for run in self._runs(line, self.bars_right)]
        for line in self.lines("down"):
            sites += [Site("down", run) for run in self._runs(line, self.bars_below)]
        return tuple(sites)

    def _runs(self, line: list[Cell], bars: frozenset[Cell]) -> list[tuple[Cell, ...]]:
        """Split a row or a column at its blocks and bars, and return the runs that take a word."""
        runs: list[list[Cell]] = [[]]
        for cell in line:
            if self[cell] != BLOCK:
                runs[-1].append(cell)
            if self[cell] == BLOCK or cell in bars:
                runs.append([])
        return [tuple(run) for run in runs if len(run) >= 2 and not self.wild.issuperset(run)]

    def pattern(self, site: Site) -> str:
        """Return what a site allows, as people write it: `Q?[AE]*`."""
        sets = self.letter_sets
        marks = (f"[{sets[cell]}]" if cell in sets else self[cell] for cell in site.cells)
        return "".join(marks).replace(OPEN, "?")

    def entries(self, rows: Sequence[str]) -> dict[Site, str]:
        """Return what `rows` has on each site that takes a whole word."""
        return {site: site.read(rows) for site in self.sites if self.wild.isdisjoint(site.cells)}

    @property
    def givens(self) -> dict[Cell, str]:
        """Return the letter of each cell that has one."""
        marked = (cell for cell in self.cells() if self[cell] not in (BLOCK, OPEN))
        return {cell: self[cell] for cell in marked if cell not in self.wild}

    @property
    def lone_cells(self) -> list[Cell]:
        """Return the open cells that no site covers."""
        covered = {cell for site in self.sites for cell in site.cells}
        return [cell for cell in self.cells() if self[cell] == OPEN and cell not in covered]

    @property
    def crossed_cells(self) -> set[Cell]:
        """Return the cells that are in two sites."""
        sites_at = Counter(cell for site in self.sites for cell in site.cells)
        return {cell for cell, sites in sites_at.items() if sites == 2}

    @property
    def numbers(self) -> dict[Cell, int]:
        """Return the printed number of each cell at which a site starts."""
        starts = sorted({site.cells[0] for site in self.sites})
        return {cell: number for number, cell in enumerate(starts, 1)}

    def filled(self, letters: Mapping[Cell, str]) -> Fill:
        """Return the rows, with these letters or marks written into them."""
        rows = [list(row) for row in self.rows]
        for (row, col), letter in letters.items():
            rows[row][col] = letter
        return tuple(map("".join, rows))

    def with_rows(self, rows: Iterable[str]) -> "Grid":
        """Return this grid with other rows, and the same bars, wild cells and letter sets."""
        return replace(self, rows=tuple(rows))

    def cleared(self) -> "Grid":
        """Return this grid without its given letters and letter sets."""
        return replace(self, rows=self.filled(dict.fromkeys(self.givens, OPEN)), letter_sets={})

    @property
    def top_left(self) -> Cell:
        """Return the first row and the first column that are not all blocks."""
        open_cells = [cell for cell in self.cells() if self[cell] != BLOCK] or [(0, 0)]
        return min(row for row, _ in open_cells), min(col for _, col in open_cells)

    def trimmed(self) -> "Grid":
        """Return the rows alone, without the rows and columns of blocks at the edge."""
        top, left = self.top_left
        width = max((len(row.rstrip(BLOCK)) for row in self.rows), default=0)
        rows = [row[left:width] for row in self.rows[top:]]
        while rows and not rows[-1].strip(BLOCK):
            rows.pop()
        return Grid(tuple(rows))

    def moved(self, rows: Fill, places: Mapping[Cell, Cell]) -> "Grid":
        """Return a grid of `rows`, with our wild cells and letter sets moved, and no bars."""
        kept = {old: (row, col) for old, (row, col) in places.items() if rows[row][col] != BLOCK}
        wild = frozenset(kept[cell] for cell in self.wild if cell in kept)
        sets = {kept[cell]: letters for cell, letters in self.letter_sets.items() if cell in kept}
        return Grid(rows, wild=wild, letter_sets=sets)


def require_size(height: int, width: int) -> None:
    """Raise InputError if a grid of this size is too large."""
    if max(height, width) > MAX_SIDE:
        raise InputError(
            f"the grid has {height:,} rows and {width:,} columns; "
            f"the limit is {MAX_SIDE} x {MAX_SIDE} cells"
        )


def transposed(rows: Sequence[str]) -> Fill:
    """Return the columns of these rows."""
    return tuple(map("".join, zip(*rows, strict=True)))


def neighbours(cell: Cell) -> list[Cell]:
    """Return the four cells that share an edge with this one, in or outside any grid."""
    row, col = cell
    return [(row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col)]


def beyond(cells: Sequence[Cell]) -> list[Cell]:
    """Return the cell before an entry and the one after it, in or outside any grid."""
    top, left = cells[0]
    bottom, right = cells[-1]
    if top == bottom:
        return [(top, left - 1), (top, right + 1)]
    return [(top - 1, left), (bottom + 1, left)]


def reachable(start: Cell, is_open: Callable[[Cell], bool]) -> Iterator[Cell]:
    """Yield a cell, and then all the open ones that hang together with it, nearest first."""
    found = [start]
    seen = {start}
    for cell in found:
        yield cell
        new = [other for other in neighbours(cell) if other not in seen and is_open(other)]
        seen.update(new)
        found += new


def connected_pieces(cells: Iterable[Cell]) -> list[list[Cell]]:
    """Split cells into the pieces that hang together, each from its first cell outwards."""
    unreached = set(cells)
    pieces = []
    for first in sorted(unreached):
        if first in unreached:
            pieces.append(list(reachable(first, unreached.__contains__)))
            unreached.difference_update(pieces[-1])
    return pieces


def place_name(cell: Cell) -> str:
    """Return a cell as a message names it, counting from 1."""
    row, col = cell
    return f"row {row + 1}, column {col + 1}"


def site_as_json(direction: Direction, start: Cell) -> dict[str, Any]:
    """Return a site as JSON names it: by its first cell, counting from 1, and its direction."""
    row, col = start
    return {"row": row + 1, "col": col + 1, "direction": direction}
