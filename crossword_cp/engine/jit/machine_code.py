"""Compiles the entries that take one kind of part, and keeps their object code in the cache."""

import contextlib
import ctypes
import hashlib
import inspect
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from crossword_cp.engine.jit.kernels import COMPILED, ENTRIES, is_set
from crossword_cp.plumbing.cache import Cache

_engines: list[Any] = []  # they own the functions' memory


def prepare(note: Callable[[str], None], units: Iterable[str] = ENTRIES.keys()) -> None:
    """By default, all that have been imported."""
    for unit in units:
        entries = ENTRIES[unit]
        if COMPILED.keys() >= {*entries} or is_set("CROSSWORD_CP_INTERPRET"):
            continue
        if (code := Cache().read(_key(entries))) is None:
            note("compiling the native engine; this happens once and takes a few seconds")
            Cache().write(_key(entries), code := _object_code(entries))
            note = lambda _message: None  # noqa: E731
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _host_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        _engines.append(engine)
        for each in entries:
            prototype = ctypes.CFUNCTYPE(*[ctypes.c_int64] * len(each.__annotations__))
            COMPILED[each] = prototype(
                engine.get_function_address(f"{each.__module__}.{each.__name__}")
            )


def _object_code(entries: list[Callable[..., Any]]) -> bytes:
    from llvmlite import ir

    from crossword_cp.engine.jit.compiler import translate

    source, machine = ir.Module(), _host_machine()
    source.triple, source.data_layout = machine.triple, str(machine.target_data)
    for each in entries:
        translate(source, each).linkage = "external"
    module = llvm.parse_assembly(str(source))
    module.verify()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


@cache
def _host() -> tuple[str, str, str]:
    features = ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every platform
        features = str(llvm.get_host_cpu_features().flatten())
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _host_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, processor, features = _host()
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu=processor, features=features, opt=3, jit=True)


@cache
def _sources(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.rglob("*.py"))))).digest()


def _key(entries: list[Callable[..., Any]]) -> str:
    folders = {Path(__file__).parents[1], *(Path(inspect.getfile(e)).parent for e in entries)}
    sources = sorted(map(_sources, folders)), sorted(each.__name__ for each in entries)
    made_from = llvmlite.__version__, _host(), is_set("CROSSWORD_CP_BOUNDSCHECK"), sources
    return f"engine-{hashlib.sha256(repr(made_from).encode()).hexdigest()[:24]}"
