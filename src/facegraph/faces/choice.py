"""Which face is meant, when one is needed."""

from typing import NamedTuple

from facegraph.errors import InvalidInputError, NoFaceError, SeveralFacesError
from facegraph.faces.detection import detect, faces_on
from facegraph.faces.face import Face
from facegraph.images import ImageSource, name_of, read_pages

_DOMINANT_AREA = 2.0  # times the next face's
_LISTED = 8


class Choice(NamedTuple):
    """`notice` tells the user when the face was picked from several."""

    face: Face
    notice: str | None = None


def choose_face(photo: ImageSource | Face, number: int | None = None, remedy: str = "Say which one.") -> Choice:
    """Face `number`, counted from 1 in `detect`'s order, or else the only or clearly dominant one."""
    faces = detect(photo)
    if not faces:
        assert not isinstance(photo, Face)
        raise no_face(name_of(photo))
    name = faces[0].file
    if number is not None:
        if not 1 <= number <= len(faces):
            raise InvalidInputError(f"{name}: has no face {number}. It shows {len(faces)}, counted from 1.")
        return Choice(faces[number - 1])
    if len(faces) == 1:
        return Choice(faces[0])
    if dominates(faces):
        return Choice(faces[0], f"{name}: shows {len(faces)} faces; the largest was used.")
    has_pages = any(face.page != 1 for face in faces)
    places = [
        f"{index}: {face.box.width}x{face.box.height} at ({face.box.left}, {face.box.top})"
        + (f" on page {face.page}" if has_pages else "")
        for index, face in enumerate(faces[:_LISTED], 1)
    ]
    listed = "; ".join(places) + ("; ..." if len(faces) > _LISTED else "")
    raise SeveralFacesError(f"{name}: shows {len(faces)} faces and none clearly dominates ({listed}). {remedy}")


def dominates(faces: list[Face]) -> bool:
    """Whether the first of `detect`'s faces is plainly the subject. Sizes on different pages say nothing."""
    areas = [face.box.width * face.box.height for face in faces]
    one_page = len({face.page for face in faces}) == 1
    return one_page and all(areas[0] >= _DOMINANT_AREA * area for area in areas[1:])


def central_face(photo: ImageSource) -> Face | None:
    """The face nearest to the middle, which is the subject in data sets such as LFW."""
    page = next(read_pages(photo))
    middle = (page.size[0] / 2, page.size[1] / 2)
    return min(faces_on(page), key=lambda face: ((face.landmarks.mean(0) - middle) ** 2).sum(), default=None)


def no_face(name: str) -> NoFaceError:
    return NoFaceError(f"{name}: no face was found. Use a photo that shows a face at least 30 pixels wide.")
