"""Pictures that facegraph makes. Each carries a mark, so that a scan does not take it for a photo."""

import io
from typing import Literal

from PIL import Image, PngImagePlugin

OWN_MARK = b"Drawn by facegraph"


def picture_bytes(image: Image.Image, kind: Literal["PNG", "JPEG"], quality: int = 90) -> bytes:
    """`image` as a marked file. `quality` is a JPEG's."""
    file = io.BytesIO()
    if kind == "JPEG":
        image.save(file, kind, quality=quality, comment=OWN_MARK)
    else:
        text = PngImagePlugin.PngInfo()
        text.add_text("Software", OWN_MARK)
        image.save(file, kind, compress_level=3, pnginfo=text)
    return file.getvalue()
