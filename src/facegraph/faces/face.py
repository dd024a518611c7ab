"""One face in one photo."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.alignment import FRAMINGS, STANDARD, Layout
from facegraph.faces.cutout import Cutout
from facegraph.faces.levels import levelled
from facegraph.models.network import Features, Network, active_network


class Box(NamedTuple):
    """A rectangle in the upright photo's pixels."""

    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Face:
    """A face, with enough of its photo to describe it again, and everything computed from it so far.

    `landmarks` is 5 x 2, x then y: eyes, nose tip and mouth corners, the image's left first. `confidence` is the
    detector's, from 0 to 1. `file` and `page` say where it was found, and `sha256` is that file's hash.
    Faces that were found in one picture share a `picture_id`, also where that picture was no file.
    """

    box: Box
    landmarks: Floats = field(repr=False)
    cutout: Cutout = field(repr=False)
    confidence: float = 1.0
    file: str = ""
    page: int = 1
    sha256: str | None = field(default=None, repr=False)
    picture_id: str = field(default="", repr=False)
    _computed: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def aligned(self, layout: Layout = STANDARD) -> Pixels:
        """The RGB crop that puts the landmarks where `layout` wants them."""
        if layout is STANDARD:  # the evidence reads it many times
            return self.cached("crop", lambda _: self.cutout.view(layout.fit(self.landmarks), layout.size))
        return self.cutout.view(layout.fit(self.landmarks), layout.size)

    def cached[Value](self, key: str, compute: Callable[[Face], Value]) -> Value:
        """`compute(self)`, run only the first time that `key` is asked for."""
        if key not in self._computed:
            self._computed[key] = compute(self)
        value: Value = self._computed[key]
        return value

    def seen_by(self, network: Network) -> Features:
        """What a descriptor makes of this face, computed once."""
        return self.cached(f"network:{network.key}", lambda _: network.describe([self.crop_for(network)])[0])

    def crop_for(self, network: Network) -> Pixels:
        """The crop in a descriptor's framing, with a dark or faded face brought to ordinary levels."""
        framing = network.model.framing
        return self.cached(f"crop:{framing}", lambda _: levelled(self.aligned(FRAMINGS[framing])))

    @property
    def embedding(self) -> Floats:
        """The network's vector for this face, of length 1. Compare by Euclidean distance or by dot product."""
        values = self.seen_by(active_network()).embedding
        return values / (np.linalg.norm(values) or 1)

    def to_dict(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "page": self.page,
            "box": list(self.box),
            "landmarks": self.landmarks.astype(float).round(2).tolist(),
            "confidence": round(self.confidence, 3),
        }
