"""Running blocks on a cluster."""

import uuid
from collections.abc import Generator
from dataclasses import replace
from itertools import islice

from crossword_cp.benchmarking.cluster.worker import run_block
from crossword_cp.benchmarking.measure import Measured
from crossword_cp.benchmarking.plan import Block, Plan
from crossword_cp.model.words import Words
from crossword_cp.plumbing.dask import Cluster

TASKS_PER_THREAD = 3  # enough to keep every worker busy


def run_on_cluster(
    plan: Plan, blocks: list[Block], cluster: Cluster[Block]
) -> Generator[Measured | None, None, None]:
    """Yields the runs of each block as it ends, and None now and then."""
    runner, waiting = uuid.uuid4().hex, iter(blocks)
    versions = {name: backend.version for name, backend in plan.manifest.backends.items()}
    while True:
        room = max(0, TASKS_PER_THREAD * cluster.threads() - len(cluster.running))
        for block in islice(waiting, room):
            puzzle = plan.puzzles[block.instance]
            bare = replace(puzzle, words=Words((), {}))
            cluster.submit(block, run_block, puzzle.words, runner, block, bare, versions)
        if not cluster.running:
            return
        for _, measured in cluster.finished():
            yield from measured
        yield None
