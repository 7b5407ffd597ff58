"""Sixteen floats as one Numba value, with + - * / and the few functions below.

A loop written with these is vectorised by construction, and keeps its values in registers. LLVM splits each
operation to fit the processor: one instruction with AVX-512, two with AVX2, four with NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 16
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)
_EXP2 = (0.0013400432, 0.0096760365, 0.0555032715, 0.2402210737, 0.6931471880, 1.0000000755)  # 2^x on ±0.5

type Lanes = Any  # such values exist only inside compiled code

intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic  # callers leave out the first argument


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


LANES = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _widen(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments as vectors: a number fills every lane."""

    def widen(kind: Any, value: Any) -> Any:
        if kind == LANES:
            return value
        first = builder.insert_element(
            _FLOATS(None), context.cast(builder, value, kind, types.float32), _INTS.element(0)
        )
        return builder.shuffle_vector(first, first, _INTS(None))

    return [widen(kind, value) for kind, value in zip(signature.args, values)]


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    type_callable(function)(lambda context: lambda a, b: LANES if LANES in (a, b) else None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*_widen(context, builder, signature, values), flags=["contract"])

    for pair in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
        lower_builtin(function, *pair)(lower)


for _name, _instruction in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, values: emit(builder, *_widen(context, builder, signature, values))


def _call(builder: Any, name: str, result: Any, *values: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, values, **options)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _FLOATS.as_pointer())


@intrinsic
def load(typer: Any, array: Any, start: Any) -> Any:
    """Sixteen floats of a contiguous float32 array, from a flat index. Bounds are not checked."""
    return LANES(array, types.intp), lambda *call: call[1].load(_address(*call), typ=_FLOATS, align=4)


@intrinsic
def store(typer: Any, array: Any, start: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.none(array, types.intp, LANES), lower


@intrinsic
def fill(typer: Any, value: Any) -> Any:
    return LANES(value), _lowering(lambda builder, value: value)


@intrinsic
def where_less(typer: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    emit = _lowering(
        lambda builder, a, b, then, otherwise: builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)
    )
    return LANES(a, b, then, otherwise), emit


@intrinsic
def all_less(typer: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", a, b), ir.IntType(WIDTH))
        return builder.icmp_unsigned("==", bits, bits.type(0))

    return types.boolean(a, b), _lowering(emit)


@intrinsic
def magnitude(typer: Any, value: Any) -> Any:
    return LANES(value), _lowering(lambda builder, value: _call(builder, "fabs", _FLOATS, value))


@intrinsic
def total(typer: Any, value: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        zero = ir.Constant(ir.FloatType(), -0.0)
        return _call(builder, "vector.reduce.fadd", _FLOATS.element, zero, value, fastmath=("reassoc",))

    return types.float32(value), _lowering(emit)


@intrinsic
def smallest(typer: Any, value: Any) -> Any:
    emit = _lowering(
        lambda builder, value: _call(builder, "vector.reduce.fmin", _FLOATS.element, value, fastmath=("nnan",))
    )
    return types.float32(value), emit


@intrinsic
def exp2(typer: Any, value: Any) -> Any:
    """2^x within 3 parts in 10 million, for x from -126 to 126. Outside, the result means nothing."""

    def emit(builder: Any, value: Any) -> Any:
        whole = _call(builder, "rint", _FLOATS, value)
        rest = builder.fsub(value, whole, flags=["contract"])
        power = _FLOATS([_EXP2[0]] * WIDTH)
        for coefficient in _EXP2[1:]:
            power = _call(builder, "fmuladd", _FLOATS, power, rest, _FLOATS([coefficient] * WIDTH))
        exponent = builder.shl(builder.fptosi(whole, _INTS), _INTS([23] * WIDTH))
        return builder.bitcast(builder.add(builder.bitcast(power, _INTS), exponent), _FLOATS)

    return LANES(value), _lowering(emit)
