"""Opening paths, bytes, files, PIL images and arrays as upright RGB pages."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image

from facegraph._support.arrays import Array, Pixels
from facegraph._support.databases import is_open_database
from facegraph._support.files import PathLike, file_hash
from facegraph.errors import UnreadableImageError
from facegraph.images.bitmaps import bitmap_pages, open_bitmap, png_pixels
from facegraph.images.colour import array_to_rgb, image_to_rgb
from facegraph.images.extras import open_jxl, pdf_pages, raw_photo
from facegraph.images.formats import HEAD_BYTES, Format, format_of
from facegraph.images.jpeg import JpegFile
from facegraph.images.limits import check_size, explained
from facegraph.images.photo import Photo

type ImageSource = PathLike | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array


def name_of(source: ImageSource) -> str:
    """What messages call this picture: its path, a file object's `name`, or its kind."""
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    return name if isinstance(name, str) else f"<{type(source).__name__}>"


def read_image(source: ImageSource) -> Pixels:
    """A picture of one page, upright, as height x width x 3 RGB bytes.

    `source` is a path, bytes, a binary file, a PIL image or an array. Raises UnreadableImageError if it is missing,
    damaged, too large or no picture, or has several pages.
    """
    pages = read_pages(source)
    pixels = next(pages).pixels()
    if next(pages, None) is not None:
        raise UnreadableImageError(f"{name_of(source)}: has several pages. Save the one you mean as its own file.")
    return pixels


def read_pages(source: ImageSource) -> Iterator[Photo]:
    """Every page of a TIFF or PDF file; of other formats, the main picture or first frame. Raises as `read_image`."""
    name = name_of(source)
    with explained(name):
        if isinstance(source, np.ndarray):
            yield Photo.of_pixels(name, _checked_array(source, name))
        elif isinstance(source, Image.Image):
            check_size(source.size, name)
            yield from _photos(bitmap_pages(source, name), name, None)
        else:
            with opened_picture(source, name) as (file, kind):
                yield from _file_pages(file, kind, name)


@contextmanager
def opened_picture(source: object, name: str) -> Iterator[tuple[IO[bytes], Format]]:
    """A file that can seek, at its start, and its format."""
    with _opened(source, name) as file:
        if not (head := file.read(HEAD_BYTES)):
            raise UnreadableImageError(f"{name}: the file is empty. Copy or download it again.")
        kind = format_of(head, name)
        if kind is None:
            raise UnreadableImageError(
                f"{name}: is not a picture, or its start is damaged. Use a JPEG, PNG, HEIC, TIFF or other usual file."
            )
        if kind is Format.FILM:
            raise UnreadableImageError(f"{name}: is a film, and a picture is needed here. Save a frame of it.")
        if kind is Format.TIFF and _is_raw(open_bitmap(file, kind, name)):
            kind = Format.RAW
        file.seek(0)
        yield file, kind


def _is_raw(image: Any) -> bool:
    from facegraph.images import tiff

    return tiff.is_raw(image)


def _file_pages(file: IO[bytes], kind: Format, name: str) -> Iterable[Photo]:
    if kind not in (Format.JPEG, Format.PNG, Format.JXL, Format.RAW, Format.PDF):
        image = open_bitmap(file, kind, name)  # first, since it refuses a file that would take long to hash
        return _photos(bitmap_pages(image, name, file), name, file_hash(file))
    data = file.read()
    sha256 = file_hash(io.BytesIO(data))
    if kind is Format.PDF:
        return _photos(enumerate(pdf_pages(data, name), 1), name, sha256)
    if kind is Format.RAW:
        return [raw_photo(data, name, sha256)]
    if kind is Format.PNG:
        return [Photo.of_pixels(name, png_pixels(data, name), sha256=sha256)]
    content = open_jxl(data, name) if kind is Format.JXL else data
    if isinstance(content, bytes):
        return [JpegFile(content, name).photo(sha256)]
    return [Photo.of_pixels(name, image_to_rgb(content), sha256=sha256)]


def _photos(pages: Iterable[tuple[int, Pixels]], name: str, sha256: str | None) -> Iterator[Photo]:
    return (Photo.of_pixels(name, pixels, page, sha256) for page, pixels in pages)


def _checked_array(values: Array, name: str) -> Pixels:
    is_picture = values.ndim == 2 or (values.ndim == 3 and values.shape[2] <= 4)
    if not is_picture or values.size == 0 or values.dtype.kind not in "buif":
        raise UnreadableImageError(
            f"{name}: an array of shape {values.shape} and type {values.dtype} is no picture. "
            "Pass numbers as height x width, or height x width x 3 in RGB order."
        )
    check_size((values.shape[1], values.shape[0]), name)
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise UnreadableImageError(f"{name}: the array holds NaN or infinite values. Replace them first.")
    return array_to_rgb(values)


def _opened(source: object, name: str) -> IO[bytes]:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # a scan hands on the folders that it cannot list, for this to say why
            raise UnreadableImageError(f"{name}: is a folder, not a picture. Name a photo inside it.")
        if is_open_database(path):
            raise UnreadableImageError(f"{name}: is a gallery, not a picture. Name a photo.")
        return io.BytesIO(path.read_bytes()) if stat.S_ISFIFO(status.st_mode) else path.open("rb")
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if hasattr(source, "read") and not isinstance(source, io.TextIOBase):
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)  # type: ignore[attr-defined]
        return io.BytesIO(source.read())
    raise UnreadableImageError(f"{name}: is no picture. Pass a path, bytes, a binary file, a PIL image or an array.")
