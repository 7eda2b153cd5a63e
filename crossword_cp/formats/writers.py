"""The formats that are written, chosen by a file's extension."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from crossword_cp.formats.across_lite import write_puz
from crossword_cp.formats.files import naming
from crossword_cp.formats.ipuz import write_ipuz
from crossword_cp.formats.p99 import write_p99
from crossword_cp.formats.svg import write_svg
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import Words


@dataclass(frozen=True)
class Writer:
    write: Callable[[Puzzle, Fill], str | bytes]
    holds_bars: bool = False


def write_text(_puzzle: Puzzle, rows: Fill) -> str:
    return "".join(f"{row}\n" for row in rows)


def _write_dat(puzzle: Puzzle, rows: Fill) -> str:
    """The filled grid, under the words that it uses."""
    entries = [site.read(rows) for site in puzzle.sites]
    used = [entry for entry in entries if entry in puzzle.words.scores]
    words = Words.of(used or puzzle.words.listed[:1] or ["X"], puzzle.words.scores)
    return write_p99(replace(puzzle, grid=puzzle.grid.with_rows(rows), words=words))


WRITERS = {
    ".txt": Writer(write_text),
    ".dat": Writer(_write_dat),
    ".puz": Writer(write_puz),
    ".ipuz": Writer(write_ipuz, holds_bars=True),
    ".svg": Writer(write_svg, holds_bars=True),
}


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
        return WRITERS[extension].write(puzzle, rows)
