"""Why some words have no free-form design, where counting or one look shows it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from crossword_cp.model.grid import BLOCK, DIRECTIONS, OPEN, place_name, transposed
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing.numbers import counted, first_few


def causes(puzzle: Puzzle) -> Iterator[str]:
    """Yield causes. Each check may take it that those before have found none."""
    words = list(dict.fromkeys(puzzle.rules.require))
    yield from _lengths(puzzle, words)
    yield from _groups(words)
    yield from _counts(puzzle, words)
    yield from _given_letters(puzzle, words)


def most_crossings(words: Sequence[str]) -> int:
    """Return a bound on the crossings. Each takes two equal letters, from different words."""
    in_all = Counter("".join(words))
    in_one: Counter[str] = Counter()
    for word in words:
        in_one |= Counter(word)
    return sum(min(count // 2, count - in_one[letter]) for letter, count in in_all.items())


def _given_letters(puzzle: Puzzle, words: list[str]) -> Iterator[str]:
    """Yield a cause for a given letter, or for several in a line, that no word has."""
    advice = "change the grid, or give --clear"
    entries = BLOCK.join(["", *words, ""])  # as #CAT#TAN#, so that a given block ends a word
    for cell, letter in puzzle.grid.givens.items():
        if letter not in entries:
            yield f"no word has the {letter} at {place_name(cell)}; {advice}"
    for direction in DIRECTIONS:
        for cells in puzzle.grid.lines(direction):
            line = BLOCK + "".join(puzzle.grid[cell] for cell in cells) + BLOCK
            for given in re.finditer("[^#.]{2,}", line):
                with_its_blocks = line[given.start() - 1 : given.end() + 1].strip(OPEN)
                if with_its_blocks not in entries:
                    place = place_name(cells[given.start() - 1])
                    yield f"no required word fits {given[0]}, {direction} from {place}; {advice}"


def _lengths(puzzle: Puzzle, words: list[str]) -> Iterator[str]:
    """Yield a cause for the words that are too short or too long for any entry."""
    rows = puzzle.grid.rows
    runs = (run for line in (*rows, *transposed(rows)) for run in line.split(BLOCK))
    room = max(map(len, runs), default=0)
    if short := [word for word in words if len(word) < 2]:
        yield f"an entry has at least two letters, so there is none for {first_few(short)}"
    if long := [word for word in words if len(word) > room]:
        yield (
            f"the grid's longest line has {counted(room, 'cell')}, too few for {first_few(long)}; "
            f"give a grid of at least {max(map(len, long))}"
        )


def _groups(words: list[str]) -> Iterator[str]:
    """Yield a cause if the words fall into groups that have no letter in common."""
    alphabets: list[set[str]] = []
    for word in words:
        joined = [alphabet for alphabet in alphabets if not alphabet.isdisjoint(word)]
        alphabets = [alphabet for alphabet in alphabets if alphabet.isdisjoint(word)]
        alphabets.append(set(word).union(*joined))
    largest = max(alphabets, key=lambda alphabet: sum(word[0] in alphabet for word in words))
    if apart := [word for word in words if word[0] not in largest]:
        verb = "shares" if len(apart) == 1 else "share"
        yield f"{first_few(apart)} {verb} no letter with the other words"


def _counts(puzzle: Puzzle, words: list[str]) -> Iterator[str]:
    """Yield a cause if there are too few crossings or cells, or too many words or blocks."""
    rules = puzzle.rules
    marks = "".join(puzzle.grid.rows)
    letters = sum(map(len, words))
    fewest = len(words) - 1
    most = most_crossings(words)
    if most < fewest:
        yield (
            f"{len(words)} words need {fewest} crossings to hang together, "
            f"and their letters allow {most}"
        )
    room = len(marks) - marks.count(BLOCK)
    if letters - most > room:
        yield f"the words need at least {letters - most:,} cells, and the grid has {room:,}"
    if rules.max_words is not None and len(words) > rules.max_words:
        limit = f"the limit is {rules.max_words}; --max-words raises it"
        yield f"there are {len(words)} words, and {limit}"
    blocks = len(marks) - (letters - fewest)
    if blocks > rules.most_blocks(len(marks)):
        yield (
            f"the words leave at least {counted(blocks, 'block')}, and the limit is "
            f"{rules.max_blocks}; --max-blocks raises it"
        )
