"""The formats that are written, chosen by a file's extension."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from crossword_cp.formats.puzzles.across_lite import write_puz
from crossword_cp.formats.puzzles.grids import write_orca
from crossword_cp.formats.puzzles.ipuz import write_ipuz
from crossword_cp.formats.puzzles.p99 import write_p99
from crossword_cp.formats.puzzles.svg import write_svg
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import OPEN, Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import Words
from crossword_cp.plumbing.files import naming
from crossword_cp.plumbing.wording import counted


@dataclass(frozen=True)
class Writer:
    write: Callable[[Puzzle, Fill], str | bytes]
    holds_bars: bool = False
    holds_wild_cells: bool = False
    keeps: Collection[str] = ()  # of the presentation's fields


def write_text(_puzzle: Puzzle, rows: Fill) -> str:
    return "".join(f"{row}\n" for row in rows)


def _write_dat(puzzle: Puzzle, rows: Fill) -> str:
    """The filled grid, under the words that it uses."""
    entries = puzzle.grid.entries(rows).values()
    used = [entry for entry in entries if entry in puzzle.words.scores]
    words = Words.of(used or puzzle.words.listed[:1] or ["X"], puzzle.words.scores)
    return write_p99(replace(puzzle, grid=puzzle.grid.with_rows(rows), words=words))


def _write_grid(puzzle: Puzzle, rows: Fill) -> str:
    sets = {
        (r, c): marks for (r, c), marks in puzzle.grid.letter_sets.items() if rows[r][c] == OPEN
    }
    return write_orca(replace(puzzle.grid, rows=rows, letter_sets=sets))


_TEXTS = ("title", "author", "copyright", "notes", "clues", "circles")
WRITERS = {
    ".txt": Writer(write_text, holds_wild_cells=True),
    ".grid": Writer(_write_grid, holds_wild_cells=True),
    ".dat": Writer(_write_dat),
    ".puz": Writer(write_puz, keeps=_TEXTS),
    ".ipuz": Writer(write_ipuz, holds_bars=True, keeps=(*_TEXTS, "voids", "source")),
    ".svg": Writer(write_svg, True, True, ("title", "circles", "voids")),
}


def losses(path: Path, puzzle: Puzzle, rows: Fill) -> list[str]:
    """What the puzzle's file had, and this one will lack."""
    puzzle = puzzle.with_blocks_of(rows)
    extension, shown = path.suffix.lower() or ".txt", puzzle.presentation
    keeps = WRITERS[extension].keeps if extension in WRITERS else ()
    names = [name for name in (*_TEXTS, "voids") if getattr(shown, name) and name not in keeps]
    lost = ["the grid's outline" if name == "voids" else name for name in names]
    if extension != shown.source_format or "source" not in keeps:
        lost += shown.extras
    clued = sum(bool(clue.text) for clue in shown.clues.values())
    if "clues" in keeps and (n := clued - sum(bool(shown.clue(s, rows)) for s in puzzle.sites)):
        lost.append(f"{counted(n, 'clue')} for entries that have changed")
    return lost


def extension_of(path: Path, also: tuple[str, ...] = ()) -> str:
    """`.txt` for a name with no extension."""
    extension = path.suffix.lower() or ".txt"
    if extension not in (*WRITERS, *also):
        known = ", ".join([*WRITERS, *also])
        raise InputError(f"no format has the extension {extension}; choose {known}", str(path))
    return extension


def render(path: Path, puzzle: Puzzle, rows: Fill) -> str | bytes:
    """What the file should hold. Raises InputError if its format cannot hold this puzzle."""
    extension = extension_of(path)
    with naming(str(path)):
        if puzzle.grid.barred and not WRITERS[extension].holds_bars:
            raise InputError(f"a {extension} file cannot hold bars; use .ipuz or .svg")
        if puzzle.grid.wild and not WRITERS[extension].holds_wild_cells:
            raise InputError(f"a {extension} file cannot hold wild cells; use .grid, .txt or .svg")
        return WRITERS[extension].write(puzzle.with_blocks_of(rows), rows)
