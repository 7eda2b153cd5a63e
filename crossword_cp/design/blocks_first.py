"""The designer for the styles in which a pattern of blocks is filled from a dictionary."""

from collections.abc import Iterator

from crossword_cp.design.annealing import Annealing, ConventionLimits
from crossword_cp.design.exhaustive import Exhaustive, networks
from crossword_cp.design.problem import DesignProblem
from crossword_cp.design.solver import Designer
from crossword_cp.engine.search.portfolio import Method
from crossword_cp.engine.search.threads import usable_threads
from crossword_cp.engine.solver import fills
from crossword_cp.jit.kernels import compile_entries
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run
from crossword_cp.model.styles import Symmetry

USUAL_MEMORY = 1_200 << 20  # for the beams of all threads together
MEMORY_SHARE = 0.4  # of a limit


class BlocksFirst(Designer):
    """Makes patterns of blocks, and hands each to the engine."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem = DesignProblem(problem, run)
        super().__init__(self.problem.puzzle, run)
        self.limits = ConventionLimits(self.problem)

    def finders(self, seed: int) -> list[Method]:
        problem = self.problem
        run = self.run
        if not problem.tables:
            return []
        # Symmetry would settle half of the blocks before a sweep gets to them.
        if run.task != "best" or problem.style.symmetry is not Symmetry.NONE:
            return [Annealing(problem, seed, self.limits)]
        with run.off_the_clock():
            from crossword_cp.design.regrowing import Regrowing

            compile_entries(run.note)
        limit = run.request.memory_limit
        memory = int(MEMORY_SHARE * limit) if limit else USUAL_MEMORY
        regrowing = Regrowing(problem, seed, memory // usable_threads(run))
        return [
            Annealing(problem, seed, self.limits, is_needed=lambda: regrowing.is_failing),
            regrowing,
        ]

    def prover(self) -> Method:
        return Exhaustive(self.problem)

    def every_design(self) -> Iterator[Fill]:
        for network in networks(self.problem):
            self.run.tick()
            if network:
                yield from fills(network, self.run)
