"""One run of a detection network with YuNet's outputs."""

from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.models.registry import active_model, verified_path
from facegraph.models.session import Session

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{kind}_{stride}" for kind in ("cls", "obj", "bbox", "kps") for stride in _STRIDES]

# A sighting is a row of 15 numbers: the box's centre, five landmarks, the box's size, and the confidence.
CENTRE, POINTS, LANDMARKS, SIZE, CONFIDENCE = slice(0, 2), slice(0, 12), slice(2, 12), slice(12, 14), 14


class Detector:
    """Sees faces of about 16 to 240 pixels, tilted by up to 45 degrees."""

    def __init__(self, path: Path) -> None:
        self._session = Session(path)

    def sightings(self, pixels: Pixels, floor: float) -> Floats:
        """One row for each cell of the network that sees a face with confidence above `floor`."""
        height, width = pixels.shape[:2]
        if height % 32 or width % 32:
            pixels = cv2.copyMakeBorder(pixels, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None, ::-1], np.float32)
        outputs = self._session.run(_OUTPUTS, batch)
        squared = np.concatenate(outputs[0:3], 1).ravel() * np.concatenate(outputs[3:6], 1).ravel()
        seen = (squared > floor**2).nonzero()[0]
        boxes, marks = np.concatenate(outputs[6:9], 1)[0, seen], np.concatenate(outputs[9:12], 1)[0, seen]
        cells = _cells(*pixels.shape[:2])[seen]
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
    rows = rows[np.argsort(-rows[:, CONFIDENCE], kind="stable")]
    merged = []
    while len(rows):
        best = rows[0]
        sizes = np.sqrt(rows[:, 12] * rows[:, 13])
        apart = np.hypot(rows[:, 0] - best[0], rows[:, 1] - best[1])
        agreeing = rows[(apart < 0.2 * sizes[0]) & (abs(sizes - sizes[0]) < 0.3 * sizes[0])]
        weights = agreeing[:, CONFIDENCE] ** 4
        mean = weights @ agreeing / weights.sum()
        mean[CONFIDENCE] = best[CONFIDENCE]
        merged.append(mean)
        rows = rows[apart > 0.4 * np.maximum(sizes, sizes[0])]
    return np.array(merged).reshape(-1, 15)


def active_detector() -> Detector:
    """The detector that the user has chosen."""
    return _load(verified_path(active_model("detector")))


_load = cache(Detector)


def poses_of(rows: Floats) -> list[tuple[complex, complex]]:
    """Each sighting's centre, and one number for its size and its angle. Points are x + iy."""
    points = rows[:, POINTS].copy().view(complex)
    down = points[:, 4:].sum(1) - points[:, 1:3].sum(1)
    poses = np.sqrt(rows[:, 12] * rows[:, 13]) * np.exp(1j * np.angle(down)) / 1j
    return list(zip(points[:, 0].tolist(), poses.tolist(), strict=True))
