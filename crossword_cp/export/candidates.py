"""What both exports start from."""

from crossword_cp.model.grid import Cell, Site
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import by_length, fitting


def candidates(puzzle: Puzzle) -> dict[Site, list[str]]:
    """The distinct words that agree with each site's given letters. Nothing more is deduced."""
    words = by_length(puzzle.words.scores, puzzle.lengths)
    patterns = {site: site.read(puzzle.grid.rows) for site in puzzle.sites}
    fit = {pattern: fitting(words[len(pattern)], pattern) for pattern in set(patterns.values())}
    return {site: fit[pattern] for site, pattern in patterns.items()}


def covered_cells(puzzle: Puzzle) -> list[Cell]:
    return sorted({cell for site in puzzle.sites for cell in site.cells})
