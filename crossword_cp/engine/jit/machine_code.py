"""Compiles the kernels once, and afterwards loads their object code without importing Numba.

Numba's own cache costs half a second at each start and misses edits to other files.
"""

import contextlib
import ctypes
import hashlib
import os
import sys
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from crossword_cp.engine.jit.kernels import ENTRIES, is_set
from crossword_cp.plumbing.cache import Cache

# Numba's calling convention: a status comes back, and the result and any exception go by pointer.
_OUT = ctypes.POINTER(ctypes.c_int64)
_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int32, _OUT, _OUT, ctypes.c_int64)
_FINE = (0, -2)  # a value came back, or None did

_functions: dict[str, Any] = {}
_engines: dict[str, Any] = {}  # by unit; they own the functions' memory


def symbol(name: str) -> str:
    return f"crossword_cp_{name}"


def call(unit: str, name: str, table: int) -> int:
    """Run a kernel. ctypes releases the GIL meanwhile."""
    if unit not in _engines:
        prepare(lambda _message: None, [unit])
    outcome = ctypes.c_int64()
    if _functions[name](outcome, ctypes.c_int64(), table) not in _FINE:
        raise IndexError("a kernel of the native engine went outside an array")
    return outcome.value


def prepare(note: Callable[[str], None], units: Collection[str] = ENTRIES.keys()) -> None:
    wanted = [unit for unit in units if unit not in _engines]
    if not wanted or is_set("CROSSWORD_CP_INTERPRET"):
        return
    store = Cache()
    codes = {unit: store.read(_key(unit)) for unit in wanted}
    if missing := [unit for unit in wanted if codes[unit] is None]:
        note("compiling the native engine; this happens once and takes about half a minute")
        for unit, code in _compile(missing).items():
            store.write(_key(unit), code)
            codes[unit] = code
    for unit in wanted:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), host_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(codes[unit]))
        engine.finalize_object()
        for name in ENTRIES[unit]:
            _functions[name] = _PROTOTYPE(engine.get_function_address(symbol(name)))
        _engines[unit] = engine


def _compile(units: list[str]) -> dict[str, bytes]:
    """In processes of their own, in an empty folder, where no setting of Numba's reaches them."""
    import subprocess
    import tempfile

    environment = {name: value for name, value in os.environ.items() if "NUMBA_" not in name}
    search_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    # The whole module is optimised at the end, so optimising each function first is wasted time.
    environment.update(NUMBA_OPT="0", PYTHONPATH=search_path)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        compilers = {}
        for unit in units:
            compilers[unit] = subprocess.Popen(
                [sys.executable, "-P", "-m", "crossword_cp.engine.jit.compiler", unit, unit],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            stack.enter_context(compilers[unit])
            stack.callback(compilers[unit].kill)
        for compiler in compilers.values():
            cause = compiler.communicate()[1].decode(errors="replace")[-2000:]
            if compiler.returncode:
                raise RuntimeError(f"the native engine did not compile: {cause}")
        return {unit: Path(folder, unit).read_bytes() for unit in units}


@cache
def _host() -> tuple[str, str, str]:
    features = ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every platform
        features = str(llvm.get_host_cpu_features().flatten())
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def host_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, processor, features = _host()
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu=processor, features=features, opt=3, jit=True)


@cache
def _sources() -> bytes:
    files = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def _key(unit: str) -> str:
    made_from = llvmlite.__version__, _host(), is_set("CROSSWORD_CP_BOUNDSCHECK"), _sources()
    return f"engine-{unit}-{hashlib.sha256(repr(made_from).encode()).hexdigest()[:24]}"
