"""The bit counting and the vectors of `kernels`, in LLVM, which maps them to the host's SIMD."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from crossword_cp.engine.jit.kernels import VECTOR
from crossword_cp.engine.jit.lowering import INT, element_address

_MASKS = ir.VectorType(ir.IntType(32), VECTOR)
_BYTES = ir.VectorType(ir.IntType(8), VECTOR)
_WHOLE = ir.IntType(32 * VECTOR)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


_VECTOR = VectorType()


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _MASKS)


def _pure(signature: Any, build: Callable[..., Any]) -> Any:
    return signature, lambda _context, builder, _signature, args: build(builder, *args)


@intrinsic
def popcount(_typing: Any, _bits: Any) -> Any:
    return _pure(types.int64(types.int64), lambda b, bits: b.ctpop(bits))


@intrinsic
def lowest(_typing: Any, _bits: Any) -> Any:
    return _pure(types.int64(types.int64), lambda b, bits: b.cttz(bits, ir.IntType(1)(0)))


@intrinsic
def highest(_typing: Any, _bits: Any) -> Any:
    return _pure(
        types.int64(types.int64), lambda b, bits: b.sub(INT(63), b.ctlz(bits, ir.IntType(1)(0)))
    )


@intrinsic
def nothing(_typing: Any) -> Any:
    return _pure(_VECTOR(), lambda _builder: _MASKS(None))


@intrinsic
def union(_typing: Any, _left: Any, _right: Any) -> Any:
    return _pure(_VECTOR(_VECTOR, _VECTOR), lambda b, left, right: b.or_(left, right))


@intrinsic
def common(_typing: Any, _left: Any, _right: Any) -> Any:
    return _pure(_VECTOR(_VECTOR, _VECTOR), lambda b, left, right: b.and_(left, right))


@intrinsic
def without(_typing: Any, _left: Any, _right: Any) -> Any:
    def build(builder: Any, left: Any, right: Any) -> Any:
        return builder.and_(left, builder.xor(right, _MASKS([-1] * VECTOR)))

    return _pure(_VECTOR(_VECTOR, _VECTOR), build)


@intrinsic
def is_empty(_typing: Any, _vector: Any) -> Any:

    def build(builder: Any, vector: Any) -> Any:
        empty = builder.icmp_unsigned("==", builder.bitcast(vector, _WHOLE), _WHOLE(0))
        return builder.zext(empty, INT)

    return _pure(types.int64(_VECTOR), build)


@intrinsic
def differing(_typing: Any, _left: Any, _right: Any) -> Any:

    def build(builder: Any, left: Any, right: Any) -> Any:
        flags = builder.icmp_unsigned("!=", left, right)
        return builder.zext(builder.bitcast(flags, ir.IntType(VECTOR)), INT)

    return _pure(types.int64(_VECTOR, _VECTOR), build)


@intrinsic
def several(_typing: Any, _vector: Any) -> Any:
    def build(builder: Any, vector: Any) -> Any:
        rest = builder.and_(vector, builder.sub(vector, _MASKS([1] * VECTOR)))
        flags = builder.icmp_unsigned("!=", rest, _MASKS(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(VECTOR)), INT)

    return _pure(types.int64(_VECTOR), build)


def _vector_address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    count = VECTOR * vector.element.width // signature.args[0].element.bitwidth
    address = element_address(context, builder, args[0], args[1], count)
    return builder.bitcast(address, vector.as_pointer())


@intrinsic
def load(_typing: Any, span: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_vector_address(context, builder, signature, args, _MASKS), align=1)

    return _VECTOR(span, types.int64), emit


@intrinsic
def store(_typing: Any, span: Any, _index: Any, _vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _vector_address(context, builder, signature, args, _MASKS), align=1)
        return context.get_dummy_value()

    return types.void(span, types.int64, _VECTOR), emit


@intrinsic
def one_hot(_typing: Any, letters: Any, _index: Any) -> Any:

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        eight = builder.load(_vector_address(context, builder, signature, args, _BYTES), align=1)
        return builder.shl(_MASKS([1] * VECTOR), builder.zext(eight, _MASKS))

    return _VECTOR(letters, types.int64), emit


@intrinsic
def length(_typing: Any, span: Any) -> Any:
    return _pure(types.int64(span), lambda builder, array: builder.extract_value(array, 1))
