"""SIMD values for numba kernels.

Plain numba loops keep a running row sum in memory. `Lanes` holds LLVM vectors, which stay in
registers on any processor that LLVM targets. Kernels do arithmetic on it as on a number.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from graphspectral.runtime.kernels import emit_prefetch

CACHE_LINE = 64


class Lanes(types.Type):
    """The numba type of some cache lines of floats that are worked on at once."""

    def __init__(self, dtype: types.Float, n_lines: int) -> None:
        self.dtype, self.n_lines = dtype, n_lines
        super().__init__(f"Lanes({dtype}, {n_lines})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        scalar = manager.lookup(lanes.dtype).get_value_type()
        # A vector a line: LLVM takes apart a single one whose length is no power of two.
        line = ir.VectorType(scalar, CACHE_LINE * 8 // lanes.dtype.bitwidth)
        super().__init__(manager, lanes, ir.ArrayType(line, lanes.n_lines))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Point at block[row, column], which are the first three arguments."""
    block = context.make_array(signature.args[0])(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    width = builder.extract_value(block.shape, 1)
    return builder.gep(block.data, [builder.add(builder.mul(row, width), column)])


@intrinsic(prefer_literal=True)
def zeros(_typing: Any, block: Any, lines: Any) -> Any:
    """Return zeros of the block's precision that fill a literal number of cache lines."""
    if not isinstance(lines, types.IntegerLiteral):
        return None
    lanes = Lanes(block.dtype, lines.literal_value)
    return lanes(block, lines), lambda context, *_: context.get_constant_null(lanes)


@intrinsic
def load(_typing: Any, block: Any, row: Any, column: Any, like: Any) -> Any:
    """Return as many values as `like` has, from block[row, column] on. Bounds are unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, args[3].type.as_pointer()), align=4)

    return like(block, row, column, like), generate


@intrinsic
def entry(_typing: Any, block: Any, row: Any, column: Any) -> Any:
    """Return block[row, column] without the checks for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args))

    return block.dtype(block, row, column), generate


@intrinsic
def store(_typing: Any, block: Any, row: Any, column: Any, values: Any) -> Any:
    """Write the values from block[row, column] on. Bounds are unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        builder.store(args[3], builder.bitcast(address, args[3].type.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(block, row, column, values), generate


@intrinsic
def prefetch(_typing: Any, block: Any, row: Any, column: Any, like: Any) -> Any:
    """Start fetching what `load` would read with the same arguments."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        for offset in range(0, like.n_lines * CACHE_LINE, CACHE_LINE):
            emit_prefetch(builder, builder.gep(start, [ir.IntType(32)(offset)]))
        return context.get_dummy_value()

    return types.none(block, row, column, like), generate


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Teach numba `left symbol right` for lanes on the right and lanes or a number on the left."""

    @intrinsic
    def lanewise(_typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            result = args[1]
            for i in range(right.n_lines):
                second = builder.extract_value(args[1], i)
                if isinstance(left, Lanes):
                    first = builder.extract_value(args[0], i)
                else:
                    number = context.cast(builder, args[0], left, right.dtype)
                    first = builder.insert_element(second, number, ir.IntType(32)(0))
                    lane_zero = ir.Constant(ir.VectorType(ir.IntType(32), second.type.count), None)
                    first = builder.shuffle_vector(first, first, lane_zero)
                line = getattr(builder, instruction)(first, second, flags=["contract"])
                result = builder.insert_value(result, line, i)
            return result

        return right(left, right), generate

    def implementation(left: Any, right: Any) -> Any:
        return lanewise(left, right)

    @overload(symbol)
    def _choose(left: Any, right: Any) -> Any:
        return implementation if isinstance(right, Lanes) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
