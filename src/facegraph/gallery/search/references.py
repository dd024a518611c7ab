"""A person as a search sees them: each of a few photos alone, and the photos together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph.calibration.model import Calibration
from facegraph.faces.face import Face
from facegraph.gallery.search.codes import Codes, Selection
from facegraph.gallery.storage.faces import StoredFace
from facegraph.methods.protocol import rough_score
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
    weights: Ints

    @classmethod
    def of(
        cls, faces: Sequence[Face | StoredFace], positions: Floats, qualities: Floats, calibration: Calibration
    ) -> "References":
        if len(faces) == 1:
            return cls(faces, positions, qualities, np.ones(1, np.int64))
        pooled = pool(positions[:_MOST_POOLED], qualities[:_MOST_POOLED], calibration)
        positions = np.vstack([positions, pooled.position], dtype=np.float32)
        weights = np.array([2 * len(faces)] * len(faces) + [2])
        return cls(faces, positions, np.vstack([qualities, pooled.quality]), weights)

    def faces_in(self, test: int) -> Sequence[Face | StoredFace]:
        return self.faces[:_MOST_POOLED] if test == len(self.faces) else [self.faces[test]]

    def likenesses(self, positions: Floats, qualities: Floats, calibration: Calibration) -> Likenesses:
        """By rough scores, with each face's best test. The pool and each face's two nearest photos are tried."""
        scores = rough_score(positions, self.positions)
        nearest = (-scores[:, : len(self.faces)]).argsort(1)[:, :2]
        tests = np.hstack([np.full((len(scores), 1), len(self.weights) - 1), nearest])
        rows = np.arange(len(scores))
        scores = scores[rows[:, None], tests]
        rates = calibration.false_match_rate(scores, qualities[:, None], self.qualities[tests]) * self.weights[tests]
        best = rows, rates.argmin(1)
        return Likenesses(rates[best], tests[best], scores[best], nearest[:, 0])

    def look_alikes(
        self, among: Selection, rate_for: Callable[[int], float], calibration: Calibration, at_least: int = 0
    ) -> Ints:
        """The faces that may be this person's. `rate_for(n)` is the laxest rate of interest, were there n of them."""
        found = [np.empty(0, np.int64)]
        tests, depth = np.arange(len(self.weights)), max(_FIRST_DEPTH, 2 * at_least)
        while len(tests) and len(among.faces):
            faces, scores = among.nearest(self.positions[tests], depth)
            # Flaws only ever raise a threshold.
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
