"""The highest-scoring fill: neighbourhood search improves, and branch and bound proves."""

from collections.abc import Iterator

import numpy as np

from crossword_cp.engine.crew import Crew, report_effort, thread_pool
from crossword_cp.engine.first_fill import first_fill, has_turn
from crossword_cp.engine.neighbourhood import Improver
from crossword_cp.engine.network import Network
from crossword_cp.engine.searcher import SLICE, Searcher
from crossword_cp.engine.state import EXHAUSTED, FOUND, U8
from crossword_cp.model.run import Run

NO_TARGET = -(2**60)


def improving_fills(network: Network, run: Run) -> Iterator[U8]:
    """Ever better fills. When this ends without an exception, the last is the best."""
    run.bound = _supply_bound(network)
    first = first_fill(network, run)
    if first is None:
        return
    yield first
    fill = first[0]
    prover = _optimiser(network, run, 0)
    prover.rewind(np.uint32(1) << fill)
    while prover.run() != FOUND:
        run.tick()
    prover.take_fills()
    score = prover.state.ceiling
    run.bound = bound = _refute_high_targets(prover, score, run.bound, run)
    prover.rewind(network.givens)

    seeds = [run.request.seed + (number << 32) for number in range(run.request.threads)]
    improvers = [Improver(_optimiser(network, run, seed), seed, fill, score) for seed in seeds]
    with thread_pool(len(seeds)) as pool:
        crew: Crew[tuple[Improver, Searcher]] = Crew(pool)
        idle = improvers
        while score < bound:
            for improver in idle:
                # The prover takes its turns on the first improver's thread.
                if improver is improvers[0] and has_turn(prover, improver.searcher.state.work + 1):
                    prover.state.target = score + 1
                    crew.start((improver, prover), prover.run)
                else:
                    crew.start((improver, improver.searcher), improver.run)
            (improver, searcher), outcome = crew.next_finished()
            idle = [improver]
            report_effort(run, [searcher])
            if outcome == EXHAUSTED:
                break
            if outcome == FOUND:
                found = prover.take_fills()[0]
                if prover.state.ceiling > improver.best_score:
                    improver.fill = improver.best_fill = found
                    improver.score = improver.best_score = prover.state.ceiling
            if improver.best_score > score:
                score = improver.best_score
                yield improver.best_fill[None]
            if score < bound:
                run.tick()
    run.bound = score


def _optimiser(network: Network, run: Run, seed: int) -> Searcher:
    searcher = Searcher(network, seed, exhaustive=True)
    searcher.state.optimising, searcher.state.target = True, NO_TARGET
    searcher.state.blindness = 0.0
    searcher.settle_root(run.tick)
    return searcher


def _supply_bound(network: Network) -> int:
    """The score if each length's sites took that length's best words."""
    s, total = network.state, 0
    for group, demand in enumerate(np.diff(s.group_members).tolist()):
        words = network.lexicon.words_of(group)
        uses = np.diff(
            np.minimum(np.cumsum(network.uses[words], dtype=np.int64), demand), prepend=0
        )
        total += int(s.score[words] @ uses)
    return total


def _refute_high_targets(prover: Searcher, reached: int, bound: int, run: Run) -> int:
    """Lower the bound by bisection, as far as a short search can refute it."""
    unrefuted = reached
    while unrefuted < bound:
        prover.state.target = target = (unrefuted + bound + 1) // 2
        prover.rewind(prover.network.givens)
        if prover.run(2 * SLICE) == EXHAUSTED:
            run.bound = bound = target - 1
        else:
            unrefuted = target
            prover.take_fills()
        report_effort(run, [prover])
        run.tick()
    return bound
