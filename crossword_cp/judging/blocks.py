"""The checker's own reading of the rules on a design's blocks, in the plainest way.

It shares nothing with any solver but the styles, so that a mistake of theirs cannot pass here.
"""

import re
from collections.abc import Sequence

from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.grid import place_name
from crossword_cp.model.rules import Rules
from crossword_cp.model.styles import Style

Cell = tuple[int, int]


def check_blocks(rows: Sequence[str], rules: Rules) -> None:
    """Raise WrongAnswerError unless the blocks of these rows keep the design's rules."""
    style = rules.style
    height = len(rows)
    width = len(rows[0]) if rows else 0
    cells = {(row, col) for row in range(height) for col in range(width)}
    blocks = {(row, col) for row, col in cells if rows[row][col] == "#"}
    most = rules.most_blocks(len(cells))
    if len(blocks) > most:
        raise WrongAnswerError(f"it has {len(blocks)} blocks, and may have {most}")
    for block in sorted(blocks):
        if style.symmetry.twin(block, height, width) not in blocks:
            cause = f"the block at {place_name(block)} has no twin {style.symmetry.value}"
            raise WrongAnswerError(cause)
        if not style.blocks_may_touch and _beside(block) & blocks:
            raise WrongAnswerError(f"the block at {place_name(block)} shares an edge with another")
    _check_runs(rows, style, rules.most_words(len(cells)))
    if style.is_half_crossed:
        _check_crossings(cells - blocks)
    pieces = len(_piece_sizes(cells - blocks))
    if pieces != 1:
        raise WrongAnswerError(f"its open cells are in {pieces} pieces, not one")
    if not style.may_have_necks:
        _check_necks(cells, blocks, is_one_line=1 in (height, width))


def _check_runs(rows: Sequence[str], style: Style, max_words: int | None) -> None:
    """Raise WrongAnswerError if a run is too short, or there are too many words."""
    columns = list(map("".join, zip(*rows, strict=True)))
    words = 0
    for kind, lines in (("row", rows), ("column", columns)):
        for number, line in enumerate(lines, 1):
            for run in re.findall("[^#]+", line):
                if not style.allows_run(len(run)):
                    cause = f"{run} in {kind} {number} is shorter than {style.shortest_entry}"
                    raise WrongAnswerError(cause)
                if len(run) > 1:
                    words += 1
    if max_words is not None and words > max_words:
        raise WrongAnswerError(f"it has {words} words, and may have {max_words}")


def _check_crossings(open_cells: set[Cell]) -> None:
    """Raise WrongAnswerError unless each cell is in an entry, and each entry is half crossed."""
    for row, col in sorted(open_cells):
        if not _beside((row, col)) & open_cells:
            raise WrongAnswerError(f"the cell at {place_name((row, col))} is in no entry")
        for direction, down, right in (("across", 0, 1), ("down", 1, 0)):
            if (row - down, col - right) in open_cells:
                continue  # the run has begun earlier
            marks = ""  # an x for each crossed cell, and a dash for each other
            here = (row, col)
            while here in open_cells:
                sides = {(here[0] - right, here[1] - down), (here[0] + right, here[1] + down)}
                marks += "x" if sides & open_cells else "-"
                here = (here[0] + down, here[1] + right)
            entry = f"the entry {direction} from {place_name((row, col))}"
            if "--" in marks:
                raise WrongAnswerError(f"{entry} has two uncrossed cells side by side")
            if marks.count("x") < len(marks) // 2:
                raise WrongAnswerError(f"{entry} has under half of its cells crossed")


def _check_necks(cells: set[Cell], blocks: set[Cell], *, is_one_line: bool) -> None:
    """Raise WrongAnswerError if one more block could leave two pieces of several cells."""
    for row, col in sorted(cells - blocks):
        around = {(row + down, col + right) for down in (-1, 0, 1) for right in (-1, 0, 1)}
        # A cell parts nothing unless two things stand around it. The outside counts as one.
        obstacles = len(around & blocks)
        if around - cells:
            obstacles += 1
        if obstacles < 2 and not is_one_line:
            continue
        sizes = _piece_sizes(cells - blocks - {(row, col)})
        if len([size for size in sizes if size > 1]) > 1:
            raise WrongAnswerError(f"a block at {place_name((row, col))} would cut the grid in two")


def _beside(cell: Cell) -> set[Cell]:
    row, col = cell
    return {(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)}


def _piece_sizes(unreached: set[Cell]) -> list[int]:
    """Return the size of each piece of these cells. The set is used up."""
    sizes = []
    while unreached:
        piece = [unreached.pop()]
        for cell in piece:
            found = _beside(cell) & unreached
            piece += found
            unreached -= found
        sizes.append(len(piece))
    return sizes
