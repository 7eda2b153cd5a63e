"""The files that external programs are given, and the output that they may print."""

import re
from collections.abc import Callable, Iterator, Mapping

from crossword_cp.model.grid import BLOCK, OPEN, Cell, Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import WrongAnswerError


def words_text(words: list[str], scores: Mapping[str, int] | None) -> str:
    return "".join(f"{word};{scores[word]}\n" if scores else f"{word}\n" for word in words)


def _lone_cells(puzzle: Puzzle) -> dict[Cell, str]:
    """Cells in no site. Programs disagree about them, so they are shown as blocks."""
    grid = puzzle.grid
    covered = {cell for site in puzzle.sites for cell in site.cells}
    return {
        cell: grid[cell] for cell in grid.cells() if grid[cell] != BLOCK and cell not in covered
    }


def _plain(puzzle: Puzzle) -> str:
    return "".join(
        f"{row}\n" for row in puzzle.grid.filled(dict.fromkeys(_lone_cells(puzzle), BLOCK))
    )


def _orca(puzzle: Puzzle) -> str:
    return f"{puzzle.grid.height} {puzzle.grid.width}\n{_plain(puzzle)}"


def _qxw_deck(puzzle: Puzzle) -> str:
    lines = []
    for site in puzzle.sites:
        pattern = site.read(puzzle.grid.rows)
        cells = " ".join(f"r{row}c{col}" for row, col in site.cells)
        lines.append(f"{cells} ={pattern}\n" if pattern.strip(OPEN) else f"{cells}\n")
    return "".join(lines)


def _read_grids(output: str, puzzle: Puzzle) -> Iterator[Fill]:
    """Each run of lines that has the grid's shape is a fill. Other lines are chatter."""
    grid, lone = puzzle.grid, _lone_cells(puzzle)
    has_lower_case = any(word != word.upper() for word in puzzle.words.scores)
    marks = {BLOCK, OPEN, *"".join(puzzle.words.scores)}

    def is_row(line: str) -> bool:
        is_prose = not has_lower_case and re.fullmatch(r"[A-Z][a-z]+\.+", line)
        is_letters = all(mark in marks or mark.isalnum() for mark in line)
        return len(line) == grid.width and is_letters and not is_prose

    rows: list[str] = []
    for line in map(str.strip, output.splitlines()):
        if not is_row(line):
            rows = []
            continue
        rows.append(line if has_lower_case else line.upper())
        if len(rows) == grid.height:
            yield grid.with_rows(rows).filled(lone) if lone else tuple(rows)
            rows = []


def _read_qxw_entries(output: str, puzzle: Puzzle) -> Iterator[Fill]:
    words = re.findall(r"^W\d+ (\S+)$", output, re.MULTILINE)
    if [len(word) for word in words] == [site.length for site in puzzle.sites]:
        fill = puzzle.filled(words)
        if [site.read(fill) for site in puzzle.sites] != words:
            raise WrongAnswerError("two of the entries disagree where they cross")
        yield fill


GRID_WRITERS: dict[str, Callable[[Puzzle], str]] = {
    "plain": _plain,
    "orca": _orca,
    "qxw": _qxw_deck,
}
OUTPUT_READERS: dict[str, Callable[[str, Puzzle], Iterator[Fill]]] = {
    "grid": _read_grids,
    "qxw": _read_qxw_entries,
}
