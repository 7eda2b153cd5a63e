"""What Gecode and MiniZinc share: a model in a file, and solutions between rows of dashes."""

import re
import shutil
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from crossword_cp.backends.base import BASICS, Backend, MissingBackendError
from crossword_cp.backends.external.process import Process, abridged
from crossword_cp.encodings.table_model import TableModel
from crossword_cp.model.grid import Fill
from crossword_cp.model.run import OutOfTimeError, UnsupportedError

LARGEST_INTEGER = 2**31 - 2


class ZincBackend(Backend):
    supports = BASICS | {"best", "shared-substrings"}

    @abstractmethod
    def command(self, model: TableModel, folder: Path) -> list[str]:
        """Write the model into the folder, and give the arguments that solve it."""

    @abstractmethod
    def values(self, model: TableModel, solution: str) -> Iterable[int]:
        """Of the model's cells."""

    def fills(self) -> Iterator[Fill]:
        run = self.run
        with tempfile.TemporaryDirectory() as folder:
            with run.building():
                model = TableModel(self.problem, run.task == "best", run.seed)
                if model.is_hopeless or not model.cells:
                    arguments = []
                elif (
                    sum(max(map(abs, model.domains[v])) for v in model.objective) > LARGEST_INTEGER
                ):
                    raise UnsupportedError("the scores add up to more than its integers hold")
                else:
                    arguments = self.command(model, Path(folder))
            if arguments:
                with Process(arguments, folder, run) as process:
                    yield from self._read(model, process)
            elif not model.is_hopeless:
                yield self.problem.grid.rows

    def _read(self, model: TableModel, process: Process) -> Iterator[Fill]:
        run, rest, has_shown, last = self.run, b"", False, None
        for chunk in process.output():
            *solutions, rest = (rest + chunk).split(b"----------\n")
            for solution in solutions:
                if has_shown and run.task == "count":
                    run.unlisted += 1
                    continue
                has_shown, last = True, model.fill(self.values(model, solution.decode()))
                if run.task != "first":
                    yield last
        ending = rest.decode(errors="replace")
        effort = dict(re.findall(r"%%%mzn-stat: (nodes|failures)=(\d+)", ending))
        run.nodes, run.failures = (int(effort.get(key, 0)) for key in ("nodes", "failures"))
        if last and run.task == "first":
            yield last
        elif not re.search(r"(?m)^(==========|=====UNSATISFIABLE=====)$", ending):
            exit_code, errors = process.ending()
            if exit_code == 0 and "=====ERROR" not in ending:
                raise OutOfTimeError  # it gave up
            raise RuntimeError(f"the solver exited with {exit_code}: {abridged(errors + ending)}")


@cache
def printed_by(package: str, *command: str) -> str:
    """What the program says about itself. Raises MissingBackendError if it is not there."""
    if not shutil.which(command[0]):
        advice = f"on Debian or Ubuntu, `apt install {package}`"
        raise MissingBackendError(f"{command[0]} is not installed; {advice}")
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return (done.stdout or done.stderr).decode(errors="replace")
