"""An external program, run from an argument list with no shell. See docs/own-solvers.md."""

import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crossword_cp.backends.base import Backend, Options
from crossword_cp.backends.program_io import GRID_WRITERS, OUTPUT_READERS, words_text
from crossword_cp.model.grid import Fill
from crossword_cp.model.limits import MAX_FILE_BYTES
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import Run, UnsupportedError, WrongAnswerError

SECONDS_PER = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "us": 1e-6, "ns": 1e-9}
# Python, Java and Node exit with 1 when they crash, which many programs also use for "no fill".
_STACK_TRACE = re.compile(
    r"^(Traceback \(most recent|Exception in thread |[A-Z]\w+Error: |\s+at \S.*:\d+)", re.MULTILINE
)


@dataclass(frozen=True)
class Definition:
    command: tuple[str, ...]
    count_command: tuple[str, ...] = ()
    search_path: tuple[str, ...] = ()
    grid_format: str = "plain"
    words_format: str = "plain"
    output: str = "grid"
    no_fill_exit: int | None = None
    no_fill_pattern: str | None = None
    count_pattern: str | None = None
    seconds_pattern: str | None = None
    letters: str | None = None
    shortest_site: int = 2
    repeats: bool = True
    file: str = ""  # that declares it

    def arguments(self, template: tuple[str, ...], **values: str) -> list[str] | None:
        """The command to run, or None if the program is not installed."""
        folder = values["folder"] = str(Path(self.file).parent)
        name, *rest = (
            re.sub(r"\{(\w+)\}", lambda field: values.get(field[1], field[0]), argument)
            for argument in template
        )
        if os.sep in name or "/" in name:
            name = str(Path(folder, name))
        path = os.pathsep.join([os.environ.get("PATH", ""), *self.search_path])
        found = shutil.which(name, path=path)
        return [str(Path(found).absolute()), *rest] if found else None


class Program(Backend):
    def __init__(self, definition: Definition, puzzle: Puzzle, run: Run, options: Options) -> None:
        self.definition = definition
        super().__init__(puzzle, run, options)

    def build(self) -> None:
        puzzle, definition, task = self.puzzle, self.definition, self.run.request.task
        self.template = definition.command if task == "first" else definition.count_command
        with self.run.off_the_clock():
            lengths = set(puzzle.lengths)
            self.words = [word for word in puzzle.words.listed if len(word) in lengths]
            letters = set("".join(self.words)) | set(puzzle.grid.givens.values())
            beyond = {
                f"the task {task}": task == "best" or not self.template,
                "bars": puzzle.grid.barred and definition.grid_format != "qxw",
                "reuse of words": puzzle.allow_reuse,
                "repeated words": not definition.repeats and len(set(self.words)) < len(self.words),
                "sites this short": min(lengths, default=99) < definition.shortest_site,
                "these letters": not letters <= set(definition.letters or letters),
            }
        for what, is_beyond in beyond.items():
            if is_beyond:
                raise UnsupportedError(f"the program's definition does not cover {what}")

    def fills(self) -> Iterator[Fill]:
        definition, run = self.definition, self.run
        exit_code, output, errors = self._execute()
        said = f"{output}\n{errors}"
        if timing := _find(definition.seconds_pattern, said):
            run.build_seconds = max(0.0, run.elapsed() - _seconds(timing))
        if exit_code == definition.no_fill_exit and not _STACK_TRACE.search(errors):
            return
        if _find(definition.no_fill_pattern, said):
            return
        if exit_code:
            raise RuntimeError(f"the program exited with {exit_code}: {_abridged(errors)}")
        count = 0
        with run.off_the_clock():  # the program is done; the rest is our reading and checking
            for fill in OUTPUT_READERS[definition.output](output, self.puzzle):
                count += 1
                yield fill
        claimed = _find(definition.count_pattern, said)
        if not count and not (claimed and int(claimed[1]) == 0):
            raise RuntimeError(f"the program printed no fill: {said[:200].strip()!r}")
        if definition.count_pattern:
            if claimed is None:
                raise RuntimeError("the program did not say that its search was exhausted")
            if int(claimed[1]) < count or (run.request.task == "all" and int(claimed[1]) > count):
                raise WrongAnswerError(
                    f"the program counted {claimed[1]} fills and printed {count}"
                )
            run.unlisted = int(claimed[1]) - count

    def _execute(self) -> tuple[int, str, str]:
        definition, run = self.definition, self.run
        with tempfile.TemporaryDirectory() as scratch:
            grid, words, out, err = (Path(scratch, f"{n}.txt") for n in ("grid", "words", "1", "2"))
            with run.off_the_clock():
                grid.write_text(GRID_WRITERS[definition.grid_format](self.puzzle), "utf-8")
                scores = self.puzzle.words.scores if definition.words_format == "scored" else None
                words.write_text(words_text(self.words, scores), "utf-8")
            request = run.request
            values = {
                "grid": grid,
                "words": words,
                "seed": request.seed,
                "threads": request.threads,
            }
            arguments = definition.arguments(
                self.template, **{k: str(v) for k, v in values.items()}
            )
            if arguments is None:
                raise RuntimeError(f"{self.template[0]} is not installed on this machine")
            with out.open("wb") as stdout, err.open("wb") as stderr:
                process = subprocess.Popen(
                    arguments, cwd=scratch, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
                )
            self._wait(process, [out, err])
            with run.off_the_clock():
                texts = [path.read_text("utf-8", errors="replace") for path in (out, err)]
            return process.returncode, texts[0], texts[1]

    def _wait(self, process: subprocess.Popen[bytes], outputs: list[Path]) -> None:
        # A thread blocks on the process, since `wait` with a timeout polls and would blur timings.
        waiter = threading.Thread(target=process.wait)
        waiter.start()
        try:
            while waiter.is_alive():
                self.run.tick()
                if sum(path.stat().st_size for path in outputs) > MAX_FILE_BYTES:
                    raise RuntimeError("the program printed more than 256 MB")
                waiter.join(0.02)
        finally:
            process.kill()
            waiter.join()


def _find(pattern: str | None, text: str) -> re.Match[str] | None:
    return re.search(pattern, text) if pattern else None


def _abridged(errors: str) -> str:
    start = " ".join(errors[:2000].split())
    return start if len(start) <= 300 else f"{start[:150]} ... {' '.join(errors[-150:].split())}"


def _seconds(timing: re.Match[str]) -> float:
    try:
        return float(timing[1]) * SECONDS_PER[timing.groupdict().get("unit") or "s"]
    except (KeyError, ValueError, TypeError):
        cause = f"seconds_pattern matches {timing[0]!r}, which is no time in"
        raise RuntimeError(f"{cause} {', '.join(SECONDS_PER)}") from None
