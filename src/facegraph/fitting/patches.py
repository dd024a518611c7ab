"""Fitting `method="patches"`: its prototypes without labels, and its face space and SVM from labelled pairs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from facegraph._support.arrays import Array, Bools, Floats, Ints
from facegraph._support.pca import principal_axes
from facegraph._support.products import unit_length
from facegraph._workers.threads import map_ordered
from facegraph.descriptors.multiscale import Multiscale
from facegraph.faces.face import Face
from facegraph.fitting.folds import people_of, training_pairs
from facegraph.fitting.refitting import IndexedPairs
from facegraph.fitting.svm import Svm, fit_svm
from facegraph.methods.patches import FaceSpace, Patches, PatchNetworks, crowding, load_patches, whole_face_features

PROTOTYPES = 64
PLACES = 256
DIMENSIONS = 320
_RIDGE = 0.2  # times the mean variance within people
_NOISE = 0.6  # an axis along which faces vary no more than this times within one person is dropped
_PARTS = 5


def fit_networks(crops: Sequence[Array]) -> PatchNetworks:
    """From unlabelled grey crops."""
    descriptor = Multiscale.fit(crops)
    maps = np.array(list(map_ordered(descriptor, crops)))
    prototypes = [_cluster_centres(maps[:, row, column], PROTOTYPES) for row, column in np.ndindex(maps.shape[1:3])]
    return PatchNetworks(descriptor, np.stack(prototypes, 1).reshape(-1, *maps.shape[1:]))


def fit_patches(networks: PatchNetworks, records: Sequence[Array], pairs: IndexedPairs) -> Patches:
    """From `networks.record` of each face, and pairs of those faces."""
    fit = _fit(_flat(records), pairs, _similarities(networks, records, pairs), np.ones(len(pairs.same), bool))
    return Patches(networks, fit.space, np.concatenate([*fit.svm.weights, [fit.svm.bias]]))


class PatchesRefitter:
    protocol = (
        "restricted, with unlabelled outside faces: the face space and the SVM are fitted on the other folds' pairs, "
        "the descriptors and patch prototypes on FairFace"
    )

    def describe(self, face: Face) -> Array:
        return load_patches().networks.record(face)

    def fold_scores(self, described: Sequence[Array], pairs: IndexedPairs, folds: Sequence[int]) -> Iterator[Floats]:
        faces, local = _flat(described), _similarities(load_patches().networks, described, pairs)
        return map_ordered(lambda held_out: _fit(faces, pairs, local, training_pairs(pairs, held_out)).scores, folds)


class _Fit(NamedTuple):
    space: FaceSpace
    svm: Svm
    scores: Floats


def _fit(faces: Floats, pairs: IndexedPairs, local: list[Floats], training: Bools) -> _Fit:
    """Learn from the `training` pairs alone, and score all.

    A face space flatters the pairs that it was fitted on, so the SVM sees each through one fitted without its people.
    """
    a, b, same = pairs.a[training], pairs.b[training], pairs.same[training]
    known = np.union1d(a, b)
    centre = faces[known].mean(0)
    axes = principal_axes(faces[known], min(DIMENSIONS, len(known) // 3 + 1)).axes
    vectors = unit_length(faces @ axes.T - centre @ axes.T)
    person = people_of(a, b, same)

    def seen_through(space: tuple[Floats, Floats], chosen: Bools | Ints) -> Floats:
        white = unit_length(vectors @ space[0].T)
        positions = np.c_[white, crowding(white @ space[1].T)]
        return np.array(whole_face_features(positions[pairs.a[chosen]], positions[pairs.b[chosen]]))

    whitening, places = final = _whitened(vectors[known], person[known])
    whole = seen_through(final, np.arange(len(training)))
    part = person % _PARTS
    for left_out in np.unique(part[a]):
        if len(others := known[part[known] != left_out]) > 1:
            chosen = np.flatnonzero(training)[part[a] == left_out]
            whole[:, chosen] = seen_through(_whitened(vectors[others], person[others]), chosen)
    blocks = [*whole, *local]
    svm = fit_svm([block[training] for block in blocks], same)
    return _Fit(FaceSpace(centre, whitening @ axes, places), svm, svm(*blocks))


def _whitened(vectors: Floats, person: Ints) -> tuple[Floats, Floats]:
    """A map that makes one person's variation white and favours what tells people apart; and typical places in it."""
    _, owner, photos = np.unique(person, return_inverse=True, return_counts=True)
    sums = np.zeros((len(photos), vectors.shape[1]))
    np.add.at(sums, owner, vectors)
    deviations = vectors - (sums / photos[:, None])[owner]
    within = deviations.T @ deviations / max(len(vectors) - len(photos), 1)
    within += (_RIDGE * np.trace(within) / len(within) + 1e-6) * np.eye(len(within))
    ratios, directions = eigh(vectors.T @ vectors / len(vectors), within)
    gains = np.sqrt(np.maximum(1 - _NOISE / np.maximum(ratios, 1e-9), 1e-4))
    whitening = (directions * gains).T.astype(np.float32)
    return whitening, _cluster_centres(unit_length(vectors @ whitening.T), min(PLACES, len(vectors) // 8 + 1))


def _cluster_centres(vectors: Floats, count: int) -> Floats:
    """k-means by cosine, on unit vectors."""
    centres = vectors[np.random.default_rng(0).permutation(len(vectors))[:count]]
    for _ in range(4):
        members = (vectors @ centres.T).argmax(1) == np.arange(len(centres))[:, None]
        centres = unit_length(members.astype(np.float32) @ vectors)
    return centres


def _flat(records: Sequence[Array]) -> Floats:
    return np.array([record[1].ravel() for record in records], np.float32)


def _similarities(networks: PatchNetworks, records: Sequence[Array], pairs: IndexedPairs) -> list[Floats]:
    parts = [networks.local_part(record) for record in records]
    found = [networks.similarities(parts[a], parts[b]) for a, b in zip(pairs.a, pairs.b, strict=True)]
    return [np.array(column) for column in zip(*found, strict=True)]
