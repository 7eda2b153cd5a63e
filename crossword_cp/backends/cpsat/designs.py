"""Designs by decomposition: one model proposes patterns, and the usual one fills each.

A single model would need a Boolean for each word in each possible run, which is millions.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from crossword_cp.backends.base import Backend, built
from crossword_cp.backends.cpsat.patterns import PatternModel
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import OutOfTimeError, Run

FIRST_TURN = 5.0  # seconds for a pattern. Each later turn is twice as long


@dataclass
class _Turn(Run):
    """The search of one pattern. Its bound is not the design's."""

    whole: Run | None = None

    def tick(self) -> None:
        if self.whole:
            self.whole.tick()
        super().tick()


def designs(kind: type[Backend], problem: Problem, run: Run) -> Iterator[Fill]:
    puzzle, best = Puzzle(problem.grid, problem.words, problem.rules), -math.inf
    is_listing = run.task in ("count", "all")
    waiting: dict[Fill, tuple[float, float]] = {}  # unfinished: the score so far, and the next turn

    def take_turn(pattern: Fill) -> Generator[Fill, None, None]:
        nonlocal best
        score, seconds = waiting.pop(pattern, (-math.inf, FIRST_TURN))
        request = replace(run.request, time_limit=None if is_listing else seconds)
        turn, fixed = (
            _Turn(request, run.options, now=run.now, whole=run),
            puzzle.with_blocks_of(pattern),
        )
        try:
            for fill in map(tuple, built(kind, Problem.of(fixed), turn).fills()):
                score = max(score, fixed.score(fill))
                if run.task != "best" or score > best:
                    best = score
                    yield fill
        except OutOfTimeError:
            run.tick()
            if turn.time_left() > 0:  # at a limit of the solver's own
                raise
            waiting[pattern] = score, 2 * seconds
        finally:
            run.nodes, run.failures = run.nodes + turn.nodes, run.failures + turn.failures
            run.unlisted += turn.unlisted
            run.build_seconds += turn.build_seconds

    def most_promising() -> Fill:
        return max(waiting, key=lambda pattern: (waiting[pattern][0], -waiting[pattern][1]))

    with run.building():
        model = PatternModel(problem, run)
    for number, pattern in enumerate(model.patterns(), 1):
        yield from take_turn(pattern)
        # Ever more new patterns are tried between two longer turns.
        if waiting and number & (number - 1) == 0:
            yield from take_turn(most_promising())
    while waiting:
        yield from take_turn(most_promising())
