"""The rule by which faces join into groups: average linkage over each face's nearest neighbours."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from facegraph._support.arrays import Bools, Floats, Ints
from facegraph.calibration.model import Calibration
from facegraph.gallery.search.codes import MOST_LOST
from facegraph.gallery.storage.groups import Member
from facegraph.gallery.storage.suggestions import NEAR_CERTAIN
from facegraph.graphs.linkage import agglomerate, group_means, pair_products
from facegraph.methods.protocol import rough_score

# For pairs of face ids, what the full score adds to the rough one.
Remainders = Callable[[Iterable[Sequence[int]]], list[float]]

# These were chosen on LFW's fitting half, WIDER's training photos and FairFace's training crops.
# How many strangers, were all of one demographic group, may score high enough to join a face.
STRANGERS_A_FACE = 0.1
LAXEST_RATE = 1e-4
# A group's mean is short where its faces vary. 0 leaves it so, which is plain average linkage, and 1 restores it.
RESTORED_LENGTH = 0.5
_PAIRS_SCORED = 3
_REACH = 100  # a pair of faces proposes a merge up to this many times the merging rate
_LOOSENESS_DECADES = 6  # a looseness of 1.5 makes the merging rate a thousand times laxer


def merging_rate(faces: int, looseness: float) -> float:
    rate = min(STRANGERS_A_FACE / max(faces, 1), LAXEST_RATE)
    return float(rate * 10 ** (_LOOSENESS_DECADES * (looseness - 1)))


def edge_floor(rate: float, calibration: Calibration) -> float:
    """The least score of a pair of faces that is worth an edge."""
    return float(calibration.threshold(min(_REACH * rate, 0.1)))


def merge_faces(
    members: Sequence[Member],
    positions: Floats,
    qualities: Floats,
    edges: Ints,
    settled: set[int],
    rate: float,
    calibration: Calibration,
    remainders: Remainders,
) -> Ints:
    """Each member's group, numbered by the place of one of its members.

    Those that have a group start in it. Two `settled` groups never merge, so that both keep their ids.
    """
    first: dict[int, int] = {}
    groups = np.array([first.setdefault(one.group, at) if one.group else at for at, one in enumerate(members)])
    size = positions.shape[1] - 1
    lengths = np.sqrt(np.einsum("ij,ij->i", positions[:, :size], positions[:, :size]))
    traits = np.c_[lengths, qualities].astype(np.float32)

    def cost_of(groups: Ints, pairs: Ints) -> Floats:
        (means, places), (mean_traits, _) = group_means(positions, groups, pairs), group_means(traits, groups, pairs)
        own = np.sqrt(pair_products(means, np.arange(len(means)).repeat(2).reshape(-1, 2), size))
        restored = (mean_traits[:, 0] / np.maximum(own, 1e-9)) ** RESTORED_LENGTH
        scores = pair_products(means, places, size) * restored[places].prod(1) - means[:, size][places].sum(1)
        costs = calibration.threshold(rate) - scores
        # Poor photos of strangers score alike, and would gather into groups of their own.
        close = np.flatnonzero(costs < 0)
        for part in np.array_split(close, len(close) // 2**14 + 1):
            flaws = mean_traits[places[part], 1:]
            costs[part] = calibration.threshold(rate, flaws[:, 0], flaws[:, 1]) - scores[part]
        return np.asarray(costs)

    rules = _Rules(members, groups, positions, settled, float(calibration.threshold(NEAR_CERTAIN)), remainders)
    return agglomerate(groups, edges, cost_of, 0.0, rules.admit)


@dataclass
class _Holdings:
    """What a group has that could clash with another's. `scenes` gives its member in each photo."""

    settled: bool
    people: set[int] = field(default_factory=set)
    scenes: dict[tuple[int, int, float | None], int] = field(default_factory=dict)


class _Rules:
    """What rough scores do not outweigh: the full score, users' decisions, and that a person is in a photo once."""

    def __init__(
        self,
        members: Sequence[Member],
        groups: Ints,
        positions: Floats,
        settled: set[int],
        certain: float,
        remainders: Remainders,
    ) -> None:
        self._members, self._positions, self._certain, self._remainders = members, positions, certain, remainders
        self._joined = groups.tolist()
        self._held: dict[int, _Holdings] = {}
        for place, (member, group) in enumerate(zip(members, self._joined, strict=True)):
            held = self._held.get(group) or self._held.setdefault(group, _Holdings(member.group in settled))
            held.scenes[member.photo, member.page, member.time] = place
            if member.person is not None:
                held.people.add(member.person)

    def admit(self, pairs: Ints, costs: Floats) -> Bools:
        merges = zip(pairs.tolist(), costs.tolist(), strict=True)
        return np.array([self._join(self._root(one), self._root(other), cost) for (one, other), cost in merges], bool)

    def _join(self, one: int, other: int, cost: float) -> bool:
        if one == other:
            return True
        small, large = sorted((one, other), key=lambda group: len(self._held[group].scenes))
        joining, kept = self._held[small], self._held[large]
        if (joining.settled and kept.settled) or (joining.people and kept.people and joining.people != kept.people):
            return False
        for scene in joining.scenes.keys() & kept.scenes.keys():
            a, b = joining.scenes[scene], kept.scenes[scene]
            rough = rough_score(self._positions[a], self._positions[b])
            if rough < self._certain or rough + self._remainder([(a, b)]) < self._certain:
                return False
        across = zip(joining.scenes.values(), reversed(kept.scenes.values()), strict=False)
        if cost > -MOST_LOST and cost > self._remainder(islice(across, _PAIRS_SCORED)):
            return False
        kept.settled |= joining.settled
        kept.people |= joining.people
        kept.scenes |= self._held.pop(small).scenes
        self._joined[small] = large
        return True

    def _remainder(self, pairs: Iterable[tuple[int, int]]) -> float:
        found = self._remainders((self._members[a].face, self._members[b].face) for a, b in pairs)
        return sum(found) / len(found)

    def _root(self, group: int) -> int:
        while self._joined[group] != group:
            group = self._joined[group]
        return group
