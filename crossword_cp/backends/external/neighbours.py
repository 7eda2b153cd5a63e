"""The modules beside a `FILE.py` that it imports, since they are part of that backend."""

import ast
import contextlib
import warnings
from pathlib import Path

from crossword_cp.plumbing.digest import digest


def neighbours_digest(path: Path, source: bytes) -> str:
    """Empty if it imports none."""
    found = neighbours(path, source)
    return digest(found[file] for file in sorted(found)) if found else ""


def neighbours(path: Path, source: bytes) -> dict[Path, bytes]:
    """A package counts whole."""
    found: dict[Path, bytes] = {}
    names, searched = _imported(source), set[str]()
    while unsearched := names - searched:
        name = unsearched.pop()
        searched.add(name)
        for file in [path.with_name(f"{name}.py"), *path.with_name(name).rglob("*.py")]:
            with contextlib.suppress(OSError):
                found[file] = file.read_bytes()
                names |= _imported(found[file])
    return found


def _imported(source: bytes) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()  # loading it will say what is wrong
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names}
