"""`detect`: from a picture to its faces."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from facegraph._support.arrays import Floats
from facegraph.errors import InvalidInputError, NoFaceError
from facegraph.faces.cutout import Cutout
from facegraph.faces.detector import CENTRE, CONFIDENCE, LANDMARKS, SIZE, active_detector
from facegraph.faces.face import Box, Face
from facegraph.faces.search import find_faces, look_closely
from facegraph.images import ImageSource, Photo, read_pages

# Where the landmarks of a frontal face lie in the detector's box, as fractions of its width and height.
_IN_BOX = np.array([[0.28, 0.39], [0.72, 0.39], [0.50, 0.57], [0.305, 0.725], [0.695, 0.725]])
_BLANK_SPREAD = 1.0


def detect(
    photo: ImageSource | Face,
    *,
    boxes: Sequence[ArrayLike] | Floats | None = None,
    landmarks: Sequence[ArrayLike] | Floats | None = None,
) -> list[Face]:
    """The faces in a picture, on all of its pages, largest first. Empty when there is none.

    Your own `boxes` (each left, top, width, height) or `landmarks` (each 5 x 2) skip the search. They give one
    face each, in the order given.
    """
    if isinstance(photo, Face):
        return [photo]
    if boxes is None and landmarks is None:
        faces = [face for page in read_pages(photo) for face in faces_on(page)]
        return sorted(faces, key=lambda face: -face.box.width * face.box.height)
    pages = read_pages(photo)
    page = next(pages)
    if next(pages, None) is not None:
        raise InvalidInputError(f"{page.name}: has several pages, so boxes are ambiguous. Pass one page.")
    faces = _given_faces(page, boxes, landmarks)
    for face in faces:  # any two blank crops would match
        if face.aligned().std((0, 1)).max() < _BLANK_SPREAD:
            raise NoFaceError(f"{page.name}: the picture is blank at {tuple(face.box)}. Check the box or landmarks.")
    return faces


def faces_on(page: Photo) -> list[Face]:
    faces = []
    for row in find_faces(page, active_detector()):
        box = _clipped(row[CENTRE] - row[SIZE] / 2, row[SIZE], page)
        if box.width > 0 and box.height > 0:
            faces.append(_face(page, box, row[LANDMARKS].reshape(5, 2), float(row[CONFIDENCE])))
    return faces


def _given_faces(page: Photo, boxes: object, landmarks: object) -> list[Face]:
    given_boxes = (
        None if boxes is None else _numbers(boxes, (4,), "boxes must each be (left, top, width, height)", page)
    )
    if landmarks is None:
        assert given_boxes is not None
        return [_face_in_box(page, box) for box in given_boxes]
    given_marks = _numbers(landmarks, (5, 2), "landmarks must each be 5 x 2", page)
    if given_boxes is not None and len(given_boxes) != len(given_marks):
        raise InvalidInputError(f"{page.name}: {len(given_boxes)} boxes but {len(given_marks)} sets of landmarks.")
    faces = []
    for index, marks in enumerate(given_marks):
        if min(np.linalg.norm(marks[0] - marks[1]), np.linalg.norm(marks[:2].mean(0) - marks[3:].mean(0))) < 1:
            raise InvalidInputError(f"{page.name}: landmarks must be eyes, nose tip and mouth corners, in pixels.")
        size = marks.std(0) / _IN_BOX.std(0)
        box = np.r_[marks.mean(0) - _IN_BOX.mean(0) * size, size] if given_boxes is None else given_boxes[index]
        faces.append(_face(page, _checked_box(box, page), marks, 1.0))
    return faces


def _face_in_box(page: Photo, given: Floats) -> Face:
    box = _checked_box(given, page)
    landmarks, confidence = given[:2] + _IN_BOX * given[2:], 0.0
    for _ in range(2):  # other detectors frame a face differently, so the first look only finds it
        if (seen := look_closely(page, active_detector(), landmarks)) is not None:
            landmarks, confidence = seen[LANDMARKS].reshape(5, 2), float(seen[CONFIDENCE])
    return _face(page, box, landmarks, confidence)


def _face(page: Photo, box: Box, landmarks: Floats, confidence: float) -> Face:
    return Face(box, landmarks, Cutout.around(page, landmarks), confidence, page.name, page.page, page.sha256)


def _numbers(given: object, shape: tuple[int, ...], rule: str, page: Photo) -> Floats:
    try:
        numbers = np.array(given, np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"{page.name}: {rule}, given in a list.") from error
    if numbers.shape == (0,):
        return numbers.reshape(0, *shape)
    if numbers.shape[1:] != shape or not (abs(numbers) < 1e7).all():
        raise InvalidInputError(f"{page.name}: {rule}, in pixels, given in a list.")
    return numbers


def _checked_box(given: Floats, page: Photo) -> Box:
    box = _clipped(given[:2], given[2:], page)
    if min(box.width, box.height) < 2:
        raise InvalidInputError(
            f"{page.name}: the box {given.round().tolist()} is empty or outside the {page.size[0]}x{page.size[1]} "
            "picture. Give (left, top, width, height) in pixels."
        )
    return box


def _clipped(corner: Floats, size: Floats, page: Photo) -> Box:
    (x, y), (width, height) = corner.tolist(), size.tolist()
    left, top = max(round(x), 0), max(round(y), 0)
    return Box(left, top, min(round(x + width), page.size[0]) - left, min(round(y + height), page.size[1]) - top)
