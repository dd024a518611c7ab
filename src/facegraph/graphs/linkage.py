"""Grouping the nodes of a sparse graph by merging groups that choose each other."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from facegraph._support.arrays import Bools, Floats, Ints
from facegraph.graphs.scaled_distances import distance_factors

# Given every node's group and E x 2 pairs of groups, how unlike each pair is.
MergeCost = Callable[[Ints, Ints], Floats]
# Given every node's group, pairs that are about to merge and their costs, which of them may.
Confirm = Callable[[Ints, Ints, Floats], Bools]

_DWARFS = 32
_PAIRS_AT_ONCE = 2**14


def agglomerate(nodes: int, edges: Ints, cost_of: MergeCost, limit: float, confirm: Confirm | None = None) -> Ints:
    """Each node's group, numbered by one of its nodes. Only groups joined by one of the E x 2 `edges` can merge.

    Each round merges all pairs that are each other's cheapest and cost less than `limit`. A far larger group
    hardly changes by a merge, so it takes in all that choose it at once; else it would need a round for each.
    """
    groups: Ints = np.arange(nodes)
    pairs = _distinct(edges.astype(np.int64), nodes)
    costs = cost_of(groups, pairs) if len(pairs) else np.empty(0)
    while len(chosen := _choose(groups, pairs, costs, limit)):
        if confirm is not None:
            allowed = confirm(groups, pairs[chosen], costs[chosen])
            costs[chosen[~allowed]] = np.inf
            chosen = chosen[allowed]
        groups = _merged(groups, pairs[chosen])
        touched = np.isin(pairs, pairs[chosen]).any(1)
        changed, pairs, costs = _distinct(groups[pairs[touched]], nodes), pairs[~touched], costs[~touched]
        if len(changed):
            pairs, costs = np.concatenate([pairs, changed]), np.concatenate([costs, cost_of(groups, changed)])
    return groups


def _choose(groups: Ints, pairs: Ints, costs: Floats, limit: float) -> Ints:
    """The places of the pairs to merge in this round."""
    places = np.flatnonzero(costs < limit)
    # Ties go by a scrambled order: in the order given, identical nodes would merge only one pair a round.
    scrambled = (pairs[places, 0] * 2654435761 + pairs[places, 1] * 40503) % 65521
    places = places[np.lexsort((scrambled, costs[places]))]
    ranks, sizes = np.arange(len(places)), np.bincount(groups, minlength=len(groups))[pairs[places]]
    cheapest = np.full(len(groups), len(places))
    np.minimum.at(cheapest, pairs[places].ravel(), ranks.repeat(2))
    willing = (cheapest[pairs[places]] == ranks[:, None]) | (sizes >= _DWARFS * sizes[:, ::-1])
    return np.asarray(places[willing.all(1)])


def _merged(groups: Ints, pairs: Ints) -> Ints:
    """The larger group of each pair keeps its number."""
    sizes = np.bincount(groups)[pairs]
    kept, joining = np.where(sizes[:, :1] >= sizes[:, 1:], pairs, pairs[:, ::-1]).T
    target = np.arange(len(groups))
    target[joining] = kept
    while (target != target[target]).any():
        target = target[target]
    return target[groups]


def average_linkage(positions: Floats, forgiven: float = 0.0) -> MergeCost:
    """The root mean square of the scaled distances between two groups' faces, in time linear in their sizes.

    A share `forgiven` of the mean square within the larger group is taken off. 0 is plain average linkage, and with
    0.5 a single face is measured from the group's centre. Forgiving both groups would let look-alikes snowball.
    """
    factors = np.hstack(distance_factors(positions))

    def cost_of(groups: Ints, pairs: Ints) -> Floats:
        means, places = group_means(factors, groups, pairs)
        left, right = np.hsplit(means, 2)
        spread = np.einsum("ij,ij->i", left, right)
        sizes = np.bincount(groups)[pairs]
        larger = np.where(sizes[:, 0] >= sizes[:, 1], *places.T)
        between = [np.einsum("ij,ij->i", left[part[:, 0]], right[part[:, 1]]) for part in in_parts(places)]
        return np.asarray(np.sqrt(np.maximum(np.concatenate(between) - forgiven * spread[larger], 0)))

    return cost_of


def group_means(values: Floats, groups: Ints, pairs: Ints) -> tuple[Floats, Ints]:
    """The mean row of `values` for each group that occurs in `pairs`, and `pairs` as places among those means."""
    wanted, places = np.unique(pairs, return_inverse=True)
    members = np.flatnonzero(np.isin(groups, wanted))
    rows = wanted.searchsorted(groups[members])
    shares = (1 / np.bincount(rows)[rows]).astype(np.float32)
    return csr_array((shares, (rows, members)), (len(wanted), len(groups))) @ values, places.reshape(-1, 2)


def in_parts(pairs: Ints) -> list[Ints]:
    """Keeps the memory for per-pair vectors small."""
    return np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)


def _distinct(pairs: Ints, nodes: int) -> Ints:
    codes = np.unique((pairs.min(1) * nodes + pairs.max(1))[pairs[:, 0] != pairs[:, 1]])
    return np.stack(np.divmod(codes, nodes), 1)
