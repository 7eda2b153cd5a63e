"""The one function that Python calls. Run as a program, this prints its object code."""

import sys
from typing import Any

import llvmlite.binding as llvm

from crossword_cp.engine.kernels.memory import kernel, state_at
from crossword_cp.engine.kernels.propagate import propagate
from crossword_cp.engine.kernels.search import search
from crossword_cp.engine.kernels.setup import assume, index_columns, rewind, start
from crossword_cp.engine.machine_code import SYMBOL, host_machine
from crossword_cp.engine.state import ASSUME, DONE, INDEX, PROPAGATE, REWIND, SEARCH, START


def entry(address: int, operation: int) -> int:
    s = state_at(address)
    if operation == SEARCH:
        return search(s)
    if operation == PROPAGATE:
        return propagate(s)
    if operation == INDEX:
        index_columns(s)
    elif operation == START:
        start(s)
    elif operation == REWIND:
        rewind(s)
    elif operation == ASSUME:
        assume(s)
    return DONE


def object_code() -> bytes:
    """All kernels as one optimised module that needs nothing of Numba or Python to run."""
    dispatcher: Any = kernel(entry)
    dispatcher.compile("int64(int64, int64)")
    (signature,) = dispatcher.signatures
    module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = "internal"
    exported = module.get_function(dispatcher.overloads[signature].fndesc.mangled_name)
    exported.name, exported.linkage = SYMBOL, "external"
    machine = host_machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


if __name__ == "__main__":
    sys.stdout.buffer.write(object_code())
