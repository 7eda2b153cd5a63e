"""A numbered drawing of a grid."""

import re
from html import escape

from crossword_cp.formats.puzzles.prose import as_plain
from crossword_cp.model.grid import BLOCK, OPEN
from crossword_cp.model.puzzle import Puzzle

SIDE = 36
MARGIN = 2


def write_svg(puzzle: Puzzle, rows: tuple[str, ...]) -> str:
    grid, shown, numbers = puzzle.grid, as_plain(puzzle.presentation), puzzle.grid.numbers
    width, height = grid.width * SIDE + 2 * MARGIN, grid.height * SIDE + 2 * MARGIN
    title = re.sub("[\0-\x1f\ufffe\uffff]", " ", shown.title or "Crossword")
    shapes, bars, texts = [], [], []
    for cell in grid.cells():
        if cell in shown.voids:
            continue
        mark, x, y = rows[cell[0]][cell[1]], MARGIN + cell[1] * SIDE, MARGIN + cell[0] * SIDE
        colour = {BLOCK: "black", OPEN: "white"}.get(grid[cell], "#e4e4e4")
        shapes.append(f'<rect x="{x}" y="{y}" width="{SIDE}" height="{SIDE}" fill="{colour}"/>')
        if cell in shown.circles:
            shapes.append(f'<circle cx="{x + 18}" cy="{y + 18}" r="17" fill="none"/>')
        if cell in grid.bars_right:
            bars.append(f'<path d="M{x + SIDE} {y}v{SIDE}" stroke-width="4"/>')
        if cell in grid.bars_below:
            bars.append(f'<path d="M{x} {y + SIDE}h{SIDE}" stroke-width="4"/>')
        if cell in numbers:
            texts.append(f'<text x="{x + 2}" y="{y + 10}" font-size="9">{numbers[cell]}</text>')
        if mark not in (BLOCK, OPEN):
            place = f'x="{x + 18}" y="{y + 29}" font-size="20" text-anchor="middle"'
            texts.append(f"<text {place}>{escape(mark)}</text>")
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif">',
        f"<title>{escape(title)}</title>",
        '<g stroke="black">',
        *shapes,
        *bars,
        "</g>",
        *texts,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
