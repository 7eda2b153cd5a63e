"""The built-in backends by name. None is imported until it is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module

from crossword_cp.backends.base import Backend


@dataclass(frozen=True)
class Entry:
    target: str  # module and class
    summary: str
    optimises: bool = False
    one_search: bool = False  # the same one, whatever the task
    punctual: bool = True  # honours a deadline and Ctrl-C without a process of its own
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the default first
    package: str = "crossword-cp"


BUILT_IN = {
    "backtrack": Entry(
        "backtrack:Backtrack",
        "P-99 method one: recompute all candidates at each step",
        one_search=True,
    ),
    "forward": Entry(
        "forward:Forward", "P-99 method two: keep candidates, and check ahead", one_search=True
    ),
    "native": Entry("native:Native", "the compiled engine", optimises=True),
    "constraint": Entry(
        "python_constraint:PythonConstraint",
        "python-constraint's backtracking solver",
        punctual=False,
        options={"encoding": ("auto", "sites", "cells")},
        package="python-constraint2",
    ),
    "cpsat": Entry(
        "cpsat:CpSat",
        "OR-Tools CP-SAT",
        optimises=True,
        punctual=False,
        options={"encoding": ("booleans", "table")},
        package="ortools",
    ),
    "auto": Entry("auto:Auto", "forward for small puzzles, otherwise native", optimises=True),
}
SOLVERS = [name for name in BUILT_IN if name != "auto"]


def backend_class(name: str) -> type[Backend]:
    module, attribute = BUILT_IN[name].target.split(":")
    found: type[Backend] = getattr(import_module(f"crossword_cp.backends.{module}"), attribute)
    return found
