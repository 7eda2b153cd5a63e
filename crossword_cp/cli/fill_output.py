"""Where the fills of `solve` go: stdout or a file, as text or JSON, one at a time."""

import contextlib
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from crossword_cp.cli import console
from crossword_cp.formats.puzzles.writers import extension_of, losses, render
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.result import Result
from crossword_cp.plumbing.files import replacing, write_atomically

Write = Callable[[str], object]


class Sink:
    """Takes the fills as they come, and then the result."""

    def add(self, fill: Fill) -> None:
        """One more checked fill."""

    def finish(self, result: Result) -> None:
        """The run is over."""


def plain_rows(fill: Fill) -> str:
    return "".join(f"{row}\n" for row in fill)


class TextSink(Sink):
    def __init__(self, write: Write, show: Callable[[Fill], str] = plain_rows) -> None:
        self.write, self.show, self.gap = write, show, ""

    def add(self, fill: Fill) -> None:
        self.write(self.gap + self.show(fill))
        self.gap = "\n"


class JsonSink(Sink):
    """When fills stream, they come first in the object, since the status is not yet known."""

    def __init__(self, write: Write, dump: Callable[[object], str], *, streams: bool) -> None:
        self.write, self.dump, self.streams, self.has_begun = write, dump, streams, False

    def add(self, fill: Fill) -> None:
        if self.streams:
            self.write((",\n" if self.has_begun else '{"fills": [\n') + self.dump(fill))
            self.has_begun = True

    def finish(self, result: Result) -> None:
        data = result.to_json()
        if self.has_begun:
            del data["fills"]
            self.write(f"\n], {self.dump(data)[1:]}\n")
        else:
            self.write(f"{self.dump(data)}\n")


class FileSink(Sink):
    """Refuses what the format cannot hold before the search, and writes only after it."""

    def __init__(self, path: Path, puzzle: Puzzle, *, streams: bool) -> None:
        self.path, self.puzzle, self.streams = path, puzzle, streams
        extension = extension_of(path, also=(".json",))
        if not path.absolute().parent.is_dir():
            raise InputError("cannot write it: there is no such folder", str(path))
        if extension != ".json":
            render(path, puzzle, puzzle.grid.rows)
        self.inner: Sink | None = None
        if extension in (".json", ".txt"):
            # Beside the target, since the usual place for temporary files may be in memory.
            folder = None if path.exists() and not path.is_file() else str(path.absolute().parent)
            self.spool = tempfile.SpooledTemporaryFile(1 << 20, dir=folder)  # noqa: SIM115
            as_json = JsonSink(
                self._spool, lambda d: json.dumps(d, ensure_ascii=False), streams=streams
            )
            self.inner = as_json if extension == ".json" else TextSink(self._spool)
        elif streams:
            raise InputError(f"a {extension} file holds one fill; use .txt or .json", str(path))

    def _spool(self, text: str) -> None:
        self.spool.write(text.encode(errors="backslashreplace"))

    def add(self, fill: Fill) -> None:
        if self.inner:
            self.inner.add(fill)

    def finish(self, result: Result) -> None:
        path = self.path
        if result.status != "solved":
            if not (self.streams and result.fills):
                console.note(f"{path} was not written")
                return
            path = path.with_name(f"{path.stem}.partial{path.suffix}")
            console.note(f"{self.path} was not written; the fills so far are in {path}")
        if result.fills and (lost := losses(path, self.puzzle, tuple(result.fills[0]))):
            console.note(f"{path} does not keep: {', '.join(lost)}")
        if self.inner is None:
            try:
                write_atomically(path, render(path, self.puzzle, tuple(result.fills[0])))
            except InputError:
                console.note("\n".join(["the fill that was found:", *result.fills[0]]))
                raise
            return
        self.inner.finish(result)
        with contextlib.closing(self.spool), replacing(path) as file:
            self.spool.seek(0)
            shutil.copyfileobj(self.spool, file)


def stdout_sink(puzzle: Puzzle, entries_style: str | None) -> TextSink:
    """A drawing on a terminal, and plain rows elsewhere."""
    is_terminal = sys.stdout.isatty()
    if not is_terminal and entries_style is None:
        return TextSink(sys.stdout.write)
    from crossword_cp.cli.drawing import draw, entries_table
    from crossword_cp.plumbing.tables import render_table

    def show(fill: Fill) -> str:
        text = draw(puzzle, fill, colour=console.uses_colour()) if is_terminal else plain_rows(fill)
        if entries_style:
            text += f"\n{render_table(entries_table(puzzle, fill), entries_style)}\n"
        return text

    return TextSink(sys.stdout.write, show)
