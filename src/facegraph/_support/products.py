"""Small matrix products for one face. A kernel rather than BLAS, whose thread pool would fight a batch's own."""

import numpy as np

from facegraph._support.arrays import Array, Floats
from facegraph._support.jit import summing_kernel


def project(rows: Floats, axes: Array) -> Floats:
    """`rows @ axes.T`, in single precision. `axes` may be signed bytes, which are quicker to read."""
    projected = np.empty((len(rows), len(axes)), np.float32)
    axes = np.ascontiguousarray(axes, np.int8 if axes.dtype == np.int8 else np.float32)
    _fill_products(np.ascontiguousarray(rows, np.float32), axes, projected)
    return projected


def unit_length(vectors: Floats) -> Floats:
    """Scaled along the last axis. Zero vectors stay zero."""
    scaled: Floats = vectors / np.sqrt(np.einsum("...i,...i->...", vectors, vectors) + 1e-12)[..., None]
    return scaled


@summing_kernel
def _fill_products(rows: Floats, axes: Array, products: Floats) -> None:
    for row in range(rows.shape[0]):
        for axis in range(axes.shape[0]):
            total = np.float32(0)
            for value in range(rows.shape[1]):
                total += rows[row, value] * np.float32(axes[axis, value])
            products[row, axis] = total
