"""A puzzle as its user states it: a grid, words, rules, and what is printed beside them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import Any, Literal, NamedTuple

from crossword_cp.model.arguments import strings
from crossword_cp.model.display import grid_html
from crossword_cp.model.errors import InputError
from crossword_cp.model.glossary import Glossary
from crossword_cp.model.grid import BLOCK, OPEN, Cell, Direction, Fill, Grid, Site
from crossword_cp.model.limits import MAX_ALPHABET, MAX_DESIGN_SIDE, MAX_SCORE
from crossword_cp.model.rules import Rules, WithRules, plain_rules
from crossword_cp.model.words import Words

TextForm = Literal["plain", "html", "windows-1252"]


class Clue(NamedTuple):
    """A clue that came with a puzzle file."""

    text: str
    answer: str  # the entry that it was written for, with `.` where the file had no letter
    enumeration: str = ""  # such as 3,5, if the file has it apart from the text


@dataclass(frozen=True)
class Presentation:
    """What a published crossword has beside its grid. No solver looks at it."""

    title: str = ""
    author: str = ""
    copyright: str = ""
    notes: str = ""
    clues: Mapping[tuple[Direction, Cell], Clue] = field(default_factory=dict)
    glossary: Glossary = field(default=Glossary(), repr=False)  # from the word lists
    voids: frozenset[Cell] = frozenset()  # blocks that lie outside a shaped grid
    circles: frozenset[Cell] = frozenset()
    hints: frozenset[Cell] = frozenset()  # letters that the file shows its solver from the start
    decoys: tuple[str, ...] = ()  # words that a fill-in lists, though they are not placed
    is_free_form: bool = False  # its blocks are only the space between its words
    text_form: TextForm = "plain"  # texts stay as the file had them, so that a copy loses nothing
    source_format: str = ""  # an extension
    source: Any = field(default=None, compare=False, repr=False)  # all that such a file had
    extras: tuple[str, ...] = field(default=(), compare=False)  # what only `source` has of that

    def clue(self, site: Site, rows: Fill) -> str:
        """Return a site's clue, unless `rows` changes the entry that it was written for."""
        clue = self.clues.get((site.direction, site.cells[0]))
        return clue.text if clue and clue.answer == site.read(rows) else ""


@dataclass(frozen=True)
class Puzzle(WithRules):
    """A grid and the words to fill it with."""

    grid: Grid
    words: Words
    rules: Rules = field(default_factory=Rules)
    presentation: Presentation = field(default_factory=Presentation)
    notes: tuple[str, ...] = ()  # what the loader guessed, merged, skipped or added

    def __post_init__(self) -> None:
        if absent := [word for word in self.rules.require if not self.words.copies(word)]:
            object.__setattr__(self, "words", self.words.plus(list(dict.fromkeys(absent))))
        if self.rules.design and (self.grid.barred or self.grid.wild):
            raise InputError("a design cannot have bars or wild cells")
        if self.rules.design and max(self.grid.height, self.grid.width) > MAX_DESIGN_SIDE:
            raise InputError(f"a design is limited to {MAX_DESIGN_SIDE} x {MAX_DESIGN_SIDE} cells")

    def with_blocks_of(self, rows: Fill) -> "Puzzle":
        """Return the ordinary puzzle of which a design is a fill."""
        if not self.rules.design:
            return self
        blocks = {(row, col): BLOCK for row, col in self.grid.cells() if rows[row][col] == BLOCK}
        grid = self.grid.with_rows(self.grid.filled(blocks))
        voids = self.presentation.voids.intersection(blocks)
        presentation = replace(self.presentation, voids=voids, source=None, source_format="")
        return replace(self, grid=grid, rules=self.rules.without_design, presentation=presentation)

    def twin(self, cell: Cell) -> Cell:
        """Return the cell of a design that is a block if and only if this one is."""
        return self.rules.style.symmetry.twin(cell, self.grid.height, self.grid.width)

    def twin_site(self, site: Site) -> Site:
        """Return the site of a design that this one's symmetry makes. It may be the same."""
        return Site(site.direction, tuple(sorted(map(self.twin, site.cells))))

    def score(self, fill: Fill) -> int:
        """Return the score of a fill that is taken to be valid, on a grid with no wild cell."""
        if self.rules.is_free_form:
            return len(self.grid.with_rows(fill).crossed_cells)
        if self.letter_values is not None:  # a cell counts once, though it is in two entries
            letters = "".join(fill).replace(BLOCK, "").replace(OPEN, "")
            return self.rules.base_score + self.entry_score(letters)
        entries = self.grid.with_rows(fill).entries(fill).values()
        return self.rules.base_score + sum(map(self.entry_score, entries))

    def entry_score(self, word: str) -> int:
        """Return a listed word's own score, or else the sum of its letters' values."""
        if (values := self.letter_values) is None:
            return self.words.score_of(word) or 0
        return sum(values.get(letter, 0) for letter in word)

    def with_rules(self, **changes: Any) -> "Puzzle":
        """Return this puzzle with some rules changed. The keywords are those of `of`."""
        return replace(self, rules=replace(self.rules, **plain_rules(changes)))

    @staticmethod
    def of(
        rows: Iterable[str],
        words: Iterable[str],
        *,
        allow_reuse: bool = False,
        scores: Mapping[str, int] | None = None,
        letter_values: Mapping[str, int] | None = None,
        max_shared_substring: int | None = None,
        **rules: Any,
    ) -> "Puzzle":
        """Make a puzzle of rows of `#`, `.` and letters, and a list. Strings stay as they are."""
        known_rules = {each.name for each in fields(Rules)} - {"base_score"}
        if unknown := sorted(rules.keys() - known_rules):
            raise InputError(f"there is no rule named {unknown[0]!r}")
        if isinstance(words, Mapping):
            own_scores = {word: score for word, score in words.items() if score is not None}
            scores = own_scores | dict(scores or {})
        puzzle = Puzzle(
            Grid.of(strings(rows, "rows")),
            Words.of(strings(words, "words"), _points(scores, "scores")),
            Rules(
                allow_reuse=bool(allow_reuse),
                letter_values=_points(letter_values, "letter values"),
                max_shared_substring=max_shared_substring,
                **plain_rules(rules),
            ),
        )
        _check_words(puzzle.words, scores or {})
        return puzzle

    def _repr_html_(self) -> str:
        return f"{grid_html(self.grid.rows)}<p>Words: {len(self.words.listed):,}</p>"

    @property
    def sites(self) -> tuple[Site, ...]:
        """Return the grid's sites."""
        return self.grid.sites

    @property
    def lengths(self) -> list[int]:
        """Return the lengths of word that it can use.

        In a design, blocks can make any shorter one.
        """
        lengths = {site.length for site in self.sites}
        if self.rules.design:
            return list(range(2, max(lengths, default=0) + 1))
        return sorted(lengths)


def _check_words(words: Words, scores: Mapping[str, int]) -> None:
    """Raise InputError unless a caller's words can fill a grid, and have all that are scored."""
    for word in scores:
        if word not in words.scores:
            raise InputError(f"{word!r:.40} has a score, but is not among the words")
    for word in words.scores:
        if BLOCK in word or OPEN in word:
            raise InputError(f"the word {word!r} has a # or a . in it, which are no letters")
    letters = len(set("".join(words.scores)))
    if letters > MAX_ALPHABET:
        raise InputError(f"the words use {letters:,} letters; the limit is {MAX_ALPHABET:,}")


def _points(points: Mapping[str, Any] | None, name: str) -> dict[str, int] | None:
    """Return a caller's scores or letter values as plain strings and integers."""

    def is_valid(key: Any, value: Any) -> bool:
        return isinstance(key, str) and isinstance(value, Integral) and abs(int(value)) <= MAX_SCORE

    if points is None:
        return None
    if not isinstance(points, Mapping) or not all(is_valid(*item) for item in points.items()):
        raise InputError(f"the {name} map strings to whole numbers within ±{MAX_SCORE:,}")
    return {str(key): int(value) for key, value in points.items()}
