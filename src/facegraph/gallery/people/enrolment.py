"""Adding photos of known people: which face is meant, and whether the person has it already."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from facegraph.errors import FaceGraphError, InvalidInputError, SeveralFacesError, UnreadableImageError
from facegraph.faces.choice import no_face
from facegraph.faces.face import Face
from facegraph.gallery.describing import Reading, digest_of, in_groups, read_faces, spread
from facegraph.gallery.people.checks import doubts, pick_face
from facegraph.gallery.people.labels import settle
from facegraph.gallery.people.names import Who, display_name, ensure_person, name_key, person_id
from facegraph.gallery.search.copies import look_identical
from facegraph.gallery.search.matches import judge_for
from facegraph.gallery.storage import decisions, photos
from facegraph.gallery.storage import faces as face_rows
from facegraph.gallery.storage.faces import StoredFace
from facegraph.gallery.storage.people import rejected_people
from facegraph.gallery.storage.records import Record, paired, unpack_crop
from facegraph.gallery.workspace import Workspace
from facegraph.images import ImageSource, name_of

PICK_A_FACE = "Pick one with --face N (face=N in Python), as `detect` numbers them."


class Outcome(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"
    FAILED = "failed"


class Entry(NamedTuple):
    """A photo to enrol. `face` picks one of several, counted from 1, largest first."""

    name: str
    file: Path
    face: int | None = None


@dataclass(frozen=True)
class Enrolment:
    """What became of one photo. `id` is its face's in the gallery. A skipped or failed one has a `reason`."""

    name: str
    file: str
    outcome: Outcome
    id: int | None = None
    reason: str | None = None
    notices: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "notices": list(self.notices)}


@dataclass(eq=False)
class _Photo:
    """A photo on its way in. A `pinned` face was chosen by the user, and may join another face of the same photo.

    Only a photo that the user `insists` on overrules an earlier correction.
    """

    who: Who
    label: str
    path: str | None
    pinned: bool
    insists: bool
    moves: bool = False
    digests: tuple[bytes | None, ...] = ()
    reading: Reading | None = None
    record: Record | None = None
    error: FaceGraphError | None = None
    notices: list[str] = field(default_factory=list)


class Enroller:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store, self._judge = workspace, workspace.store, judge_for()
        self._work = partial(read_faces, self._judge.search.key, False)

    def one(self, who: Who, source: ImageSource | Face, number: int | None, move: bool) -> Enrolment:
        person_id(self._store, who)
        if isinstance(source, Face):
            photo = _Photo(who, source.file, None, pinned=True, insists=True, moves=move)
        else:
            path = _real_path(source) if isinstance(source, str | os.PathLike) else None
            photo = _Photo(who, name_of(source), path, pinned=number is not None, insists=True, moves=move)
        self._choose(photo, self._work(source), number)
        if photo.error is not None and self._existing(photo) is None:
            raise photo.error
        return self._commit([photo])[0]

    def many(self, entries: Sequence[Entry], scheduler: str | None) -> Iterator[Enrolment]:
        """Results come once they are on disk. Photos of several faces wait for the ones that can resolve them."""
        insists = len(entries) == 1
        for turn in range(3):
            later: list[Entry] = []
            for group in in_groups(self._read(entries, scheduler, turn, insists, later)):
                results = self._commit([photo for _, photo in group])
                for (entry, photo), result in zip(group, results, strict=True):
                    if result.id is None and photo.error is None and turn < 2:
                        later.append(entry)  # its content was known, until a file of this batch replaced it
                    else:
                        yield result
            if not (entries := later):
                return

    def _read(
        self, entries: Sequence[Entry], scheduler: str | None, turn: int, insists: bool, later: list[Entry]
    ) -> Iterator[tuple[Entry, _Photo]]:
        counts = Counter(name_key(entry.name) for entry in entries)

        def is_alone(entry: Entry) -> bool:
            return turn == 0 and counts[name_key(entry.name)] == 1

        def job(entry: Entry) -> tuple[tuple[Entry, _Photo], Path | None]:
            photo = _Photo(entry.name, str(entry.file), _real_path(entry.file), entry.face is not None, insists)
            photo.digests = (digest_of(entry.file),) if turn == 0 and not photo.pinned else ()
            return (entry, photo), None if self._existing(photo) else entry.file

        for (entry, photo), reading in spread(self._work, map(job, entries), len(entries), scheduler):
            if self._choose(photo, reading, entry.face) or turn == 2 or is_alone(entry):
                yield entry, photo
            elif turn == 1 and photo.record is not None:
                yield entry, photo  # a dominant face, which may in turn resolve the photos that have none
            else:
                later.append(entry)

    def _choose(self, photo: _Photo, reading: Reading | UnreadableImageError | None, number: int | None) -> bool:
        """Give the photo its face or its error. Returns False if more photos of the person might change that."""
        if not isinstance(reading, Reading):
            photo.error = reading
            return True
        photo.reading, photo.digests, records, settled = reading, reading[:2], reading.records, True
        if not records:
            photo.error = no_face(photo.label)
        elif number is not None and not 1 <= number <= len(records):
            photo.error = InvalidInputError(f"{photo.label}: has no face {number}. It shows {len(records)}.")
        elif number is not None or len(records) == 1:
            photo.record = records[(number or 1) - 1]
        else:
            person = person_id(self._store, photo.who)
            photo.record, reason, settled = pick_face(self._workspace, self._judge, person, records)
            if photo.record is None:
                photo.error = SeveralFacesError(f"{photo.label}: {reason} {PICK_A_FACE}")
            else:
                photo.notices.append(f"{photo.label}: {reason}")
        return settled

    def _stored(self, photo: _Photo) -> list[StoredFace]:
        known = photos.photo_with(self._store, *photo.digests)
        return [] if known is None else face_rows.faces_in(self._store, [known])

    def _existing(self, photo: _Photo) -> StoredFace | None:
        """The face that this person has of this picture already."""
        stored = self._stored(photo)
        if photo.pinned:
            stored = _lying_on(photo.record, stored) if photo.record else []
        return next((face for face in stored if face.person and face.person == person_id(self._store, photo.who)), None)

    def _commit(self, batch: list[_Photo]) -> list[Enrolment]:
        sample = next((photo.record.description for photo in batch if photo.record), None)
        self._workspace.use(self._judge.search, sample)
        with self._store.writing():
            written = [self._write(photo) for photo in batch]
            added = {face for outcome, face in written if face and outcome != Outcome.UNCHANGED}
            settle(self._store, list(added))
            names = [display_name(self._store, photo.who) for photo in batch]
        results = []
        for photo, name, (outcome, face) in zip(batch, names, written, strict=True):
            if outcome == Outcome.UNCHANGED or face is None:
                photo.notices.clear()
            else:
                photo.notices += [f"{photo.label}: {one}" for one in doubts(self._workspace, self._judge, face, added)]
                added.discard(face)
            reason = str(photo.error) if face is None else None
            results.append(Enrolment(name, photo.label, outcome, face, reason, tuple(photo.notices)))
        return results

    def _write(self, photo: _Photo) -> tuple[Outcome, int | None]:
        store = self._store
        if (existing := self._existing(photo)) is not None:
            photos.save_photo(store, existing.photo, photo.digests, None)
            old = face_rows.source_of(store, existing.id)
            if photo.path not in (None, old) and photos.photo_with(store, digest_of(old)) != existing.photo:
                face_rows.set_source(store, existing.id, photo.path or "")
            return Outcome.UNCHANGED, existing.id
        if photo.record is None or photo.reading is None:
            is_broken = isinstance(photo.error, UnreadableImageError | InvalidInputError)
            return Outcome.FAILED if is_broken else Outcome.SKIPPED, None
        twins = _lying_on(photo.record, self._stored(photo))
        if not photo.insists and self._was_corrected(photo, photo.record, twins):
            name = display_name(store, photo.who)
            photo.error = FaceGraphError(
                f'{photo.label}: was taken away from "{name}". Enrol it alone to overrule that.'
            )
            return Outcome.SKIPPED, None
        person = ensure_person(store, photo.who)
        # Enrolling never takes a face from somebody else unasked, so one face may be enrolled under two names.
        free = [face.id for face in twins if face.person is None or photo.moves]
        face = free[0] if free else self._insert(photo, photo.reading, photo.record, is_new=not twins)
        edited = self._edited_into(photo, photo.record, person)
        decisions.confirm(store, face_rows.with_copies(store, [face]), person)
        face_rows.delete_faces(store, edited)
        return Outcome.REPLACED if edited else Outcome.ADDED, face

    def _insert(self, photo: _Photo, reading: Reading, record: Record, is_new: bool) -> int:
        store = self._store
        saved = photos.save_photo(store, photos.photo_with(store, *photo.digests), photo.digests, reading.size)
        face = face_rows.insert_face(store, saved, reading.digest or b"", record, photo.path or photo.label)
        face_rows.set_unscreened(store, [face], reading.size is None or len(reading.records) > 1)
        if is_new and photos.is_searched(store, saved):
            face_rows.put_in_index(store, face, record.number)
        return face

    def _was_corrected(self, photo: _Photo, record: Record, twins: list[StoredFace]) -> bool:
        store, person = self._store, person_id(self._store, photo.who)
        blanks = face_rows.blanks_in(store, photos.photo_with(store, *photo.digests) or 0)
        was_removed = person and any(blank.person == person and blank.place.coincides(record.place) for blank in blanks)
        return bool(was_removed) or any(person in rejected_people(store, face.id) for face in twins)

    def _edited_into(self, photo: _Photo, record: Record, person: int) -> list[int]:
        """The person's faces from the same path, of which this one is a retouched or resized copy."""
        earlier = face_rows.enrolled_from(self._store, person, photo.path) if photo.path else []
        faces = face_rows.stored_faces(self._store, earlier)
        return [face.id for face in faces if look_identical(face.face, unpack_crop(record.crop, record.box))]


def _lying_on(record: Record, faces: list[StoredFace]) -> list[StoredFace]:
    """The stored face at the record's place. There are several if it was enrolled under several names."""
    best = paired([record.place], [face.place for face in faces]).get(0)
    return [] if best is None else [face for face in faces if face.place == faces[best].place]


def _real_path(file: str | os.PathLike[str]) -> str | None:
    """Pipes and the like have no lasting path."""
    return os.path.realpath(file) if os.path.isfile(file) else None  # noqa: PTH113 (never raises)
