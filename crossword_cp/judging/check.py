"""The independent checker.

It finds the entries with code of its own. All backends share one site finder, so a fault there
would make them agree with each other; it would not make them agree with this.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import ne
from typing import TypeGuard

from crossword_cp.judging.blocks import check_blocks
from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.puzzle import Puzzle

Entry = tuple[bool, int, int, int]  # across?, row or column, start, end


class Checker:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle, self._listed = puzzle, list[list[list[str]]]()
        self._find_entries(puzzle.grid.rows)

    def _find_entries(self, rows: Sequence[str]) -> None:
        self._rows, grid = rows, self.puzzle.grid
        runs = [
            *_scan(rows, set(grid.bars_right), across=True),
            *_scan(_columns(rows), {(c, r) for r, c in grid.bars_below}, across=False),
        ]
        self.cells = {run: _cells(run) for run in runs if not grid.wild.issuperset(_cells(run))}
        self._entries = [run for run in self.cells if grid.wild.isdisjoint(self.cells[run])]
        self._given = {e for e in self._entries if all(rows[r][c] != "." for r, c in _cells(e))}
        # For each site with wild cells: its other cells, and what the words have there.
        self._partial: dict[Entry, tuple[list[tuple[int, int]], set[tuple[str, ...]]]] = {}
        covered = {cell for cells in self.cells.values() for cell in cells}
        self._sets = [
            (cell, among)
            for cell, among in grid.letter_sets.items()
            if cell in covered or rows[cell[0]][cell[1]] == "#"
        ]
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
            if (points := words.score_of(word)) is None:
                raise WrongAnswerError(
                    f"{word} ({_place((across, line, start, end))}) is not in the word list"
                )
            placed[word] += 1
            total += points
        if not self.puzzle.allow_reuse and len(placed) < len(self._entries):
            for word, times in placed.items():
                if times > words.copies(word):
                    raise WrongAnswerError(
                        f"{word} is placed {times} times, but the list has {words.copies(word)}"
                    )
        for word in self.puzzle.rules.require:
            if word not in placed:
                raise WrongAnswerError(f"{word} is required, but not placed")
        if self.puzzle.grid.wild:
            self._check_partial_sites(fill)
        if limit := self.puzzle.max_shared_substring:
            self._check_unshared(lines, lambda word: substrings(word, limit + 1), "share {}")
        if self.puzzle.rules.families:
            self._check_unshared(
                lines, lambda word: self.families.get(word, ()), "are of one family"
            )
        if (values := self.puzzle.letter_values) is not None:
            total = sum(values.get(mark, 0) for mark in "".join(fill) if mark not in "#.")
            total -= values.get("*", 0) * len(self.puzzle.grid.wild)
        return total + self.puzzle.rules.base_score

    def check_differs(self, fill: Sequence[str]) -> None:
        """From the valid fills that were listed before it, where that is a rule."""
        if not (least := self.puzzle.rules.differ):
            return
        entries = [[fill[r][c] for r, c in cells] for cells in self.cells.values()]
        for number, earlier in enumerate(self._listed, 1):
            if (sites := sum(map(ne, entries, earlier))) < least:
                raise WrongAnswerError(f"it differs from fill {number} on {sites} sites only")
        self._listed.append(entries)

    def _check_partial_sites(self, fill: Sequence[str]) -> None:
        wild = self.puzzle.grid.wild
        for run, cells in self.cells.items():
            if wild.isdisjoint(cells):
                continue
            if run not in self._partial:
                table = self.puzzle.words.tables.get(len(cells))
                kept = [at for at, cell in enumerate(cells) if cell not in wild]
                fitting = set(zip(*map(table.column, kept), strict=True)) if table else set()
                self._partial[run] = [cells[at] for at in kept], fitting
            others, fitting = self._partial[run]
            if tuple(fill[r][c] for r, c in others) not in fitting:
                pattern = "".join(fill[r][c] for r, c in cells)
                raise WrongAnswerError(f"no word fits {pattern} ({_place(run)})")

    @cached_property
    def families(self) -> dict[str, list[int]]:
        """Those that each word is in."""
        found: dict[str, list[int]] = {}
        for number, family in enumerate(self.puzzle.rules.families):
            for word in family:
                found.setdefault(word, []).append(number)
        return found

    def _check_unshared(
        self, lines: dict[bool, Sequence[str]], parts: Callable[[str], Iterable[object]], fault: str
    ) -> None:
        holders: dict[object, tuple[Entry, str]] = {}
        # Given entries come first, so that a part's holder is a given one if any is.
        for entry in sorted(self._entries, key=lambda entry: entry not in self._given):
            word = lines[entry[0]][entry[1]][entry[2] : entry[3]]
            for part in parts(word):
                holder, other = holders.setdefault(part, (entry, word))
                if holder != entry and entry not in self._given:
                    pair = f"{other} ({_place(holder)}) and {word} ({_place(entry)})"
                    raise WrongAnswerError(f"{pair} {fault.format(part)}")

    def _check_cells(self, fill: Sequence[str]) -> None:
        grid = self.puzzle.grid
        if len(fill) != grid.height:
            raise WrongAnswerError(f"the fill has {len(fill)} rows, and the grid {grid.height}")
        for number, row in enumerate(fill, 1):
            if len(row) != grid.width:
                raise WrongAnswerError(f"row {number} has {len(row)} cells, not {grid.width}")
        if self.puzzle.rules.design:
            rows = tuple(
                "".join(
                    "#" if (own, mark) == (".", "#") else own
                    for own, mark in zip(*pair, strict=True)
                )
                for pair in zip(grid.rows, fill, strict=True)
            )
            if rows != self._rows or rows == grid.rows:
                check_blocks(rows, self.puzzle.rules)
                self._find_entries(rows)
        for r, c, mark in self._fixed:
            if fill[r][c] != mark:
                kinds = {"#": "a block", ".": "in no site, so it stays '.'"}
                what = "wild" if (r, c) in grid.wild else kinds.get(mark, f"given: {mark}")
                raise WrongAnswerError(
                    f"row {r + 1}, column {c + 1} holds {fill[r][c]!r}, but it is {what}"
                )

        for (r, c), among in self._sets:
            if fill[r][c] not in among:
                cause = f"row {r + 1}, column {c + 1} holds {fill[r][c]!r}, not one of [{among}]"
                raise WrongAnswerError(cause)


def substrings(word: str, size: int) -> list[str]:
    return [word[at : at + size] for at in range(len(word) - size + 1)]


def _cells(entry: Entry) -> list[tuple[int, int]]:
    across, line, start, end = entry
    return [(line, at) if across else (at, line) for at in range(start, end)]


def _place(entry: Entry) -> str:
    row, col = _cells(entry)[0]
    return f"{'across' if entry[0] else 'down'} from row {row + 1}, column {col + 1}"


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
