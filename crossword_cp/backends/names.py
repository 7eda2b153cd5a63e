"""From a backend's name, as a user spells it, to the backend."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crossword_cp.backends.base import MissingBackendError
from crossword_cp.backends.registry import BUILT_IN, plugins
from crossword_cp.backends.spec import BackendSpec, BuiltIn
from crossword_cp.model.errors import InputError

if TYPE_CHECKING:
    from crossword_cp.backends.external.definitions import Definition


def resolve(
    name: str,
    folder: Path = Path(),
    programs: Mapping[str, "Definition"] = {},
    more: Mapping[str, str] = {},
) -> BackendSpec:
    """`FILE.py` is taken relative to `folder`; `programs` are those that a suite declares."""
    file, is_file, rest = name.partition(".py:")
    target, *settings = (rest if is_file else name).split(",")
    if not all("=" in setting for setting in settings):
        raise InputError(f"backend {name!r}: options are written NAME,KEY=VALUE")
    options = dict(setting.split("=", 1) for setting in settings) | dict(more)
    if target in BUILT_IN and not is_file and target not in programs:
        spec = BuiltIn(name, target, options)
        spec.settled_options(spec.backend_class())
        return spec
    from crossword_cp.backends.external import specs
    from crossword_cp.backends.external.definitions import peer_programs

    if is_file:
        return specs.SourceFile.read(name, target, options, (folder / f"{file}.py").absolute())
    if target not in programs and target in plugins():
        return specs.Plugin(name, target, options)
    if (definition := {**peer_programs(), **programs}.get(target)) is None:
        known = ", ".join([*BUILT_IN, *plugins(), *programs])
        raise MissingBackendError(f"no backend is named {target!r}; choose {known} or FILE.py:FUNC")
    if definition.arguments(definition.command) is None:
        raise MissingBackendError(f"backend {target!r}: {definition.command[0]} is not installed")
    return specs.Declared(name, target, options, definition)


def resolve_solver(solver: str | Callable[..., Any]) -> BackendSpec:
    """A name, a function or a subclass of `Backend`."""
    if isinstance(solver, str):
        return resolve(solver)
    import cloudpickle

    from crossword_cp.backends.external.specs import Pickled

    name = getattr(solver, "__name__", type(solver).__name__)
    return Pickled(name, name, {}, cloudpickle.dumps(solver))
