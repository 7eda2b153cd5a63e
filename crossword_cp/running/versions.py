"""What exactly a backend is, so that runs of different ones are never mixed."""

from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path

from crossword_cp.backends.registry import BUILT_IN
from crossword_cp.running.digest import digest
from crossword_cp.running.spec import BackendSpec, plugins
from crossword_cp.version import __version__

_PACKAGE = Path(__file__).resolve().parent.parent
_MAX_HASHED_BYTES = 1 << 28


def package_version(name: str) -> str | None:
    try:
        return __version__ if name == "crossword-cp" else metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


@cache
def solver_source_digest() -> str:
    folders = [_PACKAGE / name for name in ("model", "backends", "engine")]
    paths = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return digest(path.read_text("utf-8").encode() for path in paths)


def backend_version(spec: BackendSpec) -> str:
    if spec.kind == "built-in":
        package = BUILT_IN[spec.target].package
        return f"{package} {package_version(package)}, source {solver_source_digest()[:12]}"
    if spec.kind == "plugin":
        source = plugins()[spec.target].dist
        return f"{source.name} {source.version}" if source else "unknown"
    if spec.definition:
        program = spec.definition
        commands = [
            program.arguments(c) or [] for c in (program.command, program.count_command) if c
        ]
        # The program itself, and any script or data that its arguments name.
        files = [Path(word) for words in commands for word in words if _is_small_file(word)]
        parts = [repr(replace(program, file="")).encode(), *map(Path.read_bytes, files)]
        return f"program {digest(parts)[:12]}"
    imports = f", imports {spec.neighbours[:12]}" if spec.neighbours else ""
    return f"source {digest([spec.payload])[:12]}{imports}"


def _is_small_file(name: str) -> bool:
    try:
        path = Path(name)
        return path.is_absolute() and path.is_file() and path.stat().st_size < _MAX_HASHED_BYTES
    except OSError:
        return False
