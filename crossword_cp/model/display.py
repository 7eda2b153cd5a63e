"""Grids as a notebook shows them."""

from collections.abc import Sequence

from crossword_cp.model.grid import BLOCK, OPEN

_CELL = "width:1.7em;height:1.7em;padding:0;border:1px solid #888;text-align:center;color:black"


def grid_html(rows: Sequence[str]) -> str:
    from html import escape

    def cell(mark: str) -> str:
        colour, text = "black" if mark == BLOCK else "white", mark.strip(BLOCK + OPEN)
        return f'<td style="{_CELL};background:{colour}">{escape(text)}</td>'

    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    return (
        f'<table style="display:inline-table;border-collapse:collapse;margin:.3em">{body}</table>'
    )


class Rows(list[str]):
    """A fill: a list like any other, which a notebook draws."""

    def _repr_html_(self) -> str:
        return grid_html(self)
