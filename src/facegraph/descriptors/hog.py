"""Histograms of oriented gradients (Dalal and Triggs 2005). A patch is one block of 2 x 2 cells."""

import numpy as np

from facegraph._support.arrays import Array, Floats
from facegraph._support.products import unit_length
from facegraph.descriptors.grid import PAPER_GRID, PatchGrid, as_grey

_CLIP = 0.2


def hog(crop: Array, grid: PatchGrid = PAPER_GRID, orientations: int = 9, signed: bool = False) -> Floats:
    """Rows x columns x (4 * orientations), normalised by L2-Hys. `signed` tells dark-to-light from light-to-dark."""
    grey = as_grey(crop)
    down, across = np.zeros((2, *grey.shape), np.float32)
    down[1:-1] = grey[2:] - grey[:-2]
    across[:, 1:-1] = grey[:, 2:] - grey[:, :-2]
    turns = np.arctan2(down, across) / np.float32(2 * np.pi if signed else np.pi)
    codes = np.floor(turns * orientations + 1e-5).astype(np.int16) % orientations
    blocks = grid.histograms(codes, orientations, np.sqrt(down * down + across * across), cells=2)
    return unit_length(np.minimum(unit_length(blocks), _CLIP))
