"""What a photo's file says about it, read without decoding its pixels where the format allows."""

from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from PIL import ExifTags, Image

from facegraph._support.files import PathLike
from facegraph.images.bitmaps import open_bitmap
from facegraph.images.extras import open_jxl, pdf_pages, raw_geometry
from facegraph.images.formats import Format
from facegraph.images.jpeg import JpegFile
from facegraph.images.limits import explained
from facegraph.images.orientation import orientation_of, turned_size
from facegraph.images.reading import name_of, opened_picture

_RAW_HEADER_BYTES = 2**20
_TIFF_MARKS = (b"II*\0", b"MM\0*")


@dataclass(frozen=True)
class Header:
    """`size` is the first page's, upright. `dates` are EXIF's texts for when it was taken and digitised."""

    size: tuple[int, int]
    orientation: int = 1
    xmp: tuple[bytes, ...] = ()
    dates: tuple[object, ...] = ()


def read_header(path: PathLike) -> Header:
    """Raises UnreadableImageError."""
    name = name_of(path)
    with explained(name), opened_picture(path, name) as (file, kind):
        if kind in (Format.JPEG, Format.JXL):
            content = open_jxl(file.read(), name) if kind is Format.JXL else file.read()
            if not isinstance(content, bytes):
                return _header(content.size, orientation_of(content), content)
            jpeg = JpegFile(content, name)
            return _header(jpeg.size, jpeg.orientation, jpeg.metadata, jpeg.extended_xmp())
        if kind is Format.RAW:
            data = file.read()
            return _header(*raw_geometry(data, name), _raw_metadata(data[:_RAW_HEADER_BYTES]))
        if kind is Format.PDF:
            height, width = next(pdf_pages(file.read(), name)).shape[:2]
            return Header((width, height))
        return _bitmap_header(file, kind, name)


def _bitmap_header(file: IO[bytes], kind: Format, name: str) -> Header:
    image = open_bitmap(file, kind, name)
    remaining = orientation_of(image)
    size = image.size if kind is Format.TIFF else turned_size(image.size, remaining)  # Pillow has turned a TIFF's
    applied: int = image.info.get("original_orientation", 1)  # a HEIF's, which its decoder applies
    return _header(size, applied if applied in range(2, 9) else remaining, image)


def _raw_metadata(start: bytes) -> Image.Image:
    """Most raw files are laid out as a TIFF. Others hold a JPEG preview with the same tags."""
    carrier = Image.Image()
    if start.startswith((b"II", b"MM")):
        carrier.info["exif"] = _TIFF_MARKS[start.startswith(b"MM")] + start[4:]
    else:
        carrier.info["exif"] = start.partition(b"Exif\0\0")[2]
    with suppress(Exception):  # on a damaged block, the parser raises anything
        carrier.info["xmp"] = carrier.getexif().get(ExifTags.Base.XMLPacket)
    return carrier


def _header(size: tuple[int, int], orientation: int, image: Image.Image, more_xmp: bytes = b"") -> Header:
    dates: tuple[object, ...] = ()
    with suppress(Exception):  # on a damaged block, the parser raises anything
        tags = {**image.getexif().get_ifd(ExifTags.IFD.Exif)}
        original = tags.get(ExifTags.Base.DateTimeOriginal) or image.getexif().get(ExifTags.Base.DateTimeOriginal)
        dates = (original, tags.get(ExifTags.Base.DateTimeDigitized))
    packets = (packet.encode() if isinstance(packet, str) else packet for packet in (image.info.get("xmp"), more_xmp))
    return Header(size, orientation, tuple(packet for packet in packets if packet and isinstance(packet, bytes)), dates)
