"""Grouping indexed faces by person: average linkage over each face's nearest neighbours.

benchmarks/gallery_clustering.py compares the rule with Chinese whispers and with the random path measure.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from facegraph._support.arrays import Bools, Floats, Ints
from facegraph._support.progress import Progress, silent
from facegraph.calibration.model import Calibration
from facegraph.errors import GalleryError, InvalidInputError
from facegraph.gallery.positions import Snapshot
from facegraph.gallery.records import StoredFace, files_with, stored_faces
from facegraph.gallery.scoring import Judge, Templates
from facegraph.gallery.store import Store
from facegraph.graphs.linkage import agglomerate, average_linkage, group_means, in_parts
from facegraph.graphs.scaled_distances import distance_factors, distances_to, nearest_in_rows, row_blocks

# Chosen on LFW's fitting half, whole and in small sets of much-photographed people.
FORGIVEN_SPREAD = 0.35
# How many strangers, were all of one demographic group, may lie within the merging distance of a face.
STRANGERS_A_FACE = 0.3
_LAXEST_RATE = 2e-3
_NEIGHBOURS = 20
# In units of the usual merging distance: merges that need no full score, that get one, and edges worth a look.
_CLEARLY, _PROPOSED, _REACH = 0.7, 1.08, 1.15
_SAMPLED = np.array([0.17, 0.5, 0.83])
_PAIRS_SCORED = 200


@dataclass(frozen=True, eq=False)
class Group:
    """Faces that seem to be one person's, the most typical first. Groups are numbered from 1, largest first."""

    number: int
    faces: list[StoredFace]

    def places(self) -> list[tuple[str, StoredFace]]:
        """Each face with its file, once for every copy of that file."""
        return [(file, face) for face in self.faces for file in files_with(face.store, face.digest)]

    def to_dict(self) -> dict[str, Any]:
        faces = [{**face.to_dict(), "file": file} for file, face in self.places()]
        return {"cluster": self.number, "size": len(self.faces), "faces": faces}


class Neighbours(NamedTuple):
    """Each face's nearest others and their scaled distances, both N x K, nearest first."""

    others: Ints
    distances: Floats

    def edges(self, shorter_than: float) -> Ints:
        faces, ranks = np.nonzero(self.distances < shorter_than)
        return np.stack([faces, self.others[faces, ranks]], 1)


def check_looseness(looseness: float) -> None:
    if not isinstance(looseness, Real) or not 0.5 <= looseness <= 1.5:
        raise InvalidInputError(f"looseness must be from 0.5 to 1.5, not {looseness!r}.")


def cluster_faces(
    store: Store, indexed: Snapshot, templates: Templates, judge: Judge, looseness: float, progress: Progress
) -> list[Group]:
    faces = stored_faces(store, indexed.ids.tolist())
    if len(faces) != len(indexed.ids):
        raise GalleryError(f"{store.name}: faces were removed meanwhile. Run again.")

    like = judge.method.describe(faces[0].face)

    def score(one: int, other: int) -> float:
        return judge.method.score(*templates.of([faces[one], faces[other]], judge.method, like))

    qualities = np.array([face.quality for face in faces], np.float32)
    labels = group_faces(indexed.positions, qualities, score, judge.calibration, looseness, progress)
    order = labels.argsort(kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    members.sort(key=lambda places: (-len(places), places[0]))
    return [
        Group(number, [faces[place] for place in _typical_first(indexed.positions, places)])
        for number, places in enumerate(members, 1)
    ]


def group_faces(
    positions: Floats,
    qualities: Floats,
    score: Callable[[int, int], float],
    calibration: Calibration,
    looseness: float = 1.0,
    progress: Progress = silent,
) -> Ints:
    """Each face's group. The merging distance follows the calibration, the number of faces and their flaws."""
    if len(positions) < 2:
        return np.arange(len(positions))
    graph = neighbour_graph(positions, progress)
    rate = min(STRANGERS_A_FACE / len(positions), _LAXEST_RATE)
    threshold = float(calibration.threshold(rate))
    limit = looseness * _distance_at(threshold, graph, score)
    linkage = average_linkage(positions, FORGIVEN_SPREAD)

    def cost_of(groups: Ints, pairs: Ints) -> Floats:
        # Poor photos of strangers score alike, and would otherwise gather into groups of their own.
        flaws, places = group_means(qualities, groups, pairs)
        raised = [calibration.threshold(rate, flaws[part[:, 0]], flaws[part[:, 1]]) for part in in_parts(places)]
        return np.asarray(linkage(groups, pairs) + np.concatenate(raised) - threshold)

    def confirm(groups: Ints, pairs: Ints, costs: Floats) -> Bools:
        """Distances propose a merge. What they leave out of the score is read from a few pairs across the groups."""
        members = np.flatnonzero(np.isin(groups, pairs))
        members = members[groups[members].argsort(kind="stable")]
        starts, ends = (groups[members].searchsorted(pairs, side) for side in ("left", "right"))
        allowed = costs < _CLEARLY * limit
        for place in np.flatnonzero(~allowed):
            spread = starts[place] + (ends[place] - starts[place]) * _SAMPLED[:, None]
            across = {(one, other) for one, other in members[spread.astype(int)].tolist()}
            rest = [score(a, b) + math.sqrt(distances_to(positions[a : a + 1], positions[b])[0]) for a, b in across]
            allowed[place] = sum(rest) / len(rest) - costs[place] / looseness >= threshold
        return allowed

    return agglomerate(len(positions), graph.edges(_REACH * limit), cost_of, _PROPOSED * limit, confirm)


def neighbour_graph(positions: Floats, progress: Progress = silent) -> Neighbours:
    """Exact. The time is in matrix products, which use every core."""
    left, right = distance_factors(positions)
    blocks = row_blocks(len(positions))
    k = min(_NEIGHBOURS, len(positions) - 1)
    parts = [nearest_in_rows(left, right, k, rows) for rows in progress(blocks, "Grouping", len(blocks))]
    others, squared = zip(*parts, strict=True)
    return Neighbours(np.concatenate(others), np.sqrt(np.concatenate(squared)))


def _distance_at(threshold: float, graph: Neighbours, score: Callable[[int, int], float]) -> float:
    """The distance that goes with a score. The rest of a score, its in-face part, is read from pairs that score so."""
    sample = np.random.default_rng(0).choice(graph.others.size, min(_PAIRS_SCORED, graph.others.size), replace=False)
    faces, ranks = np.unravel_index(sample, graph.others.shape)
    scores = np.array([score(face, other) for face, other in zip(faces, graph.others[faces, ranks], strict=True)])
    closest = abs(scores - threshold).argsort()[: len(scores) // 8 + 1]
    return float(np.median((scores + graph.distances[faces, ranks])[closest])) - threshold


def _typical_first(positions: Floats, places: Ints) -> list[int]:
    if len(places) > 2:
        own = positions[places]
        places = places[distances_to(own, own.mean(0)).argsort(kind="stable")]
    return [int(place) for place in places]
