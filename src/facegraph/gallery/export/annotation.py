"""Copies of photos with each face boxed and named."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from facegraph._support.arrays import Pixels
from facegraph.gallery.search.identification import Identification
from facegraph.images import read_pages
from facegraph.images.writing import picture_bytes

_LONGEST_SIDE = 4096
_SHORTEST_SIDE = 400  # small photos are enlarged to leave room for a name
_NAMED, _UNKNOWN = "#0072B2", "#B34700"
# Pillow's own font has few letters beyond English.
_SYSTEM_FONTS = ("Arial Unicode.ttf", "DejaVuSans.ttf", "NotoSans-Regular.ttf", "arial.ttf")


def annotated_pictures(file: str, faces: Sequence[Identification]) -> Iterator[tuple[str, bytes]]:
    """A JPEG of each page that shows any of `faces`, or in a film of each one's crop, with a part for its name."""
    numbered = list(enumerate(faces, 1))
    labels = [f"{f'{number} ' * (len(faces) > 1)}{found.name or 'unknown'}" for number, found in numbered]
    if faces[0].time is not None:
        for (number, found), label in zip(numbered, labels, strict=True):
            yield f"face{number}.", _drawn(found.face.cutout.pixels, found.face.cutout.bounds, [(found, label)])
        return
    for page in read_pages(file):
        if shown := [row for row in zip(faces, labels, strict=True) if row[0].face.page == page.page]:
            pixels = page.pixels(2 ** max(0, math.ceil(math.log2(max(page.size) / _LONGEST_SIDE))))
            yield f"page{page.page}." * (page.page > 1), _drawn(pixels, (0, 0, *page.size), shown)


def _drawn(pixels: Pixels, bounds: Sequence[float], faces: Sequence[tuple[Identification, str]]) -> bytes:
    image = Image.fromarray(pixels)
    if (growth := math.ceil(_SHORTEST_SIDE / max(image.size))) > 1:
        image = image.resize((image.width * growth, image.height * growth))
    for found, label in faces:
        left, top, width, height = found.face.box
        box = [side * image.width / bounds[2] for side in (left - bounds[0], top - bounds[1], width, height)]
        _mark(image, box, " ".join(label.split()), _UNKNOWN if found.name is None else _NAMED)
    return picture_bytes(image, "JPEG")


def _mark(image: Image.Image, box: Sequence[float], label: str, colour: str) -> None:
    left, top, width, height = box
    draw = ImageDraw.Draw(image)
    size = round(min(max(width / 6, 12), 96))
    draw.rectangle((left, top, left + width, top + height), outline=colour, width=max(size // 8, 2))
    length, tall = draw.textlength(label, _font(size)) + size / 2, 1.4 * size
    x, y = max(min(left, image.width - length), 0), min(top + height, image.height - tall)
    draw.rectangle((x, y, x + length, y + tall), fill=colour)
    draw.text((x + size / 4, y + tall / 2), label, "white", _font(size), "lm")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
