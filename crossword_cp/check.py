"""The independent checker.

It finds the entries with code of its own. All backends share one site finder, so a fault there
would make them agree with each other; it would not make them agree with this.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import WrongAnswerError

Entry = tuple[bool, int, int, int]  # across?, row or column, start, end


class Checker:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        rows, grid = puzzle.grid.rows, puzzle.grid
        self._entries = [
            *_scan(rows, set(grid.bars_right), across=True),
            *_scan(_columns(rows), {(c, r) for r, c in grid.bars_below}, across=False),
        ]
        covered = {
            (line, at) if across else (at, line)
            for across, line, start, end in self._entries
            for at in range(start, end)
        }
        self._fixed = [
            (r, c, mark)
            for r, row in enumerate(rows)
            for c, mark in enumerate(row)
            if mark != "." or (r, c) not in covered
        ]

    def score(self, fill: object) -> int:
        """The score of a valid fill. Raises WrongAnswerError, with the reason, for any other."""
        if not _is_rows(fill):
            raise WrongAnswerError(f"a fill is a list of strings, not {fill!r:.80}")
        self._check_cells(fill)
        lines = {True: fill, False: _columns(fill)}
        words, total = self.puzzle.words, 0
        placed: Counter[str] = Counter()
        for across, line, start, end in self._entries:
            word = lines[across][line][start:end]
            if word not in words.scores:
                row, col = (line, start) if across else (start, line)
                raise WrongAnswerError(
                    f"{word} ({'across' if across else 'down'} from row {row + 1}, "
                    f"column {col + 1}) is not in the word list"
                )
            placed[word] += 1
            total += words.scores[word]
        if not self.puzzle.allow_reuse and len(placed) < len(self._entries):
            for word, times in placed.items():
                if times > words.copies(word):
                    raise WrongAnswerError(
                        f"{word} is placed {times} times, but the list has {words.copies(word)}"
                    )
        return total

    def _check_cells(self, fill: Sequence[str]) -> None:
        grid = self.puzzle.grid
        if len(fill) != grid.height:
            raise WrongAnswerError(f"the fill has {len(fill)} rows, and the grid {grid.height}")
        for number, row in enumerate(fill, 1):
            if len(row) != grid.width:
                raise WrongAnswerError(f"row {number} has {len(row)} cells, not {grid.width}")
        for r, c, mark in self._fixed:
            if fill[r][c] != mark:
                what = {"#": "a block", ".": "in no site, so it stays '.'"}.get(
                    mark, f"given: {mark}"
                )
                raise WrongAnswerError(
                    f"row {r + 1}, column {c + 1} holds {fill[r][c]!r}, but it is {what}"
                )


def _is_rows(fill: object) -> TypeGuard[Sequence[str]]:
    return isinstance(fill, list | tuple) and all(isinstance(row, str) for row in fill)


def _columns(rows: Sequence[str]) -> list[str]:
    text, width = "".join(rows), len(rows[0]) if rows else 0
    return [text[col::width] for col in range(width)]


def _scan(lines: Sequence[str], bars: set[tuple[int, int]], *, across: bool) -> Iterator[Entry]:
    for number, line in enumerate(lines):
        for stretch in re.finditer(r"[^#]+", line):
            start = stretch.start()
            for end in range(start + 1, stretch.end() + 1):
                if end == stretch.end() or (number, end - 1) in bars:
                    if end - start > 1:
                        yield across, number, start, end
                    start = end
