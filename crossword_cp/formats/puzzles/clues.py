"""Gives the entries of a fill the clues that the word lists have for them."""

import re
from dataclasses import replace

from crossword_cp.formats.letters import is_letter
from crossword_cp.formats.puzzles.prose import with_plain_texts
from crossword_cp.model.grid import BLOCK, Fill
from crossword_cp.model.puzzle import Clue, Puzzle
from crossword_cp.model.styles import Symmetry

# A clue that has its lengths already, or that is only a part of another's answer.
_NEEDS_NO_ENUMERATION = re.compile(
    r"\(\d\d?([ ,.'-]+\d\d?)*([ ,]*\w+ (words|wds\.?)|, hyphenated)?\)\s*$|^See \d+\b[\w ]{0,7}$"
)


def has_enumerations(puzzle: Puzzle) -> bool:
    """Tell whether a grid is of the British kind: barred, or symmetric and not fully crossed."""
    grid = puzzle.grid
    blocks = {cell for cell in grid.cells() if grid[cell] == BLOCK}
    twins = {Symmetry.HALF_TURN.twin(block, grid.height, grid.width) for block in blocks}
    in_entries = {cell for site in grid.sites for cell in site.cells}
    uncrossed = len(in_entries) - len(grid.crossed_cells)
    # An American grid may have a few uncrossed cells too.
    return grid.barred or (blocks == twins and 2 * uncrossed >= len(grid.sites))


def enumeration_of(phrase: str, length: int) -> str:
    """Return the lengths of a phrase's words, as in `3,5` or `4-2`. `length` is its entry's."""
    words = []
    for word in phrase.split():
        lengths = (sum(map(is_letter, part)) for part in re.split("[-\u2010-\u2015]", word))
        words.append("-".join(str(each) for each in lengths if each))
    is_whole = sum(map(is_letter, phrase)) == length
    return ",".join(filter(None, words)) if is_whole else str(length)


def enumerated(clue: str, enumeration: str) -> str:
    """Return a clue with its enumeration at the end, unless it needs none."""
    return clue if _NEEDS_NO_ENUMERATION.search(clue) else f"{clue} ({enumeration})"


def with_listed_clues(puzzle: Puzzle, rows: Fill) -> Puzzle:
    """Return the puzzle, with its word's clue on each site that has none of its own."""
    presentation = puzzle.presentation
    glossary = presentation.glossary
    if not glossary.has_clues:
        return puzzle
    is_british = has_enumerations(puzzle)
    clues = {}
    for site, word in puzzle.grid.entries(rows).items():
        text = glossary.clue(word)
        if text and not presentation.clue(site, rows):
            if is_british:
                text = enumerated(text, enumeration_of(glossary.phrase(word), site.length))
            clues[site.direction, site.cells[0]] = Clue(text, word)
    return replace(puzzle, presentation=with_plain_texts(presentation, clues=clues))
