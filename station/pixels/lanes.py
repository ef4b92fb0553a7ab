"""Several floats worked on as one value, in a kernel.

Numba spreads long loops over the processor's vector registers by itself, but not the three or four
values of one pixel. These make that explicit, and run on any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_INT = ir.IntType(32)


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.vector = ir.VectorType(ir.FloatType(), count)
        super().__init__(f"Lanes({count})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, start: Any, count: Any) -> Any:
    """`array.flat[start : start + count]`, unchecked. `count` is a constant."""
    lanes = Lanes(count.literal_value)

    def build(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return code.load(_pointer(context, code, array, values[0], values[1], lanes), align=4)

    return lanes(array, types.uintp, count), build


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, start: Any, lanes: Lanes) -> Any:
    """The reverse of `load`."""

    def build(context: Any, code: Any, signature: Any, values: Any) -> None:
        code.store(values[2], _pointer(context, code, array, values[0], values[1], lanes), align=4)

    return types.void(array, types.uintp, lanes), build


@intrinsic  # type: ignore[untyped-decorator]
def times(_: Any, factor: Any, lanes: Lanes) -> Any:
    def build(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return _scaled(code, *values)

    return lanes(types.float32, lanes), build


@intrinsic  # type: ignore[untyped-decorator]
def plus(_: Any, lanes: Lanes, others: Lanes) -> Any:
    def build(context: Any, code: Any, signature: Any, values: Any) -> Any:
        return code.fadd(*values, flags=["contract"])

    return lanes(lanes, lanes), build


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def dot(_: Any, lanes: Lanes, columns: Any, column: Any, count: Any) -> Any:
    """`columns[:, column]` times the matrix that `lanes` holds, in rows of `count`."""
    row = Lanes(count.literal_value)
    width = row.vector.count

    def build(context: Any, code: Any, signature: Any, values: Any) -> Any:
        matrix, array = values[0], context.make_array(columns)(context, code, values[1])
        total = row.vector([-0.0] * width)
        for index, start in enumerate(range(0, lanes.vector.count, width)):
            at = [context.get_constant(types.intp, index), values[2]]
            factor = code.load(cgutils.get_item_pointer(context, code, columns, array, at))
            wanted = ir.VectorType(_INT, width)(list(range(start, start + width)))
            term = _scaled(code, factor, code.shuffle_vector(matrix, matrix, wanted))
            total = code.fadd(total, term, flags=["contract"])
        return total

    return row(lanes, columns, types.intp, count), build


def _scaled(code: Any, factor: Any, vector: Any) -> Any:
    first = code.insert_element(vector.type(None), factor, _INT(0))
    each = code.shuffle_vector(first, first, ir.VectorType(_INT, vector.type.count)(None))
    return code.fmul(each, vector, flags=["contract"])


def _pointer(context: Any, code: Any, kind: Any, array: Any, start: Any, lanes: Lanes) -> Any:
    data = context.make_array(kind)(context, code, array).data
    return code.bitcast(code.gep(data, [start]), lanes.vector.as_pointer())
