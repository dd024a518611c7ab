"""Grouping the nodes of a sparse graph by merging groups that choose each other."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from facegraph._support.arrays import Bools, Floats, Ints
from facegraph._support.jit import summing_kernel

# Given every node's group and E x 2 pairs of groups, how unlike each pair is.
type MergeCost = Callable[[Ints, Ints], Floats]
# Given pairs of groups that are about to merge, cheapest first, which of them may.
type Confirm = Callable[[Ints], Bools]

_DWARFS = 32


def agglomerate(groups: Ints, edges: Ints, cost_of: MergeCost, limit: float, confirm: Confirm | None = None) -> Ints:
    """Each node's group, numbered by one of its nodes, as are the `groups` to start from.

    Only groups joined by one of the E x 2 `edges` can merge.
    Each round merges all pairs that are each other's cheapest and cost less than `limit`. A far larger group
    hardly changes by a merge, so it takes in all that choose it at once; else it would need a round for each.
    """
    nodes = len(groups)
    pairs = _distinct(groups[edges], nodes)
    costs = cost_of(groups, pairs) if len(pairs) else np.empty(0)
    while len(chosen := _choose(groups, pairs, costs, limit)):
        if confirm is not None:
            allowed = confirm(pairs[chosen])
            costs[chosen[~allowed]] = np.inf
            chosen = chosen[allowed]
        groups = _merged(groups, pairs[chosen])
        touched = np.isin(pairs, pairs[chosen], kind="table").any(1)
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


def group_means(values: Floats, groups: Ints, pairs: Ints) -> tuple[Floats, Ints]:
    """The mean row of `values` for each group that occurs in `pairs`, and `pairs` as places among those means."""
    wanted = np.bincount(pairs.ravel(), minlength=len(groups)) > 0
    places = wanted.cumsum() - 1
    members = np.flatnonzero(wanted[groups])
    rows = places[groups[members]]
    shares = (1 / np.bincount(rows)[rows]).astype(np.float32)
    return csr_array((shares, (rows, members)), (places[-1] + 1, len(groups))) @ values, places[pairs]


def sampled_members(groups: Ints, pairs: Ints, shares: Floats) -> Ints:
    """E x 2 x S nodes: for each group of each pair, the members that stand at these `shares` of it, from 0 to 1."""
    members, sizes = groups.argsort(kind="stable"), np.bincount(groups)
    starts = sizes.cumsum() - sizes
    return np.asarray(members[starts[pairs][..., None] + (sizes[pairs][..., None] * shares).astype(int)])


@summing_kernel
def pair_products(vectors: Floats, pairs: Ints, columns: int) -> Floats:
    """The dot product of each pair of rows, over their first `columns` values."""
    products = np.empty(len(pairs), np.float32)
    for place in range(len(pairs)):
        one, other, total = vectors[pairs[place, 0]], vectors[pairs[place, 1]], np.float32(0)
        for column in range(columns):
            total += one[column] * other[column]
        products[place] = total
    return products


def _distinct(pairs: Ints, nodes: int) -> Ints:
    codes = np.unique((pairs.min(1) * nodes + pairs.max(1))[pairs[:, 0] != pairs[:, 1]])
    return np.stack(np.divmod(codes, nodes), 1)
