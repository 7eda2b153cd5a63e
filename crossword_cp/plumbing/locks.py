"""One runner to a folder."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.files import make_folder


def lock_folder(folder: Path) -> BaseFileLock:
    make_folder(folder)
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError("another runner is using this folder", str(folder)) from None
    return lock
