"""CSV and TSV, with one cell in each field."""

import csv
import io
import re

from crossword_cp.formats.document import Document
from crossword_cp.formats.grids import BLOCK_MARKS, OPEN_MARKS, grid_of
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import OPEN, require_size
from crossword_cp.model.limits import MAX_SIDE


def read_spreadsheet(text: str) -> Document:
    hint = re.match("sep=([,;\t|])\n", text)
    delimiter = hint[1] if hint else max(",;\t", key=text.count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    try:
        for fields in reader:
            # A row of empty fields is a row of open cells. An empty line is nothing.
            if (len(fields) > 1 or "".join(fields).strip()) and not (hint and reader.line_num == 1):
                rows.append((reader.line_num, [field.strip() or OPEN for field in fields]))
            if len(rows) > MAX_SIDE:
                require_size(text.count("\n"), len(fields))
    except csv.Error as error:
        raise InputError(f"this is not valid CSV: {error}", line=reader.line_num) from None
    for number, cells in rows:
        if len(cells) != len(rows[0][1]):
            raise InputError(
                f"this row has {len(cells)} fields and the first has {len(rows[0][1])}; a missing "
                "one could be open or a block, so write . or # in each, and nothing else",
                line=number,
            )
    document = Document(grid_of(rows, OPEN_MARKS, BLOCK_MARKS))
    _refuse_padding(text, delimiter, rows)
    return document


def _refuse_padding(text: str, delimiter: str, rows: list[tuple[int, list[str]]]) -> None:
    """Where open cells are typed as dots, an empty edge is more likely a margin than cells."""
    if OPEN not in text:
        return
    lines = text.split("\n")
    fields = [lines[number - 1].replace('"', "").split(delimiter) for number, _ in rows]
    edges = [fields[0], fields[-1], [row[0] for row in fields], [row[-1] for row in fields]]
    for edge, line in zip(edges, (rows[0][0], rows[-1][0], rows[0][0], rows[0][0]), strict=True):
        if not "".join(edge).strip():
            raise InputError(
                "open cells are written as . here, but a whole edge of the grid is empty; "
                "delete that row or column, or write . in its cells",
                line=line,
            )
