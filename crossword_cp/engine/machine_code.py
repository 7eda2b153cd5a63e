"""Compiles the kernels once, and afterwards loads their object code without importing Numba.

Numba's own cache costs half a second at each start and misses edits to other files.
"""

import contextlib
import ctypes
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import platformdirs

from crossword_cp.engine.state import State

SYMBOL = "crossword_cp_entry"
# Numba's calling convention: a status comes back, and the result and any exception go by pointer.
_OUT = ctypes.POINTER(ctypes.c_int64)
_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_int32, _OUT, _OUT, ctypes.c_int64, ctypes.c_int64)
_DIGEST_BYTES = 32
_loaded: list[Any] = []  # the entry point, then the LLVM engine that owns its memory


def bounds_checked() -> bool:
    return os.environ.get("CROSSWORD_CP_BOUNDSCHECK", "0") not in ("", "0")


def call(state: State, operation: int) -> int:
    """Run a kernel. ctypes releases the GIL meanwhile."""
    if not _loaded:
        prepare(lambda _message: None)
    outcome = ctypes.c_int64()
    if _loaded[0](outcome, ctypes.c_int64(), state.address(), operation):
        raise IndexError("a kernel of the native engine went outside an array")
    return outcome.value


def prepare(announce: Callable[[str], None]) -> None:
    if _loaded:
        return
    code = _cached_code()
    if code is None:
        announce("compiling the native engine; this happens once and takes about 15 seconds")
        code = _compile()
        _store(code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), host_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _loaded.extend([_PROTOTYPE(engine.get_function_address(SYMBOL)), engine])


def _compile() -> bytes:
    """In a process of its own, which takes Numba's memory and settings with it."""
    environment = {name: value for name, value in os.environ.items() if "NUMBA_" not in name}
    # The whole module is optimised at the end, so optimising each function first is wasted time.
    environment.update(NUMBA_OPT="0", PYTHONPATH=os.pathsep.join(sys.path))
    command = [sys.executable, "-P", "-m", "crossword_cp.engine.kernels.entry"]
    compiler = subprocess.run(command, env=environment, capture_output=True, check=False)
    if compiler.returncode:
        cause = compiler.stderr.decode(errors="replace")[-2000:]
        raise RuntimeError(f"the native engine did not compile: {cause}")
    return compiler.stdout


def _host_features() -> str:
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot list them on every platform
        return ""


def host_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=_host_features(), opt=3, jit=True
    )


def _cache_file() -> Path:
    engine = Path(__file__).parent
    host = (llvm.get_process_triple(), llvm.get_host_cpu_name(), _host_features())
    key = hashlib.sha256(repr((llvmlite.__version__, host, bounds_checked())).encode())
    for source in [engine / "state.py", Path(__file__), *sorted(engine.glob("kernels/*.py"))]:
        key.update(source.read_bytes())
    folder = os.environ.get("CROSSWORD_CP_CACHE") or platformdirs.user_cache_dir("crossword-cp")
    return Path(folder) / f"engine-{key.hexdigest()[:24]}.bin"


def _cached_code() -> bytes | None:
    try:
        stored = _cache_file().read_bytes()
    except OSError:
        return None
    digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return code if hashlib.sha256(code).digest() == digest else None


def _store(code: bytes) -> None:
    # Without a writable cache the engine still works; it is compiled at each start.
    with contextlib.suppress(OSError):
        path = _cache_file()
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(hashlib.sha256(code).digest() + code)
        Path(draft.name).replace(path)
