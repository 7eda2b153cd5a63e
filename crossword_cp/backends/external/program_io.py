"""The files that external programs are given, and the output that they may print."""

import re
from collections.abc import Callable, Iterator

from crossword_cp.backends.external.definitions import Definition
from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.grid import BLOCK, OPEN, WILD, Cell, Fill
from crossword_cp.model.problem import Problem


def words_text(words: list[str], problem: Problem, definition: Definition) -> str:
    if definition.words_format == "plain":
        return "".join(f"{word}\n" for word in words)
    # No task of a program depends on scores, so those that it cannot read are cut to its range.
    scores = [problem.words.scores[word] for word in words]
    least, most = definition.scores or (min(scores, default=0), max(scores, default=0))
    return "".join(f"{w};{min(max(n, least), most)}\n" for w, n in zip(words, scores, strict=True))


def _lone_cells(problem: Problem) -> dict[Cell, str]:
    """Cells in no site. Programs disagree about them, so they are shown as blocks."""
    grid = problem.grid
    lone = (cell for cell in grid.cells() if cell not in problem.cells and cell not in grid.wild)
    return {cell: grid[cell] for cell in lone if grid[cell] != BLOCK}


def _plain(problem: Problem) -> str:
    marks = {cell: f"[{letters}]" for cell, letters in problem.grid.letter_sets.items()}
    rows = problem.grid.filled(marks | dict.fromkeys(_lone_cells(problem), BLOCK))
    return "".join(f"{row}\n" for row in rows)


def _orca(problem: Problem) -> str:
    return f"{problem.grid.height} {problem.grid.width}\n{_plain(problem)}"


def _qxw_deck(problem: Problem) -> str:
    lines = []
    for site in problem.sites:
        pattern = site.read(problem.grid.rows)
        cells = " ".join(f"r{row}c{col}" for row, col in site.cells)
        lines.append(f"{cells} ={pattern}\n" if pattern.strip(OPEN) else f"{cells}\n")
    return "".join(lines)


def _read_grids(output: str, problem: Problem) -> Iterator[Fill]:
    """Each run of lines that has the grid's shape is a fill. Other lines are chatter."""
    grid = problem.grid
    # Orca writes a letter in a wild cell wherever only one word fits.
    restored = _lone_cells(problem) | dict.fromkeys(grid.wild, WILD)
    has_lower_case = any(word != word.upper() for word in problem.words.scores)
    marks = {BLOCK, OPEN, *WILD * bool(grid.wild), *"".join(problem.words.scores)}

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
            yield grid.with_rows(rows).filled(restored) if restored else tuple(rows)
            rows = []


def _read_qxw_entries(output: str, problem: Problem) -> Iterator[Fill]:
    words = re.findall(r"^W\d+ (\S+)$", output, re.MULTILINE)
    if [len(word) for word in words] == [len(site.cells) for site in problem.sites]:
        fill = problem.filled(dict(zip(problem.sites, words, strict=True)))
        if [site.read(fill) for site in problem.sites] != words:
            raise WrongAnswerError("two of the entries disagree where they cross")
        yield fill


GRID_WRITERS: dict[str, Callable[[Problem], str]] = {
    "plain": _plain,
    "orca": _orca,
    "qxw": _qxw_deck,
}
OUTPUT_READERS: dict[str, Callable[[str, Problem], Iterator[Fill]]] = {
    "grid": _read_grids,
    "qxw": _read_qxw_entries,
}
