"""Eight floats at once, for the kernel. LLVM maps them to whatever vector registers the processor has.

numba vectorises only long loops, and the kernel's are a handful of states long. Its cache does not notice
edits to this file or to interpreter.py: delete __pycache__ after one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

from rsverify.simulation.layout import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)
# numba's annotations keep the typing context among the arguments, which callers never pass.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic
inlined: Callable[[Callable[..., Any]], Any] = extending.register_jitable(
    forceinline=True, error_model="numpy"
)
"""For the kernel's parts, which only compiled code calls."""


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _LanesType()


def _operation(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    return signature, lambda _context, builder, _signature, values: emit(builder, *values)


def _calling(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *operands: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(operands))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
        return builder.call(function, operands)

    return emit


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_typing: Any, array: Any, _position: Any) -> Any:
    """array[position : position + LANES]"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(array, types.int64), emit


@intrinsic
def store(_typing: Any, array: Any, _position: Any, _value: Any) -> Any:
    """array[position : position + LANES] = value"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, types.int64, _lanes), emit


@intrinsic
def borrowed(_typing: Any, given: Any) -> Any:
    """`given`, with views that own nothing in place of its arrays. The caller must keep the owners alive.

    numba counts a reference to every array of a tuple at each call, atomically, and can drop the counting
    only where the code has few branches.
    """

    def disowned(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        if hasattr(kind, "types"):
            for at, member in enumerate(kind.types):
                part = disowned(context, builder, member, builder.extract_value(value, at))
                value = builder.insert_value(value, part, at)
        return value

    return given(given), lambda context, builder, _, values: disowned(context, builder, given, values[0])


@intrinsic
def spread(_typing: Any, _number: Any) -> Any:
    """The same number in every lane."""

    def emit(builder: Any, number: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), number, _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))

    return _operation(_lanes(types.float64), emit)


@intrinsic
def multiply_add(_typing: Any, _left: Any, _right: Any, _addend: Any) -> Any:
    """left * right + addend"""
    return _operation(_lanes(_lanes, _lanes, _lanes), _calling("fmuladd"))


def _binary(instruction: str) -> Any:
    return _operation(_lanes(_lanes, _lanes), lambda builder, *pair: getattr(builder, instruction)(*pair))


@intrinsic
def add(_typing: Any, _left: Any, _right: Any) -> Any:
    return _binary("fadd")


@intrinsic
def subtract(_typing: Any, _left: Any, _right: Any) -> Any:
    return _binary("fsub")


@intrinsic
def multiply(_typing: Any, _left: Any, _right: Any) -> Any:
    return _binary("fmul")


@intrinsic
def divide(_typing: Any, _left: Any, _right: Any) -> Any:
    return _binary("fdiv")


@intrinsic
def root(_typing: Any, _value: Any) -> Any:
    return _operation(_lanes(_lanes), _calling("sqrt"))


@intrinsic
def first_lane(_typing: Any, _value: Any) -> Any:
    return _operation(types.float64(_lanes), lambda builder, value: builder.extract_element(value, _INDEX(0)))


@intrinsic
def where_less(_typing: Any, _left: Any, _right: Any, _then: Any, _otherwise: Any) -> Any:
    """np.where(left < right, then, otherwise)"""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)

    return _operation(_lanes(_lanes, _lanes, _lanes, _lanes), emit)


def _any(operator: str) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered(operator, left, right), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", mask, mask.type(0))

    return _operation(types.boolean(_lanes, _lanes), emit)


@intrinsic
def any_less(_typing: Any, _left: Any, _right: Any) -> Any:
    return _any("<")


@intrinsic
def any_differs(_typing: Any, _left: Any, _right: Any) -> Any:
    return _any("!=")
