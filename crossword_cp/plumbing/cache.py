"""The user's cache folder. Keys name the content's sources, so an entry is never stale."""

import contextlib
import hashlib
import os
from pathlib import Path

from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.files import make_folder, write_atomically

MAX_BYTES = 256 << 20
_DIGEST_BYTES = 32
_SUFFIX = ".crossword-cp"


class Cache:
    def __init__(self) -> None:
        import platformdirs

        chosen = os.environ.get("CROSSWORD_CP_CACHE")
        self.folder = Path(chosen or platformdirs.user_cache_dir("crossword-cp"))

    def read(self, key: str) -> bytes | None:
        """None if it is absent, damaged, or was stored under another key."""
        try:
            stored = (self.folder / f"{key}{_SUFFIX}").read_bytes()
        except OSError:
            return None
        content = stored[_DIGEST_BYTES:]
        return content if _seal(key, content) == stored[:_DIGEST_BYTES] else None

    def write(self, key: str, content: bytes) -> None:
        """The oldest entries make room. Without a writable folder, the work is just done again."""
        with contextlib.suppress(OSError, InputError):
            make_folder(self.folder)
            write_atomically(self.folder / f"{key}{_SUFFIX}", _seal(key, content) + content)
            # Each kind has its own room, or word lists would push out the compiled engine.
            total, alike = 0, self.folder.glob(f"{key.partition('-')[0]}-*{_SUFFIX}")
            for path in sorted(alike, key=os.path.getmtime, reverse=True):
                total += path.stat().st_size
                if total > MAX_BYTES:
                    path.unlink()


def _seal(key: str, content: bytes) -> bytes:
    seal = hashlib.sha256(key.encode())
    seal.update(content)
    return seal.digest()
