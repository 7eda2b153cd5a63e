"""Finding one fill, or proving that there is none."""

from collections.abc import Iterator

from crossword_cp.engine.jit.parts import U8
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED, FOUND
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.search.threads import Threads, report_effort, thread_pool, usable_threads
from crossword_cp.engine.tasks.proving import write_proof
from crossword_cp.model.run import Run

HEAD_START = 20 * SLICE  # most fills are found before the prover is even made


class Racer:
    """A restarting search, to find a fill, taking turns with an exhaustive one, to refute."""

    def __init__(self, network: Network, seed: int, *, proves: bool) -> None:
        self.diver = self.last = Searcher(network, seed, exhaustive=False)
        self.prover: Searcher | None = None
        self.proves = proves

    def run(self) -> int:
        dived = self.diver.state.work
        if self.proves and self.prover is None and dived > HEAD_START:
            self.prover = Searcher(self.diver.network, 0, exhaustive=True)
        self.last = self.diver
        if self.prover and has_turn(self.prover, dived):
            self.last = self.prover
        return self.last.run()


def has_turn(prover: Searcher, rival_work: int) -> bool:
    """Most of the work goes to a proof whose end is in sight, and a sliver to any other."""
    work = prover.state.work
    in_sight = work < prover.share_done() * 10 * (work + rival_work)
    return work < rival_work * (4 if in_sight else 0.05)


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
