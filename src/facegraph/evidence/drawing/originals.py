"""Each compared photo in full, with its face marked. A `Face` keeps only its surroundings, so it is read again."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
from PIL import Image, ImageDraw

from facegraph.errors import UnreadableImageError
from facegraph.evidence.drawing.canvas import INK, MARKER
from facegraph.faces.cutout import Cutout
from facegraph.faces.face import Face
from facegraph.images import ImageSource, Photo, read_pages


def pages_of(pictures: Iterable[ImageSource | None]) -> Iterator[Photo]:
    for picture in pictures:
        if picture is not None:
            with suppress(UnreadableImageError):
                yield from read_pages(picture)


def original_of(face: Face, at_hand: Iterable[Photo]) -> Photo | None:
    """The page that the face was found on: one of those at hand, or else its file's if that is unchanged."""
    on_disk = [face.file] if face.sha256 and os.path.isfile(face.file) else []  # noqa: PTH113 (Path.is_file raises on overlong names)
    return next((page for pages in (at_hand, pages_of(on_disk)) for page in pages if _holds(page, face)), None)


def marked(page: Photo, face: Face, side: int) -> Image.Image:
    """The page at no more than `side` pixels, with a frame just outside the face."""
    image = Image.fromarray(page.pixels(2 ** max(0, math.floor(math.log2(max(page.size) / side)))))
    image.thumbnail((side, side))
    left, top, width, height = (length * image.width / page.size[0] for length in face.box)
    line, draw = max(round(max(image.size) / 250), 1), ImageDraw.Draw(image)
    for out, colour in ((2 * line, INK), (line, MARKER)):
        draw.rectangle((left - out, top - out, left + width + out, top + height + out), outline=colour, width=line)
    return image


def _holds(page: Photo, face: Face) -> bool:
    if face.sha256 or page.sha256:
        return (page.sha256, page.page) == (face.sha256, face.page)
    # An array has no hash, and may have been overwritten since, as a camera's buffer is.
    return np.array_equal(Cutout.around(page, face.landmarks).pixels, face.cutout.pixels)
