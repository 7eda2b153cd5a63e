"""What a printed puzzle shows: one sheet to solve, and one with the key."""

import re
import unicodedata
from collections.abc import Collection
from itertools import groupby
from typing import Literal

from msgspec import Struct

from crossword_cp.formats.puzzles.clues import enumerated, enumeration_of, has_enumerations
from crossword_cp.formats.puzzles.prose import as_plain
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, DIRECTIONS, OPEN, Cell, Fill, Site, reachable
from crossword_cp.model.puzzle import Puzzle

MOST_CELLS = 60  # in a row or a column, which makes each 3 mm wide
SPARSE = 0.4  # a grid with a larger share of blocks is drawn as its words alone
BLANK_CLUE = "_" * 16  # a line to write on
_UNPRINTABLE = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Square(Struct):
    """One cell as it is drawn."""

    kind: Literal["open", "block", "gap", "void"]  # a gap is a pale block among few words
    number: str = ""
    letter: str = ""
    is_circled: bool = False
    bars: list[str] = []  # its sides that have one: left, right or bottom


class Item(Struct):
    """A clue or a word in a list."""

    label: str
    text: str


class Section(Struct):
    """A list under its heading."""

    heading: str
    items: list[Item]


class Sheet(Struct):
    """A grid with its texts. A long list may run on to further pages."""

    title: str
    byline: str
    notes: str
    squares: list[list[Square]]
    sections: list[Section]
    is_right_to_left: bool


def require_printable(puzzle: Puzzle) -> None:
    """Raise InputError if the grid is too large, or a required word lacks its clue."""
    grid = puzzle.grid
    if max(grid.height, grid.width) > MOST_CELLS:
        raise InputError(f"a page holds {MOST_CELLS} x {MOST_CELLS} cells at the most; use .svg")
    glossary = puzzle.presentation.glossary
    clued = {clue.answer for clue in puzzle.presentation.clues.values()}
    lacking = [
        word for word in puzzle.rules.require if not glossary.clue(word) and word not in clued
    ]
    is_meant_to_have_clues = len(lacking) < len(puzzle.rules.require)
    if lacking and (is_meant_to_have_clues or (puzzle.rules.is_free_form and glossary.has_clues)):
        names = ", ".join(map(glossary.phrase, lacking))
        raise InputError(f"there is no clue for {names}, though other words have one")


def sheets_of(puzzle: Puzzle, rows: Fill) -> list[Sheet]:
    """Return the sheet to solve and, if the rows have any answers, the key."""
    texts = as_plain(puzzle.presentation)
    title = _printable(texts.title)
    byline = _printable("  ·  ".join(filter(None, [texts.author, texts.copyright])))
    entries = sorted(puzzle.grid.entries(rows).items())
    answers = {site: texts.glossary.phrase(word) for site, word in entries if OPEN not in word}
    clues = _clues(puzzle, rows)
    if clues:
        sections = _by_number(puzzle, clues)
    else:
        sections = _by_length(puzzle, [word for _, word in entries if OPEN not in word])
    shown = _shown_letters(puzzle, has_clues=bool(clues))
    sheets = [
        _sheet(title, byline, _printable(texts.notes), _squares(puzzle, rows, shown), sections)
    ]
    if answers:
        every_letter = _squares(puzzle, rows, set(puzzle.grid.cells()))
        heading = f"{title}: key" if title else "Key"
        sheets.append(_sheet(heading, "", "", every_letter, _by_number(puzzle, answers)))
    return sheets


def _sheet(
    title: str, byline: str, notes: str, squares: list[list[Square]], sections: list[Section]
) -> Sheet:
    listed = "".join(item.text for section in sections for item in section.items)
    return Sheet(title, byline, notes, squares, sections, _is_right_to_left(listed))


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def _is_right_to_left(text: str) -> bool:
    """Tell whether most of a text is in a script such as Hebrew or Arabic."""
    directions = list(map(unicodedata.bidirectional, text))
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _clues(puzzle: Puzzle, rows: Fill) -> dict[Site, str]:
    """Return what stands for each site among the clues, or nothing if there are no clues."""
    texts = as_plain(puzzle.presentation)
    written = {site: _printable(texts.clue(site, rows)) for site in sorted(puzzle.sites)}
    if not any(written.values()) and not texts.glossary.has_clues:
        return {}
    is_british = has_enumerations(puzzle)
    is_sparse = _is_sparse(puzzle)
    clues = {}
    for site, text in written.items():
        own = texts.clues.get((site.direction, site.cells[0]))
        enumeration = enumeration_of(texts.glossary.phrase(site.read(rows)), site.length)
        if text and own and own.enumeration:
            enumeration = _printable(own.enumeration)
        is_phrase = not enumeration.isdecimal()
        clues[site] = text or BLANK_CLUE
        if is_british or (is_sparse and is_phrase):
            clues[site] = enumerated(clues[site], enumeration)
    return clues


def _by_number(puzzle: Puzzle, texts: dict[Site, str]) -> list[Section]:
    """Return the texts of the across sites, and those of the down sites."""
    numbers = puzzle.grid.numbers
    sections = []
    for direction in DIRECTIONS:
        sites = [site for site in texts if site.direction == direction]
        if items := [Item(str(numbers[site.cells[0]]), texts[site]) for site in sites]:
            sections.append(Section(direction.capitalize(), items))
    return sections


def _by_length(puzzle: Puzzle, words: list[str]) -> list[Section]:
    """Return the words of a fill-in, with its decoys, in an order that gives nothing away."""
    phrase = puzzle.presentation.glossary.phrase
    listed = sorted([*words, *puzzle.presentation.decoys], key=lambda word: (len(word), word))
    return [
        Section(f"{length} letters", [Item("", phrase(word)) for word in alike])
        for length, alike in groupby(listed, len)
    ]


def _shown_letters(puzzle: Puzzle, *, has_clues: bool) -> set[Cell]:
    """Return the given letters that are hints. A clued entry, or a whole grid, is no hint."""
    grid = puzzle.grid
    given = {site for site, word in grid.entries(grid.rows).items() if OPEN not in word}
    shown = set(grid.givens)
    if has_clues or len(given) == len(grid.sites):
        shown -= {cell for site in given for cell in site.cells}
    return shown | puzzle.presentation.hints.intersection(grid.givens)


def _is_sparse(puzzle: Puzzle) -> bool:
    """Tell whether the grid is drawn as its words alone."""
    marks = "".join(puzzle.grid.rows)
    return puzzle.presentation.is_free_form or marks.count(BLOCK) > SPARSE * len(marks)


def _outside(puzzle: Puzzle) -> frozenset[Cell]:
    """Return the blocks that no words enclose. Left blank, an enclosed one would look open."""
    grid = puzzle.grid

    def is_empty(cell: Cell) -> bool:
        if grid.has(cell):
            return grid[cell] == BLOCK
        return -1 <= cell[0] <= grid.height and -1 <= cell[1] <= grid.width

    return frozenset(reachable((-1, -1), is_empty))


def _squares(puzzle: Puzzle, rows: Fill, shown: Collection[Cell]) -> list[list[Square]]:
    """Return the grid from left to right, with the letters of only these cells."""
    grid = puzzle.grid
    presentation = puzzle.presentation
    numbers = grid.numbers
    is_sparse = _is_sparse(puzzle)
    outside = _outside(puzzle) if is_sparse else presentation.voids
    is_reversed = _is_right_to_left("".join(rows))

    def square(cell: Cell) -> Square:
        mark = rows[cell[0]][cell[1]]
        if cell in outside:
            return Square("void")
        if mark == BLOCK:
            return Square("gap" if is_sparse else "block")
        sides = {"left" if is_reversed else "right": grid.bars_right, "bottom": grid.bars_below}
        return Square(
            "open",
            number=str(numbers.get(cell, "")),
            letter=mark if cell in shown and mark != OPEN else "",
            is_circled=cell in presentation.circles,
            bars=[side for side, cells in sides.items() if cell in cells],
        )

    lines = grid.lines("across")
    return [list(map(square, reversed(line) if is_reversed else line)) for line in lines]
