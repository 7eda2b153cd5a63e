"""A suite with its puzzles loaded: what is to be run, and the manifest that describes it."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from crossword_cp.bench.records import FORMAT_VERSION, RunKey
from crossword_cp.bench.suite import Instance, Suite
from crossword_cp.formats.loader import Loader
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import Request
from crossword_cp.model.words import Words
from crossword_cp.running import reproduce
from crossword_cp.running.digest import digest
from crossword_cp.running.spec import BackendSpec
from crossword_cp.running.versions import backend_version


@dataclass(frozen=True)
class Block:
    """One repeat of one instance, on several backends. It stays on one host."""

    instance: str
    repeat: int
    request: Request
    backends: tuple[BackendSpec, ...]


class Plan:
    def __init__(self, suite: Suite, note: Callable[[str], None]) -> None:
        """Loads everything, so that a bad file is refused before anything runs."""
        self.suite = suite
        self.puzzles: dict[str, Puzzle] = {}
        self._digests: dict[int, str] = {}
        loader, said = Loader(), set()
        described = {}
        for instance in suite.instances:
            loaded = loader.load(instance.source, instance.inputs)
            self.puzzles[instance.name] = loaded.puzzle
            described[instance.name] = self._describe(instance, loaded.puzzle, loaded.word_source)
            for message in loaded.puzzle.notes:
                if message not in said:
                    said.add(message)
                    note(message)
        self.manifest: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "suite": suite.name,
            "repeats": suite.repeats,
            "seed": suite.seed,
            "backends": {
                spec.name: {
                    "version": backend_version(spec),
                    "identity": spec.identity,
                    "arguments": reproduce.backend_arguments(spec),
                }
                for spec in suite.backends
            },
            "instances": described,
            "hosts": {},
        }

    def _describe(self, instance: Instance, puzzle: Puzzle, word_source: str) -> dict[str, Any]:
        grid, request = puzzle.grid, instance.request
        bars = [sorted(map(list, cells)) for cells in (grid.bars_right, grid.bars_below)]
        return {
            "task": request.task,
            "expect": instance.expect,
            "time_limit": request.time_limit,
            "memory_limit": request.memory_limit,
            "threads": request.threads,
            "allow_reuse": puzzle.allow_reuse,
            "grid_hash": digest([json.dumps([grid.rows, bars]).encode()]),
            "words_hash": self._words_digest(puzzle.words),
            "grid": list(grid.rows),
            "bars_right": bars[0],
            "bars_below": bars[1],
            "words": len(puzzle.words.listed),
            "words_from": word_source,
            "arguments": [
                *reproduce.puzzle_arguments(instance.source, instance.inputs),
                *reproduce.request_arguments(request),
            ],
        }

    def _words_digest(self, words: Words) -> str:
        if id(words) not in self._digests:
            parts = ["\n".join(words.listed), repr(list(words.scores.values()))]
            self._digests[id(words)] = digest(part.encode() for part in parts)
        return self._digests[id(words)]

    @property
    def size(self) -> int:
        return len(self.suite.instances) * self.suite.repeats * len(self.suite.backends)

    def blocks(self, done: Collection[RunKey]) -> list[Block]:
        """The backends take turns, each block starting with the next, so that drift cancels."""
        suite, blocks = self.suite, []
        for number, instance in enumerate(suite.instances):
            for repeat in range(suite.repeats):
                first = (number + repeat) % len(suite.backends)
                turns = suite.backends[first:] + suite.backends[:first]
                if left := [s for s in turns if (instance.name, s.name, repeat) not in done]:
                    request = replace(instance.request, seed=suite.seed + repeat)
                    blocks.append(Block(instance.name, repeat, request, tuple(left)))
        return blocks
