"""The highest-scoring fill. Patch searches improve it, and branch and bound proves it."""

from collections.abc import Iterator

import numpy as np

from crossword_cp.engine.chains.pricing import Pricing
from crossword_cp.engine.jit.parts import U8
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED, FOUND
from crossword_cp.engine.propagators.values import Values, site_values
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.threads import usable_threads
from crossword_cp.engine.tasks.bounding import Clustering
from crossword_cp.engine.tasks.first_fill import first_fills
from crossword_cp.engine.tasks.portfolio import (
    LEAST_SHARE,
    MOST_SHARE,
    Incumbent,
    Method,
    Portfolio,
    exhaustive_share,
    race,
)
from crossword_cp.engine.tasks.proving import write_proof
from crossword_cp.engine.tasks.repairs import BeamRepair, ExactRepair
from crossword_cp.model.run import Run

USUAL_MEMORY = 600 << 20  # for the beams of all threads together


class BranchAndBound(Method):
    """On the whole grid. It alone can write a proof that a fill is the best."""

    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher

    def steps(self, best: Incumbent) -> Iterator[int]:
        searcher, network, other_work = self.searcher, self.searcher.network, 0
        if not network.proves:
            searcher.use_symmetry(network.givens)
        while True:
            searcher.aim(best.score + 1)
            if (outcome := searcher.run()) == EXHAUSTED:
                best.ceiling, best.exhausted = best.score, searcher
                return
            if outcome == FOUND:
                best.offer(searcher.take_fills()[0], searcher.ceiling)
            # Small grids are proved before any other method is set up.
            is_awaited = network.proves or searcher.state.work < 2 * SLICE
            least = MOST_SHARE if is_awaited else LEAST_SHARE
            self.share, work = exhaustive_share(searcher, other_work, least), searcher.take_work()
            other_work += int(work / self.share)
            yield work


def improving_fills(network: Network, run: Run) -> Iterator[U8]:
    """Ever better fills. When this ends without an exception, the last is the best."""
    base, threads = network.problem.base_score, usable_threads(run)
    values = site_values(network)
    best = Incumbent()
    if network.lexicon.has_scores:
        best.ceiling = _supply_bound(network) // network.lexicon.scale
        run.bound = base + best.ceiling
    if (first := next(first_fills(network, run), None)) is None:
        return
    yield first
    root = Searcher(network).optimise(values)
    best.ceiling = min(best.ceiling, root.ceiling)
    root.rewind(np.uint32(1) << first[0])
    root.settle(run.tick)
    best.offer(first[0], shown := root.ceiling)
    root.rewind(network.givens)

    provers: list[Method] = [BranchAndBound(root)]
    provers += [Clustering(network, values)] if network.is_on("clusters") else []
    provers += [Pricing(network, values)] if network.is_on("chains") else []
    memory = int(0.6 * limit if (limit := run.request.memory_limit) else USUAL_MEMORY) // threads
    first_thread, *others = (_improvers(network, values, n, memory) for n in range(threads))
    portfolios = [
        Portfolio(*provers, *first_thread),
        *(Portfolio(*each) for each in others if each),
    ]
    run.bound = base + best.ceiling
    for _ in race(portfolios, best, run):
        run.bound = base + best.ceiling
        if best.score > shown:
            shown = best.score
            yield best.fill[None]
        if best.exhausted:
            return write_proof(best.exhausted, run)
        if best.score >= best.ceiling and not network.proves:
            return


def _improvers(network: Network, values: Values, thread: int, memory: int) -> list[Method]:
    seed, kinds = network.run.seed + (thread << 32), {"patches": ExactRepair, "beam": BeamRepair}
    return [kind(network, values, seed, memory) for on, kind in kinds.items() if network.is_on(on)]


def _supply_bound(network: Network) -> int:
    """The score if each length's sites took that length's best words."""
    total = 0
    for group, demand in enumerate(np.diff(network.members_at).tolist()):
        words = network.lexicon.words_of(group)
        placed = np.minimum(np.cumsum(network.uses[words], dtype=np.int64), demand)
        total += int(network.lexicon.score[words] @ np.diff(placed, prepend=0))
    return total
