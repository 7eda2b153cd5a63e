"""Bytes in and out: limits, gzip, and writes that happen whole or not at all."""

import contextlib
import gzip
import io
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_FILE_BYTES

STANDARD_INPUT = "-"
_GZIP_MAGIC = b"\x1f\x8b"


def shown_name(source: str) -> str:
    return "standard input" if source == STANDARD_INPUT else source


@contextlib.contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the file's name on any InputError that has none."""
    try:
        yield
    except InputError as error:
        raise error.within(shown_name(source)) from None


def read_bytes(source: str) -> bytes:
    """The content of a file or of standard input, unpacked if it is gzipped."""
    try:
        if source == STANDARD_INPUT:
            data = _read_limited(sys.stdin.buffer)
        else:
            with Path(source).open("rb") as file:
                data = _read_limited(file)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", shown_name(source)) from None
    except ValueError as error:  # past the limit, or a NUL in the name
        raise InputError(getattr(error, "cause", str(error)), shown_name(source)) from None
    with naming(source):
        return _gunzip(data) if data.startswith(_GZIP_MAGIC) else data


def _gunzip(data: bytes) -> bytes:
    try:
        return _read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})") from None


def _read_limited(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(1 << 22):
        size += len(chunk)
        if size > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        chunks.append(chunk)
    return b"".join(chunks)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once the block has ended without an error."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp")
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", str(path)) from None


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(content if isinstance(content, bytes) else content.encode(errors="replace"))


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", str(path)) from None
