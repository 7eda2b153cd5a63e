"""Where the fills of `solve` go: stdout or a file, as text or JSON, one at a time."""

import contextlib
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from crossword_cp.cli import console
from crossword_cp.formats.puzzles.writers import (
    extension_of,
    losses,
    render,
    require_writable,
    unclued_entries,
)
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.result import Result
from crossword_cp.plumbing.files import replacing, write_atomically

Write = Callable[[str], object]


class Sink:
    """Takes the fills as they come, and then the result."""

    def add(self, fill: Fill) -> None:
        """Take one more checked fill."""

    def finish(self, result: Result) -> None:
        """Take the result, once the run is over."""


def plain_rows(fill: Fill) -> str:
    """Return a fill as one line for each row."""
    return "".join(f"{row}\n" for row in fill)


class TextSink(Sink):
    """Writes each fill as text, with an empty line between two."""

    def __init__(self, write: Write, show: Callable[[Fill], str] = plain_rows) -> None:
        self.write = write
        self.show = show
        self.gap = ""

    def add(self, fill: Fill) -> None:
        self.write(self.gap + self.show(fill))
        self.gap = "\n"


class JsonSink(Sink):
    """Writes one JSON object. Fills that stream come first, since the status is not yet known."""

    def __init__(self, write: Write, dump: Callable[[object], str], *, streams: bool) -> None:
        self.write = write
        self.dump = dump
        self.streams = streams
        self.has_begun = False

    def add(self, fill: Fill) -> None:
        if self.streams:
            self.write((",\n" if self.has_begun else '{"fills": [\n') + self.dump(fill))
            self.has_begun = True

    def finish(self, result: Result) -> None:
        data = result.to_json()
        if self.has_begun:
            del data["fills"]
            self.write(f"\n], {self.dump(data).removeprefix('{')}\n")
        else:
            self.write(f"{self.dump(data)}\n")


class FileSink(Sink):
    """Writes a file after the search. It refuses what the format cannot hold before it."""

    def __init__(self, path: Path, puzzle: Puzzle, *, streams: bool) -> None:
        self.path = path
        self.puzzle = puzzle
        self.streams = streams
        extension = extension_of(path, also=(".json",))
        if not path.absolute().parent.is_dir():
            raise InputError("cannot write it: there is no such folder", str(path))
        if extension != ".json":
            require_writable(path, puzzle)
        self.inner: Sink | None = None
        if extension in (".json", ".txt"):
            # Beside the target, since the usual place for temporary files may be in memory.
            folder = None if path.exists() and not path.is_file() else str(path.absolute().parent)
            self.spool = tempfile.SpooledTemporaryFile(1 << 20, dir=folder)  # noqa: SIM115
            if extension == ".json":
                dump = partial(json.dumps, ensure_ascii=False)
                self.inner = JsonSink(self._spool, dump, streams=streams)
            else:
                self.inner = TextSink(self._spool)
        elif streams:
            raise InputError(f"a {extension} file holds one fill; use .txt or .json", str(path))

    def _spool(self, text: str) -> None:
        """Keep text until the search is over."""
        self.spool.write(text.encode(errors="backslashreplace"))

    def add(self, fill: Fill) -> None:
        if self.inner:
            self.inner.add(fill)

    def finish(self, result: Result) -> None:
        """Write the file. The fills of an unfinished listing go to another, marked as partial."""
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
            if unclued := unclued_entries(path, self.puzzle, tuple(result.fills[0])):
                console.note(f"warning: {path} will have no clue for {', '.join(unclued)}")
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
    """Return a sink that draws on a terminal, and writes plain rows elsewhere."""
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
