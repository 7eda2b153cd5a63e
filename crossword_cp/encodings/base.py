"""What every encoding does: it writes a model, and reads a solver's answer to it."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from crossword_cp.model.grid import Fill


@dataclass
class Answer:
    """What a solver has said, beside its solutions."""

    is_exhausted: bool = False  # there is no other solution, or no better one
    is_unknown: bool = False
    is_unsupported: bool = False
    has_failed: bool = False
    count: int | None = None  # of all solutions
    nodes: int = 0
    failures: int = 0
    remarks: deque[str] = field(default_factory=lambda: deque(maxlen=8))  # outside the protocol


class Encoding(ABC):
    suffix: ClassVar[str]
    is_hopeless = False  # it is plain that there is no fill, which not every language can say
    largest_total = 0  # of the objective

    @abstractmethod
    def write(self) -> Iterator[str]:
        """The model's lines."""

    @abstractmethod
    def solutions(self, lines: Iterable[str], answer: Answer) -> Iterator[str]:
        """Each as a text that is the same for the same fill. The lines are stripped."""

    @abstractmethod
    def decode(self, solution: str) -> Fill: ...
