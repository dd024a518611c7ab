"""A person as a search sees them: each of a few photos alone, and the photos together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph.calibration.model import Calibration
from facegraph.faces.face import Face
from facegraph.gallery.storage.faces import StoredFace
from facegraph.gallery.storage.records import Points
from facegraph.gallery.vectors.codes import Codes, Selection
from facegraph.methods.protocol import SearchMethod, rough_score
from facegraph.methods.sets import are_copies, pool

_MOST_POOLED, _MOST_ALONE = 16, 32
_FIRST_DEPTH = 32


class Likenesses(NamedTuple):
    """For each face: the rate of strangers as like the person, the test that says so, its score, the nearest photo."""

    rates: Floats
    tests: Ints
    scores: Floats
    nearest: Ints


class References(NamedTuple):
    """Each row of `positions` and `qualities` is a test: one for each of `faces`, then one for their pool.

    Every test is one more chance for a stranger. Half of the accepted risk goes to the pool, and the single photos
    share the rest, so a test's rate counts `weights` times. More photos of one person cost other people nothing.
    """

    faces: Sequence[Face | StoredFace]
    positions: Floats
    qualities: Floats
    lighting: Floats
    weights: Ints
    method: SearchMethod

    @classmethod
    def of(cls, faces: Sequence[Face | StoredFace], points: Points, method: SearchMethod) -> References:
        if len(faces) == 1:
            return cls(faces, *points, np.ones(1, np.int64), method)
        pooled = pool(points.positions[:_MOST_POOLED], points.qualities[:_MOST_POOLED], method.calibration)
        positions, qualities = (
            np.vstack([points.positions, pooled.position]),
            np.vstack([points.qualities, pooled.quality]),
        )
        return cls(faces, positions, qualities, points.lighting, np.array([2 * len(faces)] * len(faces) + [2]), method)

    def faces_in(self, test: int) -> Sequence[Face | StoredFace]:
        return self.faces[:_MOST_POOLED] if test == len(self.faces) else [self.faces[test]]

    def likenesses(self, points: Points, calibration: Calibration) -> Likenesses:
        """From the codes alone, with each face's best test. The pool and each face's nearest photo are tried."""
        scores, alone = rough_score(points.positions, self.positions), len(self.faces)
        losses = self.method.lighting_loss(points.lighting[:, None], self.lighting)
        scores[:, :alone] -= losses
        scores[:, alone:] -= losses[:, :_MOST_POOLED].mean(1, keepdims=True)
        rows, nearest = np.arange(len(scores)), scores[:, :alone].argmax(1)
        tests = np.stack([np.full(len(scores), len(self.weights) - 1), nearest], 1)
        scores = scores[rows[:, None], tests]
        rates = (
            calibration.false_match_rate(scores, points.qualities[:, None], self.qualities[tests]) * self.weights[tests]
        )
        best = rows, rates.argmin(1)
        return Likenesses(rates[best], tests[best], scores[best], nearest)

    def look_alikes(
        self, among: Selection, rate_for: Callable[[int], float], calibration: Calibration, at_least: int = 0
    ) -> Ints:
        """The faces that may be this person's. `rate_for(n)` is the laxest rate of interest, were there n of them."""
        found = [np.empty(0, np.int64)]
        tests, depth = np.arange(len(self.weights)), max(_FIRST_DEPTH, 2 * at_least)
        while len(tests) and len(among.faces):
            faces, scores = among.nearest(self.positions[tests], depth)
            # Flaws only ever raise a threshold, and lighting only lowers a score.
            rates = np.minimum(rate_for(depth + sum(map(len, found))) / self.weights[tests], 0.5)
            within = scores >= calibration.threshold(rates)[:, None]
            found = [np.unique(np.concatenate([*found, faces[within], faces[:, :at_least].ravel()]))]
            tests, depth = tests[within[:, faces.shape[1] // 2] & (depth < len(among.faces))], depth * 8
        return found[0]


def representatives(codes: Codes, faces: Ints) -> Ints:
    """A few of a person's faces, with no copies: an even sample, then those that the sample covers least."""
    usable = faces[codes.scales[faces] > 0]
    if len(usable) < 2:
        return usable if len(usable) else faces[:1]
    positions = codes.positions(usable)
    sample = np.linspace(0, len(usable) - 1, min(len(usable), _MOST_POOLED)).astype(int)
    chosen = sample[~np.tril(are_copies(positions[sample], positions[sample]), -1).any(1)].tolist()
    directions = positions[:, :-1] / np.linalg.norm(positions[:, :-1], axis=1, keepdims=True)
    covered = (directions @ directions[chosen].T).max(1)
    while len(chosen) < min(len(usable), _MOST_ALONE):
        least = int(covered.argmin())
        if least in chosen or are_copies(positions[[least]], positions[chosen]).any():
            break
        chosen.append(least)
        covered = np.maximum(covered, directions @ directions[least])
    return np.asarray(usable[chosen])
