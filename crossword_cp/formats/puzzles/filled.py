"""Filled grids handed in for checking. The puzzle's own shape settles what a mark means."""

import re

from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.letters import Spelling, is_letter, spelled
from crossword_cp.formats.puzzles import p99
from crossword_cp.formats.puzzles.across_lite import MAGIC
from crossword_cp.formats.puzzles.readers import read_document, refuse_unread_format
from crossword_cp.formats.puzzles.result_json import fills_in
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, WILD, Fill, Grid
from crossword_cp.plumbing.files import extension, naming, read_bytes
from crossword_cp.plumbing.text import content_lines, decode

_ALWAYS_BLOCKS = str.maketrans(dict.fromkeys(" +■█", BLOCK))
_MINIZINC_RULE = re.compile(r"^(-{10}|={10})$", re.MULTILINE)  # after each fill, and the last


def read_filled(source: str, grid: Grid, inputs: Inputs, puzzle_format: str = "") -> list[Fill]:
    """Return the fills in a file: typed as rows, printed as JSON, or in any puzzle format."""
    data = read_bytes(source)
    spelling = Spelling(inputs.language, inputs.fold_accents)
    with naming(source), spelled(spelling):
        refuse_unread_format(data, extension(source))
        text = "" if MAGIC in data[:4096] else decode(data, inputs.encoding, lambda _note: None)
        if text.lstrip().startswith("{") and '"fills"' in text:
            fills = fills_in(text)
        else:
            blocks = f"{OPEN}X" if puzzle_format == "hackerrank" else OPEN
            has_words = source.lower().endswith(".dat") and p99.split(text)[0]
            fills = [] if has_words else _typed_fills(_MINIZINC_RULE.sub("", text), grid, blocks)
            fills = fills or [_fill_in_document(data, source, inputs)]
    return [tuple(map(spelling, fill)) for fill in fills]


def _fill_in_document(data: bytes, source: str, inputs: Inputs) -> Fill:
    """Return the grid of a puzzle file. `--format` is for the puzzle, so it is only a fallback."""
    try:
        _, document = read_document(data, source, None, inputs.encoding)
    except InputError:
        if inputs.format is None:
            raise
        _, document = read_document(data, source, inputs.format, inputs.encoding)
    if document.unusable_letters:
        raise InputError(document.unusable_letters)
    return document.grid.rows


def _typed_fills(text: str, grid: Grid, other_blocks: str) -> list[Fill]:
    """Return the fills, if the text is only bare rows, with blank lines between fills."""
    parts = [text]
    if len(content_lines(text)) != grid.height:
        parts = list(filter(str.strip, p99.BLANK_LINE.split(text)))
    fills = []
    for part in parts:
        rows = [line.rstrip() for line in content_lines(part)]
        is_spaced = all(list(map(len, row.split())) == [1] * grid.width for row in rows)
        if is_spaced:
            rows = ["".join(row.split()) for row in rows]
        rows = [row.translate(_ALWAYS_BLOCKS).ljust(grid.width, BLOCK) for row in rows]
        is_bare = all(is_letter(mark) or mark in (BLOCK, OPEN, WILD) for mark in set("".join(rows)))
        if not is_bare or list(map(len, rows)) != [grid.width] * grid.height:
            return []
        fills.append(_with_usual_blocks(grid.with_rows(rows), grid, other_blocks))
    return fills


def _with_usual_blocks(fill: Grid, grid: Grid, other_blocks: str) -> Fill:
    """Return the rows with `#` in place of another mark, if that stands on every block."""
    blocks = [cell for cell in grid.cells() if grid[cell] == BLOCK]
    marks = {fill[cell] for cell in blocks}
    is_other = len(marks) == 1 and marks <= set(other_blocks)
    return fill.filled(dict.fromkeys(blocks, BLOCK)) if is_other else fill.rows
