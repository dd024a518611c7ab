"""One score between two sets of faces, each of one person, on the scale of a single pair's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facegraph._support.arrays import Array, Bools, Floats
from facegraph.calibration.model import Calibration
from facegraph.faces.quality import INDISTINCT, Quality
from facegraph.methods.protocol import Method, Template, can_search, rough_score

# Two photos of one occasion seldom reach this cosine, and a recompressed or resized copy seldom falls below it.
COPY_COSINE = 0.92
_MOST_SCORED = 6  # faces a side whose full scores are read; the others count through their positions


class Pooled(NamedTuple):
    """Several faces as one. `weights` add up to 1."""

    position: Floats
    quality: Quality
    weights: Floats


class SetScore(NamedTuple):
    """A score to judge with the two qualities, and what each face counted for on its side."""

    score: float
    quality_a: Quality
    quality_b: Quality
    weights_a: Floats
    weights_b: Floats


def are_copies(positions_a: Floats, positions_b: Floats) -> Bools:
    """For each face of `positions_a` against each of `positions_b`, whether they are one picture or nearly so."""
    one, other = (each[:, :-1] / (_lengths(each)[:, None] + 1e-9) for each in (positions_a, positions_b))
    return np.asarray(one @ other.T >= COPY_COSINE)


def pool(positions: Floats, qualities: ArrayLike, calibration: Calibration) -> Pooled:
    """One person's N positions as one, for `rough_score`. The result of one face is that face."""
    flaws = np.reshape(qualities, (len(positions), -1))
    weights = _weights(flaws, are_copies(positions, positions).sum(1).clip(1))
    mean = weights @ positions
    # What differs from photo to photo cancels in the mean. What is left is the person, so it gets its length back.
    length = float(np.linalg.norm(mean[:-1]))
    strength = float(weights @ _lengths(positions))
    mean[:-1] *= strength / (length + 1e-9)
    # Strangers' sets, likewise rid of their noise, score somewhat higher too.
    mean[-1] += calibration.pooling_rise * (1 - length / (strength + 1e-9))
    return Pooled(mean.astype(np.float32), _mean_quality(flaws, weights), weights)


def score_sets(
    method: Method,
    calibration: Calibration,
    templates_a: Sequence[Template],
    qualities_a: ArrayLike,
    templates_b: Sequence[Template],
    qualities_b: ArrayLike,
) -> SetScore:
    """Clearer faces count more, and near-copies once. One face a side gives the method's plain score.

    A method without positions takes the weighted mean of its scores. That varies less between strangers than one
    score does, so its stated rates err on the safe side.
    """
    sides = [(templates_a, qualities_a), (templates_b, qualities_b)]
    flaws = [np.reshape(qualities, (len(templates), -1)) for templates, qualities in sides]
    if not can_search(method) or len(templates_a) == len(templates_b) == 1:
        weights = [_weights(each, _repeats(templates)) for each, (templates, _) in zip(flaws, sides, strict=True)]
        score = weights[0] @ np.array([[method.score(a, b) for b in templates_b] for a in templates_a]) @ weights[1]
        quality_a, quality_b = map(_mean_quality, flaws, weights, strict=True)
        return SetScore(float(score), quality_a, quality_b, weights[0], weights[1])
    positions = [np.array([method.position(template) for template in templates]) for templates, _ in sides]
    one, other = (pool(*side, calibration) for side in zip(positions, flaws, strict=True))
    rows, columns = (np.argsort(-side.weights, kind="stable")[:_MOST_SCORED] for side in (one, other))
    full = np.array([[method.score(templates_a[row], templates_b[column]) for column in columns] for row in rows])
    shares = np.outer(one.weights[rows], other.weights[columns])
    rest = np.average(full - rough_score(positions[0][rows], positions[1][columns]), weights=shares)
    score = rough_score(one.position, other.position) + rest
    return SetScore(float(score), one.quality, other.quality, one.weights, other.weights)


def _weights(flaws: Floats, copies: Array) -> Floats:
    clear = 1.0 - flaws[:, INDISTINCT].astype(np.float64)
    weights: Floats = (clear if clear.any() else np.ones(len(clear))) / copies
    weights /= weights.sum()
    return weights


def _repeats(templates: Sequence[Template]) -> Array:
    contents = [template.tobytes() for template in templates]
    return np.array([contents.count(content) for content in contents])


def _mean_quality(flaws: Floats, weights: Floats) -> Quality:
    return Quality(*np.clip(weights @ flaws, flaws.min(0), flaws.max(0)).tolist())  # rounding must not pass a limit


def _lengths(positions: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(positions[:, :-1], axis=1)
    return lengths
