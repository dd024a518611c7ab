"""Gabor magnitudes at 5 scales and 8 orientations (Wiskott et al. 1997)."""

import math
from functools import lru_cache

import numpy as np
from scipy import fft

from facegraph._support.arrays import Array, Floats
from facegraph._support.products import unit_length
from facegraph.descriptors.grid import PAPER_GRID, PatchGrid, as_grey

WAVELENGTHS = tuple(4 * math.sqrt(2) ** scale for scale in range(5))
ORIENTATIONS = 8
SIGMA = 0.56  # of the envelope, in wavelengths: a bandwidth of one octave
_MARGIN = 12


def gabor_magnitudes(crop: Array) -> Floats:
    """40 x height x width, by wavelength and then orientation. Borders are mirrored."""
    grey = as_grey(crop)
    height, width = grey.shape
    padding = [(_MARGIN, fft.next_fast_len(side + 2 * _MARGIN, real=True) - side - _MARGIN) for side in grey.shape]
    spectrum = fft.fft2(np.pad(grey - grey.mean(), padding, mode="symmetric"))
    magnitudes = np.empty((len(WAVELENGTHS), ORIENTATIONS, height, width), np.float32)
    for filters, scale in zip(_filters(*spectrum.shape), magnitudes, strict=True):
        rows = fft.ifft(filters * spectrum, axis=1, overwrite_x=True)[:, _MARGIN : _MARGIN + height]
        np.abs(fft.ifft(rows, axis=2, overwrite_x=True)[..., _MARGIN : _MARGIN + width], out=scale)
    return magnitudes.reshape(-1, height, width)


def gabor(crop: Array, grid: PatchGrid = PAPER_GRID) -> Floats:
    """Rows x columns x 40: each filter's mean magnitude in the patch, scaled to unit length."""
    return unit_length(grid.means(gabor_magnitudes(crop)))


@lru_cache(maxsize=4)
def _filters(height: int, width: int) -> Array:
    """A Gabor filter's spectrum is a Gaussian around its frequency."""
    frequencies = fft.fftfreq(width) + 1j * fft.fftfreq(height)[:, None]
    waves = np.exp(1j * np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS)[:, None, None]
    filters = np.exp([-2 * (np.pi * SIGMA * abs(frequencies * length - waves)) ** 2 for length in WAVELENGTHS])
    return np.where(filters < 1e-9, 0, filters).astype(np.complex64)  # denormal numbers are slow
