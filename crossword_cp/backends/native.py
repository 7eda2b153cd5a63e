"""The compiled engine, as a backend."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from crossword_cp.backends.base import EVERY_RULE, Backend, Options
from crossword_cp.model.grid import Fill
from crossword_cp.plumbing.text import Note

if TYPE_CHECKING:
    from crossword_cp.design.solver import Designer

# Each turns off one part of the engine, so that its worth can be measured.
SWITCHES = (
    "restarts",
    "refutation",
    "supply",
    "symmetry",
    "regions",
    "chains",
    "patches",
    "clusters",
    "dual",
    "placing",
)


class Native(Backend):
    """The compiled engine."""

    supports = EVERY_RULE | {"best", "proofs", "events", "design"}
    options = {
        "branching": ("tally", "fewest-words"),
        **dict.fromkeys(SWITCHES, ("on", "off")),
        "beam": ("on", "off", "first"),
    }
    built_on = ("native",)
    in_process = True

    @classmethod
    def prepare(cls, options: Options, note: Note) -> None:
        """Compile the kernels that every run needs."""
        _compile("engine.solver", note)

    def build(self) -> None:
        """Index the words, after compiling any further kernels that this problem needs."""
        problem = self.problem
        if problem.rules.design:
            self.designer = self._designer()
            return
        from crossword_cp.engine.solver import network_of

        if problem.rules.require:
            self._compile_off_the_clock("engine.tasks.placing")
        self.network = network_of(problem, self.run)

    def _designer(self) -> "Designer":
        problem = self.problem
        if problem.rules.is_free_form:
            self._compile_off_the_clock("design.freeform.designer")
            from crossword_cp.design.freeform.designer import FreeForm

            return FreeForm(problem.puzzle, self.run)
        self._compile_off_the_clock("design.blocks_first")
        from crossword_cp.design.blocks_first import BlocksFirst

        return BlocksFirst(problem, self.run)

    def _compile_off_the_clock(self, module: str) -> None:
        with self.run.off_the_clock():
            _compile(module, self.run.note)

    def fills(self) -> Iterator[Fill]:
        """Return the engine's fills, or the designer's."""
        if self.problem.rules.design:
            return self.designer.designs()
        from crossword_cp.engine.solver import fills

        return fills(self.network, self.run)


def _compile(module: str, note: Note) -> None:
    """Import a module of this package, and compile the kernels that it brings along."""
    from crossword_cp.jit.kernels import compile_entries

    import_module(f"crossword_cp.{module}")
    compile_entries(note)
