"""Judges the blocks of a design, by the plainest reading of each rule."""

import re
from collections.abc import Sequence

from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.rules import Rules
from crossword_cp.model.styles import STYLES

Cell = tuple[int, int]


def check_blocks(rows: Sequence[str], rules: Rules) -> None:
    style, height, width = STYLES[str(rules.design)], len(rows), len("".join(rows[:1]))
    cells = {(r, c) for r in range(height) for c in range(width)}
    blocks = {(r, c) for r, c in cells if rows[r][c] == "#"}
    if len(blocks) > (most := rules.most_blocks(len(cells))):
        raise WrongAnswerError(f"it has {len(blocks)} blocks, and may have {most}")
    for r, c in sorted(blocks):
        if style.is_symmetric and (height - 1 - r, width - 1 - c) not in blocks:
            raise WrongAnswerError(f"the block at {_place(r, c)} has no twin after a half turn")
        if not style.blocks_may_touch and _beside(r, c) & blocks:
            raise WrongAnswerError(f"the block at {_place(r, c)} shares an edge with another")
    words = 0
    for kind, lines in (("row", rows), ("column", list(map("".join, zip(*rows, strict=True))))):
        for number, line in enumerate(lines, 1):
            for run in re.findall("[^#]+", line):
                if len(run) < style.shortest_run:
                    cause = f"{run} in {kind} {number} is shorter than {style.shortest_run}"
                    raise WrongAnswerError(cause)
                words += len(run) > 1
    if rules.max_words is not None and words > rules.max_words:
        raise WrongAnswerError(f"it has {words} words, and may have {rules.max_words}")
    if (pieces := len(_piece_sizes(cells - blocks))) != 1:
        raise WrongAnswerError(f"its open cells are in {pieces} pieces, not one")
    for r, c in () if style.may_have_necks else sorted(cells - blocks):
        around = {(r + down, c + right) for down in (-1, 0, 1) for right in (-1, 0, 1)}
        # A cell parts nothing unless two things stand around it. The outside counts as one.
        may_part = len(around & blocks) + (2 if 1 in (height, width) else bool(around - cells)) > 1
        if may_part and sum(n > 1 for n in _piece_sizes(cells - blocks - {(r, c)})) > 1:
            raise WrongAnswerError(f"a block at {_place(r, c)} would cut the grid in two")


def _place(row: int, col: int) -> str:
    return f"row {row + 1}, column {col + 1}"


def _beside(row: int, col: int) -> set[Cell]:
    return {(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)}


def _piece_sizes(unreached: set[Cell]) -> list[int]:
    sizes = []
    while unreached:
        piece = [unreached.pop()]
        for cell in piece:
            piece += (found := _beside(*cell) & unreached)
            unreached -= found
        sizes.append(len(piece))
    return sizes
