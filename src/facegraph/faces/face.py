"""One face in one photo."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.alignment import STANDARD, Layout
from facegraph.faces.cutout import Cutout

Value = TypeVar("Value")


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
    """

    box: Box
    landmarks: Floats = field(repr=False)
    cutout: Cutout = field(repr=False)
    confidence: float = 1.0
    file: str = ""
    page: int = 1
    sha256: str | None = field(default=None, repr=False)
    _computed: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def aligned(self, layout: Layout = STANDARD) -> Pixels:
        """The RGB crop that puts the landmarks where `layout` wants them."""
        if layout is STANDARD:  # both the network and the quality measure read it
            return self.cached("crop", lambda _: self.cutout.view(layout.fit(self.landmarks), layout.size))
        return self.cutout.view(layout.fit(self.landmarks), layout.size)

    def cached(self, key: str, compute: Callable[["Face"], Value]) -> Value:
        """`compute(self)`, run only the first time that `key` is asked for."""
        if key not in self._computed:
            self._computed[key] = compute(self)
        value: Value = self._computed[key]
        return value

    @property
    def embedding(self) -> Floats:
        """The network's vector for this face. Compare by Euclidean distance."""
        from facegraph.descriptors.network import active_network  # descriptors are built on faces

        return active_network().describe(self).embedding

    def to_dict(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "page": self.page,
            "box": list(self.box),
            "landmarks": self.landmarks.astype(float).round(2).tolist(),
            "confidence": round(self.confidence, 3),
        }
