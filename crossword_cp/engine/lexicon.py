"""The words, grouped by length and indexed for the kernels."""

from collections.abc import Callable

import numpy as np

from crossword_cp.engine.alphabet import Alphabet, code_points
from crossword_cp.engine.machine_code import call
from crossword_cp.engine.state import CHUNK, F32, I32, I64, INDEX, RADIX, VECTOR, State
from crossword_cp.model.words import Words

# A word one standard deviation better in score weighs e to this power more when letters are ranked.
TASTE = 1.5


class Lexicon:
    def __init__(self, words: Words, lengths: list[int], tick: Callable[[], None]) -> None:
        """`tick` is called between steps, so that a deadline can end a long build."""
        self.group_of = {length: group for group, length in enumerate(lengths)}
        total = len(words.scores)
        sizes = np.fromiter(map(len, words.scores), np.int32, total)
        scores = np.fromiter(words.scores.values(), np.int32, total)
        tick()
        points = code_points("".join(words.scores))
        starts = np.cumsum(sizes) - sizes
        groups, spellings = [], []
        frequency = np.zeros(int(points.max(initial=0)) + 1, np.int64)
        for length in lengths:
            tick()
            group = np.flatnonzero(sizes == length)
            group = group[np.argsort(-scores[group], kind="stable")]
            groups.append(group)
            spellings.append(points[starts[group, None] + np.arange(length)])
            frequency += np.bincount(spellings[-1].ravel(), minlength=len(frequency))
        self.alphabet = Alphabet(frequency)

        s = self.state = State()
        self._lay_out([len(group) for group in groups], lengths)
        for number, spelling in enumerate(spellings):
            tick()
            rows = s.letters[s.group_letters[number] : s.group_letters[number + 1]]
            rows = rows.reshape(-1, s.group_width[number])
            rows[:, : s.group_lanes[number]] = self.alphabet.encode(spelling)
        order = np.concatenate([np.zeros(0, np.int64), *groups])
        s.score = scores[order]
        s.appeal = _appeal(s.score)
        self.copies = np.ones(len(order), np.int32)
        if words.repeats:
            self.copies = np.fromiter(map(words.copies, words.scores), np.int32, total)[order]
        call(s, INDEX)

    def _lay_out(self, words: list[int], lengths: list[int]) -> None:
        s = self.state
        s.groups = len(lengths)
        s.group_words = np.array(words)
        s.group_lanes = np.array(lengths) * self.alphabet.digits
        s.group_width = _round_up(s.group_lanes, VECTOR)
        s.group_blocks = _round_up(s.group_words, 64 * CHUNK) // 64
        s.group_first = offsets(s.group_words)
        s.group_letters = offsets(s.group_words * s.group_width)
        s.group_shares = offsets(s.group_lanes * RADIX)
        s.group_columns = offsets(s.group_lanes * RADIX * s.group_blocks)
        s.allocate(s.group_letters[-1], "letters")
        s.allocate(s.group_shares[-1], "column_share")
        s.columns = aligned_blocks(s.group_columns[-1])

    def words_of(self, group: int) -> slice:
        return slice(self.state.group_first[group], self.state.group_first[group + 1])


def _appeal(scores: I32) -> F32:
    spread = float(scores.std()) if len(scores) else 0.0
    if not spread:
        return np.ones(len(scores), np.float32)
    deviations = np.clip((scores - scores.mean()) / spread, -4, 4)
    appeal = np.exp(TASTE * deviations)
    return np.asarray(appeal / appeal.mean(), np.float32)


def _round_up(sizes: I64, multiple: int) -> I64:
    return -(-sizes // multiple) * multiple


def offsets(sizes: I64) -> I64:
    """Where each of these consecutive stretches starts, and where the last ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(sizes, dtype=np.int64)])


def aligned_blocks(count: int) -> I64:
    """Zeros that start on a cache line, so that no vector straddles two."""
    blocks = np.zeros(count + 8, np.int64)
    skip = -blocks.ctypes.data // 8 % 8
    return blocks[skip : skip + count]
