"""Statistics of the columns of genes x sets, summed in one order for any number of sets."""

import numpy as np

from nogo.arrays import Array
from nogo.compiling import compile_kernel


@compile_kernel(error_model="numpy")
def moments(values: Array) -> tuple[Array, Array]:
    """Each column's mean and standard deviation."""
    total, squares = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for row in range(len(values)):
        for s in range(values.shape[1]):
            value = np.float64(values[row, s])
            total[s] += value
            squares[s] += value * value
    mean = total / len(values)
    deviation = np.sqrt(np.maximum(squares / len(values) - mean * mean, 0))
    return mean.astype(np.float32), deviation.astype(np.float32)


def relative(values: Array, floor: float = 0) -> Array:
    """Divide each column by its mean, and add `floor`, in place."""
    return _relative(values, np.float32(floor))


@compile_kernel(error_model="numpy")
def _relative(values: Array, floor: np.float32) -> Array:
    scale = np.float32(1) / np.maximum(moments(values)[0], np.float32(1e-20))
    for row in range(len(values)):
        for s in range(values.shape[1]):
            values[row, s] = values[row, s] * scale[s] + floor
    return values


@compile_kernel()
def add_share(values: Array, others: Array, share: np.float32) -> Array:
    """`values += share * others`, with no array in between."""
    flat, added = values.reshape(-1), others.reshape(-1)
    for at in range(len(flat)):
        flat[at] += share * added[at]
    return values
