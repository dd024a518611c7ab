"""Exact nearest neighbours among a few thousand points, for many queries."""

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._support.jit import kernel

_BLOCK = 400_000  # distances held at once, so that they stay in the processor's cache
_SPREAD = 4


def nearest(queries: Floats, points: Floats, k: int, skip_own: bool = False) -> tuple[Ints, Floats]:
    """For each query, its `k` nearest points in no special order, and the squared distances to them.

    With `skip_own`, the queries are the points themselves, and none is its own neighbour.
    """
    centre = points.mean(0)  # measuring from it keeps the rounding errors small
    points, queries = (np.asarray(vectors - centre, np.float32) for vectors in (points, queries))
    lifted = np.vstack([-2 * points.T, np.einsum("ij,ij->i", points, points)])
    extended = np.hstack([queries, np.ones((len(queries), 1), np.float32)])
    found, distances = np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32)
    step = _BLOCK // len(points) + 32
    for start in range(0, len(queries), step):
        part = slice(start, start + step)
        block = extended[part] @ lifted
        if skip_own:
            np.fill_diagonal(block[:, start:], np.inf)
        found[part] = _smallest(block, k)
        distances[part] = np.take_along_axis(block, found[part], 1)
    return found, np.maximum(distances + np.einsum("ij,ij->i", queries, queries)[:, None], 0)


def _smallest(values: Floats, k: int) -> Ints:
    """Like argpartition, but the minima of a few groups first bound the k smallest of each row."""
    rows, length = values.shape
    groups = min(_SPREAD * k, length)
    minima = values[:, : length // groups * groups].reshape(rows, -1, groups).min(1)
    bounds = np.partition(minima, k - 1, axis=1)[:, k - 1 : k]
    best, places = np.full((rows, k), np.inf, np.float32), np.zeros((rows, k), np.int32)
    _insert(values, np.flatnonzero(values <= bounds), best, places)
    return places


@kernel
def _insert(values: Floats, candidates: Ints, best: Floats, places: Ints) -> None:
    row, filled, length, k = 0, 0, values.shape[1], best.shape[1]
    for candidate in candidates:
        while candidate >= (row + 1) * length:
            row, filled = row + 1, 0
        column = candidate - row * length
        slot = filled
        if filled < k:
            filled += 1
        else:
            slot, worst = 0, best[row, 0]
            for other in range(1, k):
                if best[row, other] > worst:
                    slot, worst = other, best[row, other]
        if values[row, column] < best[row, slot]:
            best[row, slot], places[row, slot] = values[row, column], column
