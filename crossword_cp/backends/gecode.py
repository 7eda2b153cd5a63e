"""Gecode, given FlatZinc directly."""

import re
from collections.abc import Iterable
from pathlib import Path

from crossword_cp.backends.base import Options
from crossword_cp.backends.zinc import ZincBackend, printed_by
from crossword_cp.encodings.flatzinc import flatzinc_lines
from crossword_cp.encodings.table_model import TableModel

# Without `-nogoods`, with which Gecode 6.2 restarts for ever on some puzzles that have no fill.
RESTARTS = ["-restart", "luby", "-restart-scale", "100", "-decay", "0.99"]
# No optimum of a larger grid is ever proved, so there Gecode's own neighbourhood search is used.
MOST_CELLS_PROVED = 100
CELLS_RELAXED = 0.45


class Gecode(ZincBackend):
    """Gecode, given FlatZinc directly."""

    @classmethod
    def settle_options(cls, given: Options) -> Options:
        cls.version({})
        return super().settle_options(given)

    @classmethod
    def version(cls, options: Options) -> str:
        found = re.search(r"Version: (\S+)", printed_by("flatzinc", "fzn-gecode", "-help"))
        return f"Gecode {found[1] if found else 'of unknown version'}"

    def command(self, model: TableModel, folder: Path) -> list[str]:
        run, problem = self.run, self.problem
        has_choice = sum(map(len, problem.tables)) > 10 * len(problem.sites)
        is_large = (
            has_choice and sum(not given for given in problem.cells.values()) > MOST_CELLS_PROVED
        )
        lines = flatzinc_lines(model, kept_percent=round(100 * (1 - CELLS_RELAXED)) * is_large)
        (folder / "model.fzn").write_text("\n".join(lines))

        # With restarts, a list would have fills twice.
        flags = ["-a"] * (run.task != "first") + RESTARTS * (
            run.task == "first" or (run.task == "best" and is_large)
        )
        return [
            "fzn-gecode",
            "-s",
            "-r",
            str(run.seed),
            "-p",
            str(run.threads),
            *flags,
            "model.fzn",
        ]

    def values(self, model: TableModel, solution: str) -> Iterable[int]:
        return map(int, solution.rpartition("[")[2].partition("]")[0].split(","))
