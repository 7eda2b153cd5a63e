"""Word lists."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from crossword_cp.model.grid import OPEN

DEFAULT_SCORE = 50


@dataclass(frozen=True)
class Words:
    """Words in list order, each as often as it may be placed, and their scores."""

    listed: tuple[str, ...]
    scores: Mapping[str, int]  # its keys are the distinct words, in list order

    @staticmethod
    def of(words: Iterable[str], scores: Mapping[str, int] | None = None) -> "Words":
        listed = tuple(words)
        known = scores or {}
        return Words(listed, {word: known.get(word, DEFAULT_SCORE) for word in listed})

    @cached_property
    def repeats(self) -> Mapping[str, int]:
        """The number of copies of each word that is listed more than once."""
        if len(self.listed) == len(self.scores):
            return {}
        return {word: copies for word, copies in Counter(self.listed).items() if copies > 1}

    def copies(self, word: str) -> int:
        return self.repeats.get(word, 1) if word in self.scores else 0


def by_length(words: Iterable[str], lengths: Iterable[int]) -> dict[int, list[str]]:
    """The words of each of the given lengths, in their order."""
    groups: dict[int, list[str]] = {length: [] for length in lengths}
    for word in words:
        if len(word) in groups:
            groups[len(word)].append(word)
    return groups


def fitting(words: Iterable[str], pattern: str) -> list[str]:
    """Those of these equally long words that fit a pattern such as `C.T`."""
    found = list(words)
    for position, letter in enumerate(pattern):
        if letter != OPEN:
            found = [word for word in found if word[position] == letter]
    return found
