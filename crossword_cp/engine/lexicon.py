"""The words, indexed for the kernels. A group is the words of one table, best score first."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from crossword_cp.engine.alphabet import RADIX, Alphabet, code_points
from crossword_cp.engine.jit.kernels import VECTOR, entry, inline, length, popcount
from crossword_cp.engine.jit.parts import F32, I64, U8, U32, U64, Part, aligned_blocks, offsets
from crossword_cp.model.problem import Problem
from crossword_cp.model.words import WordTable

CHUNK = 8  # 64-bit blocks that a bitset loop takes at a time
# A word one standard deviation better in score weighs e to this power more when letters are ranked.
SCORE_BIAS = 1.5


class Lexicon(Part):
    letters: U8  # [group][word][lane]
    columns: U64  # [group][lane][letter][block]: the words with that letter there
    share: F32  # [group][lane][letter]: their share of the group
    score: I64  # [group][word], in `scale` parts of a point
    scale: int
    preference: F32  # [group][word]: its weight when letters are ranked
    words: I64  # [group]: how many
    lanes: I64  # [group]: lanes that hold letters
    width: I64  # [group]: the same, padded to whole vectors
    blocks: I64  # [group]: the length of a bitset
    letters_at: I64  # [group]: where it starts in `letters`
    columns_at: I64  # ... in `columns`
    shares_at: I64  # ... in `share`
    first: I64  # ... in the arrays by word
    groups: int
    # While it is built: one group as text, and what is worked out from that.
    group: int
    text: U8
    letter_bytes: int
    order: I64
    frequency: I64  # [code point]
    digits: int
    digits_of: U8  # [code point][digit]

    def __init__(self, problem: Problem, tick: Callable[[], None]) -> None:
        """`tick` is called between steps, so that a deadline can end a long build."""
        tables = sorted(problem.tables, key=lambda table: table.length)
        self.group_of = {table: group for group, table in enumerate(tables)}
        self._strings: dict[WordTable, list[str]] = {}
        is_ascii = all(table.text.isascii() for table in tables)
        self.letter_bytes, encoding = (1, "ascii") if is_ascii else (4, "utf-32-le")
        texts = [np.frombuffer(t.text.encode(encoding, "surrogatepass"), np.uint8) for t in tables]
        points = 128 if is_ascii else 1 + max(int(t.view("<u4").max(initial=0)) for t in texts)
        self.allocate(points, "frequency")
        for self.text in texts:
            count_letters(self)
        self.alphabet = Alphabet(self.frequency)
        self.digits, self.digits_of = self.alphabet.digits, self.alphabet.of_point
        self._lay_out(tables)
        merit = self.merit = np.zeros(self.first[-1], np.int64)
        self.listed_at = np.zeros(self.first[-1], np.int32)  # each word's place in its table
        for self.group, (table, self.text) in enumerate(zip(tables, texts, strict=True)):
            tick()
            merits, place = _merits(problem, table), self.words_of(self.group)
            self.order = _descending(merits)
            merit[place], self.listed_at[place] = merits[self.order], self.order
            index_group(self)
        # Where every cell is crossed, the words' letter values add up to twice a fill's score.
        is_by_letter = problem.letter_values is not None
        self.scale = 2 if is_by_letter else 1
        self.has_scores = not is_by_letter or all(len(at) == 2 for at in problem.through.values())
        self.score = merit * self.has_scores
        self.spread = float(merit.std(dtype=np.float32)) if len(merit) else 0.0
        self.preference = _preference(merit, self.spread)
        self.spread /= self.scale

    def _lay_out(self, tables: list[WordTable]) -> None:
        self.groups = len(tables)
        self.words = np.array(list(map(len, tables)))
        self.lanes = np.array([table.length for table in tables]) * self.digits
        self.width = -(-self.lanes // VECTOR) * VECTOR
        self.blocks = -(-self.words // (64 * CHUNK)) * CHUNK
        self.first = offsets(self.words)
        self.letters_at = offsets(self.words * self.width)
        self.shares_at = offsets(self.lanes * RADIX)
        self.columns_at = offsets(self.lanes * RADIX * self.blocks)
        self.allocate(self.letters_at[-1], "letters")
        self.allocate(self.shares_at[-1], "share")
        self.columns = aligned_blocks(self.columns_at[-1])

    def words_of(self, group: int) -> slice:
        return slice(self.first[group], self.first[group + 1])

    def strings(self, table: WordTable) -> list[str]:
        """The table's words, by their numbers here."""
        if table not in self._strings:
            order = self.listed_at[self.words_of(self.group_of[table])].tolist()
            self._strings[table] = list(map(table.words.__getitem__, order))
        return self._strings[table]

    def spellings(self, group: int) -> U8:
        """[word][lane]"""
        rows = self.letters[self.letters_at[group] : self.letters_at[group + 1]]
        return rows.reshape(-1, self.width[group])[:, : self.lanes[group]]


def _merits(problem: Problem, table: WordTable) -> Any:
    if problem.letter_values is None:
        return np.asarray(table.scores)
    return letter_worth(problem, code_points(table.text)).reshape(-1, table.length).sum(axis=1)


def letter_worth(problem: Problem, points: U32) -> I64:
    worth = np.zeros(int(points.max(initial=0)) + 1, np.int64)
    for letter, value in (problem.letter_values or {}).items():
        if len(letter) == 1 and ord(letter) < len(worth):
            worth[ord(letter)] = value
    return worth[points]


def _descending(merits: Any) -> Any:
    behind = int(merits.max(initial=0)) - merits.astype(np.int64)
    # NumPy sorts 16-bit numbers by radix, which is several times as quick.
    return np.argsort(
        behind.astype(np.uint16) if behind.max(initial=0) < 2**16 else behind, kind="stable"
    )


def _preference(merits: I64, spread: float) -> F32:
    deviations = merits.astype(np.float32)
    if not spread:
        return np.ones(len(merits), np.float32)
    deviations -= deviations.mean()
    preference = np.exp(np.clip(deviations / spread, -4, 4) * np.float32(SCORE_BIAS))
    return np.asarray(preference / preference.mean(), np.float32)


@inline
def column(lexicon: Lexicon, group: int, position: int, letter: int) -> int:
    """Where the bitset of the words with this letter at this position starts."""
    return int(lexicon.columns_at[group] + (position * RADIX + letter) * lexicon.blocks[group])


@inline
def code_point(lexicon: Lexicon, at: int) -> int:
    text = lexicon.text
    if lexicon.letter_bytes == 1:
        return int(text[at])
    return int(text[4 * at] | text[4 * at + 1] << 8 | text[4 * at + 2] << 16)


@entry
def count_letters(lexicon: Lexicon) -> None:
    for at in range(length(lexicon.text) // lexicon.letter_bytes):
        lexicon.frequency[code_point(lexicon, at)] += 1


@entry
def index_group(lexicon: Lexicon) -> None:
    group, digits, letters, columns = (
        lexicon.group,
        lexicon.digits,
        lexicon.letters,
        lexicon.columns,
    )
    words, lanes, width = lexicon.words[group], lexicon.lanes[group], lexicon.width[group]
    blocks, size, rows = lexicon.blocks[group], lanes // digits, lexicon.letters_at[group]
    for digit in range(digits):
        for word in range(words):
            source, bit = lexicon.order[word] * size, 1 << (word & 63)
            first_column = lexicon.columns_at[group] + (word >> 6)
            for position in range(size):
                lane = position * digits + digit
                letter = lexicon.digits_of[code_point(lexicon, source + position) * digits + digit]
                letters[rows + word * width + lane] = letter
                columns[first_column + (lane * RADIX + letter) * blocks] |= bit
    for at in range(lanes * RADIX):
        having, start = 0, lexicon.columns_at[group] + at * blocks
        for block in range(start, start + blocks):
            having += popcount(columns[block])
        lexicon.share[lexicon.shares_at[group] + at] = having / max(1, words)
