"""The formats that are written, chosen by a file's extension."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from crossword_cp.formats.puzzles.across_lite import write_puz
from crossword_cp.formats.puzzles.clues import with_listed_clues
from crossword_cp.formats.puzzles.grids import write_orca
from crossword_cp.formats.puzzles.ipuz_writer import write_ipuz
from crossword_cp.formats.puzzles.margins import without_margins
from crossword_cp.formats.puzzles.p99 import write_p99
from crossword_cp.formats.puzzles.svg import write_svg
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import OPEN, Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import Words
from crossword_cp.plumbing.files import naming
from crossword_cp.plumbing.numbers import counted


@dataclass(frozen=True)
class Writer:
    """How to write one format, and what that format can hold."""

    write: Callable[[Puzzle, Fill], str | bytes]
    holds_bars: bool = False
    holds_wild_cells: bool = False
    keeps: Collection[str] = ()  # of the presentation's fields
    is_trimmed: bool = False  # a free-form design loses its empty margins
    is_page: bool = False


def write_text(_puzzle: Puzzle, rows: Fill) -> str:
    """Return the bare rows."""
    return "".join(f"{row}\n" for row in rows)


def _write_dat(puzzle: Puzzle, rows: Fill) -> str:
    """Return the filled grid, under the words that it uses."""
    entries = puzzle.grid.entries(rows).values()
    used = [entry for entry in entries if entry in puzzle.words.scores]
    words = Words.of(used or puzzle.words.listed[:1] or ["X"], puzzle.words.scores)
    return write_p99(replace(puzzle, grid=puzzle.grid.with_rows(rows), words=words))


def _write_grid(puzzle: Puzzle, rows: Fill) -> str:
    """Return the rows in Orca's format, with the letter sets of the cells that are still open."""
    filled = puzzle.grid.with_rows(rows)
    sets = {cell: marks for cell, marks in filled.letter_sets.items() if filled[cell] == OPEN}
    return write_orca(replace(filled, letter_sets=sets))


def _write_pdf(puzzle: Puzzle, rows: Fill) -> bytes:
    from crossword_cp.formats.puzzles.page.pdf import write_pdf

    return write_pdf(puzzle, rows)


def _write_html(puzzle: Puzzle, rows: Fill) -> str:
    from crossword_cp.formats.puzzles.page.html import write_html

    return write_html(puzzle, rows)


_TEXTS = ("title", "author", "copyright", "notes", "clues", "circles")
_page = partial(Writer, holds_bars=True, keeps=(*_TEXTS, "voids"), is_trimmed=True, is_page=True)
WRITERS = {
    ".txt": Writer(write_text, holds_wild_cells=True),
    ".grid": Writer(_write_grid, holds_wild_cells=True),
    ".dat": Writer(_write_dat),
    ".puz": Writer(write_puz, keeps=_TEXTS, is_trimmed=True),
    ".ipuz": Writer(
        write_ipuz, holds_bars=True, keeps=(*_TEXTS, "voids", "source"), is_trimmed=True
    ),
    ".svg": Writer(
        write_svg,
        holds_bars=True,
        holds_wild_cells=True,
        keeps=("title", "circles", "voids"),
        is_trimmed=True,
    ),
    ".pdf": _page(_write_pdf),
    ".html": _page(_write_html),
}


def losses(path: Path, puzzle: Puzzle, rows: Fill) -> list[str]:
    """Name what the puzzle's own file had, and a file at this path will lack."""
    puzzle = puzzle.with_blocks_of(rows)
    extension = path.suffix.lower() or ".txt"
    presentation = puzzle.presentation
    keeps = WRITERS[extension].keeps if extension in WRITERS else ()
    names = [
        name for name in (*_TEXTS, "voids") if getattr(presentation, name) and name not in keeps
    ]
    lost = ["the grid's outline" if name == "voids" else name for name in names]
    is_copy = extension == presentation.source_format and "source" in keeps
    is_page = extension in WRITERS and WRITERS[extension].is_page  # which nobody takes for a copy
    if not (is_copy or is_page):
        lost += presentation.extras
    clues = [clue for clue in presentation.clues.values() if clue.text]
    still_true = [site for site in puzzle.sites if presentation.clue(site, rows)]
    outdated = len(clues) - len(still_true)
    if outdated and "clues" in keeps:
        lost.append(f"{counted(outdated, 'clue')} for entries that have changed")
    return lost


def unclued_entries(path: Path, puzzle: Puzzle, rows: Fill) -> list[str]:
    """Return the entries that will have no clue in a file at this path, where others have one."""
    writer = WRITERS.get(path.suffix.lower())
    if not writer or "clues" not in writer.keeps:
        return []
    puzzle = puzzle.with_blocks_of(rows)
    clued = with_listed_clues(puzzle, rows).presentation
    if not writer.is_page and clued is puzzle.presentation:
        return []  # a mere copy of a file
    entries = sorted(puzzle.grid.entries(rows).items())
    lacking = [word for site, word in entries if not clued.clue(site, rows)]
    is_meant_to_have_clues = len(lacking) < len(entries) or clued.glossary.has_clues
    return lacking if is_meant_to_have_clues else []


def extension_of(path: Path, also: tuple[str, ...] = ()) -> str:
    """Return a path's extension, or `.txt` if it has none. Refuse one that we do not write."""
    extension = path.suffix.lower() or ".txt"
    if extension not in (*WRITERS, *also):
        known = ", ".join([*WRITERS, *also])
        raise InputError(f"no format has the extension {extension}; choose {known}", str(path))
    return extension


def require_writable(path: Path, puzzle: Puzzle) -> None:
    """Raise InputError if it is clear before any search that the format cannot hold the puzzle."""
    if WRITERS[extension_of(path)].is_page:
        _require_fitting(path, puzzle)
    else:
        render(path, puzzle, puzzle.grid.rows)


def _require_fitting(path: Path, puzzle: Puzzle) -> None:
    """Raise InputError if the grid has what the format lacks."""
    extension = extension_of(path)
    with naming(str(path)):
        if puzzle.grid.barred and not WRITERS[extension].holds_bars:
            raise InputError(f"a {extension} file cannot hold bars; use .ipuz or .svg")
        if puzzle.grid.wild and not WRITERS[extension].holds_wild_cells:
            raise InputError(f"a {extension} file cannot hold wild cells; use .grid, .txt or .svg")
        if WRITERS[extension].is_page:
            from crossword_cp.formats.puzzles.page.content import require_printable

            require_printable(puzzle)


def render(path: Path, puzzle: Puzzle, rows: Fill) -> str | bytes:
    """Return what the file should hold. Raise InputError if its format cannot hold the puzzle."""
    _require_fitting(path, puzzle)
    writer = WRITERS[extension_of(path)]
    placed = puzzle.with_blocks_of(rows)
    if puzzle.rules.is_free_form and writer.is_trimmed:
        placed, rows = without_margins(placed, rows)
    with naming(str(path)):
        return writer.write(with_listed_clues(placed, rows), rows)
