"""Other people's functions, classes and programs, by where they come from."""

import importlib.util
import inspect
import pickle
import sys
import tempfile
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from crossword_cp.backends.base import Backend, Options
from crossword_cp.backends.external.definitions import PEERS, Definition
from crossword_cp.backends.external.function import function_backend
from crossword_cp.backends.external.neighbours import neighbours_digest
from crossword_cp.backends.registry import plugins
from crossword_cp.backends.spec import BackendSpec
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.digest import digest


class _Python(BackendSpec):
    is_python = True

    @abstractmethod
    def solver(self) -> Any:
        """The function or the class."""

    def backend_class(self) -> type[Backend]:
        place = self.file or self.name
        try:
            solver = self.solver()
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
            line = _line_in(self.file, error)
            raise InputError(f"cannot load the backend: {cause}", place, line) from None
        if not callable(solver):
            raise InputError(f"there is no function or class named {self.target!r}", place)
        if not (isinstance(solver, type) and issubclass(solver, Backend)):
            return function_backend(solver)
        if inspect.isabstract(solver):
            raise InputError(f"{self.target} has no method `fills`", place)
        return solver


class Plugin(_Python):
    def solver(self) -> Any:
        return plugins()[self.target].load()

    def version(self) -> str:
        source = plugins()[self.target].dist
        return f"{source.name} {source.version}" if source else "unknown"


@dataclass(frozen=True)
class Pickled(_Python):
    payload: bytes

    def solver(self) -> Any:
        return pickle.loads(self.payload)

    def version(self) -> str:
        return f"source {digest([self.payload])[:12]}"


@dataclass(frozen=True)
class SourceFile(_Python):
    path: Path
    source: bytes  # so that it can travel
    neighbours: str  # a digest of the modules beside it that it imports

    @staticmethod
    def read(name: str, target: str, options: Options, path: Path) -> "SourceFile":
        try:
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read the backend: {error.strerror}", str(path)) from None
        return SourceFile(name, target, options, path, source, neighbours_digest(path, source))

    @property
    def file(self) -> str:
        return str(self.path)

    def solver(self) -> Any:
        path = self.path
        if not path.is_file() or path.read_bytes() != self.source:
            # On another machine, or edited since: run the source that was recorded.
            path = Path(tempfile.mkdtemp(), path.name)
            path.write_bytes(self.source)
        sys.path[:0] = [str(path.parent), str(self.path.parent)]
        name = f"solver_{digest([self.source])[:12]}"
        location = importlib.util.spec_from_file_location(name, path)
        assert location is not None
        module = sys.modules[name] = importlib.util.module_from_spec(location)
        # Not through the loader, whose bytecode cache misses a same-sized edit within one second.
        exec(compile(self.source, path, "exec", dont_inherit=True), vars(module))
        return getattr(module, self.target, None)

    def version(self) -> str:
        imports = f", imports {self.neighbours[:12]}" if self.neighbours else ""
        return f"source {digest([self.source])[:12]}{imports}"

    def arguments(self, flag: str = "--backend") -> list[str]:
        return [flag, f"{self.path}:{self.spelled}"]


@dataclass(frozen=True)
class Declared(BackendSpec):
    definition: Definition

    def backend_class(self) -> type[Backend]:
        from crossword_cp.backends.external.program import program_backend

        return program_backend(self.target, self.definition)

    def version(self) -> str:
        keys = asdict(self.definition) | {"file": ""}
        # Later keys count only if they are set, so that older result folders still resume.
        later = Definition.__struct_fields__[Definition.__struct_fields__.index("model") :]
        settings = repr({k: v for k, v in keys.items() if v or k not in later}).encode()
        return f"program {digest([settings, *self.definition.code()])[:12]}"

    def arguments(self, flag: str = "--backend") -> list[str]:
        file = self.definition.file
        return [flag, self.spelled, *([] if file == str(PEERS) else ["--programs", file])]


def _line_in(path: str, error: BaseException) -> int | None:
    line = error.lineno if isinstance(error, SyntaxError) and error.filename == path else None
    frame = error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == path:
            line = frame.tb_lineno
        frame = frame.tb_next
    return line
