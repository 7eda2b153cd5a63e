"""The independent checker, which every fill of every backend has to pass.

It finds the entries with code of its own. All backends share one site finder, so a fault there
would make them agree with each other; it would not make them agree with this.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import ne
from typing import NamedTuple, TypeGuard

from crossword_cp.judging.blocks import check_blocks
from crossword_cp.model.errors import WrongAnswerError
from crossword_cp.model.grid import Cell, place_name
from crossword_cp.model.puzzle import Puzzle


class Entry(NamedTuple):
    """A stretch of a row or of a column that takes one word."""

    is_across: bool
    line: int
    start: int
    end: int

    def cells(self) -> list[Cell]:
        """Return its cells."""
        if self.is_across:
            return [(self.line, col) for col in range(self.start, self.end)]
        return [(row, self.line) for row in range(self.start, self.end)]

    def place(self) -> str:
        """Return where it is, for a message."""
        return f"{'across' if self.is_across else 'down'} from {place_name(self.cells()[0])}"


class Checker:
    """Checks and scores the fills of one puzzle."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self._listed: list[list[list[str]]] = []  # the entries of each fill so far, for `differ`
        self._find_entries(puzzle.grid.rows)

    def _find_entries(self, rows: Sequence[str]) -> None:
        """Work out what a fill with the blocks of these rows has to have."""
        grid = self.puzzle.grid
        self._rows = rows
        runs = [
            *_scan(rows, set(grid.bars_right), is_across=True),
            *_scan(_columns(rows), {(col, row) for row, col in grid.bars_below}, is_across=False),
        ]
        self.cells = {run: run.cells() for run in runs if not grid.wild.issuperset(run.cells())}
        self._whole = [run for run, cells in self.cells.items() if grid.wild.isdisjoint(cells)]
        self._given = {run for run in self._whole if "." not in _letters(rows, self.cells[run])}
        # For each site with wild cells: its other cells, and what the words have there.
        self._partial: dict[Entry, tuple[list[Cell], set[tuple[str, ...]]]] = {}
        covered = {cell for cells in self.cells.values() for cell in cells}
        self._letter_sets = {
            (row, col): letters
            for (row, col), letters in grid.letter_sets.items()
            if (row, col) in covered or rows[row][col] == "#"
        }
        self._fixed = [
            (row, col, mark)
            for row, marks in enumerate(rows)
            for col, mark in enumerate(marks)
            if mark != "." or (row, col) not in covered
        ]

    def score(self, fill: object) -> int:
        """Return a valid fill's score. Raise WrongAnswerError, with the reason, for another."""
        if not _is_rows(fill):
            raise WrongAnswerError(f"a fill is a list of strings, not {fill!r:.80}")
        puzzle = self.puzzle
        self._check_size(fill)
        if puzzle.rules.design:
            self._take_blocks(fill)
        self._check_cells(fill)
        columns = _columns(fill)
        words = [
            (fill if is_across else columns)[line][start:end]
            for is_across, line, start, end in self._whole
        ]
        if puzzle.rules.is_free_form:
            return self._free_form_score(fill, words)
        total = self._word_scores(words)
        self._check_rules_on_words(words)
        if puzzle.grid.wild:
            self._check_partial_sites(fill)
        if (values := puzzle.letter_values) is not None:
            total = sum(values.get(mark, 0) for mark in "".join(fill) if mark not in "#.")
            total -= values.get("*", 0) * len(puzzle.grid.wild)
        return total + puzzle.rules.base_score

    def check_differs(self, fill: Sequence[str]) -> None:
        """Raise WrongAnswerError if a valid fill is too like an earlier one, under `differ`."""
        least = self.puzzle.rules.differ
        if not least:
            return
        entries = [_letters(fill, cells) for cells in self.cells.values()]
        for number, earlier in enumerate(self._listed, 1):
            differences = sum(map(ne, entries, earlier))
            if differences < least:
                raise WrongAnswerError(f"it differs from fill {number} on {differences} sites only")
        self._listed.append(entries)

    def _check_size(self, fill: Sequence[str]) -> None:
        """Check the numbers of rows and of cells."""
        grid = self.puzzle.grid
        if len(fill) != grid.height:
            raise WrongAnswerError(f"the fill has {len(fill)} rows, and the grid {grid.height}")
        for number, row in enumerate(fill, 1):
            if len(row) != grid.width:
                raise WrongAnswerError(f"row {number} has {len(row)} cells, not {grid.width}")

    def _take_blocks(self, fill: Sequence[str]) -> None:
        """Check a design's blocks, and find its entries, unless the last design had the same."""
        grid = self.puzzle.grid
        open_cells = ((row, col) for row, col in grid.cells() if grid[row, col] == ".")
        rows = grid.filled({(row, col): "#" for row, col in open_cells if fill[row][col] == "#"})
        is_checked = rows == self._rows and rows != grid.rows
        if not is_checked:
            check_blocks(rows, self.puzzle.rules)
            self._find_entries(rows)

    def _check_cells(self, fill: Sequence[str]) -> None:
        """Check the cells that the puzzle fixes, or limits to a set of letters."""
        for row, col, mark in self._fixed:
            if fill[row][col] != mark:
                kinds = {"#": "a block", ".": "in no site, so it stays '.'"}
                is_wild = (row, col) in self.puzzle.grid.wild
                what = "wild" if is_wild else kinds.get(mark, f"given: {mark}")
                holding = f"{place_name((row, col))} holds {fill[row][col]!r}"
                raise WrongAnswerError(f"{holding}, but it is {what}")
        for (row, col), letters in self._letter_sets.items():
            if fill[row][col] not in letters:
                holding = f"{place_name((row, col))} holds {fill[row][col]!r}"
                raise WrongAnswerError(f"{holding}, not one of [{letters}]")

    def _free_form_score(self, fill: Sequence[str], words: list[str]) -> int:
        """Check that the entries are the required words, each once. Return the crossings."""
        unused = set(self.puzzle.rules.require)
        for entry, word in zip(self._whole, words, strict=True):
            if word not in self.puzzle.rules.require:
                raise WrongAnswerError(f"{word} ({entry.place()}) is none of the required words")
            if word not in unused:
                raise WrongAnswerError(f"{word} is placed twice")
            unused.remove(word)
        self._check_rules_on_words(words)
        letters = sum(len(row) - row.count("#") for row in fill)
        return sum(map(len, words)) - letters

    def _word_scores(self, words: list[str]) -> int:
        """Return the sum of the words' scores. Raise WrongAnswerError if one is not listed."""
        score_of = self.puzzle.words.score_of
        total = 0
        for entry, word in zip(self._whole, words, strict=True):
            score = score_of(word)
            if score is None:
                raise WrongAnswerError(f"{word} ({entry.place()}) is not in the word list")
            total += score
        return total

    def _check_rules_on_words(self, words: list[str]) -> None:
        """Check reuse, required words, substrings and families. A new rule gets its lines here."""
        puzzle = self.puzzle
        placed = set(words)
        if not puzzle.allow_reuse and len(placed) < len(words):
            for word, times in Counter(words).items():
                copies = puzzle.words.copies(word)
                if times > copies:
                    cause = f"{word} is placed {times} times, but the list has {copies}"
                    raise WrongAnswerError(cause)
        for word in puzzle.rules.require:
            if word not in placed:
                raise WrongAnswerError(f"{word} is required, but not placed")
        if limit := puzzle.max_shared_substring:
            self._check_unshared(words, lambda word: substrings(word, limit + 1), "share {}")
        if puzzle.rules.families:
            self._check_unshared(
                words, lambda word: self.families.get(word, ()), "are of one family"
            )

    def _check_partial_sites(self, fill: Sequence[str]) -> None:
        """Check that some word fits each site that has wild cells."""
        wild = self.puzzle.grid.wild
        for run, cells in self.cells.items():
            if wild.isdisjoint(cells):
                continue
            if run not in self._partial:
                table = self.puzzle.words.tables.get(len(cells))
                kept = [at for at, cell in enumerate(cells) if cell not in wild]
                fitting = set(zip(*map(table.column, kept), strict=True)) if table else set()
                self._partial[run] = [cells[at] for at in kept], fitting
            other_cells, fitting = self._partial[run]
            if tuple(_letters(fill, other_cells)) not in fitting:
                pattern = "".join(_letters(fill, cells))
                raise WrongAnswerError(f"no word fits {pattern} ({run.place()})")

    @cached_property
    def families(self) -> dict[str, list[int]]:
        """Return the families that each word is in."""
        found: dict[str, list[int]] = {}
        for number, family in enumerate(self.puzzle.rules.families):
            for word in family:
                found.setdefault(word, []).append(number)
        return found

    def _check_unshared(
        self, words: list[str], parts: Callable[[str], Iterable[object]], fault: str
    ) -> None:
        """Check that no two words share a part, unless the puzzle gives both."""
        word_on = dict(zip(self._whole, words, strict=True))
        holders: dict[object, Entry] = {}
        # Given entries come first, so that a part's holder is a given one if any is.
        for entry in sorted(self._whole, key=lambda entry: entry not in self._given):
            for part in parts(word_on[entry]):
                holder = holders.setdefault(part, entry)
                if holder != entry and entry not in self._given:
                    one, other = (f"{word_on[each]} ({each.place()})" for each in (holder, entry))
                    raise WrongAnswerError(f"{one} and {other} {fault.format(part)}")


def substrings(word: str, size: int) -> list[str]:
    """Return each run of that many letters in a word."""
    return [word[at : at + size] for at in range(len(word) - size + 1)]


def _letters(rows: Sequence[str], cells: list[Cell]) -> list[str]:
    return [rows[row][col] for row, col in cells]


def _is_rows(fill: object) -> TypeGuard[Sequence[str]]:
    return isinstance(fill, list | tuple) and all(isinstance(row, str) for row in fill)


def _columns(rows: Sequence[str]) -> list[str]:
    text = "".join(rows)
    width = len(rows[0]) if rows else 0
    return [text[col::width] for col in range(width)]


def _scan(lines: Sequence[str], bars: set[Cell], *, is_across: bool) -> Iterator[Entry]:
    """Yield the entries of some lines. A bar is a line's number and the position before it."""
    for number, line in enumerate(lines):
        for stretch in re.finditer(r"[^#]+", line):
            start = stretch.start()
            for end in range(start + 1, stretch.end() + 1):
                if end == stretch.end() or (number, end - 1) in bars:
                    if end - start > 1:
                        yield Entry(is_across, number, start, end)
                    start = end
