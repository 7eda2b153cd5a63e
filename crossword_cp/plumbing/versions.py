"""What exactly is installed, so that runs of different releases are never mixed."""

from functools import cache
from pathlib import Path

from crossword_cp.plumbing.digest import digest
from crossword_cp.version import __version__

PACKAGE = Path(__file__).resolve().parent.parent


def package_version(name: str) -> str | None:
    from importlib import metadata

    try:
        return __version__ if name == "crossword-cp" else metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


@cache
def solver_source_digest() -> str:
    folders = [PACKAGE / name for name in ("model", "backends", "encodings", "engine")]
    paths = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return digest(path.read_text("utf-8").encode() for path in paths)
