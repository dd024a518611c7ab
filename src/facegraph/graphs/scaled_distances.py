"""Exact nearest neighbours among positions: vectors whose last value is the face's out-face scale r.

Distances here are squared and scaled, |a - b|^2 / (r_a r_b).
"""

import math

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._support.jit import kernel, summing_kernel
from facegraph._workers.threads import map_ordered

_TILE = (512, 2048)
_ROWS_A_PART = 100_000  # long enough to be worth a thread


def distances_to(positions: Floats, probe: Floats) -> Floats:
    """From one position to each of N."""
    distances = np.empty(len(positions), np.float32)
    probe = np.array(probe, np.float32)
    parts = [slice(start, start + _ROWS_A_PART) for start in range(0, len(positions), _ROWS_A_PART)]
    list(map_ordered(lambda part: _fill_distances(positions[part], probe, distances[part]), parts, len(parts)))
    return distances


def smallest(distances: Floats, count: int) -> Ints:
    """The places of the `count` smallest values, smallest first."""
    if count >= len(distances):
        return distances.argsort(kind="stable")
    # A sample's limit is never too low, and comparing with it is several times faster than a partition of all.
    sample = distances[:: math.isqrt(len(distances) // (count + 1))]
    chosen = np.flatnonzero(~(distances > np.partition(sample, count)[count]))
    return chosen[distances[chosen].argsort(kind="stable")[:count]]


def distance_factors(positions: Floats) -> tuple[Floats, Floats]:
    """Two N x (D + 2) arrays such that left[i] @ right[j] is the distance of i and j."""
    vectors, scales = positions[:, :-1] - positions[:, :-1].mean(0), positions[:, -1:]
    squares, ones = (vectors * vectors).sum(1, keepdims=True), np.ones_like(scales)
    return np.hstack([-2 * vectors, squares, ones]) / scales, np.hstack([vectors, ones, squares]) / scales


def nearest_in_rows(left: Floats, right: Floats, k: int, rows: range) -> tuple[Ints, Floats]:
    """For each of `rows`, its `k` nearest others and the distances to them, nearest first."""
    neighbours = np.zeros((len(rows), k), np.int32)
    distances = np.full((len(rows), k), np.inf, np.float32)
    for start in range(0, len(right), _TILE[1]):
        tile = left[rows.start : rows.stop] @ right[start : start + _TILE[1]].T
        _keep_nearest(tile, tile.min(1), rows.start, start, neighbours, distances)
    return neighbours, np.maximum(distances, 0)


def row_blocks(count: int) -> list[range]:
    return [range(start, min(start + _TILE[0], count)) for start in range(0, count, _TILE[0])]


@summing_kernel
def _fill_distances(positions: Floats, probe: Floats, distances: Floats) -> None:
    last = probe.shape[0] - 1
    for row in range(positions.shape[0]):
        total = np.float32(0)
        for column in range(last):
            difference = positions[row, column] - probe[column]
            total += difference * difference
        distances[row] = total / (positions[row, last] * probe[last])


@kernel
def _keep_nearest(tile: Floats, lowest: Floats, top: int, start: int, neighbours: Ints, distances: Floats) -> None:
    last = neighbours.shape[1] - 1
    for row in range(tile.shape[0]):
        limit = distances[row, last]
        if lowest[row] >= limit:
            continue
        for column in range(tile.shape[1]):
            if tile[row, column] < limit and start + column != top + row:
                place = last
                while place > 0 and tile[row, column] < distances[row, place - 1]:
                    neighbours[row, place] = neighbours[row, place - 1]
                    distances[row, place] = distances[row, place - 1]
                    place -= 1
                neighbours[row, place], distances[row, place] = start + column, tile[row, column]
                limit = distances[row, last]
