"""Word lists."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

DEFAULT_SCORE = 50


@dataclass(frozen=True, eq=False)
class Table:
    """Distinct words of one length, in list order. All the sites that take them share it."""

    length: int
    text: str  # the words, end to end
    scores: Sequence[int]
    with_repeats: Sequence[str] = ()  # as they are listed, if any is listed twice

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def words(self) -> list[str]:
        return [self.text[at : at + self.length] for at in range(0, len(self.text), self.length)]

    @cached_property
    def copies(self) -> list[int]:
        return list(Counter(self.with_repeats).values()) or [1] * len(self)

    def column(self, position: int) -> str:
        return self.text[position :: self.length]

    def projected(self, positions: Iterable[int]) -> "Table":
        """What the words have at these positions, unscored."""
        columns = list(map(self.column, positions))
        parts = dict.fromkeys(map("".join, zip(*columns, strict=True)))
        return Table(len(columns), "".join(parts), [0] * len(parts))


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

    @cached_property
    def tables(self) -> Mapping[int, Table]:
        """By length."""
        groups: dict[int, list[str]] = {}
        for word in self.listed:
            groups.setdefault(len(word), []).append(word)
        tables = {}
        for length, listed in groups.items():
            words = list(dict.fromkeys(listed)) if self.repeats else listed
            scores = list(map(self.scores.__getitem__, words))
            repeated = listed if len(listed) > len(words) else ()
            tables[length] = Table(length, "".join(words), scores, repeated)
        return tables
