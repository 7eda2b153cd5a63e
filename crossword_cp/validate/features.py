"""The named features of a puzzle. They are read off the puzzle, however it was made or shrunk."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase
from typing import Any

from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import BLOCK, OPEN, Cell
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import DEFAULT_SCORE

LONG_LIST = 30
MID_SIZED_SITES = 13
MID_SIZED_WORDS = 200
LONG_SITE = 16


@dataclass(frozen=True)
class Feature:
    about: str
    is_in: Callable[[Puzzle], object]
    # For a rule: how a case with these words gets it.
    draw: Callable[[list[str], Random], dict[str, Any]] | None = None


def alphabet(puzzle: Puzzle) -> set[str]:
    grid = puzzle.grid
    return set("".join([*puzzle.words.scores, *grid.givens.values(), *grid.letter_sets.values()]))


def _word_lengths(puzzle: Puzzle) -> Counter[int]:
    return Counter(map(len, puzzle.words.listed))


def _has_lone_cell(puzzle: Puzzle) -> bool:
    covered = {cell for site in puzzle.sites for cell in site.cells}
    return len(covered) < sum(len(row) - row.count(BLOCK) for row in puzzle.grid.rows)


def _is_disconnected(puzzle: Puzzle) -> bool:
    regions: list[set[Cell]] = []
    for site in puzzle.sites:
        cells = set(site.cells) - puzzle.grid.wild
        touched = [region for region in regions if region & cells]
        regions = [region for region in regions if not region & cells] + [cells.union(*touched)]
    return len(regions) > 1


def _some(words: list[str], most: int, chance: Random) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chance.choices(words, k=most)))


FEATURES = {
    "repeated-words": Feature("a word is listed more than once", lambda p: p.words.repeats),
    "left-over-words": Feature(
        "more words of some length than sites",
        lambda p: _word_lengths(p) - Counter(site.length for site in p.sites),
    ),
    "palindromes": Feature(
        "a word reads the same backwards",
        lambda p: any(len(word) > 1 and word == word[::-1] for word in p.words.scores),
    ),
    "given-letters": Feature("the grid has letters in it", lambda p: p.grid.givens),
    "fully-given-sites": Feature(
        "all the letters of a site are given",
        lambda p: any(OPEN not in entry for entry in p.grid.entries(p.grid.rows).values()),
    ),
    "lone-cells": Feature("a cell is in no site", _has_lone_cell),
    "two-cell-sites": Feature("a site has two cells", lambda p: 2 in p.lengths),
    "ragged-rows": Feature(
        "a row ends early, in blocks", lambda p: any(row.endswith(BLOCK) for row in p.grid.rows)
    ),
    "disconnected-regions": Feature("the sites are not all joined", _is_disconnected),
    "non-ascii": Feature(
        "a letter is outside A to Z", lambda p: alphabet(p) - set(ascii_uppercase)
    ),
    "long-lists": Feature(
        "about 32, 64, 128 or more words of one length",
        lambda p: max(_word_lengths(p).values(), default=0) > LONG_LIST,
    ),
    "large-alphabets": Feature(
        "about 32, 64 or more letters", lambda p: len(alphabet(p)) > len(ascii_uppercase)
    ),
    "mid-sized": Feature(
        "over a dozen sites, or hundreds of words",
        lambda p: len(p.sites) >= MID_SIZED_SITES or len(p.words.listed) >= MID_SIZED_WORDS,
    ),
    "long-sites": Feature(
        f"a site has {LONG_SITE} cells or more", lambda p: max(p.lengths, default=0) >= LONG_SITE
    ),
    "no-sites": Feature("the grid has no site at all", lambda p: not p.sites),
    "bars": Feature("bars divide the sites", lambda p: p.grid.barred),
    "reuse": Feature("words may be reused", lambda p: p.allow_reuse),
    "scores": Feature(
        "words have scores, and the best fill is compared",
        lambda p: set(p.words.scores.values()) - {DEFAULT_SCORE},
    ),
    "letter-sets": Feature("a cell takes one of a few letters", lambda p: p.grid.letter_sets),
    "wild-cells": Feature("a cell is wild", lambda p: p.grid.wild),
    "letter-values": Feature(
        "letters have values, and the best fill is compared", lambda p: p.letter_values is not None
    ),
    "shared-substrings": Feature(
        "words may share only short substrings",
        lambda p: p.max_shared_substring,
        lambda _words, chance: {"max_shared_substring": chance.choice([1, 1, 2, 2, 3])},
    ),
    "families": Feature(
        "only one word of a family may be placed",
        lambda p: p.rules.families,
        lambda words, chance: {
            "families": tuple(_some(words, 3, chance) for _ in range(1 + len(words) // 8))
        },
    ),
    "differ": Feature(
        "listed fills differ on several sites",
        lambda p: p.rules.differ,
        lambda _words, chance: {"differ": chance.randint(1, 4)},
    ),
    "required-words": Feature(
        "some words must be placed",
        lambda p: p.rules.require,
        lambda words, chance: {"require": _some(words, chance.randint(1, 3), chance)},
    ),
}


def features_of(puzzle: Puzzle) -> list[str]:
    return [name for name, feature in FEATURES.items() if feature.is_in(puzzle)]


def avoids(puzzle: Puzzle, skipped: Collection[str]) -> bool:
    return not any(FEATURES[name].is_in(puzzle) for name in skipped)


def require_features(names: Collection[str]) -> None:
    for name in sorted(set(names) - FEATURES.keys()):
        raise InputError(f"no feature is named {name!r}; choose from {', '.join(FEATURES)}")
