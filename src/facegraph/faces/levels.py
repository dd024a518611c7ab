"""Bringing a dark or faded picture to ordinary levels, so that the networks see it as they saw most photos."""

import numpy as np

from facegraph._support.arrays import Pixels

_ORDINARY_RANGE = 110  # between a face's darkest and lightest parts; most photos have more
_MOST_GAIN = 12.0
_SAMPLES = 24  # a side


def levelled(pixels: Pixels) -> Pixels:
    """The picture itself if its middle has ordinary contrast, or else a copy that is stretched to have it."""
    height, width = pixels.shape[:2]
    middle = pixels[height // 8 : height - height // 8, width // 8 : width - width // 8]
    values = np.sort(middle[:: height // _SAMPLES + 1, :: width // _SAMPLES + 1], None, "stable")
    dark, light = int(values[len(values) // 100]), int(values[-1 - len(values) // 100])
    if light - dark >= _ORDINARY_RANGE:
        return pixels
    gain = min(_ORDINARY_RANGE / max(light - dark, 1), _MOST_GAIN)
    curve = (np.arange(256) - dark) * gain + dark / gain
    stretched: Pixels = curve.clip(0, 255).round().astype(np.uint8).take(pixels)
    return stretched
