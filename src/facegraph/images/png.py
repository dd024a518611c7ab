"""PNG files whose metadata is damaged, and those with 16 bits a colour."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np
from PIL import Image

from facegraph._support.arrays import Array

_SIGNATURE_BYTES = 8
_NEEDED = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_COLOUR_MODES = {2: "RGB", 6: "RGBA"}


def without_metadata(data: bytes) -> bytes:
    """Viewers pass over a damaged text or profile, where Pillow stops. An intact EXIF block is kept."""
    kept = (
        chunk
        for kind, chunk in _chunks(data)
        if kind in _NEEDED or (kind == b"eXIf" and zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]))
    )
    return b"".join([data[:_SIGNATURE_BYTES], *kept])


def has_deep_colour(data: bytes) -> bool:
    depth, colour, _, _, interlaced = data[24:29]
    return depth == 16 and colour in _COLOUR_MODES and not interlaced


def deep_samples(data: bytes) -> Array:
    """Height x width x 3 or 4. PNG filters high and low bytes apart, so each set is an 8-bit picture of its own."""
    width, height = struct.unpack_from(">II", data, 16)
    mode = _COLOUR_MODES[data[25]]
    packed = b"".join(chunk[8:-4] for kind, chunk in _chunks(data) if kind == b"IDAT")
    filtered = zlib.decompressobj().decompress(packed, height * (1 + 2 * len(mode) * width))
    rows = np.frombuffer(filtered, np.uint8).reshape(height, -1)
    samples = np.zeros((height, width, len(mode)), np.uint16)
    for first in (1, 2):
        stream = zlib.compress(np.hstack([rows[:, :1], rows[:, first::2]]).data, 0)
        samples <<= 8
        samples |= np.asarray(Image.frombytes(mode, (width, height), stream, "zip", mode))
    return samples


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    start, kind = _SIGNATURE_BYTES, b""
    while start + 8 <= len(data) and kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, start)
        if not kind.isalpha():
            return
        yield kind, memoryview(data)[start : start + length + 12]
        start += length + 12
