"""Why no pattern of blocks can be filled, where counting or one look at the cells shows it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

from crossword_cp.model.grid import (
    BLOCK,
    DIRECTIONS,
    OPEN,
    Cell,
    Direction,
    connected_pieces,
    neighbours,
    place_name,
)
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing.numbers import counted

Stretch = list[Cell]  # the cells of a row or a column, from one block or edge to the next


class Inspection:
    """Looks at a design whose pattern of blocks is to be filled from a dictionary."""

    def __init__(self, puzzle: Puzzle, tick: Callable[[], None]) -> None:
        grid = puzzle.grid
        self.grid = grid
        self.twin = puzzle.twin
        self.rules = puzzle.rules
        self.words = puzzle.words
        self.tick = tick
        self.style = self.rules.style
        self.cells = set(grid.cells())
        self.most_blocks = self.rules.most_blocks(len(self.cells))
        self.given_blocks = {cell for cell in self.cells if grid[cell] == BLOCK}
        self.blocks = set(self.given_blocks)  # those that every design has
        self.lettered = {*grid.givens, *grid.letter_sets}
        self.kept_open = self.lettered | set(map(self.twin, self.lettered))
        self.lengths = [
            length
            for length in puzzle.lengths
            if length >= self.style.shortest_entry and length in self.words.tables
        ]
        self.longest = max(self.lengths, default=1)

    def causes(self) -> Iterator[str]:
        """Yield causes. Each check may take it that those before have found none."""
        yield from self._required_lengths()
        yield from self._symmetry()
        yield from self._short_stretches()
        yield from self._touching_blocks()
        yield from self._pieces()
        yield from self._block_count()
        yield from self._word_count()
        yield from self._letter_count()
        yield from self._given_letters()
        yield from self._repeated_entries()

    def _stretches(self, direction: Direction) -> Iterator[Stretch]:
        """Yield the stretches that the blocks which every design has leave in one direction."""
        for line in self.grid.lines(direction):
            for is_block, cells in groupby(line, self.blocks.__contains__):
                if not is_block:
                    yield list(cells)

    def _required_lengths(self) -> Iterator[str]:
        """Yield a cause for each required word that is too short or too long."""
        for word in self.rules.require:
            if len(word) not in self.lengths:
                yield f"{word} is required, but no entry can have {counted(len(word), 'cell')}"

    def _symmetry(self) -> Iterator[str]:
        """Add the twin of each given block, and yield a cause where that has a letter."""
        for block in sorted(self.given_blocks):
            twin = self.twin(block)
            if twin in self.lettered:
                yield (
                    f"the blocks must be the same {self.style.symmetry.value}, but the block at "
                    f"{place_name(block)} lands on the letter at {place_name(twin)}; "
                    "move one, or give --clear"
                )
            self.blocks.add(twin)

    def _short_stretches(self) -> Iterator[str]:
        """Block each stretch that is too short for an entry. Yield a cause if it has a letter."""
        shortest = self.style.shortest_entry
        while self.style.is_fully_crossed:
            self.tick()
            short = [
                (cell, direction)
                for direction in DIRECTIONS
                for stretch in self._stretches(direction)
                if len(stretch) < shortest
                for cell in stretch
            ]
            for cell, direction in short:
                if cell in self.lettered:
                    yield (
                        f"every entry has at least {shortest} cells, but the one {direction} "
                        f"through {place_name(cell)} cannot; move a block, or give --clear"
                    )
            if not short:
                return
            self.blocks.update(cell for cell, _ in short)

    def _touching_blocks(self) -> Iterator[str]:
        """Yield a cause for two blocks that share an edge, if the style forbids that."""
        if self.style.blocks_may_touch:
            return
        for block in sorted(self.blocks):
            if not self.blocks.isdisjoint(neighbours(block)):
                yield (
                    f"no two blocks may share an edge, but the one at {place_name(block)} does; "
                    "move it, or give --clear"
                )

    def _pieces(self) -> Iterator[str]:
        """Yield a cause if the open cells are in pieces, and all but one cannot become blocks."""
        pieces = list(map(set, connected_pieces(self.cells - self.blocks)))
        if not pieces:
            yield "a design has some open cells, but this grid has no room for an entry"
        possible = [
            piece
            for piece in pieces
            if self.kept_open <= piece
            and self.twin(min(piece)) in piece
            and self.style.blocks_may_touch
            and len(self.cells) - len(piece) <= self.most_blocks
        ]
        if len(pieces) > 1 and not possible:
            yield (
                f"the open cells must be in one piece, but the blocks cut them into {len(pieces)}; "
                "move a block, or give --clear"
            )

    def _block_count(self) -> Iterator[str]:
        """Yield a cause if every design has more blocks than it may."""
        limit = f"the limit is {self.most_blocks}; --max-blocks raises it"
        given = counted(len(self.given_blocks), "block")
        if len(self.given_blocks) > self.most_blocks:
            yield f"the grid has {given}, and {limit}"
        if len(self.blocks) > self.most_blocks:
            yield f"by the style's rules its {given} make {len(self.blocks)}, and {limit}"
        for direction in DIRECTIONS:
            breaks = sum(len(each) // (self.longest + 1) for each in self._stretches(direction))
            if (needed := len(self.blocks) + breaks) > self.most_blocks:
                yield (
                    f"no usable word has more than {counted(self.longest, 'letter')}, "
                    f"which takes at least {counted(needed, 'block')}, and {limit}"
                )

    def _word_count(self) -> Iterator[str]:
        """Yield a cause if every design has more words than it may."""
        most = self.rules.most_words(len(self.cells))
        needed = max(len(set(self.rules.require)), sum(map(self._fewest_words, DIRECTIONS)))
        if most is not None and needed > most:
            yield (
                f"any design has at least {counted(needed, 'word')}, and the limit is {most}; "
                "--max-words raises it"
            )

    def _fewest_words(self, direction: Direction) -> int:
        """Return a lower bound: each stretch has a word, unless spare blocks leave it none."""
        may_be_unchecked = self.style.allows_run(1)
        spare = self.most_blocks - len(self.blocks)
        words = 0
        for stretch in sorted(self._stretches(direction), key=len):
            cost = len(stretch) // 2 if may_be_unchecked else len(stretch)
            if cost <= spare and (may_be_unchecked or self.kept_open.isdisjoint(stretch)):
                spare -= cost
            else:
                words += 1
        if may_be_unchecked:
            return words
        return max(words, math.ceil((len(self.cells) - self.most_blocks) / self.longest))

    def _letter_count(self) -> Iterator[str]:
        """Yield a cause if the words have too few letters, or the required ones too many."""
        open_cells = len(self.cells) - self.most_blocks
        needed = 2 * open_cells if self.style.is_fully_crossed else open_cells
        listed = sum(length * sum(self.words.tables[length].copies) for length in self.lengths)
        if open_cells > 1 and listed < needed and not self.rules.allow_reuse:
            yield (
                f"the entries need at least {needed:,} letters, and the usable words have "
                f"{listed:,}; give more --words, or a smaller grid"
            )
        required = sum(map(len, set(self.rules.require)))
        room = 2 * len(self.cells - self.blocks)
        if required > room:
            yield f"the required words have {required:,} letters, and there is room for {room:,}"

    def _given_letters(self) -> Iterator[str]:
        """Yield a cause for a given letter through which no word can run."""
        if not self.lettered:
            return
        lists = {length: "\n".join(self.words.tables[length].words) for length in self.lengths}
        for direction in DIRECTIONS:
            for stretch in self._stretches(direction):
                fitted_up_to = 0
                for at, cell in enumerate(stretch):
                    if cell in self.lettered and at >= fitted_up_to:
                        fitted_up_to = self._end_of_an_entry(stretch, at, lists)
                        if not fitted_up_to:
                            yield (
                                f"no word fits {direction} through {place_name(cell)}, wherever "
                                "the blocks go; change the letters, or give --clear"
                            )

    def _repeated_entries(self) -> Iterator[str]:
        """Yield a cause for an entry that is given more often than it is listed."""
        stretches = (each for direction in DIRECTIONS for each in self._stretches(direction))
        entries = Counter("".join(self.grid[cell] for cell in stretch) for stretch in stretches)
        for entry, times in entries.items():
            is_word = len(entry) > 1 and OPEN not in entry
            if is_word and times > self.words.copies(entry) and not self.rules.allow_reuse:
                yield f"the grid gives {entry} {times} times; --allow-reuse permits that"

    def _end_of_an_entry(self, stretch: Stretch, at: int, lists: dict[int, str]) -> int:
        """Return where some possible entry through this position ends, or 0 if there is none."""
        marks = [
            OPEN if self.grid[cell] == OPEN else re.escape(self.grid[cell]) for cell in stretch
        ]
        unchecked = [1] if self.style.allows_run(1) else []
        for length in [*unchecked, *self.lengths]:
            for start in range(max(0, at - length + 1), min(at, len(stretch) - length) + 1):
                end = start + length
                flanks = stretch[max(0, start - 1) : start] + stretch[end : end + 1]
                if not self.kept_open.isdisjoint(flanks):
                    continue
                self.tick()
                pattern = f"(?m)^{''.join(marks[start:end])}$"
                if length == 1 or re.search(pattern, lists[length]):
                    return end
        return 0
