"""Faces that come from outside the detector: named in a photo's XMP, or drawn in by a user."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from numpy.typing import ArrayLike

from facegraph.errors import FaceGraphError, InvalidInputError
from facegraph.faces.detection import detect
from facegraph.faces.face import Box
from facegraph.gallery.describing import Sighting, digest_of, record_of
from facegraph.gallery.people.labels import Label, changing, settle
from facegraph.gallery.people.names import Who, ensure_person, name_key, person_id
from facegraph.gallery.storage import decisions, photos
from facegraph.gallery.storage import faces as face_rows
from facegraph.gallery.storage.decisions import Step
from facegraph.gallery.storage.faces import StoredFace, is_id
from facegraph.gallery.storage.people import rejected_people
from facegraph.gallery.storage.photos import StoredPhoto
from facegraph.gallery.storage.records import Place, Record, paired
from facegraph.gallery.storage.store import Store
from facegraph.gallery.workspace import Workspace
from facegraph.images import read_pages
from facegraph.images.xmp import Region
from facegraph.methods import search_method

_DRAWN_AGAIN = 0.4  # a drawn box that shares this much with a stored face means that face


def name_hash(name: str) -> bytes:
    return hashlib.sha256(name_key(name).encode()).digest()[:8]


def place_of(region: Region) -> Place:
    return Place(1, Box(*map(round, region.box)))


def take_names(store: Store, photo: int, regions: Sequence[Region]) -> tuple[list[Region], list[str]]:
    """Confirm a photo's faces as its XMP names them. Returns the regions that lie on no face, and notices.

    A name is taken once, and never over a decision made here. A name that XMP gave follows later changes there.
    """
    faces = [face for face in face_rows.faces_in(store, [photo]) if face.indexed]
    erased = [blank.place for blank in face_rows.blanks_in(store, photo) if blank.person is None]
    pairs = paired([place_of(region) for region in regions], [*(face.place for face in faces), *erased])
    notices, changed = [], []
    for number, place in pairs.items():
        if place >= len(faces):
            continue
        face, name = faces[place], regions[number].name
        if (before := decisions.imported_name(store, face.id)) == name_hash(name):
            continue
        decisions.note_imported(store, face.id, name_hash(name))
        is_free = face.mark is None and (face.name is None or name_hash(face.name) == before)
        if is_free and person_id(store, name) not in rejected_people(store, face.id):
            changed += (copies := face_rows.with_copies(store, [face.id]))
            decisions.confirm(store, copies, ensure_person(store, name))
        elif face.name is None or name_key(face.name) != name_key(name):
            notices.append(f'its XMP calls face {face.id} "{name}", which you decided otherwise. Your decision stays.')
    settle(store, changed)
    return [region for number, region in enumerate(regions) if number not in pairs], notices


def add_missed(workspace: Workspace, file: Path, photo: int, digest: bytes, regions: Sequence[Region]) -> list[str]:
    """Store and name the faces that only the XMP knows of. Returns notices."""
    notices = []
    for region in regions:
        try:
            record = _drawn_record(workspace, file, region.box, 1)
        except FaceGraphError as error:
            notices.append(f'the XMP region of "{region.name}" cannot be used ({error})')
            continue
        with workspace.store.writing():
            _store_drawn(workspace.store, photo, digest, record)
            take_names(workspace.store, photo, [region])
    return notices


def mark_face(workspace: Workspace, photo: StoredPhoto, box: ArrayLike, name: Who | None, page: int) -> Step:
    store = workspace.store
    for file in photo.files:
        if (digest := digest_of(file)) and photos.photo_with(store, digest) == photo.id:
            break
    else:
        raise InvalidInputError(f"{photo.file}: is not indexed, is away or has changed. Index it, and try again.")
    record = _drawn_record(workspace, Path(file), box, page)
    with store.writing(), changing(store, "Marked a face") as change:
        face, is_new = _store_drawn(store, photo.id, digest, record)
        decisions.remember(store, change.step, [face], created=is_new)
        change.faces.append(face)
        if name is not None:
            change.apply([face], Label(name=name))
    return change.done()


def _drawn_record(workspace: Workspace, file: Path, box: ArrayLike, page: int) -> Record:
    picture = next(islice(read_pages(file), page - 1, None), None) if is_id(page) else None
    if picture is None:
        raise InvalidInputError(f"{file}: has no page {page}.")
    try:
        [face] = detect(picture.pixels(), boxes=[box])
    except FaceGraphError as error:
        raise type(error)(f"{file}: {str(error).partition(': ')[2]}") from error
    method = search_method()
    record = record_of(Sighting([replace(face, page=page)]), method, small=True)
    workspace.use(method, record.description)
    return record


def _store_drawn(store: Store, photo: int, digest: bytes, record: Record) -> tuple[int, bool]:
    """The face's id, and whether it is new."""
    faces: list[StoredFace] = [face for face in face_rows.faces_in(store, [photo]) if face.indexed]
    nearest = max(faces, key=lambda face: face.place.coincides(record.place), default=None)
    if nearest is not None and nearest.place.coincides(record.place) >= _DRAWN_AGAIN:
        return nearest.id, False
    number = max((face.number for face in faces), default=0) + 1
    face = face_rows.insert_face(store, photo, digest, record._replace(number=number))
    face_rows.note_drawn(store, face)
    return face, True
