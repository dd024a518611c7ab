"""How alike two photos' light, colour and sharpness are. People from one studio, or both in grey, look more alike."""

import math

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.images.operations import cell_means

SIZE = 4 + 5 * 5
# Each measure's weight, over its median distance between strangers of LFW's fitting half.
_TINT, _SHARPNESS, _COLOURFULNESS, _LIGHT = 8.6, 4.1, 1.9, 0.55
_UNRELATED = 2.4  # the median distance that results


def lighting_of(crop: Pixels) -> Floats:
    """`SIZE` values for a 112 x 112 crop: the face's tint, sharpness and colourfulness, and its pattern of light."""
    cells = np.log(cell_means(crop, (7, 7)) + 8)
    light, tints = cells[2:, 1:6, 1], cells[..., ::2] - cells[..., 1:2]
    green = crop[40:104:2, 28:84, 1].astype(np.float32)
    bends = abs(green[:, 2:] + green[:, :-2] - 2 * green[:, 1:-1])
    sharpness = math.log((_mean(bends) + 0.3) / (_spread(green) + 3))
    colourfulness = math.log(_spread(tints[..., 0]) + _spread(tints[..., 1]) + 0.02)
    tint = [_TINT * _mean(tints[2:6, 1:6, colour]) for colour in (0, 1)]
    whole = [*tint, _SHARPNESS * sharpness, _COLOURFULNESS * colourfulness]
    return np.concatenate([whole, _LIGHT * (light - _mean(light)).ravel()], dtype=np.float32)


def likeness(a: Floats, b: Floats) -> Floats:
    """From 0, for the lighting of most unrelated photos, to 1 for identical lighting. Rows broadcast."""
    difference = a - b
    alike: Floats = np.maximum(1 - np.sqrt(np.vecdot(difference, difference)) / _UNRELATED, 0)
    return alike


def _mean(values: Floats) -> float:
    """On so few values, NumPy's `mean` and `std` spend most of their time in Python."""
    return float(np.add.reduce(values, None)) / values.size


def _spread(values: Floats) -> float:
    centred = (values - _mean(values)).ravel()
    return math.sqrt(centred @ centred / len(centred))
