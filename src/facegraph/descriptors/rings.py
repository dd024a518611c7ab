"""Sampling on a circle around every pixel, which LBP and LE share."""

import math

import numpy as np

from facegraph._support.arrays import Floats
from facegraph.errors import InvalidInputError


def ring_samples(grey: Floats, radius: float, count: int) -> Floats:
    """`count` x height x width bilinear samples, anticlockwise from the right. Borders are replicated."""
    if not 0 < radius <= max(grey.shape):
        raise InvalidInputError(f"A ring's radius must be above 0 and fit the crop, not {radius}.")
    height, width = grey.shape
    margin = math.ceil(radius) + 1
    padded = np.pad(grey, margin, mode="edge")
    samples = np.empty((count, height, width), np.float32)
    for index in range(count):
        angle = 2 * math.pi * index / count
        top, down = divmod(round(margin - radius * math.sin(angle), 5), 1)
        left, right = divmod(round(margin + radius * math.cos(angle), 5), 1)
        window = padded[int(top) : int(top) + height + 1, int(left) : int(left) + width + 1]
        # Written as a step from one neighbour, so that a flat area gives exactly its own level.
        rows = window[:-1] + down * (window[1:] - window[:-1]) if down else window[:-1]
        samples[index] = rows[:, :-1] + right * (rows[:, 1:] - rows[:, :-1]) if right else rows[:, :-1]
    return samples
