"""The kernels' fixpoint against a naive one."""

from dataclasses import replace

import numpy as np

from crossword_cp import load
from crossword_cp.engine.lexicon import Lexicon
from crossword_cp.engine.network import Network
from crossword_cp.engine.searcher import Searcher
from crossword_cp.validate.cases import make_case


def naive_fixpoint(puzzle):
    grid = puzzle.grid
    domains = {s: [w for w in puzzle.words.scores if len(w) == s.length] for s in puzzle.sites}
    letters = {cell: {mark} for cell, mark in grid.givens.items()}
    while True:
        before = sum(map(len, domains.values())), dict(letters)
        for site, words in domains.items():
            for at, cell in enumerate(site.cells):
                words[:] = [
                    word for word in words if cell not in letters or word[at] in letters[cell]
                ]
            letters.update(
                (cell, {word[at] for word in words}) for at, cell in enumerate(site.cells)
            )
        if (sum(map(len, domains.values())), letters) == before:
            return [len(words) for words in domains.values()] if all(domains.values()) else None


def engine_fixpoint(puzzle):
    network = Network(puzzle, Lexicon(puzzle.words, puzzle.lengths, lambda: None))
    searcher = Searcher(network, 0, exhaustive=True)
    return searcher.state.size.tolist() if searcher.settle_root(lambda: None) else None


def test_on_small_puzzles():
    # With reuse, the naive side needs no reasoning about word supply.
    puzzles = [replace(make_case(5, n, ["large-alphabets"]), allow_reuse=True) for n in range(400)]
    expected = list(map(naive_fixpoint, puzzles))
    assert 50 < expected.count(None) < 350
    assert list(map(engine_fixpoint, puzzles)) == expected


def test_on_a_dictionary_with_bitset_domains():
    chance, puzzle = np.random.default_rng(0), load("american-07", min_score=65, allow_reuse=True)
    cells = [cell for cell in puzzle.grid.cells() if puzzle.grid[cell] == "."]
    for count in range(1, 9):
        givens = {
            cells[at]: chance.choice(list("AEIRSTLN")) for at in chance.choice(len(cells), count)
        }
        given = replace(puzzle, grid=puzzle.grid.with_rows(puzzle.grid.filled(givens)))
        assert engine_fixpoint(given) == naive_fixpoint(given)
