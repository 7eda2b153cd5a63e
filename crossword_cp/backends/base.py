"""The contract between a backend and whatever runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping

from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import Run

Options = Mapping[str, str]


class Backend(ABC):
    """Construction is timed as `build`, and `fills` as `search`. Both call `run.tick` often."""

    def __init__(self, puzzle: Puzzle, run: Run, options: Options) -> None:
        self.puzzle, self.run, self.options = puzzle, run, options
        self.build()

    @staticmethod  # noqa: B027
    def prepare(announce: Callable[[str], None]) -> None:
        """Whatever belongs before the clock starts, beyond importing the module."""

    @abstractmethod
    def build(self) -> None:
        """Index the words and build the model."""

    @abstractmethod
    def fills(self) -> Iterator[Fill]:
        """Distinct fills or, for the task `best`, ever better ones.

        Ending is a claim that there are no more, so giving up must be an exception. For `count`,
        fills after the first may be added to `run.unlisted` instead.
        """


BackendFactory = Callable[[Puzzle, Run, Options], Backend]
