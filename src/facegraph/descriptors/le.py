"""The learning-based descriptor, LE (after Cao, Yin, Tang and Sun 2010).

A difference of Gaussians is sampled on two rings around each pixel, and a learned tree turns the samples into one of
256 codes. Each patch's histogram of codes is centred, reduced by PCA and scaled to unit length.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from facegraph import data
from facegraph._support.arrays import Array, Floats, Ints
from facegraph._support.jit import summing_kernel
from facegraph._support.pca import principal_axes
from facegraph._support.products import unit_length
from facegraph.descriptors.grid import PAPER_GRID, PatchGrid, as_grey
from facegraph.descriptors.rings import ring_samples
from facegraph.errors import InvalidInputError
from facegraph.images.operations import blur

DEPTH = 8
CODES = 2**DEPTH
_SIGMAS = (0.8, 3.0)
_RINGS = ((2.0, 8), (4.0, 15))  # radius and samples; with the pixel itself, 24 values
_TRAINING_PIXELS = 200_000


def sample_vectors(crop: Array) -> Floats:
    """Height x width x 24: the filtered crop at each pixel and on its rings, at unit length."""
    grey = as_grey(crop)
    fine, coarse = (blur(grey - grey.mean(), sigma) for sigma in _SIGMAS)
    band = fine - coarse
    samples = np.concatenate([band[None], *(ring_samples(band, *ring) for ring in _RINGS)])
    samples /= np.sqrt(np.einsum("ijk,ijk->jk", samples, samples) + 1e-6)
    return np.ascontiguousarray(samples.transpose(1, 2, 0))


@dataclass(frozen=True, eq=False)
class Encoder:
    """A PCA tree: node n sends a vector to child 2n + 2 if it passes `thresholds[n]` along `directions[n]`."""

    directions: Floats
    thresholds: Floats

    @classmethod
    def fit(cls, crops: Sequence[Array]) -> Encoder:
        """Split at the median of the main direction, again and again, so that all codes are equally common."""
        if len(crops) == 0:
            raise InvalidInputError("LE's encoder needs at least one crop to learn from.")
        rng = np.random.default_rng(0)
        vectors = (sample_vectors(crop).reshape(crop.size, -1) for crop in crops)
        groups = [np.concatenate([rng.permutation(each)[: _TRAINING_PIXELS // len(crops) + 1] for each in vectors])]
        directions = np.zeros((CODES - 1, groups[0].shape[1]), np.float32)
        thresholds = np.zeros(CODES - 1, np.float32)
        for node in range(CODES - 1):
            group = groups[node]
            if len(group) > 1:
                directions[node] = principal_axes(group, 1).axes[0]
                thresholds[node] = np.median(group @ directions[node])
            passes = group @ directions[node] > thresholds[node]
            groups += [group[~passes], group[passes]]
        return cls(directions, thresholds)

    def codes(self, crop: Array) -> Ints:
        vectors = sample_vectors(crop)
        nodes = np.zeros(crop.size, np.uint16)
        _descend(vectors.reshape(crop.size, -1), self.directions, self.thresholds, nodes)
        return nodes.reshape(crop.shape) - np.uint16(CODES - 1)

    def histograms(self, crop: Array, grid: PatchGrid = PAPER_GRID) -> Floats:
        """Rows x columns x 256: the square roots of each code's share of the patch."""
        roots: Floats = np.sqrt(grid.histograms(self.codes(crop), CODES))
        return roots


@dataclass(frozen=True, eq=False)
class LearnedDescriptor:
    """An `encoder`, each location's mean histogram, and the principal `axes` that all locations share."""

    encoder: Encoder
    grid: PatchGrid
    mean: Floats
    axes: Floats

    @classmethod
    def fit(cls, crops: Sequence[Array], grid: PatchGrid = PAPER_GRID, dimensions: int = 96) -> LearnedDescriptor:
        """Learn from a few hundred aligned crops. No labels are needed."""
        encoder = Encoder.fit(crops)
        histograms = np.array([encoder.histograms(crop, grid) for crop in crops])
        mean = histograms.mean(0)
        axes = principal_axes((histograms - mean).reshape(-1, CODES), dimensions).axes
        return cls(encoder, grid, mean, np.ascontiguousarray(axes.T))

    def __call__(self, crop: Array) -> Floats:
        """Rows x columns x dimensions."""
        histograms = self.encoder.histograms(crop, self.grid)
        if histograms.shape != self.mean.shape:
            raise InvalidInputError(f"This LE descriptor was fitted on crops of another size than {crop.shape}.")
        return unit_length((histograms - self.mean) @ self.axes)


@cache
def built_in_le() -> LearnedDescriptor:
    """LE for the paper's crop and grid, as learned from FairFace's training faces."""
    with np.load(data.METHODS / "patches_le.npz") as stored:
        directions, thresholds, mean, axes = (
            stored[name].astype(np.float32) for name in ("directions", "thresholds", "mean", "axes")
        )
    return LearnedDescriptor(Encoder(directions, thresholds), PAPER_GRID, mean, axes)


@summing_kernel
def _descend(vectors: Floats, directions: Floats, thresholds: Floats, nodes: Ints) -> None:
    for _ in range(DEPTH):
        for pixel in range(vectors.shape[0]):
            node = nodes[pixel]
            along = np.float32(0)
            for sample in range(24):  # a constant, which the compiler unrolls
                along += vectors[pixel, sample] * directions[node, sample]
            nodes[pixel] = 2 * node + 1 + (along > thresholds[node])
