"""Filled grids handed in for checking. The puzzle's own shape settles what a mark means."""

import re

from crossword_cp.formats import p99
from crossword_cp.formats.across_lite import MAGIC
from crossword_cp.formats.files import naming, read_bytes
from crossword_cp.formats.letters import is_letter, upper
from crossword_cp.formats.loader import Inputs
from crossword_cp.formats.readers import read_document
from crossword_cp.formats.result_json import fills_in
from crossword_cp.formats.text import content_lines, decode
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Fill, Grid


def read_filled(source: str, grid: Grid, inputs: Inputs) -> list[Fill]:
    data = read_bytes(source)
    with naming(source):
        text = "" if MAGIC in data[:4096] else decode(data, inputs.encoding, lambda _note: None)
        if text.lstrip().startswith("{") and '"fills"' in text:
            fills = fills_in(text)
        else:
            fills = _typed_fills(text, grid) or [_fill_in_document(data, source, inputs)]
    return [tuple(upper(row, fold_accents=inputs.fold_accents) for row in fill) for fill in fills]


def _fill_in_document(data: bytes, source: str, inputs: Inputs) -> Fill:
    _, document = read_document(data, source, None, inputs.encoding)
    if document.unusable_letters:
        raise InputError(document.unusable_letters)
    return document.grid.rows


def _typed_fills(text: str, grid: Grid) -> list[Fill]:
    """Bare rows, if the text is nothing else: one fill, or several with blank lines between."""
    lines = [line.rstrip() for line in content_lines(text)]
    blocks = (
        [lines] if len(lines) == grid.height else map(content_lines, p99.BLANK_LINE.split(text))
    )
    fills = []
    for block in blocks:
        rows = [row.rstrip().ljust(grid.width, BLOCK) for row in block]
        if [len(row) for row in rows] != [grid.width] * grid.height:
            return []
        fills.append(tuple(map(_with_usual_blocks, rows, grid.rows)))
    is_bare = all(
        is_letter(mark) or mark in (BLOCK, OPEN) for fill in fills for mark in set("".join(fill))
    )
    return fills if is_bare else []


def _with_usual_blocks(row: str, pattern: str) -> str:
    row = re.sub("[ +■█]", BLOCK, row)
    if BLOCK in row:
        return row
    return "".join(
        BLOCK if (own, mark) == (BLOCK, OPEN) else mark
        for own, mark in zip(pattern, row, strict=True)
    )
