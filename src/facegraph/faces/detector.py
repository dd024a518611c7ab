"""The first look: one run of a detection network with YuNet's outputs, which proposes faces."""

from functools import lru_cache

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.models.network import session_of
from facegraph.models.registry import Model

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{kind}_{stride}" for kind in ("cls", "obj", "bbox", "kps") for stride in _STRIDES]

# A sighting is a row of 15 numbers: the box's centre, five landmarks, the box's size along the face's own axes,
# and the confidence.
CENTRE, POINTS, LANDMARKS, SIZE, CONFIDENCE = slice(0, 2), slice(0, 12), slice(2, 12), slice(12, 14), 14


def sightings(detector: Model, pixels: Pixels, floor: float) -> Floats:
    """One row for each cell of the network that sees a face with confidence above `floor`."""
    height, width = pixels.shape[:2]
    batch = np.zeros((1, height + -height % 32, width + -width % 32, 3), np.uint8)
    batch[0, :height, :width] = pixels
    outputs = session_of(detector).run(_OUTPUTS, batch)
    squared = np.concatenate(outputs[0:3], 1).ravel() * np.concatenate(outputs[3:6], 1).ravel()
    seen = (squared > floor**2).nonzero()[0]
    boxes, marks = np.concatenate(outputs[6:9], 1)[0, seen], np.concatenate(outputs[9:12], 1)[0, seen]
    cells = _cells(*batch.shape[1:3])[seen]
    rows = np.empty((len(seen), 15))
    points = np.concatenate([boxes[:, :2], marks], 1).reshape(-1, 6, 2)
    rows[:, POINTS] = ((points + cells[:, None, :2]) * cells[:, None, 2:]).reshape(-1, 12)
    rows[:, SIZE] = np.exp(boxes[:, 2:]) * cells[:, 2:]
    rows[:, CONFIDENCE] = np.sqrt(squared[seen])
    return rows


@lru_cache(maxsize=16)
def _cells(height: int, width: int) -> Floats:
    """Column, row and stride of every output cell, in the network's order."""
    grids = [np.meshgrid(np.arange(width // stride), np.arange(height // stride), stride) for stride in _STRIDES]
    return np.concatenate([np.stack(grid, -1).reshape(-1, 3) for grid in grids]).astype(np.float32)


def merge(rows: Floats) -> Floats:
    """One row a face, the surest first: the mean of the sightings that agree, with the best one's confidence."""
    if len(rows) < 2:
        return rows
    rows = rows[np.argsort(-rows[:, CONFIDENCE], kind="stable")]
    (centres, poses), sizes, weights = poses_of(rows), widths_of(rows), rows[:, CONFIDENCE] ** 4
    left, merged = np.arange(len(rows)), []
    while len(left):
        best = left[0]
        apart = abs(centres[left] - centres[best])
        # They must agree in angle too: the mean of an upright and an inverted sighting has no face's shape.
        agreeing = left[(apart < 0.2 * sizes[best]) & (abs(poses[left] - poses[best]) < 0.35 * sizes[best])]
        merged.append(weights[agreeing] @ rows[agreeing] / weights[agreeing].sum())
        merged[-1][CONFIDENCE] = rows[best, CONFIDENCE]
        left = left[apart > 0.4 * np.maximum(sizes[left], sizes[best])]
    return np.array(merged)


def widths_of(rows: Floats) -> Floats:
    """One size for each sighting, whichever way the face is turned."""
    widths: Floats = np.sqrt(rows[:, 12] * rows[:, 13])
    return widths


def poses_of(rows: Floats) -> tuple[Floats, Floats]:
    """As complex numbers x + iy: each sighting's centre, and its width turned as the face is."""
    points = np.ascontiguousarray(rows[:, POINTS]).view(complex)
    down = points[:, 4] + points[:, 5] - points[:, 1] - points[:, 2]
    return points[:, 0], widths_of(rows) * np.exp(1j * np.angle(down)) / 1j
