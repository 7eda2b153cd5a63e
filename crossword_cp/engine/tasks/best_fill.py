"""The highest-scoring fill. The beam and annealing improve it, and branch and bound proves it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from crossword_cp.engine.jit.parts import U8
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import PAUSED
from crossword_cp.engine.propagators.values import site_values
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.threads import Threads, report_effort, thread_pool, usable_threads
from crossword_cp.engine.tasks.annealing import Annealer
from crossword_cp.engine.tasks.beaming import Beamer
from crossword_cp.engine.tasks.bounding import Bounder
from crossword_cp.engine.tasks.first_fill import MOST_TURNS, SLIVER, first_fill, has_turn
from crossword_cp.engine.tasks.incumbent import Incumbent, optimiser
from crossword_cp.engine.tasks.prover import Prover
from crossword_cp.engine.tasks.proving import write_proof
from crossword_cp.model.run import Run

USUAL_MEMORY = 600 << 20  # for the beams of all threads together
QUICK_TRY = 2 * SLICE  # small grids are proved before any other method is set up
BOUNDING_SHARE = 0.12
# The improvers' turns while none is getting anywhere, and those shared out by their recent gains.
ANNEALING_TURNS, BEAM_TURNS, EARNED_TURNS = 1, 5, 6


class Method(Protocol):
    @property
    def work(self) -> int: ...

    def improve(self, best: Incumbent) -> Iterator[None]: ...


class Team:
    """The methods that take turns on one thread. Whichever has been improving gets the time."""

    def __init__(self, make: Callable[[int], Searcher], run: Run, number: int, memory: int) -> None:
        self.make, self.seed, self.memory = make, run.seed + (number << 32), memory
        self.best = Incumbent()
        self.prover = None if number else Prover(make(0))
        self.bounder = None if number else Bounder(make(0), run)
        self._steps: dict[Method, Iterator[None]] = {}
        self._turns: dict[Method, int] = {}
        self._used: dict[Method, float] = defaultdict(float)  # work, divided by turns
        self._gains: list[tuple[int, Method, int]] = []  # when, by whom and how much

    def run(self) -> int:
        method, score = self._next(), self.best.score
        steps, work = self._steps.setdefault(method, method.improve(self.best)), method.work
        while method.work < work + SLICE and self.best.score == score and not self.is_done:
            next(steps)
        if method in self._turns:
            now = sum(each.work for each in self._turns)
            self._gains += [(now, method, self.best.score - score)] * (self.best.score > score)
            self._gains = [gain for gain in self._gains if gain[0] > now / 3]
            own = sum(gain for _, who, gain in self._gains if who is method)
            earned = own and EARNED_TURNS * own / sum(gain for _, _, gain in self._gains)
            self._used[method] += (method.work - work) / (self._turns[method] + earned)
        return PAUSED

    @property
    def is_done(self) -> bool:
        return bool(self.prover and self.prover.is_done)

    def _next(self) -> Method:
        others, prover, bounder = sum(each.work for each in self._turns), self.prover, self.bounder
        # Whoever asks for a proof is waiting for the prover.
        least = MOST_TURNS if prover and prover.searcher.network.proves else SLIVER
        if prover and (prover.work < QUICK_TRY or has_turn(prover.searcher, others, least)):
            return prover
        if bounder and bounder.work < BOUNDING_SHARE * (others - 20 * SLICE):
            return bounder
        if not self._turns:
            searcher = self.make(self.seed)
            self._turns[Annealer(searcher, self.seed)] = ANNEALING_TURNS
            if searcher.network.is_on("beam"):
                self._turns[Beamer(self.make(self.seed), self.seed, self.memory)] = BEAM_TURNS
        return min(self._turns, key=self._used.__getitem__)

    def searchers(self) -> list[Searcher]:
        return [m.searcher for m in self._steps if isinstance(m, Annealer | Beamer | Prover)]


def improving_fills(network: Network, run: Run) -> Iterator[U8]:
    """Ever better fills. When this ends without an exception, the last is the best."""
    base, size = network.problem.base_score, usable_threads(run)
    values = None if network.lexicon.has_scores else site_values(network)
    if values is None:
        run.bound = base + _supply_bound(network) // network.lexicon.scale
    first = first_fill(network, run)
    if first is None:
        return
    yield first

    def make(seed: int) -> Searcher:
        return optimiser(network, seed, lambda: None, values)

    scorer = optimiser(network, 0, run.tick, values)
    scorer.rewind(np.uint32(1) << first[0])
    scorer.settle_root(run.tick)
    best = Incumbent(first[0], scorer.state.bound.ceiling)
    memory = (
        int(0.6 * run.request.memory_limit if run.request.memory_limit else USUAL_MEMORY) // size
    )
    idle = [Team(make, run, number, memory) for number in range(size)]
    prover, bounder = idle[0].prover, idle[0].bounder
    assert prover and bounder
    with thread_pool(size) as pool:
        threads: Threads[Team] = Threads(pool)
        while True:
            run.bound = min(base + bounder.ceiling, 2**62 if run.bound is None else run.bound)
            if base + best.score >= run.bound and not network.proves:
                return
            run.tick()
            for team in idle:
                team.best.offer(best.fill, best.score)
                threads.start(team, team.run)
            team, _ = threads.next_finished()
            idle = [team]
            report_effort(run, team.searchers())
            if team.best.score > best.score:
                best.offer(team.best.fill, team.best.score)
                yield best.fill[None]
            if team.is_done:
                return write_proof(prover.searcher, run)


def _supply_bound(network: Network) -> int:
    """The score if each length's sites took that length's best words."""
    total = 0
    for group, demand in enumerate(np.diff(network.members_at).tolist()):
        words = network.lexicon.words_of(group)
        placed = np.minimum(np.cumsum(network.uses[words], dtype=np.int64), demand)
        total += int(network.lexicon.score[words] @ np.diff(placed, prepend=0))
    return total
