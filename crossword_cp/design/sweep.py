"""One pass of the beam over the open cells of a draft, with the block as one more letter."""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from crossword_cp.design.blocks import FORBIDDEN, DesignBeam
from crossword_cp.design.lattices import NO_NODE, Lattices, weigh_line
from crossword_cp.design.problem import DesignProblem
from crossword_cp.design.vocabulary import BLOCK_LETTER, Vocabulary
from crossword_cp.engine.alphabet import ANY_LETTER, RADIX
from crossword_cp.engine.beam.automata import FIRST_NODE, MOST_NODES, NODE_BYTES, PER_NAT
from crossword_cp.engine.search.searcher import NO_SCORE
from crossword_cp.jit.parts import F64, I32, U32
from crossword_cp.model.grid import BLOCK, OPEN, Fill

WORDS = 20_000  # twice as many halve the speed, and gain nothing
NODES_PER_WORD = 4  # in the lattices, for each cell
ROUNDS = 3  # of belief propagation
FINALISTS = 5  # are tried, since the best may lack a required word, or have too many words
FIRST_BLOCK_PRICE = 5.0  # in nats
EXPECTED_SHARE = 0.8  # of the blocks. The beam finds denser corners than expected, which need more
BUNCHING = 3  # blocks bunch, so their number varies this much more than independent ones' would
COMMITMENT = 0.3  # in nats, for each pair of letters that two neighbouring rows are sure of

# A way to sweep is a number with these bits, so it starts from any corner, by columns or by rows.
ROWS_BACKWARDS = 1  # the letters of each row are read from the right
COLUMNS_BACKWARDS = 2
TRANSPOSED = 4
WAYS = 8


class Design(NamedTuple):
    """A grid, which has no score while some of its cells are open."""

    rows: Fill
    score: int = NO_SCORE


class Sweeper:
    """Sweeps the drafts of one problem. It carries the messages and a block's price over."""

    def __init__(self, problem: DesignProblem, memory: int) -> None:
        """Give half of the memory to the lattices, and half to the beam."""
        grid = problem.grid
        nodes = min(memory // 2 // NODE_BYTES, MOST_NODES)
        self.problem = problem
        self.vocabulary = Vocabulary(problem, min(WORDS, nodes // (NODES_PER_WORD * problem.cells)))
        self.lattices = Lattices(self.vocabulary, max(grid.height, grid.width), nodes)
        bytes_per_row = DesignBeam.bytes_per_row(grid.height, grid.width, self.vocabulary.claims)
        self.widest = max(1, memory // 2 // bytes_per_row)
        self.messages = np.ones((grid.height, grid.width, 2, RADIX))  # those of the first sweep
        self.sweeps = 0
        self.block_price = FIRST_BLOCK_PRICE

    def sweep(self, draft: Fill, way: int, beta: float, width: int) -> Generator[int, None, Design]:
        """Complete a draft, and yield the work. If the beam dies, return how far it got."""
        problem = self.problem
        self._take_up(draft, way, beta)
        problem.run.nodes += 1
        yield problem.set_up_work
        if not (yield from self._believe(way)):
            return Design(draft)
        width = min(width, self.widest)
        beam = self._beam(way, width)
        if (yield from beam.sweep(width)):
            for row in range(min(FINALISTS, beam.frontier.size)):
                rows = self._rows(beam, row, way)
                if problem.is_fill(rows):
                    return Design(rows, problem.puzzle.score(rows))
        return Design(self._rows(beam, 0, way))

    def _take_up(self, draft: Fill, way: int, beta: float) -> None:
        """Hand a draft to the lattices, turned so that the sweep starts at the top left."""
        lattices = self.lattices
        vocabulary = self.vocabulary
        masks = turned(self._masks(draft), way)
        lattices.height, lattices.width = masks.shape
        lattices.masks = masks.ravel()
        directions = [1 if way & ROWS_BACKWARDS else 0, 1 if way & COLUMNS_BACKWARDS else 0]
        lattices.trie = vocabulary.roots[directions]
        lattices.weight = np.exp(beta * vocabulary.merit)
        settled = self.problem.grid.with_rows(draft).entries(draft).values()
        lattices.is_spent = vocabulary.set_aside(word for word in settled if OPEN not in word)

    def _masks(self, draft: Fill) -> U32:
        """Return the letters that each cell of a draft may take, by row and column."""
        bits = {letter: 1 << at for at, letter in enumerate(self.vocabulary.alphabet)}
        bits |= {OPEN: ANY_LETTER, BLOCK: 1 << BLOCK_LETTER}
        masks = np.array([[bits.get(mark, 0) for mark in row] for row in draft], np.uint32)
        for cell, letters in self.problem.grid.letter_sets.items():
            masks[cell] &= sum(bits.get(letter, 0) for letter in set(letters))
        return masks

    def _believe(self, way: int) -> Generator[int, None, bool]:
        """Pass messages while tuning the price of a block, and then build the lattices.

        Return False if nothing fits some line.
        """
        lattices = self.lattices
        by_direction = turned(self.messages, way).transpose(2, 0, 1, 3)
        if way & TRANSPOSED:
            by_direction = by_direction[::-1]
        # Later sweeps start from the first one's messages, which saves half of the rounds.
        is_first = self.sweeps == 0
        lattices.message = by_direction.flatten()
        for _ in range(2 * ROUNDS if is_first else ROUNDS):
            if not (yield from self._weigh_lines(NO_NODE)):
                return False
            self._tune_block_price()
        if not (yield from self._weigh_lines(FIRST_NODE)):
            return False
        if is_first:
            by_direction[:] = lattices.message.reshape(by_direction.shape)
        self.sweeps += 1
        return True

    def _weigh_lines(self, first_node: int) -> Generator[int, None, bool]:
        """Weigh every line once, and build its nodes unless `first_node` is NO_NODE."""
        lattices = self.lattices
        lattices.top = first_node
        lattices.price[BLOCK_LETTER] = math.exp(-self.block_price)
        for line in range(lattices.height + lattices.width):
            if not weigh_line(lattices, line):
                return False
            yield lattices.take_work()
        return True

    def _tune_block_price(self) -> None:
        """Move the price by Newton's step, towards that at which enough blocks are expected."""
        chances = self.lattices.block_chances()
        certain = np.count_nonzero(chances == 1)
        wanted = certain + EXPECTED_SHARE * (self.problem.most_blocks - certain)
        variance = chances @ (1 - chances)
        step = (chances.sum() - wanted) / (1 + variance)
        self.block_price = max(0.0, self.block_price + float(np.clip(step, -1, 1)))

    def _beam(self, way: int, width: int) -> DesignBeam:
        """Return a beam over the lattices as they now stand."""
        lattices = self.lattices
        vocabulary = self.vocabulary
        vocabulary.claims.salt = self.sweeps << 16
        beam = DesignBeam(lattices, vocabulary.claims, self.problem.style, width)
        by_step = lattices.block_chances().reshape(lattices.height, lattices.width).T.ravel()
        beam.charge = self._charges(by_step)
        beam.block_gain = -int(PER_NAT * self.block_price)
        affinity = vocabulary.affinity.T if way & COLUMNS_BACKWARDS else vocabulary.affinity
        beam.affinity = (PER_NAT * (affinity + COMMITMENT)).astype(np.int32)
        return beam

    def _charges(self, chances: F64) -> I32:
        """Return the charge for each step and each number of blocks so far.

        The number of blocks that the rest of the grid wants is taken to be normal.
        """
        price = self.block_price
        most = min(self.problem.most_blocks, len(chances))
        expected = _sums_after_each(chances)
        variance = BUNCHING * _sums_after_each(chances * (1 - chances)) + 0.01
        certain = _sums_after_each(chances == 1)
        left = most - np.arange(most + 2)
        surplus = left - expected
        # Blocks that are left over need not be placed, but then their price is lost.
        placed = np.minimum(surplus, price * variance)
        charge = PER_NAT * (placed**2 / (2 * variance) + price * (surplus - placed))
        allowed = np.minimum(charge, FORBIDDEN / 2)
        return np.where(left < certain, FORBIDDEN, allowed).astype(np.int32)

    def _rows(self, beam: DesignBeam, row: int, way: int) -> Fill:
        """Return one of the beam's partial designs as a draft."""
        grid = self.problem.grid
        letters = np.zeros((grid.height, grid.width), np.int64)
        turned(letters, way)[:] = beam.letters(row)
        marks = dict(enumerate(self.vocabulary.alphabet)) | {BLOCK_LETTER: BLOCK}
        rows = ("".join(marks.get(letter, OPEN) for letter in each) for each in letters.tolist())
        return grid.with_rows(rows).filled(self.problem.fixed)


def _sums_after_each(values: np.ndarray) -> F64:
    """Return, as a column, the sum of the values that follow each one."""
    return np.asarray((values.sum() - values.cumsum())[:, None])


def turned(by_cell: np.ndarray, way: int) -> np.ndarray:
    """Return a view of an array by row and column, as a sweep of this way sees the grid."""
    view = by_cell.swapaxes(0, 1) if way & TRANSPOSED else by_cell
    if way & COLUMNS_BACKWARDS:
        view = view[::-1]
    return view[:, ::-1] if way & ROWS_BACKWARDS else view
