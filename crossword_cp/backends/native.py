"""The compiled engine, as a backend."""

from collections.abc import Iterator
from importlib import import_module

from crossword_cp.backends.base import EVERY_RULE, Backend, Options
from crossword_cp.model.grid import Fill
from crossword_cp.plumbing.text import Note


class Native(Backend):
    """The compiled engine."""

    supports = EVERY_RULE | {"best", "proofs", "events"}
    options = {
        "branching": ("tally", "fewest-words"),
        **dict.fromkeys(["restarts", "refutation", "supply", "symmetry", "regions"], ("on", "off")),
        **dict.fromkeys(["chains", "beam", "patches", "clusters", "dual", "tails"], ("on", "off")),
    }
    built_on = ("native",)
    in_process = True

    @classmethod
    def prepare(cls, options: Options, note: Note) -> None:
        import_module("crossword_cp.engine.solver").prepare(note)

    def build(self) -> None:
        from crossword_cp.engine.solver import network_of

        self.network = network_of(self.problem, self.run)

    def fills(self) -> Iterator[Fill]:
        from crossword_cp.engine.solver import fills

        return fills(self.network, self.run)
