"""The operators and functions of kernels, as instructions. LLVM maps vectors to the host's SIMD."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from crossword_cp.engine.jit.kernels import VECTOR, is_set

INT, REAL, FALSE = ir.IntType(64), ir.DoubleType(), ir.IntType(1)(0)
MASKS = ir.VectorType(ir.IntType(32), VECTOR)
ONES, BYTES = MASKS([1] * VECTOR), ir.VectorType(ir.IntType(8), VECTOR)
COMPARISONS = {"Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">="}
ON_BITS = {"BitAnd": "and_", "BitOr": "or_", "BitXor": "xor", "LShift": "shl", "RShift": "ashr"}


class Field(NamedTuple):
    kind: Any  # a part's class, int, float, or the type of an array's elements
    slot: Any  # its address in a table


class Builder(ir.IRBuilder):
    def __init__(self, function: Any) -> None:
        self.variables = ir.IRBuilder(function.append_basic_block())
        super().__init__(function.append_basic_block())
        self.variables.position_before(self.variables.branch(self.block))

    def variable(self, kind: Any) -> Any:
        return self.variables.alloca(kind)

    def constant(self, value: Any) -> Any:
        if isinstance(value, int):
            return INT(int(value))
        return REAL(value) if isinstance(value, float) else value

    def cast(self, value: Any, kind: Any) -> Any:
        if isinstance(value, Field):
            return value.slot
        if value.type == kind:
            return value
        if isinstance(kind, ir.IntType):
            return self.trunc(self.fptosi(value, INT) if value.type == REAL else value, kind)
        return self.fptrunc(self.sitofp(value, REAL) if value.type == INT else value, kind)

    def truth(self, value: Any) -> Any:
        return self.compare("!=", value, value.type(0))

    def compare(self, operator: str, left: Any, right: Any) -> Any:
        return (self.fcmp_ordered if left.type == REAL else self.icmp_signed)(operator, left, right)

    def choose(self, test: Any, *choices: Callable[[], Any]) -> Any:
        """Only one of the two is worked out."""
        ends = []
        with self.if_else(self.truth(test)) as branches:
            for branch, choice in zip(branches, choices, strict=True):
                with branch:
                    ends.append((choice(), self.block))
        result = self.phi(REAL if any(value.type == REAL for value, _ in ends) else ends[0][0].type)
        for value, block in ends:
            with self.goto_block(block):
                result.add_incoming(self.cast(value, result.type), block)
        return result

    def field(self, part: Field, name: str) -> Field:
        slot, kind = part.kind.slots[name]
        return Field(kind, self.gep(part.slot, [INT(slot)], inbounds=True))

    def read(self, field: Field, index: Any = None, kind: Any = None) -> Any:
        value = self._tagged(self.load(self._address(field, index, kind), align=1), index)
        if kind or value.type in (INT, REAL):
            return value
        widen = {"f": self.fpext, "i": self.sext, "u": self.zext}[np.dtype(field.kind).kind]
        return widen(value, INT if isinstance(value.type, ir.IntType) else REAL)

    def write(self, field: Field, value: Any, index: Any = None) -> None:
        address = self._address(field, index, MASKS if value.type == MASKS else None)
        self._tagged(self.store(self.cast(value, address.type.pointee), address, align=1), index)

    def _tagged(self, access: Any, index: Any) -> Any:
        """No array overlaps a table, so a write to one leaves the other in registers."""
        node = self.module.add_metadata
        kind = node(["table" if index is None else "array", node(["memory"]), INT(0)])
        access.set_metadata("tbaa", node([kind, kind, INT(0)]))
        return access

    def _extent(self, array: Field, part: int, kind: Any) -> Any:
        """Only Python moves an array, so its address and its length are constant here."""
        value = self.load(self.bitcast(self.gep(array.slot, [INT(part)]), kind.as_pointer()))
        value.set_metadata("invariant.load", self.module.add_metadata([]))
        return value

    def _address(self, field: Field, index: Any, vector: Any) -> Any:
        size, is_real = np.dtype(field.kind).itemsize, np.dtype(field.kind).kind == "f"
        element = {4: ir.FloatType(), 8: REAL}[size] if is_real else ir.IntType(8 * size)
        if index is None:
            return self.bitcast(field.slot, element.as_pointer())
        if is_set("CROSSWORD_CP_BOUNDSCHECK"):
            count = VECTOR * vector.element.width // (8 * size) if vector else 1
            last = self.sub(self._extent(field, 1, INT), INT(count))
            outside = self.or_(self.compare("<", index, INT(0)), self.compare(">", index, last))
            with self.if_then(outside, likely=False):
                trap = ir.FunctionType(ir.VoidType(), [])
                self.call(self.module.declare_intrinsic("llvm.trap", fnty=trap), [])
        address = self.gep(self._extent(field, 0, element.as_pointer()), [index], inbounds=True)
        return self.bitcast(address, (vector or element).as_pointer())

    def operate(self, name: str, *values: Any) -> Any:
        """`name` is that of an operator in `ast`, or of a function in `kernels` or `math`."""
        is_real = name in ("Div", "Pow", "sqrt", "exp", "log", "float")
        if is_real or any(getattr(value, "type", None) == REAL for value in values):
            is_real, values = True, tuple(self.cast(value, REAL) for value in values)
        first = values[0] if values else None
        match name:
            case _ if name in COMPARISONS:
                return self.zext(self.compare(COMPARISONS[name], *values), INT)
            case _ if name in ON_BITS:
                return getattr(self, ON_BITS[name])(*values)
            case "Add" | "Sub" | "Mult" | "Div":
                return getattr(self, f"{'f' if is_real else ''}{name[:3].lower()}")(*values)
            case "FloorDiv":
                is_below = self.compare("<", self.srem(*values), INT(0))  # of a positive divisor
                return self.sub(self.sdiv(*values), self.zext(is_below, INT))
            case "USub":
                return self.fneg(first) if is_real else self.neg(first)
            case "Invert":
                return self.not_(first)
            case "Not" | "bool":
                truth = self.truth(first)
                return self.zext(truth if name == "bool" else self.not_(truth), INT)
            case "int" | "float":
                return self.cast(first, INT if name == "int" else REAL)
            case "min" | "max":
                wins = partial(self.compare, "<" if name == "min" else ">")
                return reduce(lambda one, other: self.select(wins(other, one), other, one), values)
            case "Pow" | "sqrt" | "exp" | "log":
                return self.call(
                    self.module.declare_intrinsic(f"llvm.{name.lower()}", [REAL]), values
                )
            case "popcount":
                return self.ctpop(first)
            case "lowest":
                return self.cttz(first, FALSE)
            case "highest":
                return self.sub(INT(63), self.ctlz(first, FALSE))
            case "length":
                return self._extent(values[0], 1, INT)
            case "nothing":
                return MASKS(None)
            case "is_empty":
                return self.operate("Not", self.bitcast(first, ir.IntType(32 * VECTOR)))
            case "differing":
                return self.zext(self.bitcast(self.compare("!=", *values), ir.IntType(VECTOR)), INT)
            case "several":
                return self.operate(
                    "differing", self.and_(first, self.sub(first, ONES)), MASKS(None)
                )
            case "load":
                return self.read(values[0], values[1], MASKS)
            case "store":
                return self.write(values[0], values[2], values[1])
            case "one_hot":
                return self.shl(ONES, self.zext(self.read(values[0], values[1], BYTES), MASKS))
        raise SyntaxError(f"{self.function.name}: a kernel cannot use `{name}`")
