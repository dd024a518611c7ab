"""The part of a photo around one face, so that the photo itself need not be kept."""

import math
from dataclasses import dataclass, field

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.alignment import STANDARD, transform, warp, zoom_of
from facegraph.images import Photo
from facegraph.images.operations import invert_affine, shrink

# In sides of the standard crop. Wide enough for hair, chin and the framing of other networks.
_WIDTH = 1.7
# The standard crop keeps at most this many pixels a side: twice what the network reads, for the evidence pictures.
_DETAIL = 224
_ENOUGH = 80  # the networks gain too little from more for a large photo to be decoded again


@dataclass(frozen=True, eq=False)
class Cutout:
    """RGB `pixels` that cover `bounds`, (left, top, width, height) in the upright photo, perhaps at a reduced size."""

    pixels: Pixels = field(repr=False)
    bounds: tuple[float, float, float, float]

    @classmethod
    def around(cls, photo: Photo, landmarks: Floats, detail: int = _DETAIL) -> Cutout:
        to_photo = invert_affine(STANDARD.fit(landmarks))
        side = STANDARD.size[0] * zoom_of(to_photo)
        centre = transform(to_photo, np.array(STANDARD.size) * (0.5, 0.45)).tolist()
        wanted, enough = (2 ** max(0, math.floor(math.log2(side / least))) for least in (0.75 * detail, _ENOUGH))
        source = photo.pixels(max(wanted, min(enough, photo.working_factor)))
        step_x, step_y = photo.size[0] / source.shape[1], photo.size[1] / source.shape[0]
        left, right = _span(centre[0] / step_x, _WIDTH * side / step_x, source.shape[1])
        top, bottom = _span(centre[1] / step_y, _WIDTH * side / step_y, source.shape[0])
        pixels = source[top:bottom, left:right]
        if (excess := side / step_x / detail) > 1:
            pixels = shrink(pixels, (math.ceil((right - left) / excess), math.ceil((bottom - top) / excess)))
        return cls(pixels.copy(), (left * step_x, top * step_y, (right - left) * step_x, (bottom - top) * step_y))

    @property
    def to_photo(self) -> Floats:
        """The 2 x 3 matrix from these pixels' coordinates to the photo's."""
        left, top, width, height = self.bounds
        return np.array([[width / self.pixels.shape[1], 0, left], [0, height / self.pixels.shape[0], top]])

    def view(self, matrix: Floats, size: tuple[int, int]) -> Pixels:
        """The crop of (width, height) `size` that `matrix` makes of the photo."""
        combined = matrix[:, :2] @ self.to_photo
        combined[:, 2] += matrix[:, 2]
        return warp(self.pixels, combined, size)


def _span(centre: float, length: float, limit: int) -> tuple[int, int]:
    start = min(max(math.floor(centre - length / 2), 0), limit - 1)
    return start, max(min(math.ceil(centre + length / 2), limit), start + 1)
