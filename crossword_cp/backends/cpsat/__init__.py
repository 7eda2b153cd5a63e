"""OR-Tools CP-SAT."""

from collections.abc import Iterator
from importlib import import_module

from crossword_cp.backends.base import BASICS, Backend, Note, Options
from crossword_cp.model.grid import Fill


class CpSat(Backend):
    """OR-Tools CP-SAT."""

    supports = BASICS | {"best", "shared-substrings"}
    options = {"encoding": ("booleans", "table")}
    package = "ortools"

    @classmethod
    def prepare(cls, options: Options, note: Note) -> None:
        import_module("crossword_cp.backends.cpsat.search")

    def build(self) -> None:
        from crossword_cp.backends.cpsat.search import Search

        self.search = Search(self.problem, self.run)

    def fills(self) -> Iterator[Fill]:
        return self.search.fills()
