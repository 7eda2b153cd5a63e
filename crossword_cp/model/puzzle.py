"""The problem that every backend is given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Direction, Fill, Grid, Site
from crossword_cp.model.limits import MAX_ALPHABET
from crossword_cp.model.words import Words

TextForm = Literal["plain", "html", "windows-1252"]


class Clue(NamedTuple):
    text: str
    answer: str  # the entry that it was written for, with `.` where the file had no letter


@dataclass(frozen=True)
class Presentation:
    """What a published crossword has beside its grid. No solver looks at it."""

    title: str = ""
    author: str = ""
    copyright: str = ""
    notes: str = ""
    clues: Mapping[tuple[Direction, Cell], Clue] = field(default_factory=dict)
    voids: frozenset[Cell] = frozenset()  # blocks that lie outside a shaped grid
    circles: frozenset[Cell] = frozenset()
    text_form: TextForm = "plain"  # texts stay as the file had them, so that a copy loses nothing

    def clue(self, site: Site, rows: Fill) -> str:
        """The site's clue, unless `rows` changes the entry that it was written for."""
        clue = self.clues.get((site.direction, site.cells[0]))
        return clue.text if clue and clue.answer == site.read(rows) else ""


@dataclass(frozen=True)
class Puzzle:
    """A grid and the words to fill it with."""

    grid: Grid
    words: Words
    allow_reuse: bool = False
    presentation: Presentation = field(default_factory=Presentation)
    notes: tuple[str, ...] = ()  # what the loader guessed, merged, skipped or added
    only_sites: tuple[Site, ...] | None = None  # for filling a part of the grid

    @staticmethod
    def of(rows: Iterable[str], words: Iterable[str], *, allow_reuse: bool = False) -> "Puzzle":
        """From rows of `#`, `.` and letters, and an own list. Strings are taken as they are."""
        rows, words = _strings(rows, "rows"), _strings(words, "words")
        puzzle = Puzzle(Grid.of(rows), Words.of(words), allow_reuse)
        for word in puzzle.words.scores:
            if BLOCK in word or OPEN in word:
                raise InputError(f"the word {word!r} has a # or a . in it, which are no letters")
        if (size := len(set("".join(puzzle.words.scores)))) > MAX_ALPHABET:
            raise InputError(f"the words use {size:,} letters; the limit is {MAX_ALPHABET:,}")
        return puzzle

    @property
    def sites(self) -> tuple[Site, ...]:
        return self.grid.sites if self.only_sites is None else self.only_sites

    @property
    def lengths(self) -> list[int]:
        return sorted({site.length for site in self.sites})

    def uses(self, word: str) -> int:
        """How often a listed word may be placed."""
        return len(self.sites) if self.allow_reuse else self.words.copies(word)

    def filled(self, placed: Iterable[str]) -> Fill:
        """The grid with one word on each site, in site order."""
        letters: dict[Cell, str] = {}
        for site, word in zip(self.sites, placed, strict=True):
            letters.update(zip(site.cells, word, strict=True))
        return self.grid.filled(letters)


def _strings(items: Iterable[str], name: str) -> list[str]:
    would_lose_scores = isinstance(items, Mapping) and any(items.values())
    if would_lose_scores or isinstance(items, str) or not isinstance(items, Iterable):
        raise InputError(f"the {name} are a list of strings, not of type {type(items).__name__}")
    listed = list(items)
    for item in listed:
        if not isinstance(item, str):
            raise InputError(f"each of the {name} is a string, and {item!r:.40} is not")
    return listed
