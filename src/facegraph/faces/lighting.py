"""How alike two photos' light and colour are. Strangers from one studio, or both in grey, look more alike."""

import math

import numpy as np

from facegraph._support.arrays import Floats
from facegraph.faces.face import Face
from facegraph.faces.quality import cell_textures

SIZE = 7 * 7 + 5 * 5 * 2
# Measured between strangers of LFW's fitting half: the median distances, and what nine pairs in ten exceed.
_USUAL_LIGHT, _USUAL_COLOUR = 3.6, 2.07
_UNRELATED = 0.73


def setting_of(face: Face) -> Floats:
    """The coarse pattern of light over the standard crop and of colour within the face, as `SIZE` values."""
    cells = cell_textures(face)[0]
    light, colour = cells[..., 1] / _USUAL_LIGHT, cells[1:6, 1:6, 0:3:2] / _USUAL_COLOUR
    return np.concatenate([light.ravel(), colour.ravel()]) / np.float32(math.sqrt(2))


def likeness(a: Floats, b: Floats) -> float:
    """From 0, for the settings of most unrelated photos, to 1 for identical ones."""
    difference = a - b
    return max(1 - math.sqrt(difference @ difference) / _UNRELATED, 0.0)
