"""JPEG files: decoded at the size that is asked for, whatever their metadata, and used even if their end is lost."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import simplejpeg
from PIL import Image

from facegraph._support.arrays import Pixels
from facegraph.errors import DamagedImageWarning, UnreadableImageError
from facegraph.images.colour import image_to_rgb
from facegraph.images.limits import OUR_LIMIT, check_size, explained
from facegraph.images.orientation import orientation_of, turned_size, upright
from facegraph.images.photo import Photo

_START, _END = b"\xff\xd8", b"\xff\xd9"
_MARKER = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")  # restart marks are part of the coded pixels
_SCAN, _APP1 = 0xDA, 0xE1
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_PROGRESSIVE = (0xC2, 0xCA)
_CODING = _FRAMES | {_SCAN, 0xC4, 0xCC, 0xDB, 0xDD, 0xEE}  # with the tables, and Adobe's note on the colour space
_REMARKS = frozenset({*range(0xE0, 0xF0), 0xFE})
_EXIF, _XMP, _MORE_XMP = b"Exif\0", b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
_MOST_SEGMENTS = 5000
_MOST_SCANS = 100  # each is a pass over the whole picture, and encoders write about ten
_LEAST_SCANS = 3  # before these are in, a progressive file holds little more than a thumbnail


class _Segment(NamedTuple):
    marker: int
    start: int
    end: int


class JpegFile:
    """The main picture of a JPEG or MPO file. Only its header is read at first."""

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        self._damage: list[str] = []
        self._header = []
        for segment in _segments(data):
            self._header.append(segment)
            if segment.marker == _SCAN:
                break
        self._frame = next(segment for segment in self._header if segment.marker in _FRAMES)
        frame = self._body(self._frame)
        self._size, self._components = (int.from_bytes(frame[3:5]), int.from_bytes(frame[1:3])), frame[5]
        if not all(self._size):
            raise ValueError("no size")
        check_size(self._size, name)
        exif, xmp = self._blocks(_EXIF), self._blocks(_XMP)
        # Pillow's way to the tags, without the rest of its header parser, which a damaged block can stop.
        self.metadata = Image.Image()
        self.metadata.info = {"exif": exif[0][1:] if exif else b"", "xmp": xmp[0] if xmp else b""}
        self.orientation = orientation_of(self.metadata) if exif or xmp else 1
        self.size = turned_size(self._size, self.orientation)

    def extended_xmp(self) -> bytes:
        """XMP over 64 KB continues in further blocks. Each starts with an id, the whole length and its own offset."""
        return b"".join(block[40:] for block in sorted(self._blocks(_MORE_XMP)))

    def photo(self, sha256: str) -> Photo:
        if self._frame.marker in _PROGRESSIVE and self._scan_count() > _MOST_SCANS:
            raise UnreadableImageError(f"{self._name}: has over {_MOST_SCANS} progressive passes. Save it again.")
        return Photo(self._name, self.size, self._decode, sha256=sha256, damage=self._damage)

    def _decode(self, factor: int) -> Pixels:
        with explained(self._name):
            return upright(self._stored_pixels(factor), self.orientation)

    def _stored_pixels(self, factor: int) -> Pixels:
        if self._components != 4:
            width, height = (math.ceil(side / factor) for side in self._size)
            with suppress(ValueError):  # it is up to twice as fast as Pillow, but takes only flawless, usual files
                pixels: Pixels = simplejpeg.decode_jpeg(self._data, min_width=width, min_height=height)
                return pixels
        coded_end = self._coded_end()
        coding = (self._data[start:end] for marker, start, end in self._header if marker in _CODING)
        bare = b"".join([_START, *coding, self._data[self._header[-1].end : coded_end]])
        if not self._damage and not self._data.startswith(_END, coded_end) and (lost := self._loss(bare)):
            self._damage.append(f"{self._name}: is cut off, and {lost} is missing. The rest was used.")
            warnings.warn(self._damage[0], DamagedImageWarning, stacklevel=1)
        return _decoded_leniently(bare, factor)

    def _coded_end(self) -> int:
        """Where the last scan stops: at an end mark, at something that has no place there, or with the file."""
        allowed = (_CODING - _FRAMES) | _REMARKS if self._frame.marker in _PROGRESSIVE else {_SCAN, 0xC4}
        for segment in _segments(self._data, self._header[-1].end):
            if segment.marker not in allowed or segment.end > len(self._data):
                return segment.start
        return len(self._data.rstrip(b"\0").removesuffix(b"\xff"))  # an unfinished download is filled with zeros

    def _scan_count(self) -> int:
        return self._data.count(bytes([0xFF, _SCAN]), self._header[-1].start, self._coded_end())

    def _loss(self, bare: bytes) -> str:
        """What a file without an end mark is missing, in words. The decoder fills lost rows with grey."""
        if self._frame.marker in _PROGRESSIVE:
            share = float(self._scan_count() < _LEAST_SCANS)
            padded = bare + b"\x55" * 64  # only an unfinished scan reads on
            is_whole = not share and np.array_equal(_decoded_leniently(bare, 1), _decoded_leniently(padded, 1))
            lost = "" if is_whole else "some fine detail"
        else:
            edge = _decoded_leniently(bare, 8)[:, -1].astype(int)
            is_grey = (abs(edge - (64 if self._components == 4 else 128)) <= 1).all(1)
            share = float(np.logical_and.accumulate(is_grey[::-1]).mean())
            lost = f"about {math.ceil(100 * share)}% of the picture" if share else ""
        if share > 0.5:
            raise UnreadableImageError(f"{self._name}: is cut off, and most of the picture is gone. Copy it again.")
        return lost

    def _body(self, segment: _Segment) -> bytes:
        return self._data[segment.start + 4 : segment.end]

    def _blocks(self, label: bytes) -> list[bytes]:
        bodies = (self._body(segment) for segment in self._header if segment.marker == _APP1)
        return [body[len(label) :] for body in bodies if body.startswith(label)]


def _decoded_leniently(bare: bytes, factor: int) -> Pixels:
    """`bare` is a file without metadata, up to where its end mark belongs."""
    with OUR_LIMIT:
        image = Image.open(io.BytesIO(bare + _END), formats=["JPEG"])
        if min(image.size) >= 8 * factor:  # with shorter sides, Pillow's rounding would reduce by more than asked
            image.draft(None, (image.width // factor, image.height // factor))
        return image_to_rgb(image)


def _segments(data: bytes, position: int = len(_START)) -> Iterator[_Segment]:
    for _ in range(_MOST_SEGMENTS):
        if not (found := _MARKER.search(data, position)):
            return
        position = found.end() + max(int.from_bytes(data[found.end() : found.end() + 2]), 2)
        yield _Segment(found[0][1], found.start(), position)
    raise ValueError("too many segments")
