"""A puzzle as the proof checker sees it, worked out from the puzzle itself."""

from typing import Any, NamedTuple

import numpy as np

from crossword_cp.judging.check import Checker
from crossword_cp.model.puzzle import Puzzle

# What the checker knows of each site. These come first in `Statement.state`.
SIZE, BEST, WORST, PLACED, FACTS = range(5)


class Statement(NamedTuple):
    """Lists that belong to site or word n lie from `x_at[n]` to `x_at[n + 1]`."""

    cells: Any  # of each site, without the wild ones
    cells_at: Any
    sites_of: Any  # [cell]: its two sites, or one twice
    live: Any  # each site's words; the first SIZE of them are still possible
    live_at: Any
    letters: Any  # of each word
    letters_at: Any
    value: Any  # [word]: twice its part in the score
    items: Any  # what each word uses up: itself, and its long substrings
    items_at: Any

    state: Any  # the sites' facts, each cell's letters as bits, and the stock of each item
    masks_at: int
    stock_at: int
    has_substrings: bool
    blocks: int  # of 32 bits, in one cell's letters


def state_puzzle(puzzle: Puzzle) -> tuple[Statement, dict[tuple[int, int], int], dict[str, int]]:
    """Also the numbers of the cells and of the letters."""
    grid, values, limit = puzzle.grid, puzzle.letter_values, puzzle.max_shared_substring
    runs = list(Checker(puzzle).cells.values())
    sites = [[cell for cell in run if cell not in grid.wild] for run in runs]
    sites_of: dict[tuple[int, int], list[int]] = {}
    for number, site in enumerate(sites):
        for cell in site:
            sites_of.setdefault(cell, []).append(number)
    by_length: dict[int, list[str]] = {len(run): [] for run in runs}
    for word in puzzle.words.scores:
        by_length.get(len(word), []).append(word)
    words: list[str] = []
    worth: list[int] = []
    uses: list[list[str]] = []
    ranges: dict[object, range] = {}
    given_runs: set[str] = set()
    kinds = []
    for run, site in zip(runs, sites, strict=True):
        kept = tuple(at for at, cell in enumerate(run) if cell not in grid.wild)
        halves = tuple(2 // len(sites_of[cell]) for cell in site) if values is not None else ()
        is_whole, entry = len(site) == len(run), "".join(grid[cell] for cell in run)
        is_given = is_whole and "." not in entry
        kinds.append(kind := (len(run), kept, halves, tuple(run) * is_given))
        if kind in ranges:
            continue
        table = [entry] * (entry in puzzle.words.scores) if is_given else by_length[len(run)]
        if not is_whole:
            table = list({"".join(word[at] for at in kept): None for word in table})
        ranges[kind] = range(len(words), len(words) + len(table))
        words += table
        if values is None:
            worth += [2 * puzzle.words.scores[word] if is_whole else 0 for word in table]
        else:
            worth += [
                sum(values.get(k, 0) * n for k, n in zip(w, halves, strict=True)) for w in table
            ]
        starts = range(len(run) - limit) if limit and is_whole else ()
        for word in table:
            shared = {f".{word[at : at + (limit or 0) + 1]}" for at in starts}
            if is_given:  # given words may share, so only the first uses a substring up
                shared, given_runs = shared - given_runs, given_runs | shared
            uses.append([word] * (is_whole and not puzzle.allow_reuse) + list(shared))

    text = "".join(words)
    letter_number = {letter: at for at, letter in enumerate(sorted(set(text)))}
    cell_number = {cell: at for at, cell in enumerate(sites_of)}
    item_number = {item: at for at, item in enumerate({i: None for each in uses for i in each})}
    blocks = len(letter_number) // 32 + 1
    masks = [
        bits_of(
            grid.letter_sets.get(c) or grid[c].strip(".") or letter_number, letter_number, blocks
        )
        for c in cell_number
    ]
    facts = [n for kind in kinds for n in (len(ranges[kind]), 0, 0, 0)]
    stock = [puzzle.words.repeats.get(item, 1) for item in item_number]
    statement = Statement(
        _whole([cell_number[cell] for site in sites for cell in site]),
        _starts(map(len, sites)),
        _whole([(each[0], each[-1]) for each in sites_of.values()]).reshape(-1, 2),
        np.concatenate(
            [np.arange(0), *(np.arange(ranges[k].start, ranges[k].stop) for k in kinds)]
        ),
        _starts(len(ranges[kind]) for kind in kinds),
        np.fromiter(map(letter_number.__getitem__, text), np.int32, len(text)),
        _starts(map(len, words)),
        _whole(worth),
        _whole([item_number[item] for each in uses for item in each]),
        _starts(map(len, uses)),
        _whole([*facts, *(block for mask in masks for block in mask), *stock]),
        len(facts),
        len(facts) + blocks * len(masks),
        bool(limit),
        blocks,
    )
    return statement, cell_number, letter_number


def bits_of(letters: Any, number: dict[str, int], blocks: int) -> list[int]:
    bits = sum(1 << number[letter] for letter in set(letters) if letter in number)
    return [bits >> 32 * block & 0xFFFFFFFF for block in range(blocks)]


def _whole(numbers: Any) -> Any:
    return np.array(numbers, np.int64)


def _starts(sizes: Any) -> Any:
    return np.cumsum([0, *sizes], dtype=np.int64)
