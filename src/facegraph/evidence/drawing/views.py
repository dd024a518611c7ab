"""Each face upright and at one size, with the evidence in that picture's pixels. For anything that draws it."""

from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.evidence.findings import Evidence
from facegraph.evidence.grid import ON_FACE, smoothed
from facegraph.faces.alignment import square_layout, transform, warp
from facegraph.faces.face import Face
from facegraph.images.operations import blur
from facegraph.methods.cliques import in_photo

# Blue and orange stay apart under every common kind of colour blindness.
AGREE, DIFFER = (0, 114, 178), (230, 97, 0)
_MARGIN = 0.07
_OPACITY = 0.58
_BEYOND_PHOTO = 236


class View(NamedTuple):
    """An RGB `picture`, an RGBA `overlay` of the same size, and the clique's `points` (N x 2) in both."""

    picture: Pixels
    overlay: Pixels
    points: Floats


def face_views(evidence: Evidence, a: Face, b: Face, side: int = 320) -> tuple[View, View]:
    return (
        _view(a, evidence.map, evidence.map_to_a, evidence.points_a, side),
        _view(b, evidence.map, evidence.map_to_b, evidence.points_b, side),
    )


def _view(face: Face, values: Floats, to_photo: Floats, points: Floats, side: int) -> View:
    layout = square_layout(side, _MARGIN)
    to_view = layout.fit(face.landmarks)
    picture = face.aligned(layout).copy()
    inside = in_photo(face, layout)
    picture[~inside] = _BEYOND_PHOTO
    from_map = to_view @ np.vstack([to_photo, (0, 0, 1)])
    faded = np.nan_to_num(values).astype(np.float32) * (2 * smoothed(ON_FACE, 1.2) - 1).clip(0) ** 0.5
    shown = blur(warp(faded, from_map, layout.size), side / 70)
    colour = np.where(shown[..., None] > 0, AGREE, DIFFER)
    opacity = 255 * _OPACITY * inside * np.clip((abs(shown) - 0.08) / 0.8, 0, 1)
    return View(picture, np.dstack([colour, opacity]).astype(np.uint8), transform(to_view, points))
