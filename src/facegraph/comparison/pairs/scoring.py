"""Scores and rates for many pairs of records."""

from collections.abc import Callable, Sequence

import numpy as np

from facegraph._support.arrays import Bools, Floats, Ints
from facegraph._workers.threads import chunks_of, map_ordered
from facegraph.comparison.copies import are_one_picture
from facegraph.comparison.pairs.records import FaceRecord
from facegraph.faces.quality import Quality
from facegraph.methods.protocol import Method, SearchMethod

# A full score takes a thousand times as long as its main part, which is one cell of a matrix product.
MOST_FULL_SCORES = 100_000
# A pair is given its full score if the main part alone comes within this factor of the rate that is asked for.
RATE_MARGIN = 10
_PAIRS_AT_ONCE = 2**15


def positions_of(records: Sequence[FaceRecord], method: SearchMethod) -> Floats:
    return np.array([method.position(record.template) for record in records], np.float32)


def qualities_of(records: Sequence[FaceRecord]) -> Floats:
    return np.reshape([record.quality for record in records], (-1, len(Quality._fields)))


def full_scores(records: Sequence[FaceRecord], first: Ints, second: Ints, method: Method) -> Floats:
    def score(pairs: list[tuple[int, int]]) -> list[float]:
        return [method.score(records[a].template, records[b].template) for a, b in pairs]

    parts = map_ordered(score, chunks_of(zip(first.tolist(), second.tolist(), strict=True), 256))
    return np.array([value for part in parts for value in part], np.float64)


def for_each_pair(
    measure: Callable[[Floats, Floats, Floats], Floats], scores: Floats, qualities: Floats, first: Ints, second: Ints
) -> Floats:
    """A calibration's `measure` of scores and both qualities, in parts that keep its working memory small."""
    values = np.empty(len(scores))
    for start in range(0, len(scores), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        values[part] = measure(scores[part], qualities[first[part]], qualities[second[part]])
    return values


def copies_among(records: Sequence[FaceRecord], first: Ints, second: Ints) -> Bools:
    return are_one_picture([record.thumbnail for record in records], first, second)
