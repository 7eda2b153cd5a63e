"""From files and input flags to a puzzle."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from crossword_cp.formats import builtin
from crossword_cp.formats.dictionary import (
    read_lists,
    require_small_alphabet,
    summary,
    to_words,
    with_theme_entries,
)
from crossword_cp.formats.document import Document
from crossword_cp.formats.entries import Entries
from crossword_cp.formats.files import STANDARD_INPUT, naming, read_bytes, shown_name
from crossword_cp.formats.letters import upper
from crossword_cp.formats.readers import read_document
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Grid
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import DEFAULT_SCORE, Words


@dataclass(frozen=True)
class Inputs:
    """The input flags, each under its own name."""

    words: tuple[str, ...] = ()
    min_score: int | None = None
    format: str | None = None
    encoding: str | None = None
    clear: bool = False
    own_words: bool = False
    exclude: tuple[str, ...] = ()
    fold_accents: bool = False
    keep_repeats: bool = False
    allow_reuse: bool = False


@dataclass(frozen=True)
class Loaded:
    puzzle: Puzzle
    format: str
    word_source: str


@dataclass
class Loader:
    """Remembers the last few dictionaries, since a suite has many grids for each."""

    _recent: dict[Inputs, tuple[Words, list[str]]] = field(default_factory=dict)

    def load(self, source: str, inputs: Inputs) -> Loaded:
        _check(source, inputs)
        format_name, document = read_puzzle_file(source, inputs.format, inputs.encoding)
        name = shown_name(source)
        notes = [f"{name}: {note}" for note in document.notes]
        with naming(source):
            grid, own = _apply_flags(document, inputs)
            if own is None or inputs.words:
                words, said = self._dictionary(inputs)
                notes += said
                word_source = ", ".join(inputs.words) or "the built-in dictionary"
                if not (inputs.keep_repeats and inputs.words):
                    words = with_theme_entries(words, grid, notes.append)
            else:
                require_small_alphabet(own.words)
                words = _filtered(own, name, replace(inputs, keep_repeats=True), notes)
                word_source = "the puzzle's own list"
        if len(grid.givens) > 3 and set("".join(grid.rows)) <= {"X", BLOCK}:
            notes.append(f"{name}: every cell is X; if that stands for no solution, give --clear")
        if lone := grid.lone_cells:
            row, col = lone[0]
            notes.append(
                f"{name}: {len(lone)} open cell{'s are' if len(lone) > 1 else ' is'} in no site "
                f"and will stay empty, the first at row {row + 1}, column {col + 1}"
            )
        puzzle = Puzzle(grid, words, inputs.allow_reuse, document.presentation, tuple(notes))
        return Loaded(puzzle, format_name, word_source)

    def _dictionary(self, inputs: Inputs) -> tuple[Words, list[str]]:
        key = replace(inputs, format=None, clear=False, own_words=False, allow_reuse=False)
        if key not in self._recent:
            notes: list[str] = []
            sources = [builtin.locate_words(name) for name in inputs.words]
            entries = read_lists(
                sources or [str(builtin.DICTIONARY)],
                inputs.encoding if sources else None,
                notes.append,
                fold_accents=inputs.fold_accents,
                may_be_empty=False,
            )
            name = ", ".join(inputs.words) or "the built-in dictionary"
            self._recent = dict(list(self._recent.items())[-3:])
            self._recent[key] = _filtered(entries, name, inputs, notes), notes
        return self._recent[key]


def read_puzzle_file(
    source: str, format_name: str | None, encoding: str | None
) -> tuple[str, Document]:
    path = builtin.locate(source, builtin.puzzles())
    if source != STANDARD_INPUT and Path(source).stem == source and not _exists(path):
        cause = "no such file, and no such built-in puzzle (`crossword-cp list` names them)"
        raise InputError(cause, source)
    with naming(source):
        return read_document(read_bytes(path), path, format_name, encoding)


def _exists(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:
        return True  # reading it will say what is wrong


def _check(source: str, inputs: Inputs) -> None:
    if [source, *inputs.words, *inputs.exclude].count(STANDARD_INPUT) > 1:
        raise InputError("only one file can come from standard input")
    if inputs.own_words and inputs.words:
        raise InputError("--own-words and --words each give the word list; choose one")


def _apply_flags(document: Document, inputs: Inputs) -> tuple[Grid, Entries | None]:
    grid, own = document.grid, document.entries
    if document.unusable_letters and (inputs.own_words or not inputs.clear):
        advice = "--clear keeps the shape without the letters"
        advice += ", but --own-words needs them" if inputs.own_words else ""
        raise InputError(f"{document.unusable_letters}; {advice}")
    if inputs.fold_accents:
        folded = {cell: upper(mark, fold_accents=True) for cell, mark in grid.givens.items()}
        grid = grid.with_rows(
            grid.filled({c: mark for c, mark in folded.items() if len(mark) == 1})
        )
        if own:
            own.words = [upper(word, fold_accents=True) for word in own.words]
    if inputs.own_words:
        own = _entries_in(grid, own)
    return (grid.cleared() if inputs.clear or inputs.own_words else grid), own


def _entries_in(grid: Grid, listed: Entries | None) -> Entries:
    for site in grid.sites:
        if OPEN in site.read(grid.rows):
            row, col = site.cells[0]
            raise InputError(
                f"--own-words needs a finished grid, but the site {site.direction} from "
                f"row {row + 1}, column {col + 1} has open cells"
            )
    # Sorted, or the order of the list would give the fill away to a solver that follows it.
    words = sorted(site.read(grid.rows) for site in grid.sites)
    scores = dict(zip(listed.words, listed.scores, strict=True)) if listed else {}
    return Entries(words, [scores.get(word, DEFAULT_SCORE) for word in words])


def _filtered(entries: Entries, name: str, inputs: Inputs, notes: list[str]) -> Words:
    banned = read_lists(
        inputs.exclude,
        inputs.encoding,
        notes.append,
        fold_accents=inputs.fold_accents,
        may_be_empty=True,
    )
    words = to_words(
        entries, keep_repeats=inputs.keep_repeats, min_score=inputs.min_score, banned=banned.words
    )
    if line := summary(name, entries, words):
        notes.append(line)
    return words
