"""`native` in portions, as a backend, so that limits, checking and output work as ever."""

import contextlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar

from crossword_cp.backends.base import Backend, built
from crossword_cp.backends.native import Native
from crossword_cp.long_search.checkpoint import Checkpoint, Progress, inputs_digest
from crossword_cp.long_search.workers import Cluster, Here
from crossword_cp.model.grid import Fill
from crossword_cp.model.run import OutOfTimeError, Request, Run
from crossword_cp.plumbing.wording import counted

SAVE_SECONDS = 1.5
FIRST_FILL_SECONDS = 1.0


def long_search(folder: Path | None, scheduler: str | None) -> type[Backend]:
    return type("LongSearch", (LongSearch,), {"folder": folder, "scheduler": scheduler})


class LongSearch(Native):
    supports = Native.supports - {"first", "best", "proofs"}
    folder: ClassVar[Path | None]
    scheduler: ClassVar[str | None]

    def build(self) -> None:
        """Whoever searches the pieces builds the index."""

    def fills(self) -> Iterator[Fill]:
        run, checkpoint, progress = self.run, None, Progress("")
        with ExitStack() as stack:
            if self.folder:
                inputs = inputs_digest(self.problem, run.task)
                checkpoint = stack.enter_context(Checkpoint(self.folder, inputs))
                progress = checkpoint.progress
                if checkpoint.is_resumed:
                    run.note(f"resuming, with {counted(progress.count, 'fill')} so far")
                yield from checkpoint.stored_fills()
            if run.task == "count":
                progress.fill = progress.fill or self._first_fill(progress)
                run.unlisted = max(0, progress.count - 1)
                yield from [progress.fill] if progress.fill else []
            workers = (
                Cluster(self.problem, run, self.scheduler)
                if self.scheduler
                else Here(self.problem, run)
            )
            stack.callback(workers.close)
            yield from self._search(workers, progress, checkpoint)

    def _first_fill(self, progress: Progress) -> Fill | None:
        """On a large grid the exhaustive search could take hours over that."""
        seconds = min(FIRST_FILL_SECONDS, self.run.time_left())
        run = Run(
            Request(time_limit=seconds, seed=self.run.seed), self.run.options, cache=self.run.cache
        )
        with contextlib.suppress(OutOfTimeError):
            for fill in built(Native, self.problem, run).fills() if progress.left else ():
                return tuple(fill)
            progress.left = []
        return None

    def _search(
        self, workers: Here | Cluster, progress: Progress, checkpoint: Checkpoint | None
    ) -> Iterator[Fill]:
        run, saved_at = self.run, self.run.elapsed()
        while progress.left:
            run.tick()
            for given, portion in workers.advance(progress.left, has_fill=bool(progress.fill)):
                done = set(map(id, given))
                progress.left = [p for p in progress.left if id(p) not in done] + portion.left
                progress.count += portion.found
                fills = portion.fills
                if run.task == "count":
                    fills = [] if progress.fill else fills[:1]
                    progress.fill = progress.fill or next(iter(fills), None)
                    run.unlisted = max(0, progress.count - 1)
                elif checkpoint:
                    checkpoint.add_fills(fills)
                is_last = not progress.left or run.time_left() < 0
                if checkpoint and (is_last or run.elapsed() > saved_at + SAVE_SECONDS):
                    checkpoint.save()
                    saved_at = run.elapsed()
                run.nodes, run.failures = run.nodes + portion.nodes, run.failures + portion.failures
                run.share_done = max(0.0, 1 - sum(piece.share for piece in progress.left))
                yield from fills
        if checkpoint:
            checkpoint.save()
