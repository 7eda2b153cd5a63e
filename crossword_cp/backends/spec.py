"""From a backend's name, as a user spells it, to something that another process can load."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from crossword_cp.backends.base import FEATURES, Backend, MissingBackendError, Options
from crossword_cp.backends.registry import BUILT_IN, backend_class
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.digest import digest
from crossword_cp.plumbing.text import Note

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from crossword_cp.backends.external.definitions import Definition

ENTRY_POINT_GROUP = "crossword_cp.backends"


@dataclass(frozen=True)
class BackendSpec:
    name: str  # as spelled, options included
    kind: Literal["built-in", "file", "plugin", "program", "object"]
    target: str  # a registry name, or the name of a function or a class
    identity: str  # backends that share one are no witnesses to each other
    options: Options = field(default_factory=dict)
    path: str = ""
    payload: bytes = b""  # a file's source or a pickled object, so that it can travel
    definition: "Definition | None" = None  # of a program; `path` is then the file that declares it
    neighbours: str = ""  # a digest of the modules beside a file that it imports

    @property
    def in_process(self) -> bool:
        return self.kind == "built-in" and backend_class(self.target).in_process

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
        return _file_spec(name, (folder / f"{file}.py").absolute(), target, options)
    if target in BUILT_IN and target not in (programs or {}):
        kind = backend_class(target)
        encoding = _settled(kind, name, options).get("encoding")
        is_usual = encoding is None or encoding == kind.options["encoding"][0]
        identity = target if is_usual else f"{target},encoding={encoding}"
        return BackendSpec(name, "built-in", target, identity, options)
    if target not in (programs or {}) and target in plugins():
        return BackendSpec(name, "plugin", target, plugins()[target].value, options)
    from crossword_cp.backends.external.definitions import peer_programs

    definition = {**peer_programs(), **(programs or {})}.get(target)
    if definition is None:
        known = ", ".join([*BUILT_IN, *plugins(), *(programs or {})])
        raise MissingBackendError(f"no backend is named {target!r}; choose {known} or FILE.py:FUNC")
    if options:
        raise InputError(f"backend {name!r}: a program has no options")
    if definition.arguments(definition.command) is None:
        raise MissingBackendError(f"backend {target!r}: {definition.command[0]} is not installed")
    identity = definition.code_digest()
    return BackendSpec(name, "program", target, identity, {}, definition.file, b"", definition)


def _file_spec(name: str, path: Path, target: str, options: Options) -> BackendSpec:
    from crossword_cp.backends.external.neighbours import neighbours_digest

    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the backend: {error.strerror}", str(path)) from None
    # By content, since a copy of a solver is that solver.
    identity, neighbours = f"{digest([source])}:{target}", neighbours_digest(path, source)
    return BackendSpec(name, "file", target, identity, options, str(path), source, None, neighbours)


def resolve_solver(solver: str | Callable[..., Any]) -> BackendSpec:
    """A name, a function or a subclass of `Backend`."""
    if isinstance(solver, str):
        return resolve(solver)
    import cloudpickle

    from crossword_cp.backends.external.loading import identity_of

    name = getattr(solver, "__name__", type(solver).__name__)
    return BackendSpec(name, "object", name, identity_of(solver), payload=cloudpickle.dumps(solver))


def _settled(kind: type[Backend], name: str, options: Options) -> Options:
    try:
        return kind.settle_options(options)
    except InputError as error:
        raise type(error)(f"backend {name!r}: {error}") from None


def plugins() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def load_backend(spec: BackendSpec, note: Note) -> type[Backend]:
    """Import and compile what the backend needs."""
    if spec.kind == "built-in":
        kind = backend_class(spec.target)
    else:
        from crossword_cp.backends.external.loading import load_external

        kind = load_external(spec)
    for unknown in set(kind.supports) - FEATURES:
        cause = f"`supports` has {unknown!r}; choose from {', '.join(sorted(FEATURES))}"
        raise InputError(cause, spec.path or spec.name)
    kind.prepare(_settled(kind, spec.name, spec.options), note)
    return kind
