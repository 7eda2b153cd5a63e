"""From a designer's methods and a task to designs."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing

import numpy as np

from crossword_cp.design.obstacles import obstacle
from crossword_cp.engine.search.portfolio import Incumbent, Method, Portfolio, race
from crossword_cp.engine.search.searcher import NO_SCORE
from crossword_cp.engine.search.threads import thread_seeds
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import Run


def offer(puzzle: Puzzle, design: Fill, best: Incumbent) -> None:
    """Offer a design to an incumbent, which holds it as its text."""
    text = "".join(design).encode(errors="surrogatepass")
    best.offer(np.frombuffer(text, np.uint8), puzzle.score(design))


def design_of(puzzle: Puzzle, best: Incumbent) -> Fill:
    """Return the design that an incumbent holds."""
    text = best.fill.tobytes().decode(errors="surrogatepass")
    width = puzzle.grid.width
    return tuple(text[at : at + width] for at in range(0, len(text), width))


class Designer(ABC):
    """The methods for one kind of design."""

    def __init__(self, puzzle: Puzzle, run: Run) -> None:
        self.puzzle = puzzle
        self.run = run

    @abstractmethod
    def finders(self, seed: int) -> list[Method]:
        """Return one thread's methods that find good designs, but can prove nothing."""

    @abstractmethod
    def prover(self) -> Method:
        """Return the method that tries everything, and then sets the bound to the best score."""

    @abstractmethod
    def every_design(self) -> Iterator[Fill]:
        """Yield each design once, or count it in the run."""

    def designs(self) -> Iterator[Fill]:
        """Yield the designs that the run's task asks for."""
        run = self.run
        run.nodes += self.puzzle.grid.height + self.puzzle.grid.width  # a look at a line is a node
        if obstacle(self.puzzle, run.tick):
            return
        if run.task in ("first", "best"):
            yield from self._improving_designs(run.seed)
            return
        # Trying everything in turn would never reach a design on a large grid. So a list starts
        # with the winners of one race after another, for as long as those are new.
        listed: set[Fill] = set()
        while run.task == "all":
            with closing(self._improving_designs(run.seed + len(listed))) as designs:
                design = next(designs, None)
            if design is None or design in listed:
                break
            listed.add(design)
            yield design
        yield from (design for design in self.every_design() if design not in listed)

    def _improving_designs(self, seed: int) -> Generator[Fill, None, None]:
        """Yield ever better designs. If this ends without an exception, the last is the best."""
        first, *others = map(self.finders, thread_seeds(seed, self.run))
        portfolios = [Portfolio(*first, self.prover())]
        portfolios += [Portfolio(*methods) for methods in others if methods]
        best = Incumbent()
        last_score = NO_SCORE
        for _ in race(portfolios, best, self.run):
            if best.score > last_score:
                last_score = best.score
                yield design_of(self.puzzle, best)
            if best.score >= best.bound:
                return
