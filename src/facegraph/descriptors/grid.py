"""The paper's crop, and the grid of overlapping patches on it (Lu, Zhao and Tang 2013, sections 3.2 and 4)."""

from dataclasses import dataclass

import numpy as np

from facegraph._support.arrays import Array, Floats, Ints
from facegraph._support.jit import kernel
from facegraph.errors import InvalidInputError
from facegraph.faces.alignment import Layout
from facegraph.faces.face import Face
from facegraph.images.operations import to_grey

# The paper gives the size and the landmarks, not their places. These frame the face from forehead to chin.
PAPER_CROP = Layout((84, 96), ((25.0, 34.0), (59.0, 34.0), (27.0, 68.3), (57.0, 68.3)), used=(0, 1, 3, 4))


def grey_crop(face: Face, layout: Layout = PAPER_CROP) -> Array:
    """Height x width grey bytes, aligned on the eyes and mouth corners."""
    return to_grey(face.aligned(layout))


def as_grey(crop: Array) -> Floats:
    if np.ndim(crop) != 2 or min(np.shape(crop)) < 3 or not np.isfinite(crop).all():
        raise InvalidInputError(f"A crop must be height x width finite grey levels, not an array of {np.shape(crop)}.")
    return np.ascontiguousarray(crop, np.float32)


@dataclass(frozen=True)
class PatchGrid:
    """Square patches of `size` pixels, `step` pixels apart, centred on the crop."""

    size: int = 16
    step: int = 8

    def __post_init__(self) -> None:
        if self.size < 2 or self.step < 1:
            raise InvalidInputError(
                f"Patches need a size of 2 or more and a step of 1 or more: {self.size}, {self.step}."
            )

    def starts(self, length: int) -> Ints:
        """Where the patches begin along a side of that many pixels."""
        if length < self.size:
            raise InvalidInputError(f"Patches of {self.size} pixels do not fit a side of {length}. Use smaller ones.")
        return np.arange((length - self.size) % self.step // 2, length - self.size + 1, self.step)

    def histograms(self, codes: Ints, bins: int, votes: Floats | None = None, cells: int = 1) -> Floats:
        """Each code's mean vote (by default, its share of the pixels) in each of a patch's `cells` x `cells` parts.

        Height x width `codes` give rows x columns x (cells * cells * bins).
        """
        if codes.min() < 0 or codes.max() >= bins:
            raise InvalidInputError(f"Codes must lie from 0 to {bins - 1}.")
        side = self.size // cells
        tops, lefts = ((self.starts(length)[:, None] + side * np.arange(cells)).ravel() for length in codes.shape)
        weights = np.ones(codes.shape, np.float32) if votes is None else np.ascontiguousarray(votes, np.float32)
        counts = np.zeros((len(tops), len(lefts), bins), np.float32)
        _count(np.ascontiguousarray(codes, np.uint16), weights.reshape(codes.shape), tops, lefts, side, counts)
        by_patch = counts.reshape(len(tops) // cells, cells, -1, cells, bins).transpose(0, 2, 1, 3, 4)
        return by_patch.reshape(*by_patch.shape[:2], -1) / np.float32(side * side)

    def means(self, planes: Floats) -> Floats:
        """Each plane's mean in each patch: planes x height x width gives rows x columns x planes."""
        down, across = (self._windows(length) for length in planes.shape[1:])
        return np.ascontiguousarray((down @ planes @ across.T).transpose(1, 2, 0))

    def _windows(self, length: int) -> Floats:
        offsets = np.arange(length) - self.starts(length)[:, None]
        return ((offsets >= 0) & (offsets < self.size)).astype(np.float32) / np.float32(self.size)


PAPER_GRID = PatchGrid()


@kernel
def _count(codes: Ints, votes: Floats, tops: Ints, lefts: Ints, side: int, counts: Floats) -> None:
    for row in range(tops.shape[0]):
        for y in range(tops[row], tops[row] + side):
            for x in range(side):
                for column in range(lefts.shape[0]):  # innermost, so that successive votes go to different counters
                    counts[row, column, codes[y, lefts[column] + x]] += votes[y, lefts[column] + x]
