"""The object that `solve --json` prints, read back as the grid of its first fill."""

from crossword_cp.formats.document import Document
from crossword_cp.formats.grids import grid_of
from crossword_cp.formats.json_text import parse_json
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN


def read_result(text: str) -> Document:
    data = parse_json(text)
    fills = data.get("fills") if isinstance(data, dict) else None
    rows = fills[0] if isinstance(fills, list) and fills else None
    if not isinstance(rows, list) or not all(isinstance(row, str) for row in rows):
        raise InputError('the result has no grid in "fills"')
    return Document(grid_of([(0, row) for row in rows], OPEN, BLOCK))
