"""`detect`: from a picture to its faces."""

import secrets
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from facegraph._support.arrays import Floats
from facegraph.errors import InvalidInputError, NoFaceError
from facegraph.faces.cutout import Cutout
from facegraph.faces.detector import CENTRE, CONFIDENCE, LANDMARKS, SIZE, poses_of
from facegraph.faces.face import Box, Face
from facegraph.faces.inspector import inspect
from facegraph.faces.search import find_faces
from facegraph.images import ImageSource, Photo, read_pages
from facegraph.models.registry import active_model

# Where the landmarks of a frontal face lie in the detector's box, as fractions of its width and height.
_IN_BOX = np.array([[0.28, 0.39], [0.72, 0.39], [0.50, 0.57], [0.305, 0.725], [0.695, 0.725]])
_BLANK_SPREAD = 1.0
_SEEN_IN_BOX = 0.2  # the user has said that it is a face, so a faint one will do


def detect(
    photo: ImageSource | Face,
    *,
    boxes: Sequence[ArrayLike] | Floats | None = None,
    landmarks: Sequence[ArrayLike] | Floats | None = None,
) -> list[Face]:
    """The faces in a picture, on all of its pages and whichever way up they lie.

    Args:
        photo: A path, bytes, a binary file, a PIL image or an array. A `Face` is returned as it is.
        boxes: Your own boxes, each (left, top, width, height) in pixels, in place of the search.
        landmarks: Your own landmarks, each 5 x 2: x and y of the eyes, the nose tip and the mouth's corners.

    Returns:
        The faces, largest first, or an empty list. Your own boxes or landmarks give one face each, in their order.

    Raises:
        UnreadableImageError: The picture cannot be read.
        InvalidInputError: A box or landmarks have the wrong shape, or lie outside the picture.
        NoFaceError: The picture is blank at one of your boxes.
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
    rows, faces, picture_id = find_faces(page, active_model("detector")), [], _picture_id(page)
    for row, pose in zip(rows, poses_of(rows)[1].tolist(), strict=True):
        size = row[SIZE][::-1] if abs(pose.imag) > abs(pose.real) else row[SIZE]  # the face lies on its side
        box = _clipped(row[CENTRE] - size / 2, size, page)
        if box.width > 0 and box.height > 0:
            faces.append(_face(page, box, row[LANDMARKS].reshape(5, 2), float(row[CONFIDENCE]), picture_id))
    return faces


def _given_faces(page: Photo, boxes: object, landmarks: object) -> list[Face]:
    given_boxes = (
        None if boxes is None else _numbers(boxes, (4,), "boxes must each be (left, top, width, height)", page)
    )
    picture_id = _picture_id(page)
    if landmarks is None:
        assert given_boxes is not None
        return [_face_in_box(page, box, picture_id) for box in given_boxes]
    given_marks = _numbers(landmarks, (5, 2), "landmarks must each be 5 x 2", page)
    if given_boxes is not None and len(given_boxes) != len(given_marks):
        raise InvalidInputError(f"{page.name}: {len(given_boxes)} boxes but {len(given_marks)} sets of landmarks.")
    faces = []
    for index, marks in enumerate(given_marks):
        if min(np.linalg.norm(marks[0] - marks[1]), np.linalg.norm(marks[:2].mean(0) - marks[3:].mean(0))) < 1:
            raise InvalidInputError(f"{page.name}: landmarks must be eyes, nose tip and mouth corners, in pixels.")
        size = marks.std(0) / _IN_BOX.std(0)
        box = np.r_[marks.mean(0) - _IN_BOX.mean(0) * size, size] if given_boxes is None else given_boxes[index]
        faces.append(_face(page, _checked_box(box, page), marks, 1.0, picture_id))
    return faces


def _face_in_box(page: Photo, given: Floats, picture_id: str) -> Face:
    box = _checked_box(given, page)
    guess = np.r_[given[:2] + given[2:] / 2, (given[:2] + _IN_BOX * given[2:]).ravel(), given[2:], 0]
    seen = inspect(page, inspect(page, guess[None]))[0]  # other detectors frame a face differently
    is_within = (abs(seen[CENTRE] - guess[CENTRE]) < given[2:] / 2).all()
    row = seen if seen[CONFIDENCE] >= _SEEN_IN_BOX and is_within else guess
    return _face(page, box, row[LANDMARKS].reshape(5, 2), float(row[CONFIDENCE]), picture_id)


def _face(page: Photo, box: Box, landmarks: Floats, confidence: float, picture_id: str) -> Face:
    return Face(
        box, landmarks, Cutout.around(page, landmarks), confidence, page.name, page.page, page.sha256, picture_id
    )


def _picture_id(page: Photo) -> str:
    return f"{page.sha256}:{page.page}" if page.sha256 else secrets.token_hex(16)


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
