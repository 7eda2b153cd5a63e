"""A solver's process, read as it prints, under the run's clock."""

import contextlib
import math
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from queue import Empty, Queue
from typing import Self

import psutil

from crossword_cp.model.limits import MAX_FILE_BYTES
from crossword_cp.model.run import ProgramError, Run

READER_SECONDS = 1
POLL_SECONDS = 0.02
CHUNK_BYTES = 1 << 16
EARLY_SECONDS = 0.05  # a solver that is told the limit may stop this much before it


class Process:
    def __init__(
        self, arguments: list[str], folder: str, run: Run, seconds: float = math.inf
    ) -> None:
        """After `seconds` it is asked to end, so that it can still print what it has."""
        self._deadline, self._was_asked = run.elapsed() + seconds, False
        self.run, self._errors = run, tempfile.TemporaryFile()  # noqa: SIM115
        self._chunks: Queue[bytes] = Queue(maxsize=256)
        self._process = subprocess.Popen(
            arguments,
            cwd=folder,
            env={**os.environ, "TMPDIR": folder},  # so that what it leaves goes with the folder
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            bufsize=0,
        )
        # A thread blocks on the pipe, since polling it would blur the timings.
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        family: list[psutil.Process] = []
        if self._process.poll() is None:  # listed first: without their parent they are hard to find
            with contextlib.suppress(psutil.Error):
                family = psutil.Process(self._process.pid).children(recursive=True)
        self._process.kill()
        for member in family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        self._process.wait()
        self._errors.close()
        while not self._chunks.empty():  # or the reader might wait for room for ever
            self._chunks.get()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while chunk := pipe.read(CHUNK_BYTES):
                self._chunks.put(chunk)
        self._process.wait()
        self._chunks.put(b"")

    def output(self) -> Iterator[bytes]:
        """What it prints, until it ends."""
        while True:
            self.run.tick()
            if self.run.elapsed() > self._deadline and not self._was_asked:
                self._was_asked = True
                self._process.terminate()
            try:
                chunk = self._chunks.get(timeout=POLL_SECONDS)
            except Empty:
                if self._process.poll() is None:
                    continue
                with self.run.off_the_clock():  # a busy machine may not have let it finish yet
                    self._reader.join(READER_SECONDS)
                if not self._chunks.empty():
                    continue
                return  # it has ended, though a process that it started holds the pipe open
            if not chunk:
                return
            yield chunk

    def lines(self) -> Iterator[str]:
        rest = bytearray()
        for chunk in self.output():
            whole, line_end, part = chunk.rpartition(b"\n")
            if line_end:
                yield from map(str.strip, (rest + whole).decode(errors="replace").split("\n"))
                rest.clear()
            rest += part
            if len(rest) > MAX_FILE_BYTES:
                raise ProgramError("the program printed a line of more than 256 MB")
        yield rest.decode(errors="replace").strip()

    @property
    def is_late(self) -> bool:
        return self.run.elapsed() > self._deadline - EARLY_SECONDS

    def ending(self) -> tuple[int, str]:
        """The exit code, and the start and the end of what it wrote to stderr."""
        size = self._errors.seek(0, 2)
        self._errors.seek(0)
        text = self._errors.read(1 << 20)
        self._errors.seek(max(len(text), size - (1 << 20)))
        return self._process.wait(), (text + self._errors.read()).decode(errors="replace")


def abridged(errors: str) -> str:
    start = " ".join(errors[:2000].split())
    return start if len(start) <= 300 else f"{start[:150]} ... {' '.join(errors[-150:].split())}"
