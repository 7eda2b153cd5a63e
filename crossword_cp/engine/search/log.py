"""The steps of a search, in the order in which a proof lists them."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator

import numpy as np

from crossword_cp.engine.jit.kernels import inline, length
from crossword_cp.engine.jit.parts import I32, Part
from crossword_cp.engine.network import Network

# The leaves. Any other entry is a split: a lane times RADIX, plus a letter.
DEAD_END, SHORTAGE, BOUND, FILL = -1, -2, -3, -4
ROOM = 1 << 16


class Log(Part):
    entries: I32
    top: int
    flushed: int  # entries that have gone to the file
    kept: int  # entries that a restart leaves: what has been refuted at the root
    cause: int  # of the dead end at hand

    def __init__(self, network: Network) -> None:
        self.allocate(ROOM * network.proves, "entries")
        self.cause, self.file = DEAD_END, tempfile.TemporaryFile() if network.proves else None  # noqa: SIM115

    def flush(self) -> None:
        if self.file:
            self.file.seek(self.flushed * self.entries.itemsize)
            self.file.write(self.entries[: self.top].tobytes())
            self.flushed, self.top = self.flushed + self.top, 0

    def batches(self) -> Iterator[I32]:
        assert self.file
        self.flush()
        self.file.truncate()
        self.file.seek(0)
        while data := self.file.read(ROOM * self.entries.itemsize):
            yield np.frombuffer(data, np.int32)


@inline
def write(log: Log, step: int) -> None:
    if length(log.entries):
        log.entries[log.top] = step
        log.top += 1


@inline
def forget_since_root(log: Log) -> None:
    log.top, log.flushed = max(0, log.kept - log.flushed), min(log.kept, log.flushed)
