"""A folder from which a search can go on, however its runner ended."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from crossword_cp.engine.tasks.portions import Piece
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.plumbing.digest import digest
from crossword_cp.plumbing.files import naming, write_atomically
from crossword_cp.plumbing.json_text import parse_json
from crossword_cp.plumbing.locks import LockedFolder

FORMAT_VERSION = 1
STATE, FILLS = "checkpoint.json", "fills.jsonl"


@dataclass
class Progress:
    inputs: str  # a digest of the puzzle and the task
    count: int = 0
    left: list[Piece] = field(default_factory=lambda: [Piece([])])
    fill: Fill | None = None  # of a count
    fills_bytes: int = 0  # of a list; whatever the file has beyond is from a portion not yet saved
    format_version: int = FORMAT_VERSION


def inputs_digest(problem: Problem, task: str) -> str:
    """Of all that decides which fills there are."""
    sites = [(site.cells, site.is_whole, site.given) for site in problem.sites]
    rules = task, problem.grid.rows, sites, sorted(problem.cells.items()), sorted(problem.rules)
    words = "\n".join(sorted(problem.words.listed))
    return digest([ascii((rules, problem.max_shared_substring)).encode(), ascii(words).encode()])


class Checkpoint(LockedFolder):
    def __init__(self, folder: Path, inputs: str) -> None:
        self.folder, self.progress = folder, Progress(inputs)

    def _resume(self) -> None:
        self.is_resumed = (self.folder / STATE).exists()
        if self.is_resumed:
            self.progress = self._read()
        elif (self.folder / FILLS).exists():
            raise InputError(f"it has a {FILLS}, but no {STATE}", str(self.folder))
        self.save()

    def _read(self) -> Progress:
        path, fills = self.folder / STATE, self.folder / FILLS
        with naming(str(path)):
            data = parse_json(path.read_text("ascii", "replace"))
            if not isinstance(data, dict) or data.get("format_version") != FORMAT_VERSION:
                raise InputError(f"this is no checkpoint of format version {FORMAT_VERSION}")
            if data.pop("seal", None) != _seal(data):
                raise InputError("the checkpoint is damaged")
            stored = msgspec.convert(data, Progress)
            if stored.inputs != self.progress.inputs:
                raise InputError("it was made for another puzzle, other words or another task")
            if stored.fills_bytes > (fills.stat().st_size if fills.exists() else 0):
                raise InputError("it is cut short", str(fills))
        return stored

    def stored_fills(self) -> Iterator[Fill]:
        if self.progress.fills_bytes:
            os.truncate(self.folder / FILLS, self.progress.fills_bytes)
            with (self.folder / FILLS).open() as lines, naming(lines.name):
                yield from (tuple(parse_json(line)) for line in lines)

    def add_fills(self, fills: list[Fill]) -> None:
        try:
            with (self.folder / FILLS).open("ab") as file:
                file.truncate(self.progress.fills_bytes)
                text = "".join(f"{json.dumps(fill)}\n" for fill in fills).encode()
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(
                f"cannot write it: {error.strerror}", str(self.folder / FILLS)
            ) from None
        self.progress.fills_bytes += len(text)

    def save(self) -> None:
        data = vars(self.progress)
        write_atomically(self.folder / STATE, json.dumps(data | {"seal": _seal(data)}))


def _seal(data: dict[str, Any]) -> str:
    """A changed digit would otherwise give a wrong count in silence."""
    return digest([json.dumps(data, sort_keys=True).encode()])
