"""Sixteen floats as one Numba value, for kernels whose rows are too short for LLVM to vectorise itself.

These are LLVM's portable vectors: one register with AVX-512, two with AVX2, four with NEON.
The same sweep in plain Numba, with fastmath and a vectorised inner loop, made LDA's training three times as
slow at 10, 50 and 200 topics on 10,000 VAERS reports.
Nothing here checks bounds. Rows come from `padded`, and an offset counts from an array's first element.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16
_FLOATS, _INT = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32)
_INTS = ir.VectorType(_INT, WIDTH)


def padded(rows: int, columns: int) -> np.ndarray:
    """Zeros, with each row a whole number of vectors and aligned to a cache line."""
    width = -(-columns // WIDTH) * WIDTH
    room = np.zeros(rows * width + WIDTH, np.float32)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + rows * width].reshape(rows, width)


def pad(matrix: np.ndarray) -> np.ndarray:
    result = padded(*matrix.shape)
    result[:, : matrix.shape[1]] = matrix
    return result


class _Lanes(types.Type):
    pass


lanes = _Lanes("lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _operation(result: Any, *wanted: Any) -> Callable[[Callable[..., Any]], Any]:
    """Makes a Numba function of one that emits LLVM. An array (`None` in `wanted`) arrives as its address."""

    def define(emit: Callable[..., Any]) -> Any:
        @intrinsic
        def typed(typing: Any, *kinds: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                values = [
                    context.cast(builder, value, kind, want)
                    if want
                    else context.make_array(kind)(context, builder, value).data
                    for value, kind, want in zip(
                        cgutils.unpack_tuple(builder, packed[0]), kinds, wanted, strict=True
                    )
                ]
                return emit(builder, *values)

            return result(types.StarArgTuple.from_types(kinds)), generate

        return typed

    return define


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _at(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _FLOATS.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    """Lanes in the given order; `WIDTH` stands for a zero."""
    return builder.shuffle_vector(vector, _FLOATS([0.0] * WIDTH), _INTS(order))


@_operation(lanes, None, types.intp)
def load(builder: Any, data: Any, offset: Any) -> Any:
    return builder.load(_at(builder, data, offset), align=4)


@_operation(types.none, None, types.intp, lanes)
def store(builder: Any, data: Any, offset: Any, vector: Any) -> None:
    builder.store(vector, _at(builder, data, offset), align=4)


@_operation(types.none, None, types.intp)
def prefetch(builder: Any, data: Any, offset: Any) -> None:
    address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))


@_operation(lanes, types.float32)
def spread(builder: Any, number: Any) -> Any:
    """A number in every lane."""
    return _shuffle(builder, builder.insert_element(_FLOATS(None), number, _INT(0)), [0] * WIDTH)


@_operation(types.float32, lanes, types.intp)
def pick(builder: Any, vector: Any, lane: Any) -> Any:
    return builder.extract_element(vector, lane)


@_operation(lanes, lanes)
def cumulate(builder: Any, vector: Any) -> Any:
    for step in (1, 2, 4, 8):
        vector = builder.fadd(vector, _shuffle(builder, vector, [WIDTH] * step + [*range(WIDTH - step)]))
    return vector


@njit(inline="always")
def across(vector: Any) -> np.float32:
    """The sum of the lanes."""
    return pick(cumulate(vector), WIDTH - 1)


@_operation(types.intp, lanes, lanes)
def count_below(builder: Any, vector: Any, limit: Any) -> Any:
    """How many lanes do not exceed their limit."""
    bits = builder.bitcast(builder.fcmp_ordered("<=", vector, limit), ir.IntType(WIDTH))
    return builder.ctpop(builder.zext(bits, cgutils.intp_t))


@_operation(lanes, lanes, lanes)
def below(builder: Any, vector: Any, limit: Any) -> Any:
    """One where a lane does not exceed its limit, and zero elsewhere."""
    return builder.uitofp(builder.fcmp_ordered("<=", vector, limit), _FLOATS)


@_operation(lanes, lanes)
def exp(builder: Any, vector: Any) -> Any:
    """e to each lane, to five digits. Exponents are held within ±40, so products stay finite and normal."""

    def every(number: float) -> Any:
        return _FLOATS([number] * WIDTH)

    for test, limit in (("<", every(40.0)), (">", every(-40.0))):
        vector = builder.select(builder.fcmp_ordered(test, vector, limit), vector, limit)
    power = builder.fmul(vector, every(1 / np.log(2)))
    biased = builder.fptosi(builder.fadd(power, every(127.5)), _INTS)  # the nearest float exponent
    rest = builder.fsub(power, builder.fsub(builder.sitofp(biased, _FLOATS), every(127.0)))
    series = every(0.0096181)
    for coefficient in (0.0558378, 0.2402355, 0.6931367, 1.0):
        series = _call(builder, "llvm.fmuladd.v16f32", _FLOATS, series, rest, every(coefficient))
    return builder.fmul(series, builder.bitcast(builder.shl(biased, _INTS([23] * WIDTH)), _FLOATS))


def _arithmetic(symbol: Callable[..., Any], instruction: str) -> None:
    apply = _operation(lanes, lanes, lanes)(lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == lanes else None)


for _symbol, _instruction in (
    (operator.add, "fadd"),
    (operator.iadd, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.imul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _arithmetic(_symbol, _instruction)
