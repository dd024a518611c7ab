"""Brightness gradient directions, the node values of matching cliques (Stentiford 2019)."""

import numpy as np

from facegraph._support.arrays import Array, Bools, Floats, Pixels
from facegraph.images.operations import blur, filtered, to_grey

_FLAT = 1e-3  # far below one grey level's step, far above rounding errors
_SLOPE, _SMOOTH = (-1, 0, 1), (1, 2, 1)  # Sobel's operator
_FINE, _COARSE = 0.8, 1.2  # the band's two sigmas, in pixels
_DARK = 4  # added before the logarithm, which would otherwise magnify the noise near black


def gradient_directions(brightness: Array, keep: Bools | None = None) -> Array:
    """Each pixel's direction as a byte: 256 steps to the full turn, clockwise from the x axis.

    0 marks a pixel that is no node, because it has no gradient or lies outside `keep`. The few directions that would
    round to 0 take the step next to it.
    """
    values = np.asarray(brightness, np.float32)
    across, down = filtered(values, _SLOPE, _SMOOTH), filtered(values, _SMOOTH, _SLOPE)
    steps = np.arctan2(down, across) * np.float32(128 / np.pi) % 256
    is_node = np.abs(across) + np.abs(down) > _FLAT
    directions: Array = steps.round().clip(1, 255).astype(np.uint8) * (is_node if keep is None else is_node & keep)
    return directions


def fine_detail(crop: Pixels) -> Floats:
    """An RGB crop's brightness without its shading, whose slope would turn every direction towards the lamp.

    Light multiplies what skin reflects, so in the logarithm it is a smooth term that a band-pass takes away.
    """
    level = np.log(to_grey(crop) + np.float32(_DARK))
    detail: Floats = 128 * (blur(level, _FINE) - blur(level, _COARSE))
    return detail
