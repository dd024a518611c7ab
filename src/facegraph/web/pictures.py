"""Pictures for the page, in a format that every browser shows."""

import base64
import io
import math
from typing import Any

from PIL import Image

from facegraph._support.arrays import Pixels
from facegraph.faces.alignment import square_layout
from facegraph.faces.face import Face
from facegraph.images import Photo
from facegraph.images.operations import shrink

_PREVIEW_SIDE = 1280
_PORTRAIT = square_layout(224, margin=0.15)


def encoded(pixels: Pixels, kind: str = "jpeg") -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=88, compress_level=1)
    return file.getvalue()


def data_url(pixels: Pixels) -> str:
    kind = "png" if pixels.shape[2] == 4 else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(encoded(pixels, kind)).decode()}"


def portrait(face: Face) -> Pixels:
    return face.aligned(_PORTRAIT)


def portrait_field(face: Face, is_wanted: bool) -> dict[str, str]:
    return {"portrait": data_url(portrait(face))} if is_wanted else {}


def preview(photo: Photo) -> dict[str, Any]:
    """The upright page at a screen's size, with the full size in which boxes are measured."""
    width, height = photo.size
    excess = max(1, max(width, height) / _PREVIEW_SIDE)
    pixels = photo.pixels(2 ** math.floor(math.log2(excess)))
    picture = data_url(shrink(pixels, (math.ceil(width / excess), math.ceil(height / excess))))
    return {"page": photo.page, "width": width, "height": height, "picture": picture}
