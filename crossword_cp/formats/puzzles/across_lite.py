"""Across Lite's binary `.puz` and its text form, through puzpy."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from crossword_cp.formats.letters import is_letter, upper
from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.puzzles.prose import as_plain
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Grid, Site, require_size
from crossword_cp.model.puzzle import Clue, Presentation, Puzzle

MAGIC = b"ACROSS&DOWN\0"
TEXT_MAGIC = "<ACROSS PUZZLE"
_CIRCLED = 0x80
# Only these names, since a clue such as <i>Ulysses</i> has the shape of a tag too.
_SECTION = re.compile(
    r"^[ \t]*<(TITLE|AUTHOR|COPYRIGHT|SIZE|GRID|REBUS|ACROSS|DOWN|NOTEPAD)>[ \t]*$", re.MULTILINE
)


def _clue_order(grid: Grid) -> list[Site]:
    return sorted(grid.sites, key=lambda site: (site.cells[0], site.direction))


def read_puz(data: bytes) -> Document:
    import puz

    try:
        source = puz.load(data)
        rebus = source.rebus() if source.has_rebus() else None
        squares = rebus.get_rebus_squares() if rebus else []
        rebuses = {at: rebus.get_rebus_solution(at) or "" for at in squares} if rebus else {}
        marks = source.markup().markup if source.has_markup() else []
    except Exception as error:  # puzpy lets struct, index and decoding errors through
        raise InputError(f"the .puz file is damaged or cut short: {error}") from None
    circled = [at for at, mark in enumerate(marks) if mark & _CIRCLED]
    document = _document(source, source.solution, rebuses, circled)
    if source.is_solution_locked():
        document.unusable_letters = "the file is locked, so its letters are scrambled"
    if source.solution_state == puz.SolutionState.NotProvided:
        document.grid, document.unusable_letters = document.grid.cleared(), None
        document.notes.append("the file says that it has no solution, so its grid is read as empty")
    _attach_clues(document, source, _paired(document, _clue_order(document.grid), source.clues))
    others = {b"LTIM": "the timer", b"GRBS": "the rebus cells"}
    extras = [name for code, name in others.items() if code in source.extensions]
    extras += ["the solver's own letters"] * any(map(str.isalnum, source.fill))
    document.presentation = replace(document.presentation, extras=tuple(extras))
    texts = [source.title, source.author, source.copyright, source.notes, *source.clues]
    if source.encoding == puz.ENCODING and re.search("[\x80-\x9f]", "".join(texts)):
        document.presentation = replace(document.presentation, text_form="windows-1252")
    return document


def _paired(
    document: Document, sites: list[Site], clues: list[str], kind: str = "sites"
) -> dict[Site, str]:
    """Only their order ties clues to sites, so one too many or too few would misplace the rest."""
    if len(clues) == len(sites):
        return dict(zip(sites, clues, strict=True))
    if any(clues):
        document.notes.append(f"{len(sites)} {kind}, but {len(clues)} clues: ignored")
    return {}


def read_across_text(text: str) -> Document:
    import puz

    parts = _SECTION.split(text)
    sections = {
        name: "\n".join(line.strip() for line in body.split("\n"))
        for name, body in zip(parts[1::2], parts[2::2], strict=True)
    }
    try:
        size = re.fullmatch(r"(\d{1,9})\s*[xX]\s*(\d{1,9})", sections["SIZE"].strip())
        rows = sections["GRID"].split()
    except KeyError as error:
        raise InputError(f"the Across Lite text has no <{error.args[0]}> section") from None
    if size is None:
        raise InputError("<SIZE> is not written as COLUMNSxROWS", line=_line_of("<SIZE>", text))
    source = puz.Puzzle()
    source.width, source.height = int(size[1]), int(size[2])
    if [len(row) for row in rows] != [source.width] * min(source.height, len(rows) + 1):
        cause = f"the grid is not {source.width} columns by {source.height} rows, as <SIZE> says"
        raise InputError(cause, line=_line_of("<GRID>", text))
    source.title, source.author, source.copyright, source.notes = (
        sections.get(name, "").strip() for name in ("TITLE", "AUTHOR", "COPYRIGHT", "NOTEPAD")
    )
    cells, extras = "".join(rows), sections.get("REBUS", "")
    meanings = dict(re.findall(r"(?:^|; *)(\S):([^:\n]+):", extras, re.MULTILINE))
    rebuses = {at: meanings[mark] for at, mark in enumerate(cells) if mark in meanings}
    circled = [at for at, mark in enumerate(cells) if mark.islower() and "MARK;" in extras]
    document = _document(source, cells, rebuses, circled)
    clues: dict[Site, str] = {}
    for direction in ("across", "down"):
        sites = [site for site in _clue_order(document.grid) if site.direction == direction]
        written = [line for line in sections.get(direction.upper(), "").split("\n") if line]
        clues |= _paired(document, sites, written, f"{direction} sites")
    _attach_clues(document, source, clues)
    return document


def _line_of(tag: str, text: str) -> int:
    return text.count("\n", 0, max(0, text.find(tag))) + 1


def _document(source: Any, cells: str, rebuses: Mapping[int, str], circled: list[int]) -> Document:
    width, height = source.width, source.height
    require_size(height, width)
    if not cells or len(cells) != width * height:
        raise InputError(f"the grid has {len(cells)} cells, but its size is {width} x {height}")
    marks, problems = [], []
    for at, written in enumerate(cells):
        letter = upper(rebuses.get(at) or written)
        is_given = len(letter) == 1 and is_letter(letter)
        marks.append(BLOCK if written in ".:" else letter if is_given else OPEN)
        if marks[-1] == OPEN and letter not in ("-", "?", " ", "_"):
            problems.append(unusable_cell(letter, divmod(at, width)))
    grid = Grid.of("".join(marks[at : at + width]) for at in range(0, len(marks), width))
    circles = frozenset(divmod(at, width) for at in circled if at < len(cells))
    return Document(
        grid,
        presentation=Presentation(circles=circles),
        unusable_letters=problems[0] if problems else None,
    )


def unusable_cell(content: str, cell: Cell) -> str:
    kind = "a rebus cell" if len(content) > 1 else "a cell with a symbol"
    return f"{kind} ({content:.40}) at row {cell[0] + 1}, column {cell[1] + 1} is not supported"


def _attach_clues(document: Document, source: Any, clues: Mapping[Site, str]) -> None:
    document.presentation = Presentation(
        source.title,
        source.author,
        source.copyright,
        source.notes,
        {
            (site.direction, site.cells[0]): Clue(text, site.read(document.grid.rows))
            for site, text in clues.items()
            if text
        },
        circles=document.presentation.circles,
    )


def write_puz(puzzle: Puzzle, rows: tuple[str, ...]) -> bytes:
    import puz

    grid, shown = puzzle.grid, puzzle.presentation
    if shown.text_form == "html":
        shown = as_plain(shown)
    if beyond := [letter for letter in "".join(rows) if ord(letter) > 0xFF]:
        raise InputError(f"a .puz file cannot hold the letter {beyond[0]}; use .ipuz")
    if shown.voids:
        raise InputError("a .puz file cannot hold a shaped grid; use .ipuz")
    clues = [shown.clue(site, rows) for site in _clue_order(grid)]
    texts = [
        text.replace("\0", "")
        for text in (shown.title, shown.author, shown.copyright, shown.notes, *clues)
    ]
    needs_unicode = any(ord(character) > 0xFF for text in texts for character in text)
    if needs_unicode and not "".join(rows).isascii():
        raise InputError("a .puz file cannot hold these letters beside these clues; use .ipuz")
    target = puz.Puzzle(version="2.0" if needs_unicode else "1.3")
    target.width, target.height = grid.width, grid.height
    target.title, target.author, target.copyright, target.notes, *target.clues = texts
    target.solution = "".join(rows).translate(str.maketrans({BLOCK: ".", OPEN: "-"}))
    target.fill = re.sub(r"[^.]", "-", target.solution)
    if shown.circles:
        circled = [row * grid.width + col for row, col in sorted(shown.circles)]
        target.markup().set_markup_squares(circled, puz.GridMarkup.Circled)
    return bytes(target.tobytes())
