"""The built-in backends by name. None is imported until it is used."""

from importlib import import_module

from crossword_cp.backends.base import Backend

BUILT_IN = {
    "backtrack": "backtrack:Backtrack",
    "forward": "forward:Forward",
    "native": "native:Native",
    "constraint": "python_constraint:PythonConstraint",
    "cpsat": "cpsat:CpSat",
    "sat": "sat:Sat",
    "gecode": "gecode:Gecode",
    "minizinc": "minizinc:MiniZinc",
    "auto": "auto:Auto",
}
DEFAULT_BACKENDS = ("backtrack", "forward", "native", "constraint", "cpsat")


def backend_class(name: str) -> type[Backend]:
    """Cheap, since a backend imports its library only in `prepare`."""
    module, attribute = BUILT_IN[name].split(":")
    found: type[Backend] = getattr(import_module(f"crossword_cp.backends.{module}"), attribute)
    return found
