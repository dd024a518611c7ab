"""Where the faces of a photo are: the detector proposes them in reduced copies, and the inspector judges each."""

import numpy as np

from facegraph._support.arrays import Floats
from facegraph.faces.detector import CONFIDENCE, POINTS, SIZE, merge, sightings, widths_of
from facegraph.faces.inspector import inspect
from facegraph.faces.levels import levelled
from facegraph.images import Photo
from facegraph.models.registry import Model

_SMALLEST, _LARGEST = 14, 140  # the faces that the detector finds reliably, in pixels
_NARROWEST = 19  # in the photo's own pixels: nobody could be recognised by less
_PROPOSAL = 0.12  # the detector's confidence that earns a close look
_FACE = 0.65  # the confidence of both together that makes a face


def find_faces(photo: Photo, detector: Model) -> Floats:
    """One sighting a face, in the photo's coordinates."""
    photo.pixels(photo.working_factor)  # the close looks need it, and a JPEG is then decoded only once
    finest = 2 * photo.working_factor
    factors = [finest]
    while min(photo.size) / factors[-1] > _LARGEST:
        factors.append(4 * factors[-1])
    found = _search(photo, detector, factors)
    # Where some faces are barely large enough to be seen, as in a crowd, others will be smaller still.
    if (widths_of(found) < 1.4 * _SMALLEST * finest).any():
        found = merge(np.concatenate([found, _search(photo, detector, [photo.working_factor])]))
    return found


def _search(photo: Photo, detector: Model, factors: list[int]) -> Floats:
    proposals = merge(np.concatenate([_proposals(photo, detector, factor) for factor in factors]))
    proposals = proposals[widths_of(proposals) >= _NARROWEST]
    seen = inspect(photo, proposals, max(factors[0] // 2, 1))
    seen[:, CONFIDENCE] = _together(proposals[:, CONFIDENCE], seen[:, CONFIDENCE])
    return merge(seen[seen[:, CONFIDENCE] >= _FACE])


def _proposals(photo: Photo, detector: Model, factor: int) -> Floats:
    pixels = photo.pixels(factor)
    rows = sightings(detector, levelled(pixels), _PROPOSAL)
    steps = photo.size[0] / pixels.shape[1], photo.size[1] / pixels.shape[0]
    rows[:, POINTS] *= steps * 6
    rows[:, SIZE] *= steps
    return rows


def _together(first: Floats, second: Floats) -> Floats:
    """The two networks err differently, so their odds are multiplied. The first sees less, and counts half."""
    agreeing = np.sqrt(first) * second
    confidence: Floats = agreeing / (agreeing + np.sqrt(1 - first) * (1 - second) + 1e-12)
    return confidence
