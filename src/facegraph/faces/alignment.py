"""Similarity transforms between a photo and an aligned crop.

Coordinates are measured from the picture's corner, so the first pixel's centre is (0.5, 0.5).
"""

import math
from dataclasses import dataclass

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.images.operations import blur, warp_affine


@dataclass(frozen=True)
class Layout:
    """A crop's (width, height), and where in it the landmarks numbered in `used` belong."""

    size: tuple[int, int]
    points: tuple[tuple[float, float], ...]
    used: tuple[int, ...] = (0, 1, 2, 3, 4)

    def fit(self, landmarks: Floats) -> Floats:
        """The least-squares similarity (2 x 3) from the landmarks' coordinates into this crop."""
        # Plain complex numbers: for five points, NumPy's call overhead would be most of the time.
        rows = landmarks.tolist()
        source = [complex(*rows[index]) for index in self.used]
        target = [complex(*point) for point in self.points]
        centre, middle = sum(source) / len(source), sum(target) / len(target)
        turn = sum((s - centre).conjugate() * (t - middle) for s, t in zip(source, target, strict=True))
        turn /= sum(abs(s - centre) ** 2 for s in source)
        shift = middle - turn * centre
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def square_layout(side: int, margin: float = 0.0) -> Layout:
    """A tight, square framing, with `margin` times its side added all round, at `side` pixels in all."""
    fractions = ((0.319, 0.304), (0.681, 0.304), (0.5, 0.488), (0.34, 0.669), (0.66, 0.669))
    scale = side / (1 + 2 * margin)
    return Layout((side, side), tuple(((x + margin) * scale, (y + margin) * scale) for x, y in fractions))


STANDARD = square_layout(112)
# The framing of ArcFace, SFace and their kin. Their points are pixel indices, hence the half.
_POINTS = ((38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041))
ARCFACE = Layout((112, 112), tuple((x + 0.5, y + 0.5) for x, y in _POINTS))
FRAMINGS = {"arcface": ARCFACE, "square": STANDARD}


def transform(matrix: Floats, points: Floats) -> Floats:
    """Apply a 2 x 3 matrix to points whose last axis is (x, y)."""
    moved: Floats = points @ matrix[:, :2].T + matrix[:, 2]
    return moved


def zoom_of(matrix: Floats) -> float:
    return math.hypot(matrix[0, 0], matrix[1, 0])


def warp(pixels: Pixels, matrix: Floats, size: tuple[int, int]) -> Pixels:
    """Resample through `matrix` with replicated borders, after a low-pass where it shrinks the picture."""
    if (zoom := zoom_of(matrix)) < 0.7:
        pixels = blur(pixels, 0.4 * math.sqrt(zoom**-2 - 1))
    return warp_affine(pixels, matrix, size)
