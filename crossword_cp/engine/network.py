"""A puzzle's sites and cells, laid out as lanes for the kernels."""

import numpy as np

from crossword_cp.engine.alphabet import code_points
from crossword_cp.engine.lexicon import Lexicon, offsets
from crossword_cp.engine.state import U8, State
from crossword_cp.model.grid import OPEN, Cell, Fill
from crossword_cp.model.puzzle import Puzzle

ANY_LETTER = 0xFFFFFFFF
MIN_LIST_LIMIT = 128
LIST_WORDS_PER_BLOCK = 6  # a list this long is as quick to revise as the bitset
SCARCE_WORDS_PER_SITE = 3


class Network:
    def __init__(self, puzzle: Puzzle, lexicon: Lexicon) -> None:
        self.puzzle, self.lexicon = puzzle, lexicon
        s = self.state = State()
        s.share(lexicon.state)
        s.sites = len(puzzle.sites)
        s.site_group = np.array([lexicon.group_of[site.length] for site in puzzle.sites])
        s.site_lane = offsets(s.group_width[s.site_group]).astype(np.int32)
        s.lane_site = np.repeat(np.arange(s.sites, dtype=np.int32), s.group_width[s.site_group])
        s.members = np.argsort(s.site_group, kind="stable").astype(np.int32)
        demand = np.bincount(s.site_group, minlength=s.groups)
        s.group_members = offsets(demand).astype(np.int32)
        self._link_cells()

        supply = np.array([lexicon.copies[lexicon.words_of(g)].sum() for g in range(s.groups)])
        self.starved = bool(np.any(supply < (demand > 0 if puzzle.allow_reuse else demand)))
        is_scarce = (s.group_words <= SCARCE_WORDS_PER_SITE * demand) & (not puzzle.allow_reuse)
        s.scarce = is_scarce.astype(np.uint8)
        limit = np.maximum(MIN_LIST_LIMIT, LIST_WORDS_PER_BLOCK * s.group_blocks)
        s.list_limit = np.where(s.scarce, s.group_words, np.minimum(limit, s.group_words))
        self.uses = np.full_like(lexicon.copies, s.sites) if puzzle.allow_reuse else lexicon.copies

    def _link_cells(self) -> None:
        s, grid, alphabet = self.state, self.puzzle.grid, self.lexicon.alphabet
        digit = np.arange(alphabet.digits)
        lane_of: dict[Cell, int] = {}
        pairs = []
        for site, first in zip(self.puzzle.sites, s.site_lane.tolist(), strict=False):
            for position, cell in enumerate(site.cells):
                lane = first + position * alphabet.digits
                if lane_of.setdefault(cell, lane) != lane:
                    pairs.append((lane_of[cell], lane))
        s.cell_lane = (np.array(list(lane_of.values()), np.int32)[:, None] + digit).ravel()
        s.cells = len(s.cell_lane)
        s.twin = np.full(s.site_lane[-1], -1, np.int32)
        across, down = np.array(pairs, np.int64).reshape(-1, 2).T[:, :, None] + digit
        s.twin[across], s.twin[down] = down, across

        free = [ANY_LETTER] * alphabet.digits
        masks = [free if grid[cell] == OPEN else alphabet.masks(grid[cell]) for cell in lane_of]
        self.givens = np.array(masks, np.uint32).ravel()
        self.positions = np.array(list(lane_of), np.int64).reshape(-1, 2)
        self._template = code_points("".join(grid.rows))

    def decode(self, digits: U8) -> list[Fill]:
        """[fill][cell] of digits as filled grids."""
        height, width = self.puzzle.grid.height, self.puzzle.grid.width
        grids = np.tile(self._template, (len(digits), 1))
        grids[:, self.positions @ np.array([width, 1])] = self.lexicon.alphabet.decode(digits)
        text = grids.tobytes().decode("utf-32-le", "surrogatepass")
        rows = [text[row * width : (row + 1) * width] for row in range(len(digits) * height)]
        return [tuple(rows[fill * height : (fill + 1) * height]) for fill in range(len(digits))]
