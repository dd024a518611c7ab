"""Each photo described once, and kept without its pixels, so that tens of thousands fit in memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from facegraph._support.arrays import Array
from facegraph._support.progress import Progress
from facegraph._workers.batches import map_photos
from facegraph._workers.threads import map_ordered
from facegraph.comparison.copies import thumbnail
from facegraph.comparison.faces import FaceSource
from facegraph.comparison.one_photo import Spot, spot_of
from facegraph.comparison.saved import is_saved, read_saved
from facegraph.errors import FaceGraphError, ModelError, NoFaceError, SeveralFacesError, UnreadableImageError
from facegraph.faces.choice import choose_face
from facegraph.faces.detection import detect
from facegraph.faces.face import Box, Face
from facegraph.faces.quality import Quality
from facegraph.images import name_of
from facegraph.methods import METHOD_NAMES, get_method
from facegraph.methods.protocol import Method, Template, quality_of, template_of


@dataclass(frozen=True)
class Place:
    """Which face is meant. `index` counts the given photos from 0, and `face` a photo's faces from 1."""

    index: int
    file: str
    face: int | None = None
    page: int | None = None
    box: Box | None = None


class FaceRecord(NamedTuple):
    place: Place
    template: Template
    quality: Quality
    spot: Spot | None = None
    thumbnail: Array | None = None


type _Found = list[FaceRecord] | FaceGraphError


def every_face(photos: Sequence[FaceSource], method: Method, progress: Progress) -> Iterator[_Found]:
    """For each photo, its faces or why it cannot be read."""
    return _described(detect, photos, method, progress)


def one_face_each(
    photos: Sequence[FaceSource], method: Method, progress: Progress
) -> list[FaceRecord | FaceGraphError]:
    """For each photo, the face that `compare` would take, or the error that it would raise."""
    return [found[0] if isinstance(found, list) else found for found in _described(_chosen, photos, method, progress)]


def label_of(photo: FaceSource) -> str:
    return photo.file if isinstance(photo, Face) else "<template>" if is_saved(photo) else name_of(photo)


def _described(
    find: Callable[[FaceSource], list[Face]], photos: Sequence[FaceSource], method: Method, progress: Progress
) -> Iterator[_Found]:
    files = [Path(photo) for photo in photos if isinstance(photo, str | os.PathLike)]
    if len(files) == len(photos) and method.name in METHOD_NAMES and method is get_method(method.name):
        results = map_photos(partial(_records_by_name, find, method.name, method.key), files, len(files))
    else:
        results = map_ordered(partial(_records, find, method), photos)
    for index, found in enumerate(progress(results, "Describing", len(photos))):
        if isinstance(found, list):
            found = [record._replace(place=replace(record.place, index=index)) for record in found]
        yield found


def _records_by_name(find: Callable[[FaceSource], list[Face]], name: str, key: str, file: Path) -> _Found:
    """In a worker process, which loads the method itself."""
    if (method := get_method(name)).key != key:
        raise ModelError("The model has changed since this job began. Run it again.")
    return _records(find, method, file)


def _records(find: Callable[[FaceSource], list[Face]], method: Method, photo: FaceSource) -> _Found:
    if is_saved(photo):
        saved = read_saved(photo, label_of(photo), method)
        return [FaceRecord(Place(0, saved.name), saved.template, saved.quality)]
    try:
        faces = find(photo)
    except (UnreadableImageError, NoFaceError, SeveralFacesError) as error:
        return error
    return [
        FaceRecord(
            Place(0, face.file, None if face is photo else number, face.page, face.box),
            template_of(face, method),
            quality_of(face, method),
            spot_of(face),
            thumbnail(face),
        )
        for number, face in enumerate(faces, 1)
    ]


def _chosen(photo: FaceSource) -> list[Face]:
    return [choose_face(photo, None, "Crop the photo, or pass one Face.").face]
