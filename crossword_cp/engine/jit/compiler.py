"""The program that compiles all the entries that take one kind of part: `compiler PART FILE`."""

import sys
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

import crossword_cp.engine.solver  # noqa: F401  # and with it every kernel
from crossword_cp.engine.jit import kernels, lowering, vectors
from crossword_cp.engine.jit.machine_code import host_machine, symbol
from crossword_cp.engine.jit.parts import KINDS


def _jitted_kernels() -> dict[Any, Any]:
    """Each kernel's twin in Numba. From now on the kernels call those, and the intrinsics."""
    twins = {each: lowering.jitted(each, is_inlined=flag) for each, flag in kernels.KERNELS.items()}
    for namespace in {id(each.__globals__): each.__globals__ for each in twins}.values():
        for name, value in namespace.items():
            if getattr(value, "__module__", "") == kernels.__name__ and hasattr(vectors, name):
                namespace[name] = getattr(vectors, name)
            elif callable(value):
                namespace[name] = twins.get(getattr(value, "__wrapped__", value), value)
    return twins


def object_code(unit: str) -> bytes:
    """One optimised module that needs nothing of Numba or Python to run."""
    twins, exported = _jitted_kernels(), {}
    module = llvm.parse_assembly("")
    for name, function in kernels.ENTRIES[unit].items():
        signature = (lowering.PartType(KINDS[unit]),)
        twins[function].compile(signature)
        exported[twins[function].overloads[signature].fndesc.mangled_name] = symbol(name)
        code = llvm.parse_assembly(twins[function].inspect_llvm(signature))
        for value in (*code.functions, *code.global_variables):
            if not value.is_declaration:
                value.linkage = "weak_odr"  # so that what the entries share is linked once
        module.link_in(code)
    for value in (*module.functions, *module.global_variables):
        if value.name in exported:
            value.name, value.linkage = exported[value.name], "external"
        elif not value.is_declaration:
            value.linkage = "internal"
    machine = host_machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


if __name__ == "__main__":
    # To a file, since anything that Python runs at its start may print.
    Path(sys.argv[2]).write_bytes(object_code(sys.argv[1]))
