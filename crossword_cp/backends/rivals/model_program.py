"""Any program that reads one of the encodings, and answers in that encoding's protocol."""

import math
import tempfile
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from crossword_cp.backends.external.process import Process, abridged
from crossword_cp.backends.rivals.rival import OFF, Attempt, Rival, Search
from crossword_cp.encodings.base import Answer, Encoding
from crossword_cp.model.run import WALL_PER_CPU_SECOND, ProgramError, UnsupportedError

FINE_EXITS = (0, 10, 20, 30)  # SAT solvers give their verdict by the last three
LAST_WORDS_SHARE, LAST_WORDS_SECONDS = 0.1, 1.0  # of the limit, to print the best fill so far


class ModelProgram(Rival):
    options: ClassVar[Mapping[str, Sequence[str]]] = {"stages": OFF, "patches": OFF}
    rehearses = False
    largest_total = math.inf  # of the scores, that its integers hold

    @abstractmethod
    def encoding(self, attempt: Attempt) -> Encoding: ...

    @abstractmethod
    def arguments(self, attempt: Attempt, model: Path) -> list[str]: ...

    def is_exact(self, encoding: Encoding) -> bool:
        """Whether what it calls optimal is so."""
        return True

    def seconds_for(self, attempt: Attempt) -> float:
        """By the wall clock, which is all that solvers know."""
        is_cpu = self.run.request.clock == "cpu"
        return self._allowance(attempt) * (WALL_PER_CPU_SECOND if is_cpu else 1)

    def _allowance(self, attempt: Attempt) -> float:
        left = self.run.time_left()
        if attempt.task == "best":
            left -= min(LAST_WORDS_SECONDS, LAST_WORDS_SHARE * left)
        return min(left, attempt.seconds or math.inf)

    def search(self, attempt: Attempt) -> Search:
        with tempfile.TemporaryDirectory() as folder:
            with self.run.building():
                encoding = self.encoding(attempt)
                if encoding.largest_total > self.largest_total:
                    raise UnsupportedError("the scores add up to more than its integers hold")
                model = Path(folder, f"model.{encoding.suffix}")
                if needs_solver := attempt.problem.cells and not encoding.is_hopeless:
                    with model.open("w", encoding="utf-8") as file:
                        for line in encoding.write():
                            self.run.tick()
                            file.write(f"{line}\n")
            if not needs_solver:
                yield from [] if encoding.is_hopeless else [attempt.problem.grid.rows]
                return True
            arguments, seconds = self.arguments(attempt, model), self._allowance(attempt)
            with Process(arguments, folder, self.run, seconds) as process:
                return (yield from self._read(attempt, encoding, process))

    def _read(self, attempt: Attempt, encoding: Encoding, process: Process) -> Search:
        run, answer = self.run, Answer()
        seen: set[str] = set()  # a solver's own variables can make several solutions of one fill
        for solution in encoding.solutions(process.lines(), answer):
            if solution in seen:
                continue
            seen.add(solution)
            if attempt.task == "count" and len(seen) > 1:
                run.unlisted += 1
            elif attempt.task != "first":
                yield encoding.decode(solution)
        run.nodes, run.failures = run.nodes + answer.nodes, run.failures + answer.failures
        exit_code, errors = process.ending()
        if seen and attempt.task == "first":  # only now, since its counters come last
            yield encoding.decode(min(seen))
        if answer.is_unsupported:
            raise UnsupportedError("the solver does not support this model")
        is_fine = exit_code in FINE_EXITS and not answer.has_failed
        if attempt.task in ("count", "all") and answer.count and is_fine and not process.is_late:
            answer.is_exhausted = attempt.task == "count" or answer.count == len(seen)
            run.unlisted += max(0, answer.count - len(seen)) if attempt.task == "count" else 0
        if answer.is_exhausted and not answer.has_failed:
            return not (seen and attempt.task == "best") or self.is_exact(encoding)
        if process.is_late or (is_fine and (seen or (answer.is_unknown and not errors.strip()))):
            return False
        said = abridged(" ".join([errors, *answer.remarks])) or "it printed no answer"
        raise ProgramError(f"the solver exited with {exit_code}: {said}")
