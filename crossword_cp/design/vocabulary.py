"""The words that a sweep is likeliest to use, of all lengths, in a trie for each direction.

The block is a letter, which ends each word. A single letter, and nothing, count as words.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from crossword_cp.design.problem import DesignProblem
from crossword_cp.engine.alphabet import RADIX, code_points
from crossword_cp.engine.beam.claims import Claims
from crossword_cp.engine.propagators.resources import END
from crossword_cp.jit.parts import F64, I32, I64, U8, U32, Part, offsets
from crossword_cp.model.grid import BLOCK

BLOCK_LETTER = RADIX - 1
LONGEST = 21  # longer words are too hard to cross
LETTER_CHANCE = 3.0  # times a letter's frequency: the chance that a crossing word can take it
LEAST_CHANCE = 1e-9
LEAST_AFFINITY = 1e-4  # as a ratio, for two letters that never follow each other
USUAL_BETA = 1.25  # for merits, which are scores over the most that a letter earns
CELLS_PER_WORD = 3  # about, in a design


class _Trie(NamedTuple):
    letters: I64
    child: I64
    lengths: I64


class Vocabulary(Part):
    """The words, with their merits and what they claim."""

    letters: U32  # [node]: those that may follow
    child: I32  # [node]: the first; the others lie beside it. After a block, it is the word
    lengths: U32  # [node]: a bit for the length of each word below it
    roots: I64  # those of the trie that reads forwards, and of the one that reads backwards
    merit: F64  # [word]: its score, over the most that a letter earns
    claims: Claims
    problem: DesignProblem
    alphabet: list[str]
    words: list[str]
    merits: dict[str, float]
    affinity: F64  # [letter][next letter]
    item_number: dict[str, int]
    most: I64  # [item]: how often a design may use it

    def __init__(self, problem: DesignProblem, size: int) -> None:
        """Choose that many words at the most."""
        self.problem = problem
        given = Counter(problem.grid.givens.values())
        wanted = [*given, *"".join(problem.rules.require), *problem.lexicon.alphabet.letters]
        self.alphabet = list(dict.fromkeys(wanted))[:BLOCK_LETTER]
        numbers, chances = self._letters()
        self.merits = self._likeliest_words(size, numbers, np.log(chances))
        self.words = ["", *self.alphabet, *self.merits]
        self.merit = np.array([self.merits.get(word, 0.0) for word in self.words])
        self.affinity = self._affinity(chances)
        self._enter_claims()

        forwards = self._trie(self.words)
        backwards = self._trie([word[::-1] for word in self.words])
        backwards.child[backwards.letters > 0] += len(forwards.letters)
        self.letters = np.concatenate([forwards.letters, backwards.letters]).astype(np.uint32)
        self.child = np.concatenate([forwards.child, backwards.child]).astype(np.int32)
        self.lengths = np.concatenate([forwards.lengths, backwards.lengths]).astype(np.uint32)
        self.roots = np.array([0, len(forwards.letters)])

    def _letters(self) -> tuple[U8, F64]:
        """Return each code point's letter, and each letter's chance to suit a crossing word.

        What is not in the alphabet gets the block's number.
        """
        frequency = self.problem.lexicon.frequency
        points = code_points("".join(self.alphabet))
        numbers = np.full(max(len(frequency), int(points.max()) + 1), BLOCK_LETTER, np.uint8)
        numbers[points] = np.arange(len(points))
        counts = np.bincount(numbers[: len(frequency)], frequency, RADIX)
        return numbers, np.maximum(LETTER_CHANCE * counts / counts.sum(), LEAST_CHANCE)

    def _likeliest_words(self, size: int, numbers: U8, log_chances: F64) -> dict[str, float]:
        """Return the merit of each word that is chosen, for its score and for its easy letters."""
        problem = self.problem
        lexicon = problem.lexicon
        tables = [table for table in problem.tables.values() if table.length <= LONGEST]
        places = {table: lexicon.words_of(lexicon.group_of[table]) for table in tables}
        per_letter = (abs(lexicon.merit[places[table]]).max() / table.length for table in tables)
        unit = max(per_letter, default=0) or 1
        ranked: list[tuple[float, str, float]] = []
        for table in tables:
            listed_at = lexicon.listed_at[places[table]]
            merits = lexicon.merit[places[table]] / unit
            spelled = numbers[code_points(table.text)].reshape(-1, table.length)[listed_at]
            promise = USUAL_BETA * merits + log_chances[spelled].sum(axis=1)
            for word in problem.kept_words:
                if len(word) == table.length and word in table.words:
                    promise[listed_at == table.words.index(word)] = np.inf
            best = np.argsort(-promise, kind="stable")[:size]
            best = best[(spelled[best] != BLOCK_LETTER).all(axis=1)]
            words = (table.words[at] for at in listed_at[best].tolist())
            ranked += zip((-promise[best]).tolist(), words, merits[best].tolist(), strict=True)
        return {word: merit for _rank, word, merit in sorted(ranked)[:size]}

    def _enter_claims(self) -> None:
        """Record the items that each word uses, under the rules that limit them."""
        self.item_number = {}
        most: list[int] = []
        lists = []
        for word in self.words:
            items = []
            for item, limit in self.problem.limited_items(word):
                if item not in self.item_number:
                    self.item_number[item] = len(most)
                    most.append(limit)
                items.append(self.item_number[item])
            lists.append([*items, END])
        claims = self.claims
        claims.copy_item = np.full(len(lists), END, np.int32)  # its copy is among its items
        claims.items_at = offsets(list(map(len, lists)))[:-1].astype(np.int32)
        claims.items = np.array([item for items in lists for item in items])
        items_per_word = len(claims.items) / len(lists) - 1
        claims.expected = int(items_per_word * self.problem.cells / CELLS_PER_WORD)
        self.most = np.array(most, np.int64)

    def set_aside(self, settled: Iterable[str]) -> U8:
        """Take what these words use off the stock. Return which words can then not be placed."""
        stock = np.append(self.most, 1)  # END, as an index, reads this last entry
        for word in settled:
            for item, _limit in self.problem.limited_items(word):
                if item in self.item_number:
                    stock[self.item_number[item]] -= 1
        self.claims.stock = stock.astype(np.int32)
        scarcest = np.minimum.reduceat(stock[self.claims.items], self.claims.items_at)
        return np.asarray(scarcest <= 0, np.uint8)

    def _spelled(self, words: list[str]) -> U8:
        """Return the letters of each word, padded with blocks."""
        depth = 1 + max(map(len, words))
        code = {ord(letter): at for at, letter in enumerate(self.alphabet)}
        code[ord(BLOCK)] = BLOCK_LETTER
        text = "".join(word.ljust(depth, BLOCK) for word in words).translate(code)
        return np.frombuffer(text.encode(), np.uint8).reshape(-1, depth)

    def _affinity(self, chances: F64) -> F64:
        """Return the pointwise mutual information of each letter and the next, in likely words."""
        spelled = self._spelled(self.words[1:]).astype(np.int64)
        chance_to_fit = np.where(spelled == BLOCK_LETTER, 1, chances[spelled]).prod(axis=1)
        weights = chance_to_fit * np.exp(self.merit[1:])
        pairs = np.roll(spelled, 1, axis=1) * RADIX + spelled
        counts = np.bincount(pairs.ravel(), weights.repeat(pairs.shape[1]), RADIX**2)
        joint = counts.reshape(RADIX, RADIX) + LEAST_CHANCE
        joint[BLOCK_LETTER, BLOCK_LETTER] = 0  # that is only the padding
        ratio = joint * joint.sum() / np.outer(joint.sum(axis=1), joint.sum(axis=0))
        return np.asarray(np.log(ratio + LEAST_AFFINITY))

    def _trie(self, words: list[str]) -> _Trie:
        """Build a trie a level at a time, which leaves the children of each node side by side."""
        spelled = self._spelled(words)
        letters = np.zeros(1 + spelled.size, np.int64)
        child = np.zeros_like(letters)
        lengths = np.zeros_like(letters)
        length_bits = np.array([1 << len(word) for word in words])
        unfinished = np.arange(len(words))
        nodes = np.zeros(len(words), np.int64)  # where each of those words has got to
        top = 1
        for column in spelled.T:
            arcs, arc_of_word = np.unique(nodes * RADIX + column[unfinished], return_inverse=True)
            np.add.at(letters, arcs // RADIX, 1 << (arcs % RADIX))
            parents, first_arc = np.unique(arcs // RADIX, return_index=True)
            child[parents] = top + first_arc
            nodes = top + arc_of_word
            np.bitwise_or.at(lengths, nodes, length_bits[unfinished])
            top += len(arcs)
            has_ended = column[unfinished] == BLOCK_LETTER
            child[nodes[has_ended]] = unfinished[has_ended]
            unfinished = unfinished[~has_ended]
            nodes = nodes[~has_ended]
        return _Trie(letters[:top], child[:top], lengths[:top])
