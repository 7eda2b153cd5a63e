"""From files and input flags to a puzzle."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from crossword_cp.formats.inputs import INPUT_FLAGS, Inputs
from crossword_cp.formats.letters import SPELLING, Spelling, spelled
from crossword_cp.formats.misreadings import cell_numbers, refuse_word_list
from crossword_cp.formats.presentation import read_presentation
from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.puzzles.readers import read_document
from crossword_cp.formats.rules import read_rules
from crossword_cp.formats.words.cached import Dictionary, cached
from crossword_cp.formats.words.dictionary import (
    LeftOut,
    read_lists,
    require_small_alphabet,
    to_words,
    with_theme_entries,
)
from crossword_cp.formats.words.entries import Entries
from crossword_cp.model.errors import InputError
from crossword_cp.model.glossary import Glossary
from crossword_cp.model.grid import BLOCK, OPEN, Grid, place_name, require_size
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.rules import Rules
from crossword_cp.model.words import DEFAULT_SCORE, Words
from crossword_cp.plumbing import builtin
from crossword_cp.plumbing.files import STANDARD_INPUT, naming, read_bytes, shown_name
from crossword_cp.plumbing.numbers import counted

OWN_LIST = "the puzzle's own list"
BUILT_IN_LIST = "the built-in dictionary"
REMEMBERED = 4  # dictionaries


@dataclass(frozen=True)
class Loaded:
    """A puzzle, and where its parts came from."""

    puzzle: Puzzle
    format: str
    word_source: str
    unlisted: tuple[str, ...]  # entries that are words only since the puzzle gives them


@dataclass
class Loader:
    """Loads puzzles. It remembers the last few dictionaries, since a suite has many grids each."""

    _recent: dict[Inputs, Dictionary] = field(default_factory=dict)
    _last_own: Words = field(default_factory=lambda: Words((), {}))

    def load(self, source: str, inputs: Inputs) -> Loaded:
        """Load a puzzle by the name of its file, or by a built-in name."""
        _check_flags(source, inputs)
        with spelled(Spelling(inputs.language, inputs.fold_accents, inputs.phrases)):
            return self._load(source, inputs)

    def _load(self, source: str, inputs: Inputs) -> Loaded:
        """Read the grid, choose the words, and then read the rules."""
        format_name, document = read_puzzle_file(source, inputs.format, inputs.encoding)
        name = shown_name(source)
        notes = [f"{name}: {note}" for note in document.notes]
        unlisted: tuple[str, ...] = ()
        required = read_lists(inputs.require, inputs.encoding, notes.append, "required")
        with naming(source):
            grid, own = _apply_flags(document, inputs)
            given = [entry for entry in grid.entries(grid.rows).values() if OPEN not in entry]
            if inputs.design == "freeform" and not inputs.words:
                word_source = ", ".join(inputs.require)
                words = Words.of(dict.fromkeys(required.words))
                left_out = LeftOut()
            elif own is None or inputs.words:
                word_source = ", ".join(inputs.words) or BUILT_IN_LIST
                words, left_out, dictionary_notes = self._dictionary(inputs)
                notes += dictionary_notes
                # A published file has a place of its own for numbers.
                if not document.presentation.source_format and (cause := cell_numbers(grid, words)):
                    raise InputError(cause)
                if format_name in ("plain", "csv", "tsv") and not inputs.format:
                    refuse_word_list(grid, words, format_name)
                if not (inputs.keep_repeats and inputs.words):
                    unlisted = tuple(
                        dict.fromkeys(word for word in given if not words.copies(word))
                    )
                    words = with_theme_entries(words, left_out, given, notes.append)
            else:
                word_source = OWN_LIST
                notes += (f"{name}: {note}" for note in own.notes)
                words, left_out = self._own_list(own, name, inputs, notes)
                if cause := cell_numbers(grid, words):
                    notes.append(f"warning: {name}: {cause}")
        rules = read_rules(inputs, document, words, required, left_out.accents, notes.append)
        glossary = required.glossary + Glossary(left_out.glossary)
        presentation = read_presentation(inputs, document, glossary, notes.append)
        puzzle = Puzzle(grid, words, rules, presentation)
        notes += _remarks(puzzle, given, name)
        return Loaded(replace(puzzle, notes=tuple(notes)), format_name, word_source, unlisted)

    def _own_list(
        self, own: Entries, name: str, inputs: Inputs, notes: list[str]
    ) -> tuple[Words, LeftOut]:
        """Return the words of a puzzle's own list, which keeps its repeats."""
        require_small_alphabet(own.words)
        words, left_out = to_words(own, name, replace(inputs, keep_repeats=True), notes.append)
        if words != self._last_own:  # a series of benchmark files has one list, and can share it
            self._last_own = words
        return self._last_own, left_out

    def _dictionary(self, inputs: Inputs) -> Dictionary:
        """Return the dictionary that the flags ask for: from memory, the cache or its files."""
        key = _dictionary_flags(inputs)
        if key in self._recent:
            return self._recent[key]
        sources = [builtin.locate_words(name) for name in inputs.words or [builtin.DICTIONARY_NAME]]

        def read() -> Dictionary:
            notes: list[str] = []
            entries = read_lists(sources, inputs.encoding, notes.append)
            name = ", ".join(inputs.words) or BUILT_IN_LIST
            words, left_out = to_words(entries, name, inputs, notes.append)
            return words, left_out, notes

        if len(self._recent) == REMEMBERED:
            del self._recent[next(iter(self._recent))]
        self._recent[key] = cached([*sources, *inputs.exclude, *inputs.override], key, read)
        return self._recent[key]


def _dictionary_flags(inputs: Inputs) -> Inputs:
    """Return the flags, with all those that no dictionary depends on at their defaults."""
    rules = [each.name for each in fields(Rules) if each.name in INPUT_FLAGS]
    irrelevant = ["format", "clear", "own_words", "clues", "title", *rules]
    defaults: dict[str, Any] = {name: INPUT_FLAGS[name].default for name in irrelevant}
    return replace(inputs, **defaults)


def _remarks(puzzle: Puzzle, given: list[str], name: str) -> Iterator[str]:
    """Yield a note for each thing in a puzzle that its user may not have meant."""
    grid = puzzle.grid
    for word in puzzle.rules.require:
        if len(word) not in puzzle.lengths and not puzzle.rules.design:
            yield f"warning: {word} is required, but no site has {len(word)} cells"
    for entry, times in Counter(given).items():
        if times > max(1, puzzle.words.copies(entry)) and not puzzle.allow_reuse:
            yield (
                f"warning: the grid gives {entry} {times} times, which is more often than it "
                "is listed; --allow-reuse permits that"
            )
    if puzzle.rules.is_free_form and len(puzzle.words.listed) > len(puzzle.rules.require):
        yield "a free-form design has only the words of --require, and none of --words"
    if len(grid.givens) > 3 and set("".join(grid.rows)) <= {"X", BLOCK}:
        yield f"{name}: every cell is X; if that stands for no solution, give --clear"
    if not puzzle.rules.design and (lone := grid.lone_cells):
        cells = counted(len(lone), "open cell is", "open cells are")
        yield f"{name}: {cells} in no site and will stay empty, the first at {place_name(lone[0])}"


def read_puzzle_file(
    source: str, format_name: str | None, encoding: str | None
) -> tuple[str, Document]:
    """Return the format and the content of a file, a built-in puzzle or a recipe."""
    path = builtin.locate(source, builtin.puzzles())
    if (size := builtin.EMPTY_GRID.fullmatch(path)) and not _exists(path):
        return "plain", Document(_empty_grid(int(size[1]), int(size[2])))
    if source.startswith(builtin.RECIPE) and not _exists(path):
        from crossword_cp.formats.recipes import Recipe

        with naming(source):
            made = Recipe.named(source).puzzle()
        words = list(made.words.listed)
        own = Entries(words, [DEFAULT_SCORE] * len(words)) if words else None
        return "p99" if own else "plain", Document(made.grid, own)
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


def _check_flags(source: str, inputs: Inputs) -> None:
    """Raise InputError if the flags do not go together."""
    if [source, *inputs.files].count(STANDARD_INPUT) > 1:
        raise InputError("only one file can come from standard input")
    if min(inputs.sample or 0, inputs.sample_seed or 0) < 0:
        raise InputError("--sample and --sample-seed cannot be negative")
    if inputs.own_words and inputs.words:
        raise InputError("--own-words and --words each give the word list; choose one")


def _empty_grid(height: int, width: int) -> Grid:
    require_size(height, width)
    return Grid((OPEN * width,) * height)


def _apply_flags(document: Document, inputs: Inputs) -> tuple[Grid, Entries | None]:
    """Return the grid as the flags leave it, and the puzzle's own list if it then has one."""
    grid = document.grid
    if document.unusable_letters and (inputs.own_words or not inputs.clear):
        advice = "--clear keeps the shape without the letters"
        if inputs.own_words:
            advice += ", but --own-words needs them"
        raise InputError(f"{document.unusable_letters}; {advice}")
    if inputs.fold_accents:
        grid = _folded(grid, will_be_cleared=inputs.clear)
    own = _entries_in(grid, document.entries) if inputs.own_words else document.entries
    if inputs.design and inputs.clear:
        grid = _empty_grid(grid.height, grid.width)
    elif inputs.clear or inputs.own_words:
        grid = grid.cleared()
    return grid, own


def _folded(grid: Grid, *, will_be_cleared: bool) -> Grid:
    """Return the grid with the accents of its letters folded."""
    fold = SPELLING.get().folded
    for letter in {*grid.givens.values(), *"".join(grid.letter_sets.values())}:
        if len(fold(letter)) > 1 and not will_be_cleared:
            cause = f"the grid's {letter} folds to {fold(letter)}, but a cell holds one letter"
            raise InputError(cause)
    givens = {cell: fold(mark) for cell, mark in grid.givens.items() if len(fold(mark)) == 1}
    sets = {cell: "".join(dict.fromkeys(fold(marks))) for cell, marks in grid.letter_sets.items()}
    return replace(grid, rows=grid.filled(givens), letter_sets=sets)


def _entries_in(grid: Grid, listed: Entries | None) -> Entries:
    """Return the entries of a finished grid, with any scores that its own list has."""
    for site in grid.sites:
        if OPEN in site.read(grid.rows):
            raise InputError(
                f"--own-words needs a finished grid, but the site {site.direction} from "
                f"{place_name(site.cells[0])} has open cells"
            )
    # Sorted, or the order of the list would give the fill away to a solver that follows it.
    words = sorted(grid.entries(grid.rows).values())
    scores = dict(zip(listed.words, listed.scores, strict=True)) if listed else {}
    return Entries(words, [scores.get(word, DEFAULT_SCORE) for word in words])
