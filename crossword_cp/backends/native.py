"""The compiled engine, as a backend."""

from collections.abc import Callable, Iterator

from crossword_cp.backends.base import Backend
from crossword_cp.engine import machine_code
from crossword_cp.engine.all_fills import all_fills
from crossword_cp.engine.best_fill import improving_fills
from crossword_cp.engine.first_fill import first_fill
from crossword_cp.engine.lexicon import Lexicon
from crossword_cp.engine.network import Network
from crossword_cp.engine.state import U8
from crossword_cp.model.grid import Fill


class Native(Backend):
    @staticmethod
    def prepare(announce: Callable[[str], None]) -> None:
        machine_code.prepare(announce)

    def build(self) -> None:
        # A cache that outlives the run holds the index of a puzzle of which this one is a part.
        lexicon = self.run.cache.get(Lexicon)
        if lexicon is None or not lexicon.group_of.keys() >= set(self.puzzle.lengths):
            lexicon = Lexicon(self.puzzle.words, self.puzzle.lengths, self.run.tick)
            self.run.cache[Lexicon] = lexicon
        self.network = Network(self.puzzle, lexicon)

    def fills(self) -> Iterator[Fill]:
        if not self.network.starved:
            for batch in self._batches():
                yield from self.network.decode(batch)

    def _batches(self) -> Iterator[U8]:
        task = self.run.request.task
        if task == "best":
            yield from improving_fills(self.network, self.run)
        elif task == "first":
            if (fill := first_fill(self.network, self.run)) is not None:
                yield fill
        else:
            yield from all_fills(self.network, self.run, listing=task == "all")
