"""The tuned descriptor: all four kinds, LBP at three scales, reduced at each location by a PCA of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facegraph._support.arrays import Array, Floats
from facegraph._support.pca import principal_axes
from facegraph._support.products import unit_length
from facegraph.descriptors.gabor import gabor
from facegraph.descriptors.grid import as_grey
from facegraph.descriptors.hog import hog
from facegraph.descriptors.lbp import lbp
from facegraph.descriptors.le import built_in_le
from facegraph.images.operations import blur

_WHITENING = 0.25  # the power of its variance that each axis is divided by: half way to white


def descriptor_parts(crop: Array) -> list[Floats]:
    """Square roots even out the histograms, whose common codes would otherwise drown the rare ones."""
    grey = as_grey(crop)
    smooth = blur(grey, 1)
    shares = [lbp(grey, radius=1), lbp(grey, radius=2), lbp(smooth, radius=4), gabor(grey)]
    return [*map(np.sqrt, [*shares, hog(smooth, orientations=12, signed=True)]), built_in_le()(grey)]


@dataclass(frozen=True, eq=False)
class Multiscale:
    """`centres` is rows x columns x features, and `axes` rows x columns x dimensions x features."""

    centres: Floats
    axes: Floats

    @classmethod
    def fit(cls, crops: Sequence[Array], dimensions: int = 48) -> Multiscale:
        """Learn from a few thousand of the paper's crops. No labels are needed."""
        parts = [np.array(part) for part in zip(*map(descriptor_parts, crops), strict=True)]
        # Each kind of descriptor gets the same total variance.
        scales = np.concatenate([np.full(part.shape[-1], part.var(0).sum(-1).mean() ** -0.5) for part in parts])
        features = np.concatenate(parts, -1)
        axes = np.empty((*features.shape[1:3], dimensions, len(scales)), np.float32)
        for row, column in np.ndindex(axes.shape[:2]):
            patches = features[:, row, column] * scales
            main, variances = principal_axes(patches, dimensions)
            axes[row, column] = main / (variances[:, None] + 1e-9) ** _WHITENING * scales
        return cls(features.mean(0), axes)

    def __call__(self, crop: Array) -> Floats:
        """Rows x columns x dimensions, at unit length."""
        centred = np.concatenate(descriptor_parts(crop), -1) - self.centres
        return unit_length((self.axes @ centred[..., None])[..., 0])
