"""The grid that all evidence is given on, whatever the method: square cells over the standard crop."""

import numpy as np
from scipy.ndimage import map_coordinates

from facegraph._support.arrays import Array, Bools, Floats
from facegraph.faces.alignment import STANDARD, transform
from facegraph.faces.face import Face
from facegraph.images.operations import blur, invert_affine
from facegraph.methods.protocol import Agreement

SIDE = 28
CENTRES: Floats = np.indices((SIDE, SIDE))[::-1].transpose(1, 2, 0) + 0.5
# Left, top, right and bottom, in sides of the standard crop.
PART_BOXES = {"eyes": (0.18, 0.18, 0.82, 0.39), "nose": (0.36, 0.39, 0.64, 0.57), "mouth": (0.28, 0.6, 0.72, 0.79)}

_X, _Y = CENTRES.transpose(2, 0, 1) / SIDE
ON_FACE: Bools = abs((_X - 0.5) / 0.4) ** 2.5 + abs((_Y - 0.47) / 0.44) ** 2.5 < 1
PARTS: dict[str, Bools] = {
    name: (left < _X) & (right > _X) & (top < _Y) & (bottom > _Y) & ON_FACE
    for name, (left, top, right, bottom) in PART_BOXES.items()
}


def grid_to_photo(face: Face) -> Floats:
    """The 2 x 3 matrix from the grid, where a cell is one unit, to the face's photo."""
    return invert_affine(STANDARD.fit(face.landmarks) * (SIDE / STANDARD.size[0]))


def on_grid(agreement: Agreement, a: Face, b: Face) -> Floats:
    """A map of any layout and size, read at this grid's cells. Beyond its edge it goes on unchanged."""
    in_crop = sum(
        transform(agreement.layout.fit(face.landmarks), transform(grid_to_photo(face), CENTRES)) for face in (a, b)
    )
    x, y = ((np.asarray(in_crop) / 2 - agreement.origin) / agreement.step).transpose(2, 0, 1)
    return np.asarray(map_coordinates(agreement.values, [y, x], order=1, mode="nearest"), np.float32)


def smoothed(values: Array, cells: float = 1.2) -> Floats:
    return blur(values.astype(np.float32), cells)


def part_means(values: Floats) -> Floats:
    return np.array([values[cells].mean() for cells in PARTS.values()])
