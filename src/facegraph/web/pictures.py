"""Pictures for the page, in a format that every browser shows."""

import base64
import io
import math
from typing import Annotated

from anyio.from_thread import check_cancelled
from PIL import Image
from pydantic import Field

from facegraph._support.arrays import Pixels
from facegraph.errors import InvalidInputError
from facegraph.faces.alignment import square_layout
from facegraph.faces.face import Face
from facegraph.images import ImageSource, Photo, name_of, read_pages
from facegraph.images.operations import shrink

Side = Annotated[int, Field(ge=16, le=8192, description="The most pixels on the longer side.")]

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


def page_of(picture: ImageSource, number: int) -> Photo:
    for page in read_pages(picture):
        if page.page == number:
            return page
        check_cancelled()
    raise InvalidInputError(f"{name_of(picture)}: has no page {number}. Pages are counted from 1.")


def fitted(photo: Photo, side: int) -> Pixels:
    """The upright page, reduced until neither of its sides is over `side`."""
    width, height = photo.size
    excess = max(1, max(width, height) / side)
    pixels = photo.pixels(2 ** math.floor(math.log2(excess)))
    return shrink(pixels, (max(round(width / excess), 1), max(round(height / excess), 1)))
