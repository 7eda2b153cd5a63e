"""A whole suite, from its plan to a folder of checked records."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from crossword_cp.bench.cluster import blocks as cluster
from crossword_cp.bench.crosscheck import cross_check
from crossword_cp.bench.local import run_locally
from crossword_cp.bench.plan import Plan
from crossword_cp.bench.records import Record, Stored
from crossword_cp.bench.store import Store
from crossword_cp.running.execute import Listener
from crossword_cp.running.isolation.worker import WorkerPool


def run_suite(
    plan: Plan,
    folder: Path,
    listener: Listener,
    on_progress: Callable[[int], None],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Stored:
    """Makes the runs that the folder lacks. `on_progress` hears how many it has."""
    with ExitStack() as stack:
        if scheduler:
            client = stack.enter_context(closing(cluster.connect(scheduler)))
        else:
            pool = stack.enter_context(WorkerPool())
            pool.preload(plan.suite.backends, listener)
        store = stack.enter_context(Store(folder, plan.manifest))
        for note in store.notes:
            listener.on_note(note)
        records = store.stored.records
        blocks = plan.blocks({record.key for record in records})
        runs = (
            cluster.run_on_cluster(plan, blocks, client, listener)
            if scheduler
            else run_locally(plan, blocks, pool, jobs)
        )
        same_block: dict[tuple[str, int], list[Record]] = defaultdict(list)
        for measured in stack.enter_context(closing(runs)):
            if measured:
                record, host = measured
                same_block[record.instance, record.repeat].append(record)
                cross_check(
                    plan.manifest, same_block[record.instance, record.repeat]
                )  # provisional
                store.add(record, host)
            on_progress(len(records))
        cross_check(plan.manifest, records)
        store.rewrite()
        return store.stored
