"""Path centrality and the random path measure (Lu, Zhao and Tang 2013: definitions 1 and 2, equation 11).

A network is held as two N x K arrays: each node's neighbours, and the chance of stepping to each of them.
The kernels use plain loops, which numba compiles several times sooner than array expressions.
"""

import math
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._support.jit import kernel
from facegraph.errors import InvalidInputError

# The paper gives no z. Values from 0.01 to 0.5 score alike.
DEFAULT_Z = 0.1
_TOLERANCE = 1e-9


class KnnGraph(NamedTuple):
    """`neighbours` (N x K, int32) and the transition probabilities to them (N x K, float32, rows summing to 1)."""

    neighbours: Ints
    weights: Floats


def knn_graph(squared_distances: Floats, k: int) -> KnnGraph:
    """Equation 11 on an N x N matrix of squared distances."""
    distances = np.array(squared_distances, np.float32)
    if not 1 <= k < len(distances):
        raise InvalidInputError(f"k must be from 1 to {len(distances) - 1} for {len(distances)} nodes, not {k}.")
    np.fill_diagonal(distances, np.inf)
    neighbours = np.argpartition(distances, k - 1, axis=1)[:, :k]
    weights = np.take_along_axis(distances, neighbours, 1)
    to_transitions(weights)
    return KnnGraph(neighbours.astype(np.int32), weights)


def path_centrality(graph: KnnGraph, nodes: Ints, z: float = DEFAULT_Z) -> float:
    """Definition 1 for the sub-network on `nodes`, whose rows are not normalised again."""
    members = np.unique(nodes).astype(np.int32)
    if len(members) == 0 or members[0] < 0 or members[-1] >= len(graph.neighbours):
        raise InvalidInputError(f"A sub-network needs nodes numbered from 0 to {len(graph.neighbours) - 1}.")
    scratch = np.zeros((2, len(graph.neighbours)))
    return path_sum(graph.neighbours, graph.weights, members, z, series_terms(z), scratch) / len(members)


def random_path_measure(graph: KnnGraph, first: Ints, second: Ints, z: float = DEFAULT_Z) -> float:
    """Definition 2: the centrality of two sub-networks' union, less each one's own."""
    union = path_centrality(graph, np.union1d(first, second), z)
    return union - (path_centrality(graph, first, z) + path_centrality(graph, second, z))


def series_terms(z: float, tolerance: float = _TOLERANCE) -> int:
    """How many steps of equation 1 leave less than `tolerance` of a centrality out."""
    if not 0 < z < 1:
        raise InvalidInputError(f"z must lie between 0 and 1, not {z}.")
    return max(1, math.ceil(math.log(tolerance * (1 - z)) / math.log(z)) - 1)


@kernel
def to_transitions(weights: Floats) -> None:
    """Equation 11, in place: N x K squared distances to each node's neighbours become transition probabilities."""
    nodes, k = weights.shape
    sigma = 0.0
    for node in range(nodes):
        for edge in range(k):
            sigma += weights[node, edge]
    sigma = sigma / (nodes * k) + 1e-30  # identical patches make it zero
    for node in range(nodes):
        nearest = weights[node, 0]
        for edge in range(k):
            if weights[node, edge] < nearest:
                nearest = weights[node, edge]
        total = 0.0
        for edge in range(k):  # measured from the nearest, so that an outlier's row cannot underflow
            weights[node, edge] = math.exp((nearest - weights[node, edge]) / sigma)
            total += weights[node, edge]
        for edge in range(k):
            weights[node, edge] /= total


@kernel
def path_sum(neighbours: Ints, weights: Floats, members: Ints, z: float, terms: int, scratch: Floats) -> float:
    """1'(I - zP)^-1 1 on the sub-network of distinct `members`, by `terms` steps of equation 1.

    `scratch` is 2 x N zeros, and is left so. Zeros outside the members are what drops the paths that leave.
    """
    for node in members:
        scratch[0, node] = 1.0
    for term in range(terms):
        now = term & 1
        for member in range(members.shape[0]):
            node = np.uint32(members[member])  # unsigned indices spare the test for negative ones
            reached = 0.0
            for edge in range(neighbours.shape[1]):
                reached += weights[node, edge] * scratch[now, np.uint32(neighbours[node, edge])]
            scratch[1 - now, node] = 1.0 + z * reached
    total = 0.0
    for node in members:
        total += scratch[terms & 1, node]
        scratch[0, node] = scratch[1, node] = 0.0
    return total
