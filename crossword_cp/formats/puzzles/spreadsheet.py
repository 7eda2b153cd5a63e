"""CSV and TSV, with one cell in each field."""

import csv
import io
import re

from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.puzzles.grids import BLOCK_MARKS, OPEN_MARKS, grid_of
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import OPEN, require_size
from crossword_cp.model.limits import MAX_SIDE


def read_spreadsheet(text: str) -> Document:
    hint = re.match("sep=([,;\t|])\n", text)
    delimiter = hint[1] if hint else max(",;\t", key=text.count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    written = []
    try:
        for fields in reader:
            # A row of empty fields is a row of open cells. An empty line is nothing.
            if (len(fields) > 1 or "".join(fields).strip()) and not (hint and reader.line_num == 1):
                written.append((reader.line_num, [field.strip() for field in fields]))
            if len(written) > MAX_SIDE:
                require_size(text.count("\n"), len(fields))
    except csv.Error as error:
        raise InputError(f"this is not valid CSV: {error}", line=reader.line_num) from None
    rows = [(number, [field or OPEN for field in fields]) for number, fields in written]
    for number, cells in rows:
        if len(cells) != len(rows[0][1]):
            raise InputError(
                f"this row has {len(cells)} fields and the first has {len(rows[0][1])}; a missing "
                "one could be open or a block, so write . or # in each, and nothing else",
                line=number,
            )
    document = Document(grid_of(rows, OPEN_MARKS, BLOCK_MARKS))
    _look_for_a_margin(written, document)
    return document


def _look_for_a_margin(written: list[tuple[int, list[str]]], document: Document) -> None:
    """Spreadsheets save stray empty rows and columns, which look just like open cells."""
    fields = [row for _, row in written]
    used_rows = [at for at, row in enumerate(fields) if any(row)]
    used_cols = [at for at, col in enumerate(zip(*fields, strict=True)) if any(col)]
    if not used_rows:
        return
    core = [
        row[used_cols[0] : used_cols[-1] + 1] for row in fields[used_rows[0] : used_rows[-1] + 1]
    ]
    if core == fields:
        return
    if any(OPEN in row for row in fields):
        raise InputError(
            "open cells are written as . here, but a whole edge of the grid is empty; "
            "delete that row or column, or write . in its cells",
            line=written[-1 if used_rows[-1] < len(fields) - 1 else 0][0],
        )
    size = f"{document.grid.height} x {document.grid.width}"
    document.notes.append(f"empty fields along an edge are open cells, so the grid is {size}")
