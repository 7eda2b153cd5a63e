"""Any solver that the installed MiniZinc has."""

import json
import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any

from crossword_cp.backends.base import MissingBackendError, Options
from crossword_cp.backends.zinc import ZincBackend, printed_by
from crossword_cp.encodings.minizinc import model_lines
from crossword_cp.encodings.table_model import TableModel, names
from crossword_cp.model.run import UnsupportedError


def _solver(name: str) -> dict[str, Any]:
    """MiniZinc's description of the solver with this name, identifier or tag."""
    listed = json.loads(printed_by("minizinc", "minizinc", "--solvers-json"))
    # Those that need a library which it could not find have no version.
    usable = [solver for solver in listed if not solver["version"].startswith("<")]
    for tags_count in (False, True):
        for solver in usable:
            spellings = [solver["id"], solver["id"].rpartition(".")[2], solver["name"].lower()]
            if name.lower() in spellings + solver.get("tags", []) * tags_count:
                return dict(solver)
    offer = ", ".join(solver["id"].rpartition(".")[2] for solver in usable)
    raise MissingBackendError(f"MiniZinc has no solver {name!r}; it has {offer or 'none'}")


class MiniZinc(ZincBackend):
    """Any solver of MiniZinc's, Gecode by default."""

    options = {"solver": ()}

    @classmethod
    def settle_options(cls, given: Options) -> Options:
        options = {"solver": "gecode", **super().settle_options(given)}
        _solver(options["solver"])
        return options

    @classmethod
    def version(cls, options: Options) -> str:
        solver = _solver(options["solver"])
        found = re.search(r"version (\d[\w.]*)", printed_by("minizinc", "minizinc", "--version"))
        return f"{solver['name']} {solver['version']} under MiniZinc {found[1] if found else '?'}"

    def command(self, model: TableModel, folder: Path) -> list[str]:
        run, solver = self.run, _solver(self.run.options["solver"])
        known, wants_one = solver.get("stdFlags", []), run.task in ("first", "best")
        if not wants_one and "-a" not in known:
            raise UnsupportedError(f"{solver['name']} cannot list all solutions")
        is_gecode = solver["id"] == "org.gecode.gecode"
        lines = model_lines(model, restarts=wants_one and is_gecode)
        # Numbers are printed in place of the rows, since a letter may be a dash.
        kept = takewhile("output [".__ne__, lines)
        output = f"output [show([{', '.join(names(model.cells))}])];"
        (folder / "model.mzn").write_text("\n".join([*kept, output]), "utf-8")
        flags = {"-r": [str(run.seed)], "-p": [str(run.threads)], "-s": []}
        flags |= {"-a": []} if run.task != "first" else {}
        flags |= {"-f": []} if wants_one and not is_gecode else {}  # one that learns knows better
        given = [
            part for flag, values in flags.items() if flag in known for part in (flag, *values)
        ]
        return ["minizinc", "--solver", solver["id"], "--non-unique", *given, "model.mzn"]

    def values(self, model: TableModel, solution: str) -> Iterable[int]:
        return map(int, re.findall(r"(?m)^\[(.*)\]$", solution)[-1].split(","))
