"""TIFF pages with 16 bits a colour. Pillow keeps only their high bytes, and scrambles those stored plane by plane.

It reads 16-bit grey whole, though. So each plane's strips or tiles are handed to it as one grey picture.
"""

import io
import math
from typing import IO

import numpy as np
from PIL import Image, TiffTags
from PIL import TiffImagePlugin as tiff

from facegraph._support.arrays import Array

_WHITE_IS_ZERO, _RGB = 0, 2
_SEPARATE_PLANES = 2
_DIFFERENCES = 2
_UNCOMPRESSED = 1
_ALPHA = ((1,), (2,))
_DNG_VERSION, _NEW_SUBFILE_TYPE = 50706, 254


def is_thumbnail(page: tiff.TiffImageFile) -> bool:
    return page.tag_v2.get(_NEW_SUBFILE_TYPE) in (1, 3)


def is_raw(first: tiff.TiffImageFile) -> bool:
    """Most raw files pass for a TIFF, whose first page is only a preview."""
    return _DNG_VERSION in first.tag_v2 or (is_thumbnail(first) and tiff.SUBIFD in first.tag_v2)


def is_negative(page: tiff.TiffImageFile) -> bool:
    """Pillow inverts white-is-zero pages only up to 8 bits."""
    return page.tag_v2.get(tiff.PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO and page.mode not in ("1", "L")


def has_deep_colour(page: tiff.TiffImageFile) -> bool:
    return page.tag_v2.get(tiff.PHOTOMETRIC_INTERPRETATION) == _RGB and 16 in page.tag_v2[tiff.BITSPERSAMPLE]


def deep_samples(page: tiff.TiffImageFile, file: IO[bytes]) -> Array:
    """Height x width x 3 or 4, as stored: not yet upright."""
    tags = page.tag_v2
    width, height, channels = tags[tiff.IMAGEWIDTH], tags[tiff.IMAGELENGTH], tags[tiff.SAMPLESPERPIXEL]
    if tiff.TILEOFFSETS in tags:
        offsets, lengths = tags[tiff.TILEOFFSETS], tags[tiff.TILEBYTECOUNTS]
        part_width, part_height = tags[tiff.TILEWIDTH], tags[tiff.TILELENGTH]
        across, rows = math.ceil(width / part_width), math.ceil(height / part_height) * part_height
        band = part_height
    else:
        offsets, lengths = tags[tiff.STRIPOFFSETS], tags[tiff.STRIPBYTECOUNTS]
        part_width, part_height = width, min(tags.get(tiff.ROWSPERSTRIP, height), height)
        across, rows, band = 1, height, height
    count = channels if tags.get(tiff.PLANAR_CONFIGURATION) == _SEPARATE_PLANES else 1
    planes = []
    for parts in np.split(np.array([offsets, lengths]), count, axis=1):
        grey = _as_grey(tags, file, parts, (part_width * channels // count, across * rows), part_height)
        values = grey.reshape(-1, across, band, part_width, channels // count)
        if tags.get(tiff.PREDICTOR) == _DIFFERENCES and tags.get(tiff.COMPRESSION, _UNCOMPRESSED) != _UNCOMPRESSED:
            values = values.cumsum(axis=3, dtype=np.uint16)
        planes.append(values.swapaxes(1, 2).reshape(rows, across * part_width, -1)[:height, :width])
    samples = np.concatenate(planes, axis=2) if count > 1 else planes[0]
    return samples[..., : 4 if tags.get(tiff.EXTRASAMPLES) in _ALPHA else 3]


def _as_grey(
    tags: tiff.ImageFileDirectory_v2, file: IO[bytes], parts: Array, size: tuple[int, int], strip_rows: int
) -> Array:
    offsets, lengths = parts
    first, end = int(offsets.min()), int((offsets + lengths).max())
    directory = tiff.ImageFileDirectory_v2(prefix=tags.prefix)
    directory.tagtype[tiff.STRIPOFFSETS] = TiffTags.LONG
    directory.update(
        {
            tiff.IMAGEWIDTH: size[0],
            tiff.IMAGELENGTH: size[1],
            tiff.BITSPERSAMPLE: 16,
            tiff.COMPRESSION: tags.get(tiff.COMPRESSION, _UNCOMPRESSED),
            tiff.PHOTOMETRIC_INTERPRETATION: 1,
            tiff.ROWSPERSTRIP: strip_rows,
            tiff.STRIPOFFSETS: tuple((offsets - first).tolist()),  # `save` adds the directory's own length
            tiff.STRIPBYTECOUNTS: tuple(lengths.tolist()),
        }
    )
    copy = io.BytesIO()
    directory.save(copy)
    end = min(end, file.seek(0, io.SEEK_END))
    file.seek(first)
    copy.write(file.read(end - first))
    return np.asarray(Image.open(copy, formats=["TIFF"]))
