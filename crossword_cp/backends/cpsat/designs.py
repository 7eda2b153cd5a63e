"""Designs by decomposition: one model proposes patterns, and the usual one fills each.

A single model would need a Boolean for each word in each possible run, which is millions.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from crossword_cp.backends.base import Backend, built
from crossword_cp.backends.cpsat.patterns import PatternModel
from crossword_cp.model.errors import OutOfTimeError
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run

FIRST_TURN = 5.0  # seconds for a pattern. Each later turn is twice as long


@dataclass
class _Turn(Run):
    """The search of one pattern. Its bound is not the design's."""

    whole: Run | None = None

    def tick(self) -> None:
        """Give up at the end of the turn, or of the whole run."""
        if self.whole:
            self.whole.tick()
        super().tick()


@dataclass
class _Progress:
    """How far the search of one pattern has come."""

    score: float = -math.inf
    seconds: float = FIRST_TURN  # of its next turn


def designs(kind: type[Backend], problem: Problem, run: Run) -> Iterator[Fill]:
    """Yield the designs that the run's task asks for. `kind` fills each pattern."""
    turns = _Turns(kind, problem, run)
    with run.building():
        model = PatternModel(problem, run)
    for number, pattern in enumerate(model.patterns(), 1):
        yield from turns.take(pattern)
        # After 1, 2, 4, 8 ... new patterns, an old one gets a longer turn.
        if turns.unfinished and number.bit_count() == 1:
            yield from turns.take(turns.most_promising())
    while turns.unfinished:
        yield from turns.take(turns.most_promising())


class _Turns:
    """Gives patterns their turns, and remembers those that ran out of time."""

    def __init__(self, kind: type[Backend], problem: Problem, run: Run) -> None:
        self.kind = kind
        self.run = run
        self.puzzle = problem.puzzle
        self.best_score = -math.inf
        self.unfinished: dict[Fill, _Progress] = {}

    def most_promising(self) -> Fill:
        """Return the unfinished pattern with the best score, or else the one with least time."""

        def promise(pattern: Fill) -> tuple[float, float]:
            return self.unfinished[pattern].score, -self.unfinished[pattern].seconds

        return max(self.unfinished, key=promise)

    def take(self, pattern: Fill) -> Iterator[Fill]:
        """Search a pattern for one turn, and yield its fills."""
        run = self.run
        progress = self.unfinished.pop(pattern, _Progress())
        seconds = None if run.task in ("count", "all") else progress.seconds
        turn = _Turn(replace(run.request, time_limit=seconds), run.options, now=run.now, whole=run)
        puzzle = self.puzzle.with_blocks_of(pattern)
        try:
            for fill in map(tuple, built(self.kind, Problem.of(puzzle), turn).fills()):
                progress.score = max(progress.score, puzzle.score(fill))
                if run.task != "best" or progress.score > self.best_score:
                    self.best_score = progress.score
                    yield fill
        except OutOfTimeError:
            run.tick()
            if turn.time_left() > 0:  # at a limit of the solver's own
                raise
            progress.seconds *= 2
            self.unfinished[pattern] = progress
        finally:
            run.nodes += turn.nodes
            run.failures += turn.failures
            run.unlisted += turn.unlisted
            run.build_seconds += turn.build_seconds
