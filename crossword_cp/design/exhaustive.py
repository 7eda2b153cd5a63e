"""Every pattern of blocks, each searched to the end. This alone can count designs, or prove."""

from collections.abc import Iterator
from itertools import pairwise

from crossword_cp.design.problem import DesignProblem
from crossword_cp.design.shape import Shape, hangs_together
from crossword_cp.design.solver import offer
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.values import site_values
from crossword_cp.engine.search.portfolio import Incumbent, Method
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.tasks.best_fill import BranchAndBound
from crossword_cp.engine.tasks.first_fill import Restarting
from crossword_cp.model.grid import BLOCK, Cell, Fill, Grid, transposed

PATTERN_WORK = 1_000  # for each cell: the Python that looks at one pattern
# Patterns multiply so fast with the cells that on a larger grid the other methods deserve the time.
SMALL_GRID = 36
SMALL_GRID_SHARE = 4.0
LARGE_GRID_SHARE = 0.02
LARGE_GRID_DELAY = 200 * SLICE


def networks(problem: DesignProblem) -> Iterator[Network | None]:
    """Yield each sound pattern as the engine takes it, and None for any other, as a pause."""
    shape = Shape(problem.grid.height, problem.grid.width, problem.style)
    for rows in _patterns(problem):
        problem.run.nodes += 1
        yield problem.network(rows) if _is_sound(problem, rows, shape) else None


def _patterns(problem: DesignProblem) -> Iterator[Fill]:
    """Yield symmetric patterns, among which are all the sound ones, each once."""
    grid = problem.grid
    given = {cell for cell in grid.cells() if grid[cell] == BLOCK}
    twin = problem.puzzle.twin
    given |= set(map(twin, given))
    if not given.isdisjoint(problem.lettered):
        return
    settled = given | problem.lettered
    choices = [
        cell
        for cell in grid.cells()
        if cell <= twin(cell) and cell not in settled and twin(cell) not in settled
    ]

    def extensions(blocks: set[Cell], first: int, last_row: int) -> Iterator[tuple[set[Cell], int]]:
        """Yield the blocks with one more choice made, and the number of the choice after it."""
        for number in range(first, len(choices)):
            cell = choices[number]
            if cell[0] <= last_row:
                yield blocks | {cell, twin(cell)}, number + 1

    stack = [iter([(given, 0)])]
    while stack:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
            continue
        blocks, first = node
        rows = grid.filled(dict.fromkeys(blocks, BLOCK))
        yield rows
        if len(blocks) < problem.most_blocks and not _has_touching_blocks(problem, rows):
            # Blocks are added in reading order, so a row with a short run is mended now or never.
            stack.append(extensions(blocks, first, _first_faulty_row(problem, rows)))


def _run_lengths(lines: Fill) -> set[int]:
    return {len(run) for line in lines for run in line.split(BLOCK) if run}


def _first_faulty_row(problem: DesignProblem, rows: Fill) -> int:
    """Return the first row with a run that is too short, or the number of rows."""
    for number, row in enumerate(rows):
        if not all(map(problem.style.allows_run, _run_lengths((row,)))):
            return number
    return len(rows)


def _has_touching_blocks(problem: DesignProblem, rows: Fill) -> bool:
    """Tell whether two blocks share an edge, in a style that forbids it."""
    if problem.style.blocks_may_touch:
        return False
    return any(BLOCK + BLOCK in line for line in (*rows, *transposed(rows)))


def _is_sound(problem: DesignProblem, rows: Fill, shape: Shape) -> bool:
    """Tell whether a symmetric pattern keeps the style's rules, and has words for its runs."""
    style = problem.style
    if "".join(rows).count(BLOCK) > problem.most_blocks or _has_touching_blocks(problem, rows):
        return False
    for length in _run_lengths(rows + transposed(rows)):
        if not style.allows_run(length) or (length > 1 and length not in problem.tables):
            return False
    if style.is_half_crossed and not _is_half_crossed(Grid(rows)):
        return False
    shape.inside(shape.blocked)[:] = [[mark == BLOCK for mark in row] for row in rows]
    return bool(hangs_together(shape))


def _is_half_crossed(grid: Grid) -> bool:
    """Tell whether there are entries, and each has enough crossed cells, evenly spread."""
    crossed = grid.crossed_cells
    for site in grid.sites:
        if len(crossed.intersection(site.cells)) < site.length // 2:
            return False
        if any(crossed.isdisjoint(neighbours) for neighbours in pairwise(site.cells)):
            return False
    return bool(grid.sites)


class Exhaustive(Method):
    """Searches one pattern after another for a design that beats the best so far."""

    def __init__(self, problem: DesignProblem) -> None:
        self.problem = problem
        is_small = problem.cells <= SMALL_GRID
        self.share = SMALL_GRID_SHARE if is_small else LARGE_GRID_SHARE
        self.delay = SLICE if is_small else LARGE_GRID_DELAY

    def steps(self, best: Incumbent) -> Iterator[int]:
        """Search every pattern, and then set the bound to the best score."""
        problem = self.problem
        for network in networks(problem):
            yield PATTERN_WORK * problem.cells
            if network:
                yield problem.set_up_work
                yield from self._search(network, best)
        best.bound = best.score
        yield 0

    def _search(self, network: Network, best: Incumbent) -> Iterator[int]:
        """Search one pattern to the end."""
        run = self.problem.run
        method: Method = Restarting(network, run.seed)
        if run.task == "best":
            if not Searcher(network).propagate():
                return
            method = BranchAndBound(Searcher(network).optimise(site_values(network)))
        own = Incumbent(score=best.score - network.problem.base_score)
        for work in method.steps(own):
            self._exchange(network, own, best)
            yield work
        self._exchange(network, own, best)

    def _exchange(self, network: Network, own: Incumbent, best: Incumbent) -> None:
        """Offer the pattern's fill if it is the better, and else raise the score to beat."""
        to_beat = best.score - network.problem.base_score
        if own.score > to_beat:
            [design] = network.decode(own.fill[None])
            offer(self.problem.puzzle, design, best)
        own.score = max(own.score, to_beat)
