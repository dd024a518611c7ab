"""EXIF's eight orientations: between a picture as it is stored and as it is shown."""

import numpy as np
from PIL import ExifTags, Image

from facegraph._support.arrays import Pixels
from facegraph.images import kernels

# Left, top, width and height.
type Rectangle = tuple[float, float, float, float]

# To show a picture, swap its axes, then mirror it left to right, then top to bottom.
_SWAPPED, _MIRRORED, _FLIPPED = (5, 6, 7, 8), (2, 3, 6, 7), (3, 4, 7, 8)
_UNDONE_BY = {6: 8, 8: 6}


def orientation_of(image: Image.Image) -> int:
    """From 1 to 8. Metadata that cannot be read counts as 1, upright."""
    try:
        return range(1, 9).index(image.getexif().get(ExifTags.Base.Orientation, 1)) + 1
    except Exception:  # on a damaged block, the parser raises anything
        return 1


def upright(pixels: Pixels, orientation: int) -> Pixels:
    if orientation == 1:
        return pixels
    view = pixels.swapaxes(0, 1) if orientation in _SWAPPED else pixels
    view = view[:: -1 if orientation in _FLIPPED else 1, :: -1 if orientation in _MIRRORED else 1]
    view.flags.writeable = False
    result = np.empty(view.shape, np.uint8)
    kernels.copy_rgb(view, result)
    return result


def turned_size(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """The shown size of a stored one, and the reverse."""
    return (size[1], size[0]) if orientation in _SWAPPED else size


def shown_rectangle(stored: Rectangle, orientation: int) -> Rectangle:
    """Both are in fractions of the picture's sides."""
    left, top, width, height = stored
    if orientation in _SWAPPED:
        left, top, width, height = top, left, height, width
    left = 1 - left - width if orientation in _MIRRORED else left
    top = 1 - top - height if orientation in _FLIPPED else top
    return left, top, width, height


def stored_rectangle(shown: Rectangle, orientation: int) -> Rectangle:
    return shown_rectangle(shown, _UNDONE_BY.get(orientation, orientation))
