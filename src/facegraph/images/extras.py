"""The formats that need the `formats` extra: JPEG XL, camera raw and scanned PDFs."""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from PIL import Image

from facegraph._support.arrays import Pixels
from facegraph.errors import MissingExtraError, UnreadableImageError, needs_extra
from facegraph.images.colour import image_to_rgb
from facegraph.images.formats import EXTRAS, Format
from facegraph.images.limits import MAX_PIXELS, check_page_count, check_size, explained
from facegraph.images.orientation import turned_size, upright
from facegraph.images.photo import Photo

_JXL_CODESTREAM = b"\xff\x0a"
_JXL_ASPECTS = (1, 6 / 5, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)
_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)  # LibRaw numbers them in its own way
_USUAL_PAGE_PIXELS = 36_000_000  # A4 at 600 dpi
_PDFIUM = threading.Lock()  # it may not be called from two threads at once


@contextmanager
def importing_reader(kind: Format, name: str) -> Iterator[None]:
    """A missing extra is one file's error, so that a batch goes on."""
    try:
        with needs_extra(EXTRAS[kind].name, f"{name}: reading a {EXTRAS[kind].noun}"):
            yield
    except MissingExtraError as error:
        raise UnreadableImageError(str(error)) from error


def open_jxl(data: bytes, name: str) -> Image.Image | bytes:
    """The upright picture with its metadata, or the JPEG file that this one was packed from."""
    with importing_reader(Format.JXL, name):
        from pillow_jxl import Decoder  # its Pillow plug-in fails on Pillow 13
    check_size(_jxl_size(data), name)  # the decoder cannot be asked for the size alone
    is_jpeg, info, content, _, boxes = Decoder()(data)
    if is_jpeg:
        return bytes(content)
    image = Image.frombytes(info.mode.replace("F;16", "F"), (info.width, info.height), content)
    blocks = {bytes(box.box_type): bytes(box.data) for box in boxes}
    image.info = {"exif": blocks.get(b"Exif", b"")[4:], "xmp": blocks.get(b"xml ")}
    return image


def raw_geometry(data: bytes, name: str) -> tuple[tuple[int, int], int]:
    """A raw file's upright size and its orientation."""
    with _opened_raw(data, name) as raw:
        sizes = raw.sizes
    orientation = _ORIENTATION_OF_FLIP[sizes.flip]
    return turned_size((sizes.width, sizes.height), orientation), orientation


def raw_photo(data: bytes, name: str, sha256: str) -> Photo:
    size, orientation = raw_geometry(data, name)
    check_size(size, name)

    def decode(factor: int) -> Pixels:
        with explained(name), _opened_raw(data, name) as raw:
            return upright(raw.postprocess(use_camera_wb=True, half_size=factor > 1, user_flip=0), orientation)

    return Photo(name, size, decode, sha256=sha256)


def pdf_pages(data: bytes, name: str) -> Iterator[Pixels]:
    """Each page, drawn at the resolution of the largest picture on it."""
    with importing_reader(Format.PDF, name):
        import pypdfium2 as pdfium
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise UnreadableImageError(f"{name}: is locked by a password. Save a copy without one.") from error
            raise
        count = len(document)
    try:
        check_page_count(count, name)
        for index in range(count):
            with _PDFIUM, closing(document[index]) as page:
                scale = _scale_of(page, list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])), name)
                with closing(page.render(scale)) as bitmap:
                    pixels = image_to_rgb(bitmap.to_pil())
            yield pixels
    finally:
        with _PDFIUM:
            document.close()


def _scale_of(page: Any, pictures: list[Any], name: str) -> float:
    """Pixels to a point."""
    width, height = page.get_size()
    scale, pixels = 1.0, 0
    if pictures:
        largest = max(pictures, key=lambda picture: math.prod(picture.get_px_size()))
        check_size(largest.get_px_size(), name)
        pixels = math.prod(largest.get_px_size())
        left, bottom, right, top = largest.get_bounds()
        scale = math.sqrt(pixels / min(max((right - left) * (top - bottom), 1), width * height))
    scale = min(scale, math.sqrt(min(max(2 * pixels, _USUAL_PAGE_PIXELS), MAX_PIXELS) / (width * height)))
    check_size((int(width * scale), int(height * scale)), name)
    return scale * (1 - 1e-6)  # sizes are rounded up


@contextmanager
def _opened_raw(data: bytes, name: str) -> Iterator[Any]:
    with importing_reader(Format.RAW, name):
        import rawpy
    try:
        with rawpy.imread(io.BytesIO(data)) as raw:
            yield raw
    except rawpy.LibRawFileUnsupportedError as error:
        raise UnreadableImageError(
            f"{name}: is damaged, or from a camera that rawpy does not know. Export it as JPEG or DNG."
        ) from error


def _jxl_size(data: bytes) -> tuple[int, int]:
    """From the codestream's size header, whose fields are packed from the lowest bit up."""
    start = 0
    while not data.startswith(_JXL_CODESTREAM, start):
        length, kind = int.from_bytes(data[start : start + 4]), data[start + 4 : start + 8]
        if kind in (b"jxlc", b"jxlp"):
            start += 8 + 8 * (length == 1) + 4 * (kind == b"jxlp")
        elif length >= 8:
            start += length
        else:
            raise ValueError("no codestream")
    bits = int.from_bytes(data[start + 2 : start + 12], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height, aspect = side(), take(3)
    return (int(height * _JXL_ASPECTS[aspect - 1]) if aspect else side()), height
