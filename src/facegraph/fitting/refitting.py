"""How a method is fitted again inside a cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from facegraph._support.arrays import Array, Bools, Floats, Ints
from facegraph.faces.face import Face
from facegraph.methods.protocol import Method


@dataclass(frozen=True, eq=False)
class IndexedPairs:
    """Pairs of positions in a list of faces, whether each shows one person, and its fold."""

    a: Ints
    b: Ints
    same: Bools
    fold: Ints


class Refitter(Protocol):
    @property
    def protocol(self) -> str:
        """One line on what is fitted on the training folds, and on what outside data."""

    def describe(self, face: Face) -> Array:
        """Everything about a face that does not depend on the pairs."""

    def fold_scores(self, described: Sequence[Array], pairs: IndexedPairs, folds: Sequence[int]) -> Iterator[Floats]:
        """For each fold in turn, the scores of all pairs under a model that was fitted without that fold."""


@dataclass(frozen=True)
class Unfitted:
    """A method taken as it is."""

    method: Method
    protocol: str = "the method as it is; only the threshold is chosen on the other folds"

    def describe(self, face: Face) -> Array:
        return self.method.describe(face)

    def fold_scores(self, described: Sequence[Array], pairs: IndexedPairs, folds: Sequence[int]) -> Iterator[Floats]:
        scores = np.array(
            [self.method.score(described[a], described[b]) for a, b in zip(pairs.a, pairs.b, strict=True)]
        )
        return (scores for _ in folds)
