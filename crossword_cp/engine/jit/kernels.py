"""What kernels are written with. Each function here has a twin in `instructions`.

Under CROSSWORD_CP_INTERPRET=1 nothing is compiled, and a debugger can step through any kernel.
"""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from crossword_cp.engine.jit.parts import U32, Part

F = TypeVar("F", bound=Callable[..., Any])
VECTOR = 8  # 32-bit masks in one SIMD register
_WORD = 2**64 - 1

KERNELS: dict[Callable[..., Any], bool] = {}  # whether each is inlined
ENTRIES: dict[str, list[Callable[..., Any]]] = {}  # by the part that they take
COMPILED: dict[Callable[..., Any], Any] = {}


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "0") not in ("", "0")


def kernel(function: F) -> F:
    KERNELS[function] = False
    return function


def inline(function: F) -> F:
    KERNELS[function] = True
    return function


def entry(function: F) -> F:
    """A kernel that Python may call, with a part and whole numbers. The GIL is released."""
    unit = next(iter(function.__annotations__.values()))
    ENTRIES.setdefault(unit, []).append(kernel(function))

    @wraps(function)
    def call(part: Any, *numbers: int) -> Any:
        if compiled := COMPILED.get(function):
            return compiled(part.address, *numbers)
        if is_set("CROSSWORD_CP_INTERPRET"):
            return function(part if isinstance(part, _Fields) else _Fields(part), *numbers)
        from crossword_cp.engine.jit.machine_code import prepare

        prepare(lambda _message: None, [unit])
        return call(part, *numbers)

    return cast(F, call)


class _Span:
    """An array as compiled code sees it: plain numbers come out, and what goes in wraps round."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def part(self, index: int, count: int) -> Any:
        if not 0 <= index <= len(self.array) - count:
            raise IndexError("a kernel of the native engine went outside an array")
        return self.array[index : index + count]

    def __getitem__(self, index: int) -> Any:
        return self.part(index, 1).item()

    def __setitem__(self, index: int, value: Any) -> None:
        is_real = self.array.dtype.kind == "f"
        self.part(index, 1)[:] = np.array(value if is_real else np.uint64(int(value) & _WORD))


class _Fields:
    def __init__(self, part: Part) -> None:
        vars(self)["_part"] = part

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._part, name)
        if isinstance(value, Part | np.ndarray):
            value = vars(self)[name] = _Fields(value) if isinstance(value, Part) else _Span(value)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        is_whole = self._part.slots[name][1] is int
        setattr(self._part, name, (int(value) + 2**63 & _WORD) - 2**63 if is_whole else value)


def length(span: Any) -> int:
    return len(span.array)


def popcount(bits: int) -> int:
    return (bits & _WORD).bit_count()


def lowest(bits: int) -> int:
    """The position of the lowest set bit."""
    return (bits & -bits).bit_length() - 1 if bits else 64


def highest(bits: int) -> int:
    """The position of the highest set bit."""
    return (bits & _WORD).bit_length() - 1


def nothing() -> U32:
    return np.zeros(VECTOR, np.uint32)


def is_empty(vector: U32) -> int:
    """1 if no bit is set, else 0: a number, so that loops can add it instead of branching."""
    return int(not vector.any())


def differing(left: U32, right: U32) -> int:
    """One bit for each of the eight masks that differs."""
    return int(np.packbits(left != right, bitorder="little")[0])


def several(vector: U32) -> int:
    """One bit for each of the eight masks that has more than one bit."""
    return differing(vector & (vector - np.uint32(1)), nothing())


def load(span: Any, index: int) -> U32:
    return np.array(span.part(index, 4 * VECTOR // span.array.itemsize).view(np.uint32))


def store(span: Any, index: int, vector: U32) -> None:
    span.part(index, 4 * VECTOR // span.array.itemsize).view(np.uint32)[:] = vector


def one_hot(letters: Any, index: int) -> U32:
    """Eight letters, as eight masks of one bit each."""
    return np.asarray(np.uint32(1) << letters.part(index, VECTOR), np.uint32)
