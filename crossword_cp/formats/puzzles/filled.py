"""Filled grids handed in for checking. The puzzle's own shape settles what a mark means."""

import re

from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.letters import Spelling, is_letter, spelled
from crossword_cp.formats.puzzles import p99
from crossword_cp.formats.puzzles.across_lite import MAGIC
from crossword_cp.formats.puzzles.readers import read_document
from crossword_cp.formats.puzzles.result_json import fills_in
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, WILD, Fill, Grid
from crossword_cp.plumbing.files import naming, read_bytes
from crossword_cp.plumbing.text import content_lines, decode

_ALWAYS_BLOCKS = str.maketrans(dict.fromkeys(" +■█", BLOCK))
_MINIZINC_RULE = re.compile(r"^(-{10}|={10})$", re.MULTILINE)  # after each fill, and the last


def read_filled(source: str, grid: Grid, inputs: Inputs, puzzle_format: str = "") -> list[Fill]:
    data, spelling = read_bytes(source), Spelling(inputs.language, inputs.fold_accents)
    with naming(source), spelled(spelling):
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
    """Bare rows, if the text is nothing else: one fill, or several with blank lines between."""
    is_one = len(content_lines(text)) == grid.height
    fills = []
    for part in [text] if is_one else filter(str.strip, p99.BLANK_LINE.split(text)):
        rows = [line.rstrip() for line in content_lines(part)]
        if all(len(row.split()) == len("".join(row.split())) == grid.width for row in rows):
            rows = ["".join(row.split()) for row in rows]
        rows = [row.translate(_ALWAYS_BLOCKS).ljust(grid.width, BLOCK) for row in rows]
        is_bare = all(is_letter(mark) or mark in (BLOCK, OPEN, WILD) for mark in set("".join(rows)))
        if not is_bare or list(map(len, rows)) != [grid.width] * grid.height:
            return []
        fills.append(_with_usual_blocks(grid.with_rows(rows), grid, other_blocks))
    return fills


def _with_usual_blocks(fill: Grid, grid: Grid, other_blocks: str) -> Fill:
    """Another mark is a block only if it stands on every block of the puzzle."""
    blocks = [cell for cell in grid.cells() if grid[cell] == BLOCK]
    marks = {fill[cell] for cell in blocks}
    is_other = len(marks) == 1 and marks <= set(other_blocks)
    return fill.filled(dict.fromkeys(blocks, BLOCK)) if is_other else fill.rows
