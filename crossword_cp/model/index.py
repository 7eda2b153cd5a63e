"""Sets of words as the bits of Python integers, for the solvers that run in Python."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from crossword_cp.model.grid import OPEN
from crossword_cp.model.words import by_length

WordSet = int  # bit n stands for the n-th word of some length


class WordIndex:
    def __init__(self, words: Iterable[str], lengths: list[int], tick: Callable[[], None]) -> None:
        self.words = by_length(words, lengths)
        # having[length][position][letter] is the set of words with that letter there.
        self.having: dict[int, list[dict[str, WordSet]]] = {}
        for length, group in self.words.items():
            text = "".join(group)
            self.having[length] = []
            for position in range(length):
                tick()
                self.having[length].append(_positions_by_letter(text[position::length]))

    def everything(self, length: int) -> WordSet:
        return (1 << len(self.words[length])) - 1

    def matching(self, pattern: str) -> WordSet:
        """The words that fit a pattern such as `C.T`."""
        found = self.everything(len(pattern))
        for letter, having in zip(pattern, self.having[len(pattern)], strict=True):
            if letter != OPEN:
                found &= having.get(letter, 0)
        return found

    def distinct(self, length: int, words: WordSet) -> Iterator[tuple[str, WordSet]]:
        """Each word of the set once, in list order, with the bit of its first copy."""
        seen = set()
        while words:
            bit = words & -words
            words ^= bit
            word = self.words[length][bit.bit_length() - 1]
            if word not in seen:
                seen.add(word)
                yield word, bit


def _positions_by_letter(column: str) -> dict[str, WordSet]:
    bitmaps: dict[str, bytearray] = defaultdict(lambda: bytearray(len(column) // 8 + 1))
    for number, letter in enumerate(column):
        bitmaps[letter][number >> 3] |= 1 << (number & 7)
    return {letter: int.from_bytes(bitmap, "little") for letter, bitmap in bitmaps.items()}
