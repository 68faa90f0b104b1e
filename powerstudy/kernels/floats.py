"""Sixty-four people's single-precision values as one number, for use inside kernels.

These are four times as wide as `kernels.vectors`, so that a comparison gives one whole word of a
bit plane, and a short loop over a neuron's links keeps several registers busy. Nothing is
reordered, so the width of the processor's registers never changes a result.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from powerstudy.kernels.vectors import Vector, splat

LANES = 64
SATURATION = 16.0
"""Beyond this the logistic function is taken as flat: 1 - 1e-7 is all that a float32 resolves."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FLOATS = Vector(types.float32, LANES)


@intrinsic
def load(typing_context: Any, table: Any, row: Any, block: Any) -> Any:
    """Read `table[row, block]` of a contiguous float32 array, rows × blocks × LANES."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return _FLOATS(table, types.intp, types.intp), generate


@intrinsic
def store(typing_context: Any, table: Any, row: Any, block: Any, values: Any) -> Any:
    """Write `table[row, block]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(table, types.intp, types.intp, _FLOATS), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    table = context.make_array(kind)(context, builder, arguments[0])
    indices = [*arguments[1:3], context.get_constant(types.intp, 0)]
    first = cgutils.get_item_pointer(context, builder, kind, table, indices)
    return builder.bitcast(first, _VECTOR.as_pointer())


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of a function that takes an IR builder and the operands."""

    def define(emit: Callable[..., Any]) -> Any:
        typed = signature, lambda context, builder, _, operands: emit(builder, *operands)
        by_arity = (lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed)
        return intrinsic(by_arity[len(signature.args) - 1])

    return define


@_operation(_FLOATS(types.float32))
def fill(builder: Any, value: Any) -> Any:
    """The same value in every lane."""
    return splat(builder, value, LANES)


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    fused = cgutils.get_or_insert_function(builder.module, signature, f"llvm.fmuladd.v{LANES}f32")
    return builder.call(fused, [a, b, c])


multiply_add = _operation(_FLOATS(_FLOATS, _FLOATS, _FLOATS))(_multiply_add)


@_operation(types.uint64(_FLOATS))
def positive(builder: Any, values: Any) -> Any:
    """One bit per lane, set where the value is above zero."""
    return builder.bitcast(builder.fcmp_ordered(">", values, _constant(0)), ir.IntType(LANES))


@_operation(_FLOATS(_FLOATS, _FLOATS))
def one_where_zero(builder: Any, test: Any, values: Any) -> Any:
    """`values`, but 1 in the lanes where `test` is zero."""
    return builder.select(builder.fcmp_ordered("==", test, _constant(0)), _constant(1), values)


@_operation(types.float32(_FLOATS))
def total(builder: Any, values: Any) -> Any:
    """The sum of the lanes, added in halves."""
    width = LANES
    while width := width // 2:
        order = ir.VectorType(ir.IntType(32), width)
        low, high = (order(list(range(first, first + width))) for first in (0, width))
        values = builder.fadd(*(builder.shuffle_vector(values, values, o) for o in (low, high)))
    return builder.extract_element(values, ir.IntType(32)(0))


@_operation(_FLOATS(_FLOATS))
def logistic(builder: Any, z: Any) -> Any:
    """1 / (1 + exp(-z)), to a relative 1e-6, with z held within ±SATURATION."""
    for relation, limit in (("<", _constant(SATURATION)), (">", _constant(-SATURATION))):
        z = builder.select(builder.fcmp_ordered(relation, z, limit), z, limit)
    # exp(-z) = 2^whole × 2^part. Adding 1.5 × 2^23 leaves `whole` in the lowest bits.
    rounder, scale = _constant(1.5 * 2**23), _constant(-1 / math.log(2))
    rounded = _multiply_add(builder, z, scale, rounder)
    part = _multiply_add(builder, z, scale, builder.fsub(rounder, rounded))
    # Padé's 2^part = (even + odd) / (even - odd) shares the one division that is needed anyway.
    square, ln2 = builder.fmul(part, part), math.log(2)
    even = _multiply_add(builder, square, _constant(12 / ln2), _constant(120 / ln2**3))
    odd = builder.fadd(square, _constant(60 / ln2**2))
    above, below = (_multiply_add(builder, odd, x, even) for x in (part, builder.fneg(part)))
    exponent = builder.shl(builder.bitcast(rounded, _INTEGERS), _INTEGERS([23] * LANES))
    above = builder.bitcast(builder.add(builder.bitcast(above, _INTEGERS), exponent), _VECTOR)
    return builder.fdiv(below, builder.fadd(above, below))


def _constant(value: float) -> Any:
    return _VECTOR([float(value)] * LANES)
