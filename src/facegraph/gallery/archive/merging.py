"""The rule by which faces join into groups: average linkage over each face's nearest neighbours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from facegraph._support.arrays import Bools, Floats, Ints
from facegraph.calibration.model import Calibration
from facegraph.faces.quality import are_comparable
from facegraph.gallery.storage.groups import Member
from facegraph.gallery.storage.records import Points
from facegraph.gallery.storage.suggestions import NEAR_CERTAIN
from facegraph.graphs.linkage import agglomerate, group_means, pair_products, sampled_members
from facegraph.methods.protocol import SearchMethod, rough_score

# These were chosen on LFW's fitting half, WIDER's training photos and FairFace's training crops.
# How many strangers, were all of one demographic group, may score high enough to join a face.
STRANGERS_A_FACE = 0.7
LAXEST_RATE = 1e-4
# A group's mean is short where its faces vary. 0 leaves it so, which is plain average linkage, and 1 restores it.
RESTORED_LENGTH = 0.8
_SAMPLED = np.array([0.17, 0.5, 0.83])
_PAIRS_AT_ONCE = 2**14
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
    points: Points,
    edges: Ints,
    settled: set[int],
    rate: float,
    method: SearchMethod,
    calibration: Calibration,
) -> Ints:
    """Each member's group, numbered by the place of one of its members.

    Those that have a group start in it. Two `settled` groups never merge, so that both keep their ids.
    """
    first: dict[int, int] = {}
    groups = np.array([first.setdefault(one.group, at) if one.group else at for at, one in enumerate(members)])
    positions, size = points.positions, points.positions.shape[1] - 1
    lengths = np.sqrt(np.einsum("ij,ij->i", positions[:, :size], positions[:, :size]))
    traits = np.c_[lengths, points.qualities].astype(np.float32)

    def cost_of(groups: Ints, pairs: Ints) -> Floats:
        (means, places), (mean_traits, _) = group_means(positions, groups, pairs), group_means(traits, groups, pairs)
        own = np.sqrt(pair_products(means, np.arange(len(means)).repeat(2).reshape(-1, 2), size))
        restored = (mean_traits[:, 0] / np.maximum(own, 1e-9)) ** RESTORED_LENGTH
        scores = pair_products(means, places, size) * restored[places].prod(1) - means[:, size][places].sum(1)
        costs = calibration.threshold(rate) - scores
        # Strangers score alike in poor photos and in one light, and would gather into groups of their own.
        close = np.flatnonzero(costs < 0)
        samples = sampled_members(groups, pairs[close], _SAMPLED)
        for start in range(0, len(close), _PAIRS_AT_ONCE):
            part, light = (
                close[start : start + _PAIRS_AT_ONCE],
                points.lighting[samples[start : start + _PAIRS_AT_ONCE]],
            )
            flaws, losses = mean_traits[places[part], 1:], method.lighting_loss(light[:, 0], light[:, 1]).mean(1)
            short = calibration.threshold(rate, flaws[:, 0], flaws[:, 1]) - scores[part] + losses
            costs[part] = np.where(are_comparable(flaws[:, 0], flaws[:, 1]), short, np.inf)
        return np.asarray(costs)

    def is_certain(a: int, b: int) -> bool:
        score = rough_score(positions[a], positions[b]) - method.lighting_loss(*points.lighting[[a, b]])
        return bool(calibration.false_match_rate(score, *points.qualities[[a, b]]) <= NEAR_CERTAIN)

    return agglomerate(groups, edges, cost_of, 0.0, _Rules(members, groups, settled, is_certain).admit)


@dataclass
class _Holdings:
    """What a group has that could clash with another's. `scenes` gives its member in each photo."""

    settled: bool
    people: set[int] = field(default_factory=set)
    scenes: dict[tuple[int, int, float | None], int] = field(default_factory=dict)


class _Rules:
    """What no score outweighs: users' decisions, and that one person appears once in a photo."""

    def __init__(
        self, members: Sequence[Member], groups: Ints, settled: set[int], is_certain: Callable[[int, int], bool]
    ) -> None:
        self._is_certain = is_certain
        self._joined = groups.tolist()
        self._held: dict[int, _Holdings] = {}
        for place, (member, group) in enumerate(zip(members, self._joined, strict=True)):
            held = self._held.get(group) or self._held.setdefault(group, _Holdings(member.group in settled))
            held.scenes[member.photo, member.page, member.time] = place
            if member.person is not None:
                held.people.add(member.person)

    def admit(self, pairs: Ints) -> Bools:
        return np.array([self._join(self._root(one), self._root(other)) for one, other in pairs.tolist()], bool)

    def _join(self, one: int, other: int) -> bool:
        if one == other:
            return True
        small, large = sorted((one, other), key=lambda group: len(self._held[group].scenes))
        joining, kept = self._held[small], self._held[large]
        if (joining.settled and kept.settled) or (joining.people and kept.people and joining.people != kept.people):
            return False
        shared = (scene for scene in joining.scenes if scene in kept.scenes)
        if not all(self._is_certain(joining.scenes[scene], kept.scenes[scene]) for scene in shared):
            return False
        kept.settled |= joining.settled
        kept.people |= joining.people
        kept.scenes |= self._held.pop(small).scenes
        self._joined[small] = large
        return True

    def _root(self, group: int) -> int:
        while self._joined[group] != group:
            group = self._joined[group]
        return group
