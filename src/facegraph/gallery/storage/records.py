"""Faces in the form in which they are written: a place, a crop, a description and a search code."""

import io
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from facegraph._support.arrays import Array, Floats, Pixels
from facegraph.faces.cutout import Cutout
from facegraph.faces.face import Box, Face
from facegraph.faces.quality import Quality, are_recognisable
from facegraph.images import read_image
from facegraph.images.operations import shrink
from facegraph.images.xmp.regions import face_overlap
from facegraph.methods.protocol import SearchMethod, Template, quality_of, template_of
from facegraph.methods.sets import pool

DOUBLE = np.dtype("<f8")
HALF = np.dtype("<f2")
FLAWS = len(Quality._fields)
FULL_QUALITY = 95
# An archive's crops are most of its gallery's size, so they keep little more than the network reads.
_SMALL_SIDE, _SMALL_BYTES, _SMALL_QUALITIES = 208, 8700, (85, 75, 60, 45, 30)


class Place(NamedTuple):
    """Where in a photo a face is. In a film, it shows from `time` to `end`, in seconds."""

    page: int
    box: Box
    time: float | None = None
    end: float | None = None

    def coincides(self, other: Place) -> float:
        """From 0, for two different faces, to 1 for the same box."""
        return face_overlap(self.box, other.box) if self.is_beside(other) else 0.0

    def is_beside(self, other: Place) -> bool:
        """Whether both are in view at once."""
        overlap = (self.time or 0) <= (other.end or 0) and (other.time or 0) <= (self.end or 0)
        return self.page == other.page and overlap


class Crop(NamedTuple):
    """All that is needed to describe a face again. `geometry` is the landmarks, the crop's bounds and confidence."""

    geometry: bytes
    jpeg: bytes


class Views(NamedTuple):
    """A face's templates and their qualities: one of each, or a few from a film."""

    templates: Sequence[Template]
    qualities: Sequence[Quality]


class Points(NamedTuple):
    """All that a search reads of N faces, a row for each: N x (D + 1) positions, their qualities and lighting."""

    positions: Floats
    qualities: Floats
    lighting: Floats


class Description(NamedTuple):
    """What the search method, whose key is `model`, makes of a face. `code` is one `code_type`."""

    model: str
    qualities: bytes
    templates: bytes
    code: bytes
    lighting_values: int

    def views(self) -> Views:
        return unpack_views(self.qualities, self.templates)


class Record(NamedTuple):
    """A face ready to be written. It is face `number` of its photo, counted from 1, largest first."""

    number: int
    place: Place
    crop: Crop
    description: Description

    @property
    def box(self) -> Box:
        return self.place.box


def paired(ones: Sequence[Place], others: Sequence[Place]) -> dict[int, int]:
    """Which of `ones` lies on the same face as which of `others`, by their places in the lists, one to one."""
    overlaps = ((one.coincides(other), i, j) for i, one in enumerate(ones) for j, other in enumerate(others))
    pairs: dict[int, int] = {}
    for _, i, j in sorted((row for row in overlaps if row[0]), reverse=True):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


@cache
def code_type(values: int, lighting_values: int) -> np.dtype[Any]:
    """One of `Points` in bytes: its vector is `scale` times `vector`. A face that no search may find has scale 0."""
    position = [("vector", "i1", values), ("scale", "<f4", ()), ("crowding", "<f4", ())]
    return np.dtype([*position, ("quality", "<f4", FLAWS), ("lighting", HALF, lighting_values)])


def codes_of(points: Points) -> Array:
    vectors = points.positions[:, :-1]
    codes = np.zeros(len(vectors), code_type(vectors.shape[1], points.lighting.shape[1]))
    scales = np.maximum(np.abs(vectors).max(1), 1e-9) / 127
    codes["vector"], codes["scale"] = np.rint(vectors / scales[:, None]), scales * are_recognisable(points.qualities)
    codes["crowding"], codes["quality"], codes["lighting"] = points.positions[:, -1], *points[1:]
    return codes


def views_of(faces: Sequence[Face], method: SearchMethod) -> Views:
    return Views([template_of(face, method) for face in faces], [quality_of(face, method) for face in faces])


def points_of(faces: Sequence[Views], method: SearchMethod) -> Points:
    """A row for each face. Several views of one face are pooled."""
    rows = []
    for templates, qualities in faces:
        position, quality = method.position(templates[0]), qualities[0]
        if len(templates) > 1:
            position, quality, _ = pool(
                np.array([method.position(one) for one in templates]), qualities, method.calibration
            )
        rows.append((position, quality, method.lighting(templates[0])))
    return Points(*map(np.array, zip(*rows, strict=True)))


def describe(views: Views, method: SearchMethod) -> Description:
    qualities, templates = np.array(views.qualities, DOUBLE), np.array(views.templates, HALF)
    points = points_of([views], method)
    return Description(
        method.key, qualities.tobytes(), templates.tobytes(), codes_of(points).tobytes(), points.lighting.size
    )


def unpack_views(qualities: bytes, templates: bytes) -> Views:
    """Raises ValueError if either is damaged."""
    flaws = np.frombuffer(qualities, DOUBLE).reshape(-1, FLAWS)
    values = np.frombuffer(templates, HALF).reshape(len(flaws), -1).astype(np.float32)
    if not (np.isfinite(values).all() and (np.abs(flaws - 0.5) <= 0.5).all()):
        raise ValueError("not finite")
    return Views(list(values), [Quality(*row) for row in flaws.tolist()])


def pack_crop(face: Face, small: bool) -> Crop:
    geometry = np.array([*face.landmarks.ravel(), *face.cutout.bounds, face.confidence], DOUBLE)
    return Crop(geometry.tobytes(), _small_jpeg(face.cutout.pixels) if small else jpeg_of(face.cutout.pixels))


def unpack_crop(crop: Crop, box: Box, file: str = "", page: int = 1, sha256: str | None = None) -> Face:
    *marks, left, top, width, height, confidence = np.frombuffer(crop.geometry, DOUBLE).tolist()
    cutout = Cutout(read_image(crop.jpeg), (left, top, width, height))
    return Face(box, np.reshape(marks, (5, 2)), cutout, confidence, file, page, sha256)


def jpeg_of(pixels: Pixels, quality: int = FULL_QUALITY) -> bytes:
    jpeg = io.BytesIO()
    Image.fromarray(pixels).save(jpeg, "JPEG", quality=quality, optimize=quality < FULL_QUALITY)
    return jpeg.getvalue()


def _small_jpeg(pixels: Pixels) -> bytes:
    height, width = pixels.shape[:2]
    if (excess := max(height, width) / _SMALL_SIDE) > 1.1:  # a slight reduction would only blur
        pixels = shrink(pixels, (max(round(width / excess), 1), max(round(height / excess), 1)))
    for quality in _SMALL_QUALITIES:
        if len(jpeg := jpeg_of(pixels, quality)) <= _SMALL_BYTES:
            break
    return jpeg
