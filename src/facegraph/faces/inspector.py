"""The close look: a second network sees each proposed face upright and at one size, judges it and marks it."""

import math

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.detector import CONFIDENCE, POINTS, SIZE, poses_of
from facegraph.faces.levels import levelled
from facegraph.images import Photo
from facegraph.images.operations import warp_affine
from facegraph.models.network import session_of
from facegraph.models.registry import built_in

SIDE, FACE = 64, 38  # a close-up, and the face in it
_MOST_LOOKS = 3
_WELL_FRAMED = 0.3  # the most that a face may be off centre, off size and askew, all together
_HOPELESS = 0.1


def inspect(photo: Photo, proposals: Floats, least_factor: int = 1) -> Floats:
    """A better sighting for each of `proposals`. A face that proves to have been badly framed is looked at again.

    The photo is read at no finer a size than `least_factor` times reduced.
    """
    rows, unsettled = proposals.copy(), np.arange(len(proposals))
    for _ in range(_MOST_LOOKS):
        if not len(unsettled):
            break
        centres, poses = poses_of(rows[unsettled])
        rows[unsettled] = seen = _look(photo, centres, poses, least_factor)
        new_centres, new_poses = poses_of(seen)
        astray = (abs(new_centres - centres) + abs(new_poses - poses)) / abs(poses)
        unsettled = unsettled[(astray > _WELL_FRAMED) & (seen[:, CONFIDENCE] > _HOPELESS)]
    return rows


def _look(photo: Photo, centres: Floats, poses: Floats, least_factor: int) -> Floats:
    crops = [_close_up(photo, *each, least_factor) for each in zip(centres.tolist(), poses.tolist(), strict=True)]
    model = built_in("inspector")
    seen = session_of(model).run_in_batches(["face"], np.array(crops), model.batch)[0].astype(np.float64)
    rows = np.empty((len(seen), 15))
    rows[:, POINTS] = (np.ascontiguousarray(seen[:, 1:13]).view(complex) * poses[:, None] + centres[:, None]).view(
        float
    )
    rows[:, SIZE] = np.exp(seen[:, 13:]) * abs(poses)[:, None]
    rows[:, CONFIDENCE] = 0.5 + 0.5 * np.tanh(seen[:, 0] / 2)
    return rows


def _close_up(photo: Photo, centre: complex, pose: complex, least_factor: int) -> Pixels:
    pixels = photo.pixels(max(least_factor, 2 ** math.floor(math.log2(1.25 * abs(pose) / FACE))))
    turn = FACE / pose
    shift = SIDE / 2 * (1 + 1j) - turn * centre
    across, down = turn * photo.size[0] / pixels.shape[1], 1j * turn * photo.size[1] / pixels.shape[0]
    matrix = np.array([[across.real, down.real, shift.real], [across.imag, down.imag, shift.imag]])
    return levelled(warp_affine(pixels, matrix, (SIDE, SIDE)))
