"""The memory that Python and the kernels share.

A `Part` declares arrays, numbers and other parts as annotations. Behind it is a table with a slot
for each number, and two for each array: its address and its length. A kernel is handed a pointer to
that table, which spares it long lists of arguments.
"""

import ctypes
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

U8 = NDArray[np.uint8]
U32 = NDArray[np.uint32]
U64 = NDArray[np.uint64]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
F32 = NDArray[np.float32]
F64 = NDArray[np.float64]
KINDS: dict[str, Any] = {"int": int, "float": float, "U8": np.uint8, "U32": np.uint32}
KINDS |= {"U64": np.uint64, "I32": np.int32, "I64": np.int64, "F32": np.float32, "F64": np.float64}
CACHE_LINE = 64


class Part:
    """Assigning to a field publishes it to the kernels. Other attributes stay Python's own."""

    slots: ClassVar[dict[str, tuple[int, Any]]]  # by field: where it is, and its kind
    table_size: ClassVar[int]
    table: I64
    address: int  # of the table

    def __init_subclass__(cls) -> None:
        KINDS[cls.__name__], cls.slots, cls.table_size = cls, {}, 0
        for name, annotation in cls.__annotations__.items():
            kind = KINDS[annotation]  # a string, by `from __future__ import annotations`
            cls.slots[name] = cls.table_size, kind
            cls.table_size += getattr(kind, "table_size", 1 if kind in (int, float) else 2)

    def __new__(cls, *_arguments: Any, **_keywords: Any) -> Self:
        part = super().__new__(cls)
        table = apart(cls.table_size, np.int64)
        vars(part).update(table=table, address=address(table))
        return part

    def __setattr__(self, name: str, value: Any) -> None:
        slot, kind = self.slots.get(name, (0, None))
        if kind is int:
            self.table[slot] = value
        elif kind is float:
            self.table.view(np.float64)[slot] = value
        elif kind is None:
            vars(self)[name] = value
        elif isinstance(value, Part):
            # Its table is copied into ours, so that reaching a field costs a kernel nothing.
            inner = vars(self)[name] = object.__new__(kind)
            vars(inner).update(vars(value), table=self.table[slot : slot + kind.table_size])
            inner.table[:], inner.address = value.table, self.address + 8 * slot
        else:
            # Kept as an attribute too, so that the memory lives as long as the part.
            array = vars(self)[name] = np.ascontiguousarray(value, kind)
            self.table[slot], self.table[slot + 1] = address(array), array.size

    def __getattr__(self, name: str) -> Any:
        if name not in self.slots:
            raise AttributeError(name)
        slot, kind = self.slots[name]
        return (self.table.view(np.float64) if kind is float else self.table).item(slot)

    def allocate(self, length: int, names: str) -> None:
        """Zeros, all in one piece of memory: on a small puzzle, allocating is most of the time."""
        fields = [(name, *self.slots[name]) for name in names.split()]
        sizes = [int(length) * np.dtype(kind).itemsize for _, _, kind in fields]
        memory = apart(sum(sizes) + CACHE_LINE * len(sizes), np.uint8)
        start, at = address(memory), 0
        for (name, slot, kind), size in zip(fields, sizes, strict=True):
            vars(self)[name] = np.ndarray(length, kind, memory, at)
            self.table[slot], self.table[slot + 1] = start + at, length
            at += (size + CACHE_LINE) & -CACHE_LINE


def address(array: NDArray[Any]) -> int:
    if array.size and array.flags.writeable:  # several times as quick
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    return array.ctypes.data


def apart(length: int, kind: Any) -> Any:
    """Zeros with a margin, so that no two threads write to one cache line."""
    return np.zeros(length + 2 * CACHE_LINE, kind)[CACHE_LINE:-CACHE_LINE]


def aligned_blocks(count: int) -> U64:
    """Zeros that start on a cache line, so that no vector straddles two."""
    blocks = np.zeros(count + 8, np.uint64)
    skip = -address(blocks) // 8 % 8
    return blocks[skip : skip + count]


def offsets(sizes: Any) -> I64:
    """Where each of these consecutive stretches starts, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts
