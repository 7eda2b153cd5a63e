"""Finding one fill, or proving that there is none."""

from collections.abc import Iterator

from crossword_cp.engine.jit.parts import U8
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED, FOUND
from crossword_cp.engine.propagators.weights import fade_weights
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.threads import Threads, report_effort, thread_pool, usable_threads
from crossword_cp.engine.tasks.proving import write_proof
from crossword_cp.model.run import Run

SLIVER, MOST_TURNS = 0.05, 4  # a prover's work, over that of its rivals
OPEN_SHARE = 0.3  # of the sites, at the diver's best; the two then work equally hard
PATIENCE = 100 * SLICE  # but not before the diver has had this long
ADVICE = 400  # failures for each slice of the prover's, weighed as the diver's have been
HEAD_START = 20 * SLICE  # most fills are found before the prover is even made


class Racer:
    """A restarting search, to find a fill, taking turns with an exhaustive one, to refute."""

    def __init__(self, network: Network, seed: int, *, proves: bool) -> None:
        self.diver = self.last = Searcher(network, seed, exhaustive=False)
        self.prover: Searcher | None = None
        self.proves, self.most_placed = proves, 0.0

    def run(self) -> int:
        dived = self.diver.state.work
        if self.proves and self.prover is None and dived > HEAD_START:
            self.prover = refuter(self.diver)
        self.last = self.diver
        if self.prover and has_turn(self.prover, dived, self._doubt()):
            self.last = self.prover
            # On its own, it can stay for ever in a region that is hard but not the hardest.
            weights = self.diver.state.weights.of_site
            self.prover.state.weights.of_site += ADVICE * weights / weights.sum()
        return self.last.run()

    def _doubt(self) -> float:
        """The prover's due, which grows for as long as the diver gets nowhere near a fill."""
        s = self.diver.state
        self.most_placed = max(self.most_placed, s.stock.placed.sum() / s.network.sites)
        due = ((1 - self.most_placed) / OPEN_SHARE) ** 4
        return max(SLIVER, min(due, s.work / PATIENCE, MOST_TURNS))


def refuter(diver: Searcher) -> Searcher:
    """An exhaustive search that starts where the diver has been failing."""
    searcher = Searcher(diver.network, 0, exhaustive=True)
    s = searcher.state
    s.weights.of_site[:], s.weights.lead = diver.state.weights.of_site, True
    s.restarts.is_on = diver.state.restarts.is_on
    fade_weights(s)
    return searcher


def has_turn(prover: Searcher, rival_work: int, least: float) -> bool:
    """A proof gets ever more of the work once its end is in sight."""
    work = prover.state.work
    nearness = prover.share_done() * (work + rival_work) / max(1, work)  # time so far, over its own
    return work < rival_work * max(least, 40 * nearness * (nearness > 0.1))


def first_fill(network: Network, run: Run) -> U8 | None:
    """Each thread races with a seed of its own."""
    with thread_pool(usable_threads(run)) as pool:
        threads: Threads[Racer] = Threads(pool)
        for number in range(usable_threads(run)):
            racer = Racer(network, run.seed + (number << 32), proves=number == 0)
            threads.start(racer, racer.run)
        while True:
            racer, outcome = threads.next_finished()
            report_effort(run, [racer.last])
            if outcome == FOUND:
                return racer.last.take_fills()
            if outcome == EXHAUSTED:
                write_proof(racer.last, run)
                return None
            run.tick()
            threads.start(racer, racer.run)


def first_fills(network: Network, run: Run) -> Iterator[U8]:
    if (fill := first_fill(network, run)) is not None:
        yield fill
