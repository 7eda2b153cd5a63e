"""A user's function `FUNC(rows, words)`."""

from collections.abc import Callable, Iterator
from typing import Any

from crossword_cp.backends.base import Backend, Options
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import Run, UnsupportedError

ONLY_ONE = "the function returns one fill; make it a generator of all fills to count or list them"


class Function(Backend):
    def __init__(
        self, function: Callable[..., Any], puzzle: Puzzle, run: Run, options: Options
    ) -> None:
        self.function = function
        super().__init__(puzzle, run, options)

    def build(self) -> None:
        if self.puzzle.grid.barred:
            raise UnsupportedError("a function's rows cannot show bars")
        if self.puzzle.allow_reuse:
            raise UnsupportedError("a function cannot be told to reuse words")
        if self.run.request.task == "best":
            raise UnsupportedError("a function is given no scores")
        self.rows, self.words = list(self.puzzle.grid.rows), list(self.puzzle.words.listed)

    def fills(self) -> Iterator[Fill]:
        request = self.run.request
        wants_more = request.task != "first" and request.max_fills != 1
        # Only a call tells whether it enumerates: a plain function may return a generator.
        answer = self.function(self.rows, self.words, **self.options)
        if isinstance(answer, Iterator):
            yield from answer
        elif wants_more:
            raise UnsupportedError(ONLY_ONE)
        elif answer is not None:
            yield answer
