"""What exactly a backend is, so that runs of different ones are never mixed."""

from functools import cache
from importlib import metadata
from pathlib import Path

from crossword_cp.backends.registry import backend_class
from crossword_cp.backends.spec import BackendSpec, plugins
from crossword_cp.plumbing.digest import digest
from crossword_cp.version import __version__

_PACKAGE = Path(__file__).resolve().parent.parent


def package_version(name: str) -> str | None:
    try:
        return __version__ if name == "crossword-cp" else metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


@cache
def solver_source_digest() -> str:
    folders = [_PACKAGE / name for name in ("model", "backends", "encodings", "engine")]
    paths = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return digest(path.read_text("utf-8").encode() for path in paths)


def backend_version(spec: BackendSpec) -> str:
    if spec.kind == "built-in":
        kind = backend_class(spec.target)
        version = kind.version(kind.settle_options(spec.options))
        return f"{version}, source {solver_source_digest()[:12]}"
    if spec.kind == "plugin":
        source = plugins()[spec.target].dist
        return f"{source.name} {source.version}" if source else "unknown"
    if spec.definition:
        from msgspec.structs import asdict

        settings = repr(asdict(spec.definition) | {"file": ""}).encode()
        return f"program {digest([settings, *spec.definition.code()])[:12]}"
    imports = f", imports {spec.neighbours[:12]}" if spec.neighbours else ""
    return f"source {digest([spec.payload])[:12]}{imports}"
