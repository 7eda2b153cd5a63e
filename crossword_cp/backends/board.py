"""What the two P-99 methods share: a board to write on, and a stack to search with."""

from collections.abc import Iterator
from contextlib import contextmanager

from crossword_cp.model.grid import Fill, Site
from crossword_cp.model.index import WordIndex, WordSet
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import Run

# A search yields fills, and searches one level deeper where it would otherwise call itself.
Search = Iterator["Fill | Search"]


class Board:
    """The letters written so far, and the words not yet used."""

    def __init__(self, puzzle: Puzzle, run: Run) -> None:
        self.letters = [list(row) for row in puzzle.grid.rows]
        self.index = WordIndex(puzzle.words.listed, puzzle.lengths, run.tick)
        self.unused = {length: self.index.everything(length) for length in puzzle.lengths}
        self.allow_reuse = puzzle.allow_reuse

    def matching(self, site: Site) -> WordSet:
        """The unused words that agree with the letters on the site."""
        pattern = "".join([self.letters[row][col] for row, col in site.cells])
        return self.index.matching(pattern) & self.unused[site.length]

    @contextmanager
    def placed(self, site: Site, word: str, copy: WordSet) -> Iterator[None]:
        """Write the word and strike one copy off the list; undo both afterwards."""
        before = [self.letters[row][col] for row, col in site.cells]
        struck = 0 if self.allow_reuse else copy
        self._write(site, list(word))
        self.unused[site.length] ^= struck
        yield
        self.unused[site.length] ^= struck
        self._write(site, before)

    def _write(self, site: Site, letters: list[str]) -> None:
        for (row, col), letter in zip(site.cells, letters, strict=True):
            self.letters[row][col] = letter

    def fill(self) -> Fill:
        return tuple(map("".join, self.letters))


def depth_first(root: Search, run: Run) -> Iterator[Fill]:
    """Run nested searches on a list, since Python's own stack ends at 1,000 sites."""
    stack = [root]
    while stack:
        step = next(stack[-1], None)
        if step is None:
            stack.pop()
        elif isinstance(step, tuple):
            yield step
        else:
            run.tick()
            stack.append(step)
