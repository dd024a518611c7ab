"""The six measures that Table 1 of Lu, Zhao and Tang compares with. Each is a distance between two patch maps."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from facegraph._support.arrays import Bools, Floats, Ints
from facegraph._support.jit import kernel
from facegraph.graphs.in_face import check_maps, in_fixed_order, local_networks, neighbourhoods


def l1(a: Floats, b: Floats) -> float:
    return float(np.abs(_difference(a, b)).sum())


def euclidean(a: Floats, b: Floats) -> float:
    return float(np.sqrt(np.square(_difference(a, b)).sum()))


def chi_square(a: Floats, b: Floats) -> float:
    """The sum of (a - b)² / (|a| + |b|). The absolute values extend it to descriptors that are no histograms."""
    return float((np.square(_difference(a, b)) / (np.abs(a) + np.abs(b) + np.float32(1e-12))).sum())


def hausdorff(a: Floats, b: Floats) -> float:
    """How far any patch of either face is from the nearest patch of the other, wherever that lies."""
    squares = _all_squared_distances(a, b)
    return float(np.sqrt(max(squares.min(0).max(), squares.min(1).max())))


def elastic_partial(a: Floats, b: Floats, reach: int = 1, share: float = 0.2) -> float:
    """After Hua and Akbarzadeh (2009): each patch takes its best match nearby, and only the best `share` count.

    The distance is that quantile of the matches, in whichever direction gives the smaller.
    """
    squares = np.where(_nearby(*a.shape[:2], reach), _all_squared_distances(a, b), np.inf)
    return float(np.sqrt(min(np.sort(squares.min(axis))[round(share * (len(squares) - 1))] for axis in (0, 1))))


def shortest_path(a: Floats, b: Floats, k: int = 4, reach: int = 1) -> float:
    """The mean over locations of the shortest path between the two faces' patches in the in-face network.

    Edges are walked both ways. Where no path exists, the length is that of the network's longest edge times the
    number of one face's nodes.
    """
    total = 0.0
    for _, centres, neighbours, distances in local_networks(*in_fixed_order(a, b), k, reach):
        lengths, half, each = np.sqrt(distances), neighbours.shape[1] // 2, np.arange(len(centres))
        reached = np.full(neighbours.shape[:2], np.inf, np.float32)
        reached[each, centres] = 0
        _relax(neighbours, lengths, reached)
        paths = reached[each, centres + half]
        total += float(np.where(np.isinf(paths), half * lengths.max((1, 2)), paths).sum())
    return total / a[..., 0].size


BASELINES: dict[str, Callable[[Floats, Floats], float]] = {
    "l1": l1,
    "euclidean": euclidean,
    "chi-square": chi_square,
    "hausdorff": hausdorff,
    "elastic": elastic_partial,
    "shortest-path": shortest_path,
}


def _difference(a: Floats, b: Floats) -> Floats:
    check_maps(a, b)
    difference: Floats = np.subtract(a, b, dtype=np.float32)
    return difference


def _all_squared_distances(a: Floats, b: Floats) -> Floats:
    one, other = (np.asarray(patches, np.float64).reshape(-1, a.shape[2]) for patches in in_fixed_order(a, b))
    squares: Floats = np.maximum((one**2).sum(1)[:, None] + (other**2).sum(1) - 2 * one @ other.T, 0)
    return squares


@lru_cache(maxsize=4)
def _nearby(rows: int, columns: int, reach: int) -> Bools:
    return np.array([np.isin(np.arange(rows * columns), own) for own in neighbourhoods(rows, columns, reach)])


@kernel
def _relax(neighbours: Ints, lengths: Floats, reached: Floats) -> None:
    """Bellman and Ford's algorithm, on each network."""
    for network in range(neighbours.shape[0]):
        changed = True
        while changed:
            changed = False
            for node in range(neighbours.shape[1]):
                for edge in range(neighbours.shape[2]):
                    other, length = neighbours[network, node, edge], lengths[network, node, edge]
                    if reached[network, node] + length < reached[network, other]:
                        reached[network, other], changed = reached[network, node] + length, True
                    elif reached[network, other] + length < reached[network, node]:
                        reached[network, node], changed = reached[network, other] + length, True
