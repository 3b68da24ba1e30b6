"""The two hottest kernels, on SIMD vectors of 32 floats with one lane for each gene set.

The accumulators stay in registers, whereas Numba's vectoriser sends them through memory. LLVM
splits a vector to suit the processor. Nothing here checks bounds. The kernels share a file with
their intrinsics, so that Numba recompiles them when either changes.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from nogo.arrays import Array
from nogo.compiling import compile_kernel

SIMD_WIDTH = 32
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), SIMD_WIDTH)


class _SimdType(types.Type):  # type: ignore[misc]
    pass


_simd_type = _SimdType("float32 x 32")
register_model(_SimdType)(
    lambda manager, value_type: models.PrimitiveModel(manager, value_type, _LLVM_VECTOR)
)


def _get_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), _LLVM_VECTOR.as_pointer())


@intrinsic
def _load_vector(typing_context: Any, array: Any, offset: Any) -> Any:
    """Load from the C-ordered float32 `array`, `offset` elements after its start."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _get_pointer(context, builder, signature, args)
        return builder.load(pointer, align=4, typ=_LLVM_VECTOR)

    return _simd_type(array, types.int64), generate_code


@intrinsic
def _store_vector(typing_context: Any, array: Any, offset: Any, values: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _get_pointer(context, builder, signature, args), align=4)

    return types.none(array, types.int64, _simd_type), generate_code


@intrinsic
def _broadcast(typing_context: Any, value: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_LLVM_VECTOR(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), SIMD_WIDTH)(None))

    return _simd_type(types.float32), generate_code


@intrinsic
def _multiply_add(typing_context: Any, a: Any, b: Any, c: Any) -> Any:
    """Return `a * b + c`, with the same rounding for vectors and for scalars."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value_type = args[0].type
        name = (
            f"llvm.fmuladd.v{SIMD_WIDTH}f32" if value_type == _LLVM_VECTOR else "llvm.fmuladd.f32"
        )
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(value_type, [value_type] * 3), name
        )
        return builder.call(function, args)

    return c(c, c, c), generate_code


@intrinsic
def _apply_relu(typing_context: Any, values: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = _LLVM_VECTOR(None)
        return builder.select(builder.fcmp_ordered(">", args[0], zero), args[0], zero)

    return _simd_type(_simd_type), generate_code


@compile_kernel()
def multiply_csr_simd(
    indptr: Array, indices: Array, values: Array, dense: Array, result: Array
) -> None:
    """Set `result` to the CSR matrix times `dense`. Both arrays have SIMD_WIDTH columns."""
    for row in range(len(result)):
        row_sum = _broadcast(0)
        for offset in range(indptr[row], indptr[row + 1]):
            dense_row = _load_vector(dense, indices[offset] * SIMD_WIDTH)
            row_sum = _multiply_add(_broadcast(values[offset]), dense_row, row_sum)
        _store_vector(result, row * SIMD_WIDTH, row_sum)


@compile_kernel()
def multiply_csr_vector(indptr: Array, indices: Array, values: Array, dense: Array) -> Array:
    """Return one lane of `multiply_csr_simd`, with the same rounding."""
    result = np.empty(len(indptr) - 1, np.float32)
    for row in range(len(result)):
        row_sum = np.float32(0)
        for offset in range(indptr[row], indptr[row + 1]):
            row_sum = _multiply_add(values[offset], dense[indices[offset]], row_sum)
        result[row] = row_sum
    return result


@compile_kernel()
def evaluate_hidden_layer(
    pair_features: Array,
    gene_inputs: Array,
    set_inputs: Array,
    weights: Array,
    output_weights: Array,
) -> Array:
    """Return genes x SIMD_WIDTH weighted sums of the rectified hidden units.

    `pair_features` is features x genes x sets. `gene_inputs` (genes x units) and `set_inputs`
    (units x SIMD_WIDTH) hold the other features' contributions to each unit h. Units are computed
    in pairs, to keep the multipliers busy, so their number must be even.
    """
    feature_count, gene_count, set_count = pair_features.shape
    scores = np.empty((gene_count, SIMD_WIDTH), np.float32)
    x = np.zeros((feature_count, SIMD_WIDTH), np.float32)
    one = _broadcast(1)
    for gene in range(gene_count):
        for f in range(feature_count):
            if set_count == SIMD_WIDTH:
                offset = (f * gene_count + gene) * SIMD_WIDTH
                _store_vector(x, f * SIMD_WIDTH, _load_vector(pair_features, offset))
            else:
                for s in range(set_count):
                    x[f, s] = pair_features[f, gene, s]
        score = _broadcast(0)
        for h in range(0, len(output_weights), 2):
            a = _load_vector(set_inputs, h * SIMD_WIDTH)
            b = _load_vector(set_inputs, (h + 1) * SIMD_WIDTH)
            a = _multiply_add(one, _broadcast(gene_inputs[gene, h]), a)
            b = _multiply_add(one, _broadcast(gene_inputs[gene, h + 1]), b)
            for f in range(feature_count):
                values = _load_vector(x, f * SIMD_WIDTH)
                a = _multiply_add(_broadcast(weights[h, f]), values, a)
                b = _multiply_add(_broadcast(weights[h + 1, f]), values, b)
            score = _multiply_add(_broadcast(output_weights[h]), _apply_relu(a), score)
            score = _multiply_add(_broadcast(output_weights[h + 1]), _apply_relu(b), score)
        _store_vector(scores, gene * SIMD_WIDTH, score)
    return scores
