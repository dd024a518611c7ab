"""What makes a face hard to compare. Measured from its pixels and landmarks, so it serves every method."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from facegraph import data
from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.alignment import STANDARD, transform, zoom_of
from facegraph.faces.face import Face

_GRID = (7, 7)
# The detector's box is about this share of the standard crop's side.
_FACE_SHARE = 0.78
_WORDS = ("covered below the eyes", "covered at the eyes", "blurred", "small", "turned aside")


class Quality(NamedTuple):
    """Five flaws, each from 0 (absent) to 1 (severe)."""

    mouth_covered: float = 0.0
    eyes_covered: float = 0.0
    blurred: float = 0.0
    small: float = 0.0
    turned: float = 0.0

    def flaws(self) -> list[str]:
        """The marked ones in words, to follow "the face is"."""
        return [words for words, level in zip(_WORDS, self, strict=True) if level >= 0.5]


def quality_of(face: Face) -> Quality:
    return face.cached("quality", _measure)


def cell_textures(face: Face) -> tuple[Floats, Floats]:
    """7 x 7 x 6 over the standard crop: red, light and blue against the face's own, then contrast at three scales.

    The second array is the face's own mean colour. All values are logarithms.
    """
    return face.cached("textures", lambda _: _cell_textures(face.aligned()))


def texture_features(face: Face) -> Floats:
    return np.concatenate(cell_textures(face), axis=None)


def _cell_textures(crop: Pixels) -> tuple[Floats, Floats]:
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32)
    half = cv2.pyrDown(grey)
    bands = [cv2.Laplacian(level, -1) for level in (grey, half, cv2.pyrDown(half))]
    contrast = [cv2.resize(np.abs(band), _GRID, interpolation=cv2.INTER_AREA) for band in bands]
    colour = cv2.resize(crop, _GRID, interpolation=cv2.INTER_AREA) + np.float32(8)
    cells = np.log(np.dstack([colour, *contrast]) + 0.5)
    cells[..., 3:] -= cells[..., 1:2]
    mean = cells[1:6, 1:6, :3].mean((0, 1))
    cells[..., :3] -= mean
    cells[..., (0, 2)] = 3 * (cells[..., (0, 2)] - cells[..., 1:2])
    return cells, mean


def _measure(face: Face) -> Quality:
    hidden, hidden_bias, output, output_bias = _weights()
    logits = np.maximum(texture_features(face) @ hidden + hidden_bias, 0) @ output + output_bias
    mouth_covered, eyes_covered, blurred = (0.5 + 0.5 * np.tanh(logits / 2)).tolist()
    to_crop = STANDARD.fit(face.landmarks)
    width = _FACE_SHARE * STANDARD.size[0] / zoom_of(to_crop)
    across = transform(to_crop, face.landmarks)[:, 0].tolist()
    nose_offset = abs(across[2] - (sum(across) - across[2]) / 4) / STANDARD.size[0]
    small, turned = math.log2(64 / width) / 1.5, (nose_offset - 0.06) / 0.14
    return Quality(mouth_covered, eyes_covered, blurred, min(max(small, 0.0), 1.0), min(max(turned, 0.0), 1.0))


@cache
def _weights() -> list[Floats]:
    with np.load(data.METHODS / "quality.npz") as stored:
        return [stored[name].astype(np.float32) for name in ("hidden", "hidden_bias", "output", "output_bias")]
