"""Resampling, filtering and filling of pictures held as arrays.

A picture is height x width, with or without channels last. Bytes stay bytes, and anything else becomes float32.
Sizes are (width, height). Coordinates are measured from the corner, so the first pixel's centre is (0.5, 0.5).
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from facegraph._support.arrays import Array, Bools, Floats, Ints
from facegraph.images import kernels


def warp_affine(picture: Array, matrix: Floats, size: tuple[int, int]) -> Array:
    """Resample bilinearly, with replicated borders. `matrix` (2 x 3) takes the picture's points to the result's."""
    (a, b, x), (c, d, y) = invert_affine(matrix).tolist()
    by_index = np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])
    source = _as_rows(picture)
    result = np.empty((size[1], size[0], *picture.shape[2:]), source.dtype)
    kernels.warp(source, _channels(picture), by_index, _bias(source), result.reshape(size[1], -1))
    return result


def invert_affine(matrix: Floats) -> Floats:
    """The 2 x 3 matrix that undoes `matrix`."""
    (a, b, x), (c, d, y) = matrix.tolist()
    inverse: Floats = np.array([[d, -b, b * y - d * x], [-c, a, c * x - a * y]]) / (a * d - b * c)
    return inverse


def resize(picture: Array, size: tuple[int, int]) -> Array:
    """Resample bilinearly. To reduce by more than half, use `shrink` or `cell_means`."""
    source = _as_rows(picture)
    result = np.empty((size[1], size[0], *picture.shape[2:]), source.dtype)
    if source.dtype == np.uint8 and picture.shape == (2 * size[1], 2 * size[0], 3):
        kernels.halve_rgb(source, result.reshape(size[1], -1))
    else:
        kernels.resize(source, _channels(picture), _bias(source), result.reshape(size[1], -1))
    return result


def halve(picture: Array) -> Array:
    """Half the width and height, rounded up. With even sides, each pixel is the mean of four."""
    return resize(picture, ((picture.shape[1] + 1) // 2, (picture.shape[0] + 1) // 2))


def shrink(picture: Array, size: tuple[int, int]) -> Array:
    """Reduce without aliasing, by halves."""
    while picture.shape[1] > 2 * size[0] and picture.shape[0] > 2 * size[1]:
        picture = halve(picture)
    return resize(picture, size)


def cell_means(picture: Array, size: tuple[int, int]) -> Floats:
    """The exact mean, as float32, over each cell of a coarse grid."""
    height, width = picture.shape[:2]
    bands = _cell_shares(height, size[1]) @ picture.reshape(height, -1).astype(np.float32, copy=False)
    cells = _cell_shares(width, size[0]) @ bands.reshape(size[1], width, -1)
    return cells.reshape(size[1], size[0], *picture.shape[2:])


def blur(picture: Array, sigma: float) -> Array:
    """A Gaussian blur, with the picture mirrored about its outer pixels."""
    source = _as_rows(picture)
    radius = max(round(sigma * (3 if source.dtype == np.uint8 else 4)), 1)
    taps = np.exp(np.arange(-radius, radius + 1, dtype=np.float32) ** 2 / np.float32(-2 * sigma**2))
    taps /= taps.sum()
    return _correlated(source, picture.shape, taps, taps)


def filtered(picture: Array, across: Sequence[float], down: Sequence[float]) -> Floats:
    """Correlate, as float32, with an odd number of taps along each axis. Borders are as for `blur`."""
    source = _as_rows(picture.astype(np.float32, copy=False))
    return _correlated(source, picture.shape, np.array(across, np.float32), np.array(down, np.float32))


def to_grey(picture: Array) -> Array:
    """The luma of an RGB picture, by ITU-R BT.601."""
    source = _as_rows(picture)
    result = np.empty(picture.shape[:2], source.dtype)
    kernels.luma(source.reshape(len(picture), 3 * picture.shape[1]), _bias(source), result)
    return result


def polygon_mask(corners: Array, size: tuple[int, int]) -> Bools:
    """Which pixels lie inside a polygon or on its edge. `corners` is N x 2: the column and row of each."""
    from PIL import Image, ImageDraw  # ImageDraw loads the font engine

    mask = Image.new("1", size)
    ImageDraw.Draw(mask).polygon(np.round(corners).ravel().tolist(), fill=1)
    return np.asarray(mask.convert("L")) > 0


def _correlated(source: Array, shape: tuple[int, ...], across: Floats, down: Floats) -> Array:
    rows = _mirrored(shape[0], len(down) // 2, 1)
    columns = _mirrored(shape[1], len(across) // 2, math.prod(shape[2:]))
    result = np.empty_like(source)
    kernels.correlate(source, down, across, rows, columns, _bias(source), result)
    return result.reshape(shape)


@lru_cache(maxsize=64)
def _mirrored(length: int, margin: int, channels: int) -> Ints:
    period = max(2 * length - 2, 1)
    places = np.arange(-margin, length + margin) % period
    indices: Ints = np.minimum(places, period - places)[:, None] * channels + np.arange(channels)
    return indices.ravel()


@lru_cache(maxsize=32)
def _cell_shares(length: int, cells: int) -> Floats:
    edges = np.linspace(0, length, cells + 1)[:, None]
    shares: Floats = np.diff((edges - np.arange(length)).clip(0, 1), axis=0) * (cells / length)
    return shares.astype(np.float32)


def _as_rows(picture: Array) -> Array:
    if picture.size == 0:  # the kernels check no index
        raise ValueError("the picture is empty")
    rows = np.ascontiguousarray(picture, np.uint8 if picture.dtype == np.uint8 else np.float32)
    rows = rows.reshape(len(picture), -1)
    rows.flags.writeable = False  # numba would compile once for writable arrays and again for the others
    return rows


def _channels(picture: Array) -> int:
    return math.prod(picture.shape[2:])


def _bias(source: Array) -> np.float32:
    return np.float32(0.5 if source.dtype == np.uint8 else 0)
