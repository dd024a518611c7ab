"""The formats that Pillow and its plug-ins decode, whole and a page at a time."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from PIL import Image

from facegraph._support.arrays import Array, Pixels
from facegraph.images import png
from facegraph.images.colour import array_to_rgb, image_to_rgb
from facegraph.images.formats import Format
from facegraph.images.limits import OUR_LIMIT, check_page_count, check_size
from facegraph.images.orientation import orientation_of, upright

_DEEP_PPM = re.compile(rb"P6(?:(?:\s|#[^\n]*\n)+(\d+)){3}\s")


def open_bitmap(file: IO[bytes], kind: Format, name: str) -> Image.Image:
    """Only the header is read."""
    file.seek(0)
    image: Image.Image
    with OUR_LIMIT:
        if kind is Format.HEIF:
            from pillow_heif import HeifImageFile

            image = HeifImageFile(file)
        else:
            image = Image.open(file, formats=[kind])
    check_size(image.size, name)
    return image


def png_pixels(data: bytes, name: str) -> Pixels:
    try:
        return _png_pixels(data, name)
    except OSError, SyntaxError, ValueError:
        return _png_pixels(png.without_metadata(data), name)


def bitmap_pages(image: Image.Image, name: str, file: IO[bytes] | None = None) -> Iterator[tuple[int, Pixels]]:
    """The number and upright pixels of every page of a TIFF; of other formats, the main picture or first frame."""
    if image.format == Format.TIFF:
        yield from _tiff_pages(image, name, file)
    elif file and image.format == Format.PPM and (samples := _deep_ppm_samples(image, file)) is not None:
        yield 1, array_to_rgb(samples)
    else:
        yield 1, _upright_pixels(image)


def _upright_pixels(image: Image.Image) -> Pixels:
    with OUR_LIMIT:
        pixels = image_to_rgb(image)
    return upright(pixels, orientation_of(image))  # after decoding, which turns some formats and drops their tag


def _png_pixels(data: bytes, name: str) -> Pixels:
    image = open_bitmap(io.BytesIO(data), Format.PNG, name)
    if png.has_deep_colour(data):
        return upright(array_to_rgb(png.deep_samples(data)), orientation_of(image))
    return _upright_pixels(image)


def _tiff_pages(image: Any, name: str, file: IO[bytes] | None) -> Iterator[tuple[int, Pixels]]:
    from facegraph.images import tiff  # Pillow's TIFF module is its slowest to load

    check_page_count(image.n_frames, name)
    start = image.tell()
    for index in range(image.n_frames):
        image.seek(index)
        if index > 0 and tiff.is_thumbnail(image):
            continue
        check_size(image.size, name)
        if file and tiff.has_deep_colour(image):
            with OUR_LIMIT:
                pixels = upright(array_to_rgb(tiff.deep_samples(image, file)), orientation_of(image))
        else:
            pixels = _upright_pixels(image)
        yield index + 1, ~pixels if tiff.is_negative(image) else pixels
    image.seek(start)


def _deep_ppm_samples(image: Image.Image, file: IO[bytes]) -> Array | None:
    file.seek(0)
    header = _DEEP_PPM.match(file.read(4096))
    if not header or int(header[1]) < 256:
        return None
    file.seek(header.end())
    return np.frombuffer(file.read(6 * image.width * image.height), ">u2").reshape(image.height, image.width, 3)
