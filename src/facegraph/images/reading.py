"""Opening paths, bytes, files, PIL images and arrays as upright RGB pages."""

import hashlib
import io
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TypeAlias

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from facegraph._support.arrays import Array, Pixels
from facegraph._support.files import PathLike
from facegraph.errors import FaceGraphError, UnreadableImageError
from facegraph.images.colour import array_to_rgb, image_to_rgb
from facegraph.images.photo import Photo

ImageSource: TypeAlias = PathLike | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Array

MAX_PIXELS = 250_000_000
MAX_PAGES = 1000
# Named, so that a hostile file cannot reach Pillow's rarer decoders. JPEG includes MPO, and PPM includes PGM.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "AVIF", "HEIF")
_FORMAT_NAMES = "JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF, BMP or PGM"

pillow_heif.register_heif_opener()


def name_of(source: ImageSource) -> str:
    """What messages call this picture: its path, a file object's `name`, or its kind."""
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    return name if isinstance(name, str) else f"<{type(source).__name__}>"


def read_image(source: ImageSource) -> Pixels:
    """A picture of one page, as upright RGB bytes."""
    pages = read_pages(source)
    pixels = next(pages).pixels()
    if next(pages, None) is not None:
        raise UnreadableImageError(f"{name_of(source)}: has several pages. Save the one you mean as its own file.")
    return pixels


def read_pages(source: ImageSource) -> Iterator[Photo]:
    """Every page of a TIFF file; of other formats, the main image or first frame."""
    name = name_of(source)
    with _explained(name):
        if isinstance(source, np.ndarray):
            yield _decoded(name, _checked_array(source, name))
        elif isinstance(source, Image.Image):
            yield from _pages(source, name, None, None)
        else:
            with _opened(source, name) as file:
                with _PILLOW_LIMIT:
                    image = Image.open(file, formats=FORMATS)
                _check_size(image.size, name)
                file.seek(0)
                digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
                yield from _pages(image, name, file, digest)


def _pages(image: Image.Image, name: str, file: IO[bytes] | None, sha256: str | None) -> Iterator[Photo]:
    if file is not None and image.format in ("JPEG", "MPO"):
        file.seek(0)
        on_side = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        size = (image.height, image.width) if on_side else image.size
        yield Photo(name, size, partial(_decode_jpeg, file.read(), name), sha256=sha256)
        return
    for page in _seek_pages(image, name):
        _check_size(image.size, name)
        with _PILLOW_LIMIT:
            if file is not None and _has_deep_colour(image):
                pixels = _decode_deep_colour(image, file)
            else:
                ImageOps.exif_transpose(upright := image if file else image.copy(), in_place=True)
                pixels = image_to_rgb(upright)
        yield _decoded(name, pixels, page, sha256)


def _seek_pages(image: Image.Image, name: str) -> Iterator[int]:
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if count > MAX_PAGES:
        raise UnreadableImageError(f"{name}: has {count} pages, over the limit of {MAX_PAGES}. Split the file.")
    if count == 1:
        yield 1
        return
    start = image.tell()
    for index in range(count):
        with _PILLOW_LIMIT:
            image.seek(index)
        is_thumbnail = index > 0 and image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1
        if not is_thumbnail:
            yield index + 1
    image.seek(start)


def _decoded(name: str, pixels: Pixels, page: int = 1, sha256: str | None = None) -> Photo:
    return Photo(name, (pixels.shape[1], pixels.shape[0]), lambda _: pixels, page, sha256)


def _decode_jpeg(data: bytes, name: str, factor: int) -> Pixels:
    with _explained(name), _PILLOW_LIMIT:
        image = Image.open(io.BytesIO(data), formats=["JPEG"])
        if min(image.size) >= 8 * factor:  # with shorter sides, Pillow's rounding would reduce by more than asked
            image.draft(None, (image.width // factor, image.height // factor))
        ImageOps.exif_transpose(image, in_place=True)
        return image_to_rgb(image)


def _has_deep_colour(image: Image.Image) -> bool:
    """Pillow keeps only the high byte of 16-bit colour, which is nearly black in a 12-bit scan."""
    if image.mode not in ("RGB", "RGBA") or not isinstance(image, ImageFile.ImageFile):
        return False
    if image.format == "PPM":  # the decoder's last argument is the file's largest value
        return any(
            isinstance(tile.args, tuple) and tile.codec_name == "ppm" and tile.args[-1] > 255 for tile in image.tile
        )
    return image.format in ("PNG", "TIFF") and any(";16" in str(tile.args) for tile in image.tile)


def _decode_deep_colour(image: Image.Image, file: IO[bytes]) -> Pixels:
    file.seek(0)
    data = np.frombuffer(file.read(), np.uint8)
    page = image.tell()
    decoded, pages = cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, range=(page, page + 1))
    if not decoded:
        raise OSError("its 16-bit pixels cannot be decoded")
    pixels = array_to_rgb(pages[0][..., [2, 1, 0, 3][: pages[0].shape[2]]])
    if image.format == "TIFF":  # OpenCV has applied a TIFF's orientation already
        return pixels
    turned = Image.fromarray(pixels)
    turned.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    return np.asarray(ImageOps.exif_transpose(turned))


def _checked_array(values: Array, name: str) -> Pixels:
    is_picture = values.ndim == 2 or (values.ndim == 3 and values.shape[2] <= 4)
    if not is_picture or values.size == 0 or values.dtype.kind not in "buif":
        raise UnreadableImageError(
            f"{name}: an array of shape {values.shape} and type {values.dtype} is no picture. "
            "Pass numbers as height x width, or height x width x 3 in RGB order."
        )
    _check_size((values.shape[1], values.shape[0]), name)
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise UnreadableImageError(f"{name}: the array holds NaN or infinite values. Replace them first.")
    return array_to_rgb(values)


def _check_size(size: tuple[int, int], name: str) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: str) -> UnreadableImageError:
    return UnreadableImageError(f"{name}: is over the limit of {MAX_PIXELS // 10**6} megapixels. Save a smaller copy.")


@contextmanager
def _opened(source: object, name: str) -> Iterator[IO[bytes]]:
    file: IO[bytes]
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise UnreadableImageError(f"{name}: is a folder, not a picture. Name a photo inside it.")
        file = io.BytesIO(path.read_bytes()) if stat.S_ISFIFO(mode) else path.open("rb")
    elif isinstance(source, bytes | bytearray | memoryview):
        file = io.BytesIO(source)
    elif hasattr(source, "read") and not isinstance(source, io.TextIOBase):
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)  # type: ignore[attr-defined]
        file = io.BytesIO(source.read())
    else:
        raise UnreadableImageError(
            f"{name}: is no picture. Pass a path, bytes, a binary file, a PIL image or an array."
        )
    with file:
        if not file.read(1):
            raise UnreadableImageError(f"{name}: the file is empty. Copy or download it again.")
        file.seek(0)
        yield file


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except FaceGraphError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise _too_large(name) from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError(
            f"{name}: is not a picture, or its start is damaged. Use a {_FORMAT_NAMES} file."
        ) from error
    except Exception as error:  # on damaged data, decoders raise anything from SyntaxError to struct.error
        if isinstance(error, OSError) and error.filename is not None:
            raise UnreadableImageError(f"{name}: cannot be opened ({error.strerror}). Check the path.") from error
        raise UnreadableImageError(f"{name}: is damaged or cut off ({error}). Copy or save it again.") from error


class _PillowLimit:
    """Raises Pillow's process-wide pixel limit to ours while any thread decodes, then gives the program's back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readers = 0
        self._theirs = Image.MAX_IMAGE_PIXELS

    def __enter__(self) -> None:
        with self._lock:
            if self._readers == 0:
                self._theirs = Image.MAX_IMAGE_PIXELS
                Image.MAX_IMAGE_PIXELS = self._theirs and max(self._theirs, MAX_PIXELS)
            self._readers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if self._readers == 0:
                Image.MAX_IMAGE_PIXELS = self._theirs


_PILLOW_LIMIT = _PillowLimit()
