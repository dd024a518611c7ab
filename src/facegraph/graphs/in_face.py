"""The in-face network (Lu, Zhao and Tang 2013, section 3.2), on any two patch maps."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._support.jit import kernel, summing_kernel
from facegraph.errors import InvalidInputError
from facegraph.graphs.random_path import DEFAULT_Z, KnnGraph, path_sum, series_terms, to_transitions

# For each size of network: its locations, their centre nodes, and a table from `_plan`.
_Groups = tuple[tuple[Ints, Ints, Ints], ...]


class LocalNetworks(NamedTuple):
    """The KNN networks at L `locations` that have N nodes each: first one face's patches, then the other's.

    `neighbours` and their squared `distances` are L x N x K. `centres` is the node of the first face's own patch.
    """

    locations: Ints
    centres: Ints
    neighbours: Ints
    distances: Floats


def in_face(a: Floats, b: Floats, k: int = 4, z: float = DEFAULT_Z, reach: int = 1) -> Floats:
    """Equation 6 at every location: two rows x columns x features maps give rows x columns similarities.

    Each location's network holds both faces' patches within `reach` steps (1 gives the paper's 8 neighbours;
    at the border, those that exist), each joined to its `k` nearest.
    """
    terms = series_terms(z)
    patches, groups, pairs = _prepared(*in_fixed_order(a, b), k, reach)
    similarities = np.empty(a.shape[:2])
    _measure(patches, pairs, groups, k, float(z), terms, similarities.reshape(-1))
    return similarities


def in_face_graph(a: Floats, b: Floats, row: int, column: int, k: int = 4, reach: int = 1) -> KnnGraph:
    """The network of one location. Its nodes are `a`'s patches around it, row by row, and then `b`'s."""
    for locations, _, neighbours, distances in local_networks(a, b, k, reach):
        for index in np.flatnonzero((locations // a.shape[1] == row) & (locations % a.shape[1] == column)):
            to_transitions(distances[index])
            return KnnGraph(neighbours[index], distances[index])
    raise InvalidInputError(f"Row {row}, column {column} lies outside the grid of {a.shape[0]} x {a.shape[1]} patches.")


def in_fixed_order(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Ties among neighbours go by position, so a fixed order of the two faces keeps a measure symmetric."""
    check_maps(a, b)
    first_difference = (a != b).argmax()
    return (b, a) if a.flat[first_difference] > b.flat[first_difference] else (a, b)


def check_maps(a: Floats, b: Floats) -> None:
    if a.ndim != 3 or a.shape != b.shape or a.size == 0:
        raise InvalidInputError(f"Patch maps must share one rows x columns x features shape: {a.shape}, {b.shape}.")


def local_networks(a: Floats, b: Floats, k: int, reach: int) -> Iterator[LocalNetworks]:
    """Every location's network, in groups of one size."""
    patches, groups, pairs = _prepared(a, b, k, reach)
    distances = _distances(patches, pairs)
    for locations, centres, table in groups:
        yield LocalNetworks(locations, centres, *_networks(distances, table, k))


def neighbourhoods(rows: int, columns: int, reach: int) -> list[Ints]:
    """For each location, numbered row by row, the locations within `reach` steps, itself included."""
    grid = np.arange(rows * columns).reshape(rows, columns)
    return [
        grid[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1].ravel()
        for row, column in np.ndindex(rows, columns)
    ]


def _prepared(a: Floats, b: Floats, k: int, reach: int) -> tuple[Floats, _Groups, Ints]:
    check_maps(a, b)
    if k < 1 or reach < 1:
        raise InvalidInputError(f"k and reach must be 1 or more, not {k} and {reach}.")
    rows, columns, features = a.shape
    patches = np.ascontiguousarray(np.concatenate([a, b], dtype=np.float32).reshape(-1, features))
    return patches, *_plan(rows, columns, reach)


@lru_cache(maxsize=16)
def _plan(rows: int, columns: int, reach: int) -> tuple[_Groups, Ints]:
    """The pairs of patches that ever meet, and for each size of network a table of its nodes' places in that list."""
    count = rows * columns
    nodes = [np.concatenate([own, own + count]) for own in neighbourhoods(rows, columns, reach)]
    names = [np.minimum(each, each[:, None]) * 2 * count + np.maximum(each, each[:, None]) for each in nodes]
    # Asked for counts, `unique` does not import numpy.ma, which would take longer than all of this.
    meet, _ = np.unique(np.concatenate([each[~np.tri(len(each), dtype=bool)] for each in names]), return_counts=True)
    groups: list[tuple[Ints, Ints, Ints]] = []
    for size in {len(each) for each in nodes}:
        locations = np.flatnonzero([len(each) == size for each in nodes])
        centres = np.array([np.searchsorted(nodes[place][: size // 2], place) for place in locations])
        tables = [np.where(np.eye(size), len(meet), np.searchsorted(meet, names[place])) for place in locations]
        groups.append((locations, centres, np.hstack(tables).astype(np.uint32)))
    return tuple(groups), np.stack(np.divmod(meet, 2 * count), 1).astype(np.uint32)


@summing_kernel
def _distances(patches: Floats, pairs: Ints) -> Floats:
    distances = np.empty(pairs.shape[0] + 1, np.float32)
    distances[-1] = np.inf  # each node's distance to itself
    for pair in range(pairs.shape[0]):
        one, other = pairs[pair, 0], pairs[pair, 1]
        total = np.float32(0)
        for feature in range(patches.shape[1]):
            difference = patches[one, feature] - patches[other, feature]
            total += difference * difference
        distances[pair] = total
    return distances


@kernel
def _networks(distances: Floats, table: Ints, k: int) -> tuple[Ints, Floats]:
    """Each node's k nearest, by an insertion sort without branches that runs on many nodes at once.

    A key is a distance's bits, which sort as the distance does, followed by the neighbour's number.
    """
    size, nodes = table.shape
    k = k if k < size else size - 1
    bits, keys = distances.view(np.int32), np.empty((k + 1, nodes), np.int64)
    keys[:] = 0x7FFFFFFFFFFFFFFF
    carried = keys[k]
    for other in range(size):
        for node in range(nodes):
            carried[node] = np.int64(bits[table[other, node]] & 0x7FFFFFFF) << 32 | other
        for edge in range(k):
            kept = keys[edge]
            for node in range(nodes):
                old, new = kept[node], carried[node]
                kept[node] = old if old < new else new
                carried[node] = new if old < new else old
    neighbours, nearest = np.empty((nodes // size, size, k), np.int32), np.empty((nodes // size, size, k), np.float32)
    for network in range(nodes // size):
        for own in range(size):
            node = network * size + own
            for edge in range(k):
                neighbours[network, own, edge] = other = keys[edge, node] & 0x7FFFFFFF
                nearest[network, own, edge] = distances[table[other, node]]
    return neighbours, nearest


@kernel
def _measure(patches: Floats, pairs: Ints, groups: _Groups, k: int, z: float, terms: int, similarities: Floats) -> None:
    """All in one call, since threads that score many pairs lose most of their time to each return for the GIL."""
    distances = _distances(patches, pairs)
    for locations, _, table in groups:
        neighbours, weights = _networks(distances, table, k)
        size = table.shape[0]
        members, scratch = np.empty((2, size // 2), np.int32), np.empty((2, size))
        scratch[:] = 0
        for node in range(size // 2):
            members[0, node], members[1, node] = node, size // 2 + node
        for index in range(locations.shape[0]):
            to_transitions(weights[index])
            own = 0.0
            for face in range(2):
                own += path_sum(neighbours[index], weights[index], members[face], z, terms, scratch)
            # The union's rows sum to 1, so its centrality is 1 / (1 - z) whatever the faces.
            similarities[locations[index]] = 1 / (1 - z) - own / members.shape[1]
