"""What makes a face hard to compare. The built-in network measures it, whichever method then gives the score."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facegraph import data
from facegraph._support.arrays import Bools, Floats
from facegraph.faces.alignment import STANDARD, transform, zoom_of
from facegraph.faces.face import Face
from facegraph.models.fitted import digest_of, read_fitted, write_fitted
from facegraph.models.network import Features, built_in_network
from facegraph.models.registry import built_in

METER_FILE = data.BUILT_IN / "quality.npz"
_FACE_SHARE = 0.78  # of the standard crop's side, that the detector's box takes
_MARKED = 0.5  # a flaw of this level is put into words
_RUINED = 0.7  # the least indistinctness of a picture that is surely no plain photo
_WORDS = ("covered below the eyes", "covered at the eyes", "blurred", "small", "turned aside", "indistinct")


class Quality(NamedTuple):
    """Six flaws, each from 0 (absent) to 1 (severe), and how much the face looks like a small child's.

    `indistinct` is how little of a face the network sees, whatever the cause. At 1, nothing can be said about it.
    `young` is no estimate of age. It serves only to be more careful, as children look alike and change as they grow.
    """

    mouth_covered: float = 0.0
    eyes_covered: float = 0.0
    blurred: float = 0.0
    small: float = 0.0
    turned: float = 0.0
    indistinct: float = 0.0
    young: float = 0.0

    @property
    def recognisable(self) -> bool:
        return self.indistinct < 1

    def flaws(self) -> list[str]:
        """The marked ones in words, to follow "the face is"."""
        marked = [words for words, level in zip(_WORDS, self, strict=False) if level >= _MARKED]
        return marked if self.recognisable else [*marked[:-1], "too indistinct to recognise"]


INDISTINCT, YOUNG = (Quality._fields.index(name) for name in ("indistinct", "young"))


def are_recognisable(qualities: ArrayLike) -> Bools:
    """`Quality.recognisable`, for qualities along the last axis."""
    return np.asarray(np.asarray(qualities)[..., INDISTINCT] < 1)


def are_distinct(qualities: ArrayLike) -> Bools:
    """Whether enough of each face is seen to rule a person out. Ruin can make anyone look like someone else."""
    return np.asarray(np.asarray(qualities)[..., INDISTINCT] < _MARKED)


def are_comparable(a: ArrayLike, b: ArrayLike) -> Bools:
    """Whether a high score means anything. Two pictures that are ruined alike can make any two people look alike."""
    return np.asarray(are_recognisable(a) & are_recognisable(b) & (are_distinct(a) | are_distinct(b)))


class Lengths(NamedTuple):
    """A network gives a `clear` face an embedding at least this long, and one that is `lost` at most this long."""

    lost: float
    clear: float

    def indistinctness(self, embedding: Floats) -> float:
        return min(max((self.clear - math.sqrt(embedding @ embedding)) / (self.clear - self.lost), 0.0), 1.0)


@dataclass(frozen=True, eq=False)
class QualityMeter:
    """One hidden layer from the built-in network's features to logits for mouth, eyes, blur, youth and ruin."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats
    lengths: Floats

    @cached_property
    def key(self) -> str:
        """Changes with whatever moves a landmark or a flaw, so that rates which allow for flaws can carry it."""
        return digest_of(
            *(built_in(kind).key for kind in ("descriptor", "detector", "inspector")), *self._arrays().values()
        )

    def measure(self, face: Face) -> Quality:
        features = face.seen_by(built_in_network())
        logits = np.maximum(summary_of(features) @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        mouth_covered, eyes_covered, blurred, young, ruin = (0.5 + 0.5 * np.tanh(logits / 2)).tolist()
        to_crop = STANDARD.fit(face.landmarks)
        width = _FACE_SHARE * STANDARD.size[0] / zoom_of(to_crop)
        across = transform(to_crop, face.landmarks)[:, 0].tolist()
        nose_offset = abs(across[2] - (sum(across) - across[2]) / 4) / STANDARD.size[0]
        small, turned = (min(max(x, 0.0), 1.0) for x in (math.log2(64 / width) / 1.5, (nose_offset - 0.06) / 0.14))
        indistinct = max(Lengths(*self.lengths.tolist()).indistinctness(features.embedding), _RUINED * ruin)
        return Quality(mouth_covered, eyes_covered, blurred, small, turned, indistinct, young)

    def save(self, path: Path = METER_FILE) -> None:
        write_fitted(path, built_in().key, self._arrays())

    def _arrays(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def summary_of(features: Features) -> Floats:
    """The patch map's mean over the eyes, the mouth and the whole crop, and the embedding."""
    patches = features.patches
    bands = (patches[2:4, 1:6], patches[4:7, 2:5], patches)
    return np.concatenate([*(band.mean((0, 1)) for band in bands), features.embedding])


@cache
def load_meter() -> QualityMeter:
    return QualityMeter(**read_fitted(METER_FILE, built_in().key, "Install facegraph again."))


def measured_quality(face: Face) -> Quality:
    """The face's quality by the built-in network alone. A method may know more: see `methods.protocol.quality_of`."""
    return face.cached("quality", load_meter().measure)
