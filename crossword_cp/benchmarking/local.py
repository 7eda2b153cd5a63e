"""Running blocks on this machine."""

from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from crossword_cp.benchmarking.measure import Measured, measure
from crossword_cp.benchmarking.plan import Block, Plan
from crossword_cp.running.isolation.worker import WorkerPool

WAKE_SECONDS = 0.5


def run_locally(
    plan: Plan, blocks: list[Block], pool: WorkerPool, jobs: int
) -> Generator[Measured | None, None, None]:
    """Yields each run as it ends, and None now and then."""
    waiting = ((block, spec) for block in blocks for spec in block.backends)
    running: set[Future[Measured]] = set()
    with ThreadPoolExecutor(jobs) as threads:
        try:
            while True:
                # Only now, so that saving a record never competes with a run for the processor.
                for block, spec in islice(waiting, jobs - len(running)):
                    puzzle = plan.puzzles[block.instance]
                    running.add(threads.submit(measure, pool, block, spec, puzzle))
                if not running:
                    return
                done, running = wait(running, WAKE_SECONDS, FIRST_COMPLETED)
                yield from (future.result() for future in done)
                yield None
        finally:
            pool.close()  # this ends the runs in progress, which the threads are waiting for
