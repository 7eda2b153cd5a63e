"""`native` in portions, as a backend, so that limits, checking and output work as ever."""

import contextlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from crossword_cp.backends.base import built
from crossword_cp.backends.native import Native
from crossword_cp.engine.search.pieces import Piece
from crossword_cp.long_search.checkpoint import Checkpoint, Progress, inputs_digest
from crossword_cp.long_search.workers import LONG_SECONDS, Elsewhere, Here, Job
from crossword_cp.model.grid import Fill
from crossword_cp.model.run import OutOfTimeError, Request, Run
from crossword_cp.plumbing.dask import Cluster
from crossword_cp.plumbing.wording import counted

SAVE_SECONDS = 1.5
SAVING_SHARE = 0.05  # of the time, at most
FIRST_FILL_SECONDS = 1.0


class LongSearch(Native):
    supports = Native.supports - {"first", "best", "proofs", "differ", "design"}

    def build(self) -> None:
        """Whoever searches the pieces builds the index."""

    def fills(self) -> Iterator[Fill]:
        run, request, checkpoint, progress = self.run, self.run.request, None, Progress()
        with ExitStack() as stack:
            if request.checkpoint:
                inputs = inputs_digest(self.problem, run.task)
                checkpoint = stack.enter_context(Checkpoint(Path(request.checkpoint), inputs))
                progress = checkpoint.progress
                if checkpoint.is_resumed:
                    run.note(f"resuming, with {counted(progress.root.fills, 'fill')} so far")
                yield from checkpoint.stored_fills()
            guide = progress.fill or self._first_fill(progress)
            if run.task == "count":
                progress.fill, run.unlisted = guide, max(0, progress.root.fills - 1)
                yield from [guide] if guide else []
            job = Job.of(self.problem, run, guide)
            workers: Here | Elsewhere
            if request.scheduler:
                cluster = Cluster[list[Piece]](request.scheduler, run.note, run.tick)
                workers = Elsewhere(job, progress.left, stack.enter_context(cluster))
            else:
                workers = Here(job, progress.left)
            yield from self._search(workers, progress, checkpoint)

    def _first_fill(self, progress: Progress) -> Fill | None:
        """On a large grid the exhaustive search could take hours over that."""
        request = Request(time_limit=min(FIRST_FILL_SECONDS, self.run.time_left()))
        run = Run(request, self.run.options)
        with contextlib.suppress(OutOfTimeError):
            for fill in built(Native, self.problem, run).fills() if progress.left else ():
                return tuple(fill)
            progress.left.clear()
        return None

    def _search(
        self, workers: Here | Elsewhere, progress: Progress, checkpoint: Checkpoint | None
    ) -> Iterator[Fill]:
        run, next_save = self.run, 0.0
        while progress.left:
            run.tick()
            for fills, nodes, failures in workers.advance(min(LONG_SECONDS, run.time_left())):
                if run.task == "count":
                    fills = [] if progress.fill else fills[:1]
                    progress.fill = progress.fill or next(iter(fills), None)
                    run.unlisted = max(0, progress.root.fills - 1)
                elif checkpoint:
                    checkpoint.add_fills(fills)
                started = run.elapsed()
                if checkpoint and (started > next_save or run.time_left() < SAVE_SECONDS):
                    checkpoint.save()
                    next_save = started + max(
                        SAVE_SECONDS, (run.elapsed() - started) / SAVING_SHARE
                    )
                run.nodes, run.failures = run.nodes + nodes, run.failures + failures
                run.share_done = max(0.0, 1 - sum(piece.share for piece in progress.left))
                yield from fills
        if checkpoint:
            checkpoint.save()
