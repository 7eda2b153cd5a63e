"""The quickest way to an answer, start-up included."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from crossword_cp.backends.base import Backend
from crossword_cp.backends.registry import backend_class
from crossword_cp.model.grid import Fill
from crossword_cp.model.run import Run

SMALL_LIST = 2_000
# Sites looked at by `forward` in about the time that `native` takes to load. Counting these and
# not seconds makes the choice, and so the fill, the same on every run.
TRIAL_EFFORT = 600_000
NODE_EFFORT = 20


class _TooHardError(Exception):
    pass


@dataclass
class _Trial(Run):
    max_nodes: int = 0

    def tick(self) -> None:
        if self.nodes > self.max_nodes or self.time_left() < 0:
            raise _TooHardError


class Auto(Backend):
    def build(self) -> None:
        """Whoever is chosen builds when `fills` gets to it."""

    def fills(self) -> Iterator[Fill]:
        run = self.run
        if run.request.task != "best" and len(self.puzzle.words.listed) <= SMALL_LIST:
            run.answered_by = "forward"
            try:
                return iter(self._try_forward())
            except _TooHardError:
                run.tick()
        run.answered_by = "native"
        with run.off_the_clock():
            native = backend_class("native")
            native.prepare(run.note)
        return self._built(native, run).fills()

    def _try_forward(self) -> list[Fill]:
        request = self.run.request
        trial = _Trial(request, max_nodes=TRIAL_EFFORT // (len(self.puzzle.sites) + NODE_EFFORT))
        wanted = 1 if request.task == "first" else request.max_fills
        fills = list(islice(self._built(backend_class("forward"), trial).fills(), wanted))
        self.run.nodes, self.run.failures = trial.nodes, trial.failures
        return fills

    def _built(self, kind: type[Backend], run: Run) -> Backend:
        started = self.run.elapsed()
        try:
            return kind(self.puzzle, run, {})
        finally:
            self.run.build_seconds += self.run.elapsed() - started
