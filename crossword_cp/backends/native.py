"""The compiled engine, as a backend."""

from collections.abc import Iterator
from importlib import import_module

from crossword_cp.backends.base import EVERY_RULE, Backend, Options
from crossword_cp.model.grid import Fill
from crossword_cp.plumbing.text import Note


class Native(Backend):
    """The compiled engine."""

    supports = EVERY_RULE | {"best", "proofs", "events", "design"}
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
        from crossword_cp.engine import solver

        if self.problem.rules.design:
            with self.run.off_the_clock():
                from crossword_cp.design.solver import Brief, designs

                solver.prepare(self.run.note)
            self._fills = designs(Brief(self.problem, self.run))
        else:
            self._fills = solver.fills(solver.network_of(self.problem, self.run), self.run)

    def fills(self) -> Iterator[Fill]:
        return self._fills
