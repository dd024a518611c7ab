"""Altered faces that test whether evidence is true: a stranger's part pasted in, or a fifth of the face covered."""

import cv2
import numpy as np

from facegraph._support.arrays import Bools, Floats
from facegraph.evidence.grid import ON_FACE, PART_BOXES, SIDE, grid_to_photo, smoothed
from facegraph.faces.alignment import square_layout, warp
from facegraph.faces.choice import central_face
from facegraph.faces.cutout import Cutout
from facegraph.faces.face import Face
from facegraph.images.operations import invert_affine

SEAMS = ("hard", "feathered", "seamless")

_INNER, _MARGIN = 128, 0.25
_CANVAS = square_layout(round(_INNER * (1 + 2 * _MARGIN)), _MARGIN)


def with_part_of(face: Face, donor: Face, part: str, seam: str, rng: np.random.Generator) -> Face | None:
    """The face as the detector finds it with the donor's `part` pasted in, in a region of varying size and place.

    "hard" copies a rectangle, "feathered" matches its colour and softens its edge, and "seamless" clones an oval.
    """
    own, other = face.aligned(_CANVAS), donor.aligned(_CANVAS)
    box = (np.array(PART_BOXES[part]) + rng.normal(0, 0.018, 4) + _MARGIN) * _INNER
    left, top, right, bottom = box.round().astype(int).tolist()
    region = np.zeros(own.shape[:2], np.uint8)
    if seam == "seamless":
        cv2.ellipse(
            region, (((left + right) / 2, (top + bottom) / 2), (1.2 * (right - left), 1.2 * (bottom - top)), 0), 255, -1
        )
        x, y, width, height = cv2.boundingRect(region)
        return central_face(cv2.seamlessClone(other, own, region, (x + width // 2, y + height // 2), cv2.NORMAL_CLONE))
    region[top:bottom, left:right] = 1
    opacity: Floats = region.astype(np.float32)
    if seam == "feathered":
        other = cv2.add(other, np.subtract(cv2.mean(own, region), cv2.mean(other, region)))
        opacity = smoothed(opacity, 2.3)
    return central_face(cv2.blendLinear(other, own, opacity, 1 - opacity))


def top_fifth(values: Floats) -> Bools:
    """The fifth of the face's cells with the highest values."""
    cells = np.zeros((SIDE, SIDE), bool)
    cells.flat[np.argsort(np.where(ON_FACE, -values, np.inf), axis=None)[: ON_FACE.sum() // 5]] = True
    return cells


def random_fifth(rng: np.random.Generator) -> Bools:
    """A few patches at random, about as large as those of a map's top fifth."""
    padded = smoothed(rng.normal(size=(SIDE + 16, SIDE + 16)), 2.5)
    return top_fifth(padded[8:-8, 8:-8])


def with_cells_covered(face: Face, cells: Bools) -> Face:
    """The face with those cells of the evidence grid painted in its mean colour. Its landmarks stay."""
    cutout = face.cutout
    to_cutout = invert_affine(cutout.to_photo) @ np.vstack([grid_to_photo(face), (0, 0, 1)])
    size = cutout.pixels.shape[1], cutout.pixels.shape[0]
    covered, whole = (warp(area.astype(np.float32), to_cutout, size) > 0.5 for area in (cells, ON_FACE))
    pixels = cutout.pixels.copy()
    pixels[covered] = pixels[whole].mean(0)
    return Face(face.box, face.landmarks, Cutout(pixels, cutout.bounds))
