"""Scored pairs of faces, which calibrations are fitted to and checked on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Array, Floats
from facegraph.faces.quality import are_recognisable


class ScoredPairs(NamedTuple):
    """N scores, and a row with the `Quality` of each pair's two faces."""

    scores: Floats
    quality_a: Floats
    quality_b: Floats

    def take(self, rows: Array) -> ScoredPairs:
        return ScoredPairs(*(column[rows] for column in self))

    def recognisable(self) -> ScoredPairs:
        """The pairs that can get a verdict at all."""
        return self.take(are_recognisable(self.quality_a) & are_recognisable(self.quality_b))


def joined(parts: Iterable[ScoredPairs]) -> ScoredPairs:
    return ScoredPairs(*(np.concatenate(column) for column in zip(*parts, strict=True)))
