"""Loading other people's functions, classes and programs as backends."""

import functools
import importlib.util
import inspect
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any

from crossword_cp.backends.base import Backend
from crossword_cp.backends.external.function import function_backend
from crossword_cp.backends.spec import BackendSpec, plugins
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.digest import digest


def load_external(spec: BackendSpec) -> type[Backend]:
    if spec.definition:
        from crossword_cp.backends.external.program import program_backend

        return program_backend(spec.definition)
    try:
        if spec.kind == "plugin":
            solver = plugins()[spec.target].load()
        elif spec.kind == "object":
            solver = pickle.loads(spec.payload)
        else:
            solver = getattr(_import_file(spec), spec.target, None)
    except (Exception, SystemExit) as error:
        cause = f"cannot load the backend: {type(error).__name__}: {getattr(error, 'msg', error)}"
        raise InputError(cause, spec.path or spec.name, _line_in(spec.path, error)) from None
    if not callable(solver):
        cause = f"there is no function or class named {spec.target!r}"
        raise InputError(cause, spec.path or spec.name)
    if not (isinstance(solver, type) and issubclass(solver, Backend)):
        return function_backend(solver)
    if inspect.isabstract(solver):
        raise InputError(f"{spec.target} has no method `fills`", spec.path or spec.name)
    return solver


def identity_of(solver: Any) -> str:
    """The same whatever arguments are bound to it, and the same as for its `FILE.py:NAME`."""
    while isinstance(solver, functools.partial):
        solver = solver.func
    solver = inspect.unwrap(solver if hasattr(solver, "__qualname__") else type(solver))
    code, name = getattr(solver, "__code__", None), solver.__qualname__
    if "<lambda>" in name and code:
        name += f" {code.co_firstlineno} {digest([code.co_code, repr(code.co_names).encode()])}"
    try:
        return f"{digest([Path(inspect.getfile(solver)).read_bytes()])}:{name}"
    except (OSError, TypeError):  # it was typed into a notebook
        return f"{solver.__module__}:{name}"


def _import_file(spec: BackendSpec) -> Any:
    path = Path(spec.path)
    if not path.is_file() or path.read_bytes() != spec.payload:
        # On another machine, or edited since: run the source that was recorded.
        path = Path(tempfile.mkdtemp(), path.name)
        path.write_bytes(spec.payload)
    sys.path[:0] = [str(path.parent), str(Path(spec.path).parent)]
    name = f"solver_{digest([spec.payload])[:12]}"
    location = importlib.util.spec_from_file_location(name, path)
    assert location is not None
    module = sys.modules[name] = importlib.util.module_from_spec(location)
    # Not through the loader, whose bytecode cache misses a same-sized edit within one second.
    exec(compile(spec.payload, path, "exec", dont_inherit=True), vars(module))
    return module


def _line_in(path: str, error: BaseException) -> int | None:
    line = error.lineno if isinstance(error, SyntaxError) and error.filename == path else None
    frame = error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == path:
            line = frame.tb_lineno
        frame = frame.tb_next
    return line
