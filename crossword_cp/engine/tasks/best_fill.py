"""The highest-scoring fill: neighbourhood search improves, and branch and bound proves."""

from collections.abc import Iterator

import numpy as np

from crossword_cp.engine.jit.parts import U8
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED, FOUND
from crossword_cp.engine.propagators.values import letter_values
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.threads import Threads, report_effort, thread_pool, usable_threads
from crossword_cp.engine.tasks.annealing import Improver
from crossword_cp.engine.tasks.first_fill import first_fill, has_turn
from crossword_cp.model.run import Run

NO_TARGET = -(2**50)


def improving_fills(network: Network, run: Run) -> Iterator[U8]:
    """Ever better fills. When this ends without an exception, the last is the best."""
    base = network.problem.base_score
    if network.problem.letter_values is None:
        run.bound = base + _supply_bound(network)
    first = first_fill(network, run)
    if first is None:
        return
    yield first
    fill = first[0]
    prover = _optimiser(network, run, 0)
    ceiling = prover.state.bound.ceiling
    prover.rewind(np.uint32(1) << fill)
    while prover.run() != FOUND:
        run.tick()
    prover.take_fills()
    score = prover.state.bound.ceiling
    bound = ceiling if run.bound is None else run.bound - base
    run.bound = base + (bound := _refute_high_targets(prover, score, bound, run))
    prover.rewind(network.givens)

    seeds = [run.request.seed + (number << 32) for number in range(usable_threads(run))]
    improvers = [Improver(_optimiser(network, run, seed), seed, fill, score) for seed in seeds]
    with thread_pool(len(seeds)) as pool:
        threads: Threads[tuple[Improver, Searcher]] = Threads(pool)
        idle = improvers
        while score < bound:
            for improver in idle:
                # The prover takes its turns on the first improver's thread.
                if improver is improvers[0] and has_turn(prover, improver.searcher.state.work + 1):
                    prover.state.bound.target = score + 1
                    threads.start((improver, prover), prover.run)
                else:
                    threads.start((improver, improver.searcher), improver.run)
            (improver, searcher), outcome = threads.next_finished()
            idle = [improver]
            report_effort(run, [searcher])
            if outcome == EXHAUSTED:
                break
            if outcome == FOUND:
                found = prover.take_fills()[0]
                if prover.state.bound.ceiling > improver.best_score:
                    improver.fill = improver.best_fill = found
                    improver.score = improver.best_score = prover.state.bound.ceiling
            if improver.best_score > score:
                score = improver.best_score
                yield improver.best_fill[None]
            if score < bound:
                run.tick()
    run.bound = base + score


def _optimiser(network: Network, run: Run, seed: int) -> Searcher:
    searcher = Searcher(network, seed, exhaustive=True)
    s = searcher.state
    s.bound.target, s.branching.score_damping = NO_TARGET, 0.0
    if network.problem.letter_values is None:
        s.bound.is_on = True
    else:
        s.values = letter_values(network)
    searcher.settle_root(run.tick)
    return searcher


def _supply_bound(network: Network) -> int:
    """The score if each length's sites took that length's best words."""
    total = 0
    for group, demand in enumerate(np.diff(network.members_at).tolist()):
        words = network.lexicon.words_of(group)
        uses = np.diff(
            np.minimum(np.cumsum(network.uses[words], dtype=np.int64), demand), prepend=0
        )
        total += int(network.lexicon.score[words] @ uses)
    return total


def _refute_high_targets(prover: Searcher, reached: int, bound: int, run: Run) -> int:
    """Lower the bound by bisection, as far as a short search can refute it."""
    unrefuted = reached
    while unrefuted < bound:
        prover.state.bound.target = target = (unrefuted + bound + 1) // 2
        prover.rewind(prover.network.givens)
        if prover.run(2 * SLICE) == EXHAUSTED:
            bound = target - 1
        else:
            unrefuted = target
            prover.take_fills()
        report_effort(run, [prover])
        run.tick()
    return bound
