"""Teaches Numba to read a `Part`: `s.domains.size[site]` becomes a plain load."""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    register_model,
)

from crossword_cp.engine.jit.kernels import is_set
from crossword_cp.engine.jit.parts import Part

INT = ir.IntType(64)
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def jitted(function: Any, *, is_inlined: bool) -> Any:
    return numba.njit(forceinline=is_inlined, **_OPTIONS)(function)


class PartType(types.Type):
    def __init__(self, part: type[Part]) -> None:
        self.slots = part.slots
        super().__init__(part.__name__)


class Span(types.Type):
    """An address and a length. Elements are read as int64 or float64, whatever their width."""

    def __init__(self, element: Any) -> None:
        self.element = element
        self.widened = types.float64 if isinstance(element, types.Float) else types.int64
        super().__init__(f"Span[{element}]")


@register_model(PartType)
class _PartModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, INT.as_pointer())


@register_model(Span)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: Span) -> None:
        members = [("start", types.CPointer(span.element)), ("length", types.int64)]
        super().__init__(manager, span, members)


def _field_type(part: PartType, name: str) -> Any:
    kind = part.slots[name][1]
    if issubclass(kind, Part):
        return PartType(kind)
    return {int: types.int64, float: types.float64}.get(kind) or Span(numba.from_dtype(kind))


def _slot(builder: Any, table: Any, slot: int, holding: Any) -> Any:
    return builder.bitcast(builder.gep(table, [INT(slot)]), holding.as_pointer())


@infer_getattr
class _PartFields(AttributeTemplate):
    key = PartType

    def generic_resolve(self, part: Any, name: str) -> Any:
        return _field_type(part, name)


@lower_getattr_generic(PartType)
def _read_field(context: Any, builder: Any, part: Any, table: Any, name: str) -> Any:
    field, slot = _field_type(part, name), part.slots[name][0]
    if isinstance(field, PartType):
        return _slot(builder, table, slot, INT)
    if not isinstance(field, Span):
        return builder.load(_slot(builder, table, slot, context.get_value_type(field)))
    pointer = context.get_value_type(types.CPointer(field.element))
    parts = [
        builder.load(_slot(builder, table, slot, pointer)),
        builder.load(_slot(builder, table, slot + 1, INT)),
    ]
    for part in parts:
        # Only Python moves an array, so LLVM may hoist these loads out of loops.
        part.set_metadata("invariant.load", builder.module.add_metadata([]))
    return cgutils.pack_struct(builder, parts)


@lower_setattr_generic(PartType)
def _write_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    part, given = signature.args
    value = context.cast(builder, args[1], given, _field_type(part, name))
    builder.store(value, _slot(builder, args[0], part.slots[name][0], value.type))


def element_address(context: Any, builder: Any, span: Any, index: Any, count: int = 1) -> Any:
    """The address of `count` elements from `index` on. Every array access comes through here."""
    if is_set("CROSSWORD_CP_BOUNDSCHECK"):
        end = builder.add(index, INT(count))
        outside = builder.or_(
            builder.icmp_signed("<", index, INT(0)),
            builder.icmp_signed(">", end, builder.extract_value(span, 1)),
        )
        with builder.if_then(outside, likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("kernel index out of bounds",))
    return builder.gep(builder.extract_value(span, 0), [index], inbounds=True)


@intrinsic
def _get(_typing: Any, span: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        value = builder.load(element_address(context, builder, *args))
        return context.cast(builder, value, span.element, span.widened)

    return span.widened(span, types.int64), emit


@intrinsic
def _set(_typing: Any, span: Any, _index: Any, _value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        value = context.cast(builder, args[2], span.widened, span.element)
        builder.store(value, element_address(context, builder, args[0], args[1]))
        return context.get_dummy_value()

    return types.void(span, types.int64, span.widened), emit


# Numba compares an overload's parameters with its implementation's, annotations included.
@overload(operator.getitem, jit_options={"forceinline": True, **_OPTIONS})
def _getitem(span, index):  # type: ignore[no-untyped-def]
    return (lambda span, index: _get(span, index)) if isinstance(span, Span) else None


@overload(operator.setitem, jit_options={"forceinline": True, **_OPTIONS})
def _setitem(span, index, value):  # type: ignore[no-untyped-def]
    return (lambda span, index, value: _set(span, index, value)) if isinstance(span, Span) else None
