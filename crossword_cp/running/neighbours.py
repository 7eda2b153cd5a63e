"""The modules beside a `FILE.py` that it imports, since they are part of that backend."""

import ast
import contextlib
import hashlib
import warnings
from pathlib import Path


def neighbours_digest(path: Path, source: bytes) -> str:
    """Empty if it imports none. A package counts whole."""
    found: dict[Path, bytes] = {}
    waiting = [source]
    while waiting:
        for name in _imported(waiting.pop()):
            for file in [path.with_name(f"{name}.py"), *path.with_name(name).rglob("*.py")]:
                if file not in found:
                    with contextlib.suppress(OSError):
                        found[file] = file.read_bytes()
                        waiting.append(found[file])
    digests = (hashlib.sha256(found[file]).digest() for file in sorted(found))
    return hashlib.sha256(b"".join(digests)).hexdigest() if found else ""


def _imported(source: bytes) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()  # loading it will say what is wrong
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names}
