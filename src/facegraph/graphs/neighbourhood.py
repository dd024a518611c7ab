"""Placing one face among reference faces. Kernels rather than BLAS, whose thread pool would fight a batch's own."""

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._support.jit import summing_kernel


def project(rows: Floats, axes: Floats) -> Floats:
    """`rows @ axes.T`, in single precision."""
    projected = np.empty((len(rows), len(axes)), np.float32)
    _fill_products(np.ascontiguousarray(rows, np.float32), np.ascontiguousarray(axes, np.float32), projected)
    return projected


def nearest(point: Floats, references: Floats, k: int) -> tuple[Ints, Floats]:
    """The `k` rows of `references` nearest to `point` (both float32), nearest first, and their distances."""
    k = min(k, len(references))
    rows, squared = np.zeros(k, np.int64), np.full(k, np.inf, np.float32)
    _fill_nearest(point, references, rows, squared)
    return rows, np.sqrt(squared)


@summing_kernel
def _fill_products(rows: Floats, axes: Floats, products: Floats) -> None:
    for row in range(rows.shape[0]):
        for axis in range(axes.shape[0]):
            total = np.float32(0)
            for value in range(rows.shape[1]):
                total += rows[row, value] * axes[axis, value]
            products[row, axis] = total


@summing_kernel
def _fill_nearest(point: Floats, references: Floats, rows: Ints, squared: Floats) -> None:
    last = rows.shape[0] - 1
    for row in range(references.shape[0]):
        total = np.float32(0)
        for value in range(references.shape[1]):
            difference = references[row, value] - point[value]
            total += difference * difference
        if total < squared[last]:
            place = last
            while place > 0 and total < squared[place - 1]:
                rows[place], squared[place] = rows[place - 1], squared[place - 1]
                place -= 1
            rows[place], squared[place] = row, total
