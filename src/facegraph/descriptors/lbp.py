"""Local binary patterns (Ojala, Pietikäinen and Mäenpää 2002)."""

import numpy as np

from facegraph._support.arrays import Array, Floats, Ints
from facegraph.descriptors.grid import PAPER_GRID, PatchGrid, as_grey
from facegraph.descriptors.rings import ring_samples

BINS = 59
_BITS = (1 << np.arange(8, dtype=np.uint8))[:, None, None]
# A pattern is uniform when it changes at most twice around the ring. The others share the last bin.
_UNIFORM = np.array([(pattern ^ (pattern >> 1 | (pattern & 1) << 7)).bit_count() <= 2 for pattern in range(256)])
_CODES = np.where(_UNIFORM, _UNIFORM.cumsum() - 1, BINS - 1).astype(np.uint16)


def lbp_codes(crop: Array, radius: float = 2) -> Ints:
    """Each pixel's uniform pattern of 8 samples, from 0 to 58."""
    grey = as_grey(crop)
    codes: Ints = _CODES.take(((ring_samples(grey, radius, 8) >= grey) * _BITS).sum(0, dtype=np.uint8))
    return codes


def lbp(crop: Array, grid: PatchGrid = PAPER_GRID, radius: float = 2) -> Floats:
    """Rows x columns x 59: each patch's histogram, summing to 1."""
    return grid.histograms(lbp_codes(crop, radius), BINS)
