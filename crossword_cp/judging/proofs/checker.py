"""Reading a proof file, and holding its claim to its tree. Nothing in the file is trusted."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from crossword_cp.judging.check import Checker
from crossword_cp.judging.proofs.statement import bits_of, state_puzzle
from crossword_cp.model.errors import InputError, WrongAnswerError
from crossword_cp.model.proof import why_unprovable
from crossword_cp.model.puzzle import Puzzle

MAX_BYTES = 4 << 30  # unpacked
CHUNK_BYTES = 1 << 19  # also the longest line
_LEAVES = {b"dead": -1, b"shortage": -2, b"bound": -3, b"fill": -4}
_SPLIT = re.compile(rb"split (\d{1,9}) (\d{1,9})((?: \d{1,7})*)")
_CLAIM = re.compile(rb"count (\d{1,19})|best (-?\d{1,18})((?: \d{1,7})+)")


class Claim(NamedTuple):
    fills: int | None
    score: int | None


def check_proof(puzzle: Puzzle, path: Path) -> Claim:
    """Raises InputError if it cannot be read, and WrongAnswerError if it does not hold."""
    if cause := why_unprovable(puzzle.rules):
        raise InputError(cause)
    try:
        with path.open("rb") as file:  # once, since it may be a pipe, or change meanwhile
            is_packed = file.peek(1).startswith(b"\x1f")
            return _ProofCheck(puzzle, gzip.GzipFile(fileobj=file) if is_packed else file).run()
    except InputError as error:
        raise error.within(str(path)) from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"cannot read it: {cause}", str(path)) from None


class _ProofCheck:
    def __init__(self, puzzle: Puzzle, file: io.BufferedIOBase) -> None:
        self.puzzle, self.file = puzzle, file
        self.claim, self.witness = _read_head(file)
        self.statement, self.cells, self.letters = state_puzzle(puzzle)
        # Each split that is of any use takes a letter from a cell, which limits a path's length.
        self.deepest = len(self.cells) * (len(self.letters) + 1) + 1

    def run(self) -> Claim:
        from crossword_cp.judging.proofs import reasoning, replay

        p, sites, target = self.statement, len(self.statement.words), reasoning.NO_TARGET
        if self.claim.score is not None:
            target = self._target(self.claim.score)
        widths = [len(p.state), len(p.masks), len(p.masks), sites, sites, sites]
        walk = reasoning.Walk(
            np.array([0, sites, 0, 0, 0, target, -1, 0]),
            np.empty((0, 2), np.int64),
            np.empty((0, 3 + p.masks_per_cell), np.int64),
            np.arange(sites),
            np.ones(sites, np.bool_),
            *(np.zeros(width, np.int64) for width in [*widths, len(p.users_at), len(p.users_at)]),
        )
        for first, lines, steps, deepest in self._whole_tree():
            walk, done = walk._replace(splits=_with_room(walk.splits, deepest + 1)), 0
            while done < len(lines):
                # One step saves each place in the state once at most.
                room = int(walk.counters[reasoning.TOP]) + 2 * len(p.state)
                walk = walk._replace(trail=_with_room(walk.trail, room))
                if (taken := replay.cached_replay(p, walk, lines[done:], steps)) < 0:
                    at = done + ~taken
                    leaf = next(k for k, step in _LEAVES.items() if step == steps[lines[at], 0])
                    cause = f"line {first + at}: `{leaf.decode()}` does not hold there"
                    raise WrongAnswerError(cause)
                done += taken
        if self.claim.fills not in (None, fills := walk.counters[reasoning.FILLS]):
            raise WrongAnswerError(f"it claims a count of {self.claim.fills}, and shows {fills}")
        return self.claim

    def _target(self, score: int) -> int:
        """Twice what the sites must add up to, for a better fill than the witness."""
        grid, values = self.puzzle.grid, self.puzzle.letter_values or {}
        rows = [
            self.witness[at : at + grid.width]
            for at in range(0, len(self.witness), grid.width or 1)
        ]
        if (reached := Checker(self.puzzle).score(rows)) != score:
            raise WrongAnswerError(f"it claims a score of {score}, and its fill scores {reached}")
        lone = sum(
            values.get(key, 0) for cell, key in grid.givens.items() if cell not in self.cells
        )
        return 2 * (score + 1 - self.puzzle.rules.base_score - lone)

    def _whole_tree(self) -> Iterator[tuple[int, Any, Any, int]]:
        """The chunks, each with the most subtrees that have waited. Every split needs two."""
        waiting, most, is_over = 1, 1, False
        for first, lines, steps in self._chunks():
            after = waiting + np.cumsum(np.where(steps[lines, 0] >= 0, 1, -1))
            if is_over or not after[:-1].all():
                line = first + (0 if is_over else int(np.argmin(after != 0)) + 1)
                raise WrongAnswerError(f"line {line}: the tree has already ended")
            waiting, most, is_over = int(after[-1]), max(most, int(after.max())), not after[-1]
            if most > self.deepest:
                raise InputError("the tree is deeper than any proof for this puzzle can need")
            yield first, lines, steps, most
        if not is_over:
            raise WrongAnswerError("a branch is missing, so the splits do not cover every case")

    def _chunks(self) -> Iterator[tuple[int, Any, Any]]:
        """The number of a chunk's first line, its lines as rows of a table, and that table."""
        number, size = 3, 0
        while chunk := self.file.read(CHUNK_BYTES):
            rest, size = self.file.readline(CHUNK_BYTES), size + len(chunk)
            if size > MAX_BYTES or len(rest) == CHUNK_BYTES:
                raise InputError("it is past the limit of 4 GB, or of 512 KB for a line")
            lines = (chunk + rest).splitlines()
            rows = {line: row for row, line in enumerate(dict.fromkeys(lines))}
            steps = np.array([self._step(line, lines, number) for line in rows], np.int64)
            yield number, np.fromiter(map(rows.__getitem__, lines), np.int64), steps
            number += len(lines)

    def _step(self, line: bytes, lines: list[bytes], first: int) -> list[int]:
        if line in _LEAVES:
            return [_LEAVES[line], *[0] * self.statement.masks_per_cell]
        if not (split := _SPLIT.fullmatch(line)):
            raise InputError(f"{line!r:.40} is no step of a proof", line=first + lines.index(line))
        if (cell := (int(split[1]) - 1, int(split[2]) - 1)) not in self.cells:
            raise WrongAnswerError(f"line {first + lines.index(line)}: that cell is in no site")
        return [self.cells[cell], *bits_of(_text(split[3]), self.letters)]


def _with_room(table: Any, rows: int) -> Any:
    if len(table) >= rows:
        return table
    larger = np.empty((rows + len(table), table.shape[1]), table.dtype)
    larger[: len(table)] = table
    return larger


def _read_head(file: io.BufferedIOBase) -> tuple[Claim, str]:
    header = re.fullmatch(rb"crossword-cp proof (\d{1,9})", file.readline(100).strip())
    if not header or int(header[1]) != 1:
        cause = "it is of a later version; upgrade crossword-cp" if header else "this is no proof"
        raise InputError(cause, line=1)
    if not (claim := _CLAIM.fullmatch(file.readline(CHUNK_BYTES).strip())):
        raise InputError("the claim is `count N`, or `best SCORE` and a fill", line=2)
    count, score = (None if number is None else int(number) for number in claim.group(1, 2))
    return Claim(count, score), _text(claim[3] or b"")


def _text(code_points: bytes) -> str:
    return "".join(chr(min(int(point), 0x10FFFF)) for point in code_points.split())
