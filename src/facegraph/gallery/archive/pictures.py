"""Storing what was found in a file, so that a picture that the gallery knows keeps its faces and their ids."""

from dataclasses import replace

from facegraph.errors import GalleryError
from facegraph.gallery.describing import Reading
from facegraph.gallery.search.copies import look_identical
from facegraph.gallery.storage import faces as face_rows
from facegraph.gallery.storage import photos
from facegraph.gallery.storage.faces import StoredFace
from facegraph.gallery.storage.records import Record, paired, unpack_crop
from facegraph.gallery.storage.store import Store


def store_reading(store: Store, reading: Reading, at_path: int | None) -> int:
    """Inside a transaction. Returns the photo's id. `at_path` is the photo that the same path held before."""
    known = photos.photo_with(store, reading.digest, reading.fingerprint)
    if known is None and at_path is not None and _is_same_picture(store, at_path, reading):
        known = at_path
    photo = photos.save_photo(store, known, reading[:2], reading.size)
    photos.note_searched(store, photo)
    # Of a face that was enrolled under two names, one enters the index.
    stored = sorted(face_rows.faces_in(store, [photo]), key=lambda face: face.indexed) if known else []
    erased = [blank.place for blank in face_rows.blanks_in(store, photo) if blank.person is None] if known else []
    places = [record.place for record in reading.records]
    kept = paired(places, [*erased, *(face.place for face in stored)])
    for number, record in enumerate(reading.records):
        if number not in kept:
            face_rows.insert_face(store, photo, reading.digest or b"", record)
        elif kept[number] >= len(erased):
            face_rows.put_in_index(store, stored[kept[number] - len(erased)].id, record.number)
    return photo


def _is_same_picture(store: Store, photo: int, reading: Reading) -> bool:
    """Whether the file was only saved again: its faces are where they were, and look as they did.

    It serves where the fingerprint cannot: after recompression, and under another detector.
    """
    [before] = photos.stored_photos(store, [photo])
    drawn, erased = face_rows.drawn_faces(store, photo), [blank.place for blank in face_rows.blanks_in(store, photo)]
    if before.size not in (None, reading.size) or not (before.faces or erased):
        return False
    pairs = paired([record.place for record in reading.records], [*(face.place for face in before.faces), *erased])
    witnesses = [
        _is_unchanged(before.faces[face], reading.records[record])
        for record, face in pairs.items()
        if face < len(before.faces)
    ]
    if witnesses:
        return all(witnesses)
    found = {place for place, face in enumerate(before.faces) if face.id not in drawn}
    return len(pairs) == len(reading.records) and found <= set(pairs.values())


def _is_unchanged(stored: StoredFace, record: Record) -> bool:
    try:
        old = stored.face
    except GalleryError:
        return False
    return look_identical(old, replace(unpack_crop(record.crop, record.box), landmarks=old.landmarks))
