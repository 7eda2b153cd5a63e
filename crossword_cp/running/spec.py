"""From a backend's name, as a user spells it, to something that another process can load."""

import hashlib
import importlib.util
import pickle
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from crossword_cp.backends.base import Backend, BackendFactory
from crossword_cp.backends.function import Function
from crossword_cp.backends.registry import BUILT_IN, backend_class
from crossword_cp.model.errors import InputError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from crossword_cp.backends.program import Definition

ENTRY_POINT_GROUP = "crossword_cp.backends"


class MissingBackendError(InputError):
    """The name is well formed, but nothing installed answers to it."""


@dataclass(frozen=True)
class BackendSpec:
    name: str  # as spelled, options included
    kind: Literal["built-in", "file", "plugin", "program", "callable"]
    target: str  # a registry name, or a function's name
    options: Mapping[str, str] = field(default_factory=dict)
    path: str = ""
    payload: bytes = b""  # a file's source or a pickled function, so that it can travel
    definition: "Definition | None" = None  # of a program; `path` is then the file that declares it
    neighbours: str = ""  # a digest of the modules beside a file that it imports

    @property
    def identity(self) -> str:
        """The same for two spellings of one backend, which are no witnesses to each other."""
        known = BUILT_IN[self.target].options if self.kind == "built-in" else {}
        chosen = [f"{k}={v}" for k, v in self.options.items() if (v,) != known.get(k, ())[:1]]
        name = f"{Path(self.path).resolve()}:{self.target}" if self.kind == "file" else self.target
        return ",".join([name, *sorted(chosen)])

    @property
    def punctual(self) -> bool:
        return self.kind == "built-in" and BUILT_IN[self.target].punctual

    @property
    def has_several_searches(self) -> bool:
        """Whether finding, listing and counting may each run code of their own."""
        if self.kind == "built-in":
            return not BUILT_IN[self.target].one_search
        return self.kind == "program"

    @property
    def portable_name(self) -> str:
        """A spelling that works from any folder."""
        if self.kind != "file":
            return self.name
        options = "".join(f",{key}={value}" for key, value in self.options.items())
        return f"{self.path}:{self.target}{options}"


def resolve(
    name: str, folder: Path = Path(), programs: Mapping[str, "Definition"] | None = None
) -> BackendSpec:
    """`FILE.py` is taken relative to `folder`; `programs` are those that a suite declares."""
    file, is_file, rest = name.partition(".py:")
    target, *settings = (rest if is_file else name).split(",")
    if not all("=" in setting for setting in settings):
        raise InputError(f"backend {name!r}: options are written NAME,KEY=VALUE")
    options = dict(setting.split("=", 1) for setting in settings)
    if is_file:
        from crossword_cp.running.neighbours import neighbours_digest

        path = (folder / f"{file}.py").absolute()
        try:
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read the backend: {error.strerror}", str(path)) from None
        neighbours = neighbours_digest(path, source)
        return BackendSpec(name, "file", target, options, str(path), source, neighbours=neighbours)
    if target in BUILT_IN:
        _check_options(name, options, BUILT_IN[target].options)
        return BackendSpec(name, "built-in", target, options)
    if target not in (programs or {}) and target in plugins():
        return BackendSpec(name, "plugin", target, options)

    from crossword_cp.running.programs import peer_programs

    definition = {**peer_programs(), **(programs or {})}.get(target)
    if definition is None:
        known = ", ".join([*BUILT_IN, *plugins(), *(programs or {})])
        raise MissingBackendError(f"no backend is named {target!r}; choose {known} or FILE.py:FUNC")
    _check_options(name, options, {})
    if definition.arguments(definition.command) is None:
        raise MissingBackendError(f"backend {target!r}: {definition.command[0]} is not installed")
    return BackendSpec(name, "program", target, path=definition.file, definition=definition)


def resolve_function(function: Callable[..., Any]) -> BackendSpec:
    import cloudpickle

    name = getattr(function, "__name__", type(function).__name__)
    return BackendSpec(name, "callable", name, payload=cloudpickle.dumps(function))


def _check_options(
    name: str, given: Mapping[str, str], known: Mapping[str, tuple[str, ...]]
) -> None:
    for key, value in given.items():
        if value not in known.get(key, ()):
            offer = "; ".join(f"{option}={'|'.join(values)}" for option, values in known.items())
            raise InputError(f"backend {name!r}: no option {key}={value}; it has {offer or 'none'}")


def plugins() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def load_backend(spec: BackendSpec, announce: Callable[[str], None]) -> BackendFactory:
    """Import and compile what the backend needs."""
    if spec.kind == "built-in":
        kind: type[Backend] = backend_class(spec.target)
        kind.prepare(announce)
        return kind
    if spec.definition:
        from crossword_cp.backends.program import Program

        return partial(Program, spec.definition)
    try:
        if spec.kind == "plugin":
            function = plugins()[spec.target].load()
        elif spec.kind == "callable":
            function = pickle.loads(spec.payload)
        else:
            function = getattr(_import_file(spec), spec.target, None)
    except (Exception, SystemExit) as error:
        cause = f"cannot load the backend: {type(error).__name__}: {getattr(error, 'msg', error)}"
        raise InputError(cause, spec.path or spec.name, _line_in(spec.path, error)) from None
    if not callable(function):
        raise InputError(f"there is no function named {spec.target!r}", spec.path or spec.name)
    return partial(Function, function)


def _import_file(spec: BackendSpec) -> Any:
    path = Path(spec.path)
    if not path.is_file() or path.read_bytes() != spec.payload:
        # On another machine, or edited since: run the source that was recorded.
        path = Path(tempfile.mkdtemp(), path.name)
        path.write_bytes(spec.payload)
    sys.path[:0] = [str(path.parent), str(Path(spec.path).parent)]
    name = f"solver_{hashlib.sha256(spec.payload).hexdigest()[:12]}"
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
