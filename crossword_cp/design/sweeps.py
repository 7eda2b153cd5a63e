"""Designs by beam search, with the block as one more letter: over the grid, and then over parts."""

import math
import os
from collections.abc import Generator, Iterator
from random import Random

import numpy as np

from crossword_cp.design.brief import Brief
from crossword_cp.design.frontier import HOPELESS, Designs
from crossword_cp.design.lines import NODE, Lines, weigh_line
from crossword_cp.design.vocabulary import END, USUAL_BETA, Vocabulary
from crossword_cp.engine.alphabet import ANY_LETTER, RADIX
from crossword_cp.engine.beam.tries import PER_NAT
from crossword_cp.engine.jit.parts import F64, I32, U8, U32
from crossword_cp.engine.search.searcher import NO_SCORE, SLICE
from crossword_cp.engine.tasks.portfolio import Incumbent, Method
from crossword_cp.model.grid import BLOCK, OPEN, Fill


def E(name: str, default: float) -> float:
    return float(os.environ.get(name, default))


WORDS = int(E("WORDS", 30_000))
NODES_PER_WORD = 4  # in the lattices, for each cell
ROUNDS = int(E("ROUNDS", 4))  # of belief propagation
FIRST_WIDTH = int(E("WIDTH", 10_000))
FINALISTS = 5  # that are tried, since the beam knows only the commonest rules


class Sweeps(Method):
    delay = 4 * SLICE  # by then a tiny grid is solved

    def __init__(self, brief: Brief, seed: int, memory: int) -> None:
        self.brief, self.chance, self.memory = brief, Random(seed), memory
        self.block_price, self.width = 5.0, FIRST_WIDTH

    def steps(self, best: Incumbent) -> Iterator[int]:
        brief, grid = self.brief, self.brief.grid
        room = self.memory // (2 * 4 * NODE)
        self.vocabulary = Vocabulary(brief, min(WORDS, room // (NODES_PER_WORD * brief.cells)))
        self.lines = Lines(self.vocabulary, max(grid.height, grid.width), min(room, 2**28))
        while brief.rules.require and best.score == NO_SCORE:
            yield SLICE
        while True:
            found = Incumbent()
            for _ in range(int(E("SWEEPS", 4))):
                yield from self._sweep(self._required(best), self.chance.randrange(8), found)
                best.offer(found.fill, found.score)
            idle = 0
            while found.score > NO_SCORE and idle < E("IDLE", 10):
                score, way = found.score, self.chance.randrange(8)
                draft = self._cut(brief.rows(found), way)
                yield from self._sweep(draft, way, found)
                best.offer(found.fill, found.score)
                idle = 0 if found.score > score else idle + 1
            self.width = int(self.width * E("GROW", 1.5))

    def _required(self, best: Incumbent) -> Fill:
        """The grid, with the required words where the best design has them."""
        return self._kept(self.brief.rows(best), np.zeros((0, 0), bool)) if self.brief.rules.require else self.brief.grid.rows

    def _kept(self, fill: Fill, is_kept: U8) -> Fill:
        grid = self.brief.grid
        cells = set(map(tuple, np.argwhere(is_kept).tolist()))
        for site, word in grid.with_rows(fill).entries(fill).items():
            if word in self.brief.rules.require:
                (r, c), (s, d), down = site.cells[0], site.cells[-1], site.direction == "down"
                cells |= {*site.cells, (r - down, c - (not down)), (s + down, d + (not down))}
        return grid.filled({(r, c): fill[r][c] for r, c in cells.intersection(grid.cells())})

    def _cut(self, fill: Fill, way: int) -> Fill:
        """What is left without the part to which a sweep in this way comes last."""
        is_kept = np.zeros((len(fill), len(fill[0])), bool)
        view = _turned(is_kept, way)
        rows, cols = np.indices(view.shape)
        slant = self.chance.uniform(-1, 1) * E("SLANT", 1)
        rank = cols + slant * rows
        view[:] = rank <= np.quantile(rank, self.chance.uniform(E("KLO", 0.2), E("KHI", 0.6)))
        self.info = f"{slant:.1f} {view.mean():.2f}"
        return self._kept(fill, is_kept)

    def _masks(self, draft: Fill) -> U32:
        grid, bits = self.brief.grid, {x: 1 << at for at, x in enumerate(self.vocabulary.alphabet)}
        bits |= {OPEN: ANY_LETTER, BLOCK: 1 << END}
        masks = np.array([[bits.get(mark, 0) for mark in row] for row in draft], np.uint32)
        for cell, letters in grid.letter_sets.items():
            masks[cell] &= sum(bits.get(letter, 0) for letter in set(letters))
        return masks

    def _sweep(self, draft: Fill, way: int, best: Incumbent) -> Iterator[int]:
        """Offers `best` the design that it finds, if any."""
        brief, lines, masks = self.brief, self.lines, _turned(self._masks(draft), way)
        started = brief.run.elapsed()
        lines.height, lines.width = masks.shape
        lines.masks, lines.trie = masks.ravel(), self.vocabulary.roots[[way & 1, way >> 1 & 1]]
        beta = E("BETA", USUAL_BETA) * 2 ** self.chance.gauss(0, 0.1)
        noise = np.random.default_rng(self.chance.getrandbits(32)).normal(0, E("NOISE", 0.0), len(self.vocabulary.merit))
        lines.weight = np.exp(beta * self.vocabulary.merit + noise)
        lines.is_kept[:] = False
        settled = brief.grid.with_rows(draft).entries(draft).values()
        lines.is_kept[[self.vocabulary.items.get(word, 0) for word in settled]] = True
        lines.is_kept[0] = False
        if not (yield from self._believe()):
            return
        believed = brief.run.elapsed()
        widest = self.memory // (2 * Designs.bytes_per_row(*masks.shape))
        beam = Designs(lines, brief.style, max(1, min(self.width, widest)))
        beam.charge = self._charges(lines.block_chances().reshape(masks.shape).T.ravel())
        beam.block_gain = -int(PER_NAT * self.block_price)
        score = None
        for _ in range(brief.cells):
            if not beam.decide_cell():
                break
            yield _take_work(beam.lines)
        marks = np.array([*self.vocabulary.alphabet, *[BLOCK] * RADIX])
        for row in range(min(FINALISTS, beam.size)):
            letters = np.zeros((brief.grid.height, brief.grid.width), np.uint8)
            _turned(letters, way)[:] = beam.letters(row)
            fill = tuple(map("".join, marks[letters].tolist()))
            yield brief.set_up_work
            if brief.is_fill(fill):
                brief.offer(fill, best)
                score = brief.score(fill)
                break
        if os.environ.get("SAY"):
            print(f"{brief.run.elapsed():.1f} bp {believed - started:.2f} beam {brief.run.elapsed() - believed:.2f} open {''.join(draft).count('.')} way {way} w {beam.width} nodes {lines.top // 4000}k price {self.block_price:.2f} beta {beta:.2f} step {beam.step} -> {score} {getattr(self, 'info', '')}")

    def _believe(self) -> Generator[int, None, bool]:
        """Passes messages, and prices the block so that the expected number is the limit."""
        lines = self.lines
        lines.message = np.ones(2 * RADIX * len(lines.masks))
        for left in range(ROUNDS, -1, -1):
            lines.top, lines.price[END] = 0 if left else NODE, math.exp(-self.block_price)
            for line in range(lines.height + lines.width):
                if not weigh_line(lines, line):
                    return False
                yield _take_work(lines)
            if 0 < left < ROUNDS:
                chances = lines.block_chances()
                excess = (chances.sum() - self.brief.most_blocks) / (1 + chances @ (1 - chances))
                self.block_price = max(0.0, self.block_price + min(max(E("NEWTON", 1) * excess, -1), 1))
        return True

    def _charges(self, chances: F64) -> I32:
        """[step][blocks so far]. The number of blocks still to come is about normal."""
        most, price = min(self.brief.most_blocks, len(chances)), self.block_price
        expected, variance, certain = (
            (each.sum() - each.cumsum())[:, None] for each in (chances, chances * (1 - chances), chances == 1)
        )
        variance, left = E("VAR", 1) * variance + 0.01, most - np.arange(most + 2)
        # Blocks that are left over need not be placed, but then their price is lost.
        placed = np.minimum(left - expected, price * variance)
        charge = placed**2 / (2 * variance) + price * (left - expected - placed)
        return np.where(left < certain, HOPELESS, np.minimum(PER_NAT * charge, HOPELESS / 2)).astype(np.int32)


def _turned(by_cell: np.ndarray, way: int) -> np.ndarray:
    """A view, in one of eight ways: its rows run backwards if bit 0 is set, its columns if bit 1."""
    return (by_cell.T if way & 4 else by_cell)[:: -1 if way & 2 else 1, :: -1 if way & 1 else 1]


def _take_work(lines: Lines) -> int:
    work, lines.work = lines.work, 0
    return work
