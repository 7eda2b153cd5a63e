"""Designs by beam search, with the block as one more letter: over the grid, and then over parts."""

import math
import os
from collections.abc import Generator, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crossword_cp.design.brief import Brief
from crossword_cp.design.frontier import HOPELESS, Designs
from crossword_cp.design.lines import NODE, Lines, weigh_line
from crossword_cp.design.themes import beyond
from crossword_cp.design.vocabulary import END, USUAL_BETA, Vocabulary
from crossword_cp.engine.alphabet import ANY_LETTER, RADIX
from crossword_cp.engine.beam.tries import PER_NAT
from crossword_cp.engine.jit.parts import F64, I32, U32
from crossword_cp.engine.search.searcher import NO_SCORE, SLICE
from crossword_cp.engine.tasks.portfolio import Incumbent, Method
from crossword_cp.model.grid import BLOCK, OPEN, Fill


def E(name: str, default: float) -> float:
    return float(os.environ.get(name, default))


WORDS = int(E("WORDS", 20_000))
NODES_PER_WORD = 4  # in the lattices, for each cell
ROUNDS = int(E("ROUNDS", 2))  # of belief propagation
FIRST_WIDTH = int(E("WIDTH", 20_000))
FINALISTS = 5  # that are tried, since the beam knows only the commonest rules


Cells = NDArray[np.bool_]


class Design(NamedTuple):
    rows: Fill
    score: int  # NO_SCORE if it is unfinished


class Sweeps(Method):
    delay = 4 * SLICE  # by then a tiny grid is solved

    def __init__(self, brief: Brief, seed: int, memory: int) -> None:
        self.brief, self.chance, self.memory = brief, Random(seed), memory
        self.block_price = E("PRICE", 5.0)

    def steps(self, best: Incumbent) -> Iterator[int]:
        brief, grid = self.brief, self.brief.grid
        room = self.memory // (2 * 4 * NODE)
        self.vocabulary = Vocabulary(brief, min(WORDS, room // (NODES_PER_WORD * brief.cells)))
        self.lines = Lines(self.vocabulary, max(grid.height, grid.width), min(room, 2**28))
        while brief.rules.require and best.score == NO_SCORE:
            yield SLICE
        self.messages = np.ones((grid.height, grid.width, 2, RADIX))
        width, records = FIRST_WIDTH, list[int]()
        while True:
            start = Design(brief.rows(best) if brief.rules.require else grid.rows, NO_SCORE)
            draft = self._kept(start.rows, np.zeros((grid.height, grid.width), bool))
            design = yield from self._sweep(draft, self.chance.randrange(8), width, best)
            idle = 0
            # The better a design is beside the earlier ones, the longer it is worked on.
            while idle < E("IDLE", 4) * (
                1 + E("LONG", 2) * np.mean(np.array([NO_SCORE, *records]) < design.score) ** 3
            ):
                draft, way = self._cut(design.rows)
                new = yield from self._sweep(draft, way, int(width * E("PW", 0.4)), best)
                idle = 0 if new.score > design.score else idle + 1
                design = new if new.score >= max(design.score, NO_SCORE + 1) else design
            records.append(design.score)
            if os.environ.get("SAY"):
                print("trial", design.score)
            width = int(width * E("GROW", 1.1))

    def _kept(self, rows: Fill, is_kept: Cells) -> Fill:
        """These cells, and the required words with the blocks at their ends."""
        grid = self.brief.grid
        cells = set(map(tuple, np.argwhere(is_kept).tolist()))
        for site, word in grid.with_rows(rows).entries(rows).items():
            if word in self.brief.rules.require:
                cells |= {*site.cells, *beyond(site.cells, 1)}
        return grid.filled({(r, c): rows[r][c] for r, c in cells.intersection(grid.cells())})

    def _cut(self, rows: Fill) -> tuple[Fill, int]:
        """Empties a poor strip at one side, and gives a way to sweep along it.

        Few lines are open across a strip, so the beam misses little there.
        """
        grid, chance, cuts = self.brief.grid.with_rows(rows), self.chance, []
        worth = np.array([[-1e9 * (mark == OPEN) for mark in row] for row in rows])
        for site, word in grid.entries(rows).items():
            worth[tuple(np.transpose(site.cells))] += self.vocabulary.merits.get(word, 0) / len(
                word
            )
        for _ in range(int(E("CUTS", 2)) + 20 * (worth.min() < -1e8)):
            way, is_kept = chance.randrange(8), np.zeros(worth.shape, bool)
            down, across = np.indices(_turned(worth, way).shape)
            rank = (
                chance.choice([-1, 1]) * down
                + chance.gauss(0, chance.choice([0.01, E("SLANT", 0.5)])) * across
            )
            _turned(is_kept, way)[:] = rank < np.quantile(
                rank, chance.uniform(E("KLO", 0.52), E("KHI", 0.75))
            )
            is_whole = worth[is_kept].min(initial=0) > -1e8
            cuts.append((not is_whole, worth[~is_kept].clip(-1e7).clip(0).mean(), way, is_kept))
        *_, way, is_kept = min(cuts, key=lambda cut: cut[:2])
        return self._kept(rows, is_kept), way

    def _masks(self, draft: Fill) -> U32:
        grid, bits = self.brief.grid, {x: 1 << at for at, x in enumerate(self.vocabulary.alphabet)}
        bits |= {OPEN: ANY_LETTER, BLOCK: 1 << END}
        masks = np.array([[bits.get(mark, 0) for mark in row] for row in draft], np.uint32)
        for cell, letters in grid.letter_sets.items():
            masks[cell] &= sum(bits.get(letter, 0) for letter in set(letters))
        return masks

    def _sweep(
        self, draft: Fill, way: int, width: int, best: Incumbent
    ) -> Generator[int, None, Design]:
        """Offers `best` the design that it finds. If the beam dies, it returns how far it got."""
        brief, lines, masks = self.brief, self.lines, _turned(self._masks(draft), way)
        started = brief.run.elapsed()
        lines.height, lines.width = masks.shape
        lines.masks, lines.trie = masks.ravel(), self.vocabulary.roots[[way & 1, way >> 1 & 1]]
        beta = E("BETA", USUAL_BETA) * 2 ** self.chance.gauss(0, 0.1)
        noise = np.random.default_rng(self.chance.getrandbits(32)).normal(
            0, E("NOISE", 0.0), len(self.vocabulary.merit)
        )
        lines.weight = np.exp(beta * self.vocabulary.merit + noise)
        lines.is_kept[:] = False
        settled = brief.grid.with_rows(draft).entries(draft).values()
        lines.is_kept[[self.vocabulary.items.get(word, 0) for word in settled]] = True
        lines.is_kept[0] = False
        # Messages start from those of the whole grid, which saves half of the rounds.
        messages = _turned(self.messages, way)[:, :, :: -1 if way & 4 else 1].transpose(2, 0, 1, 3)
        lines.message, is_first = messages.flatten(), bool((self.messages == 1).all())
        if not (yield from self._believe(2 * ROUNDS if is_first else ROUNDS)):
            return Design(draft, NO_SCORE)
        if is_first:
            messages[:] = lines.message.reshape(messages.shape)
        believed = brief.run.elapsed()
        widest = self.memory // (2 * Designs.bytes_per_row(*masks.shape))
        beam = Designs(lines, brief.style, max(1, min(width, widest)))
        beam.charge = self._charges(lines.block_chances().reshape(masks.shape).T.ravel())
        beam.block_gain = -int(PER_NAT * self.block_price)
        affinity = self.vocabulary.affinity.T if way & 2 else self.vocabulary.affinity
        beam.affinity = (PER_NAT * E("ACC", 1) * (affinity + E("SHIFT", 0.3))).astype(np.int32)
        while beam.step < brief.cells and beam.decide_cell():
            yield _take_work(beam.lines)
        marks, design = np.array([*self.vocabulary.alphabet, *[BLOCK] * RADIX, OPEN]), None
        for row in range(min(FINALISTS, beam.size)):
            letters = np.zeros((brief.grid.height, brief.grid.width), np.int64)
            _turned(letters, way)[:] = beam.letters(row)
            rows = tuple(map("".join, marks[letters].tolist()))
            design = design or Design(rows, NO_SCORE)
            yield brief.set_up_work
            if beam.step == brief.cells and brief.is_fill(rows):
                brief.offer(rows, best)
                design = Design(rows, brief.puzzle.score(rows))
                break
        assert design
        if os.environ.get("SAY"):
            print(
                f"{brief.run.elapsed():.1f} bp {believed - started:.2f} beam {brief.run.elapsed() - believed:.2f} open {''.join(draft).count('.')} w {beam.width} price {self.block_price:.2f} step {beam.step} -> {max(0, design.score)}"
            )
        return design

    def _believe(self, rounds: int) -> Generator[int, None, bool]:
        """Passes messages, and prices the block so that the expected number is the limit."""
        lines = self.lines
        for left in range(rounds, -1, -1):
            lines.top, lines.price[END] = 0 if left else NODE, math.exp(-self.block_price)
            for line in range(lines.height + lines.width):
                if not weigh_line(lines, line):
                    return False
                yield _take_work(lines)
            if left:
                chances = lines.block_chances()
                certain = np.count_nonzero(chances == 1)
                wanted = certain + E("TARGET", 0.8) * (self.brief.most_blocks - certain)
                excess = (chances.sum() - wanted) / (1 + chances @ (1 - chances))
                self.block_price = max(
                    0.0, self.block_price + min(max(E("NEWTON", 1) * excess, -1), 1)
                )
        return True

    def _charges(self, chances: F64) -> I32:
        """[step][blocks so far]. The number of blocks still to come is about normal."""
        most, price = min(self.brief.most_blocks, len(chances)), self.block_price
        expected, variance, certain = (
            (each.sum() - each.cumsum())[:, None]
            for each in (chances, chances * (1 - chances), chances == 1)
        )
        variance, left = E("VAR", 1) * variance + 0.01, most - np.arange(most + 2)
        # Blocks that are left over need not be placed, but then their price is lost.
        placed = np.minimum(left - expected, price * variance)
        charge = placed**2 / (2 * variance) + price * (left - expected - placed)
        return np.where(
            left < certain, HOPELESS, np.minimum(PER_NAT * charge, HOPELESS / 2)
        ).astype(np.int32)


def _turned(by_cell: np.ndarray, way: int) -> np.ndarray:
    """A view, in one of eight ways: its rows run backwards if bit 0 is set, its columns if bit 1."""
    return (by_cell.swapaxes(0, 1) if way & 4 else by_cell)[
        :: -1 if way & 2 else 1, :: -1 if way & 1 else 1
    ]


def _take_work(lines: Lines) -> int:
    work, lines.work = lines.work, 0
    return work
