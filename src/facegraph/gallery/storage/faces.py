"""Writing faces, and reading them back."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from facegraph.errors import GalleryError, ModelError, UnreadableImageError
from facegraph.faces.face import Box, Face
from facegraph.gallery.storage.records import Crop, Description, Place, Record, Views, unpack_crop, unpack_views
from facegraph.gallery.storage.store import NotInGalleryError, Store, as_json

OTHER_MODEL = "The model has changed since this job began, or a worker has another. Use one everywhere and run again."
_PLACE = "page, x, y, width, height, time, until"


@dataclass(frozen=True)
class StoredFace:
    """A face in a gallery. Its `id` is never used again for another.

    `name` is its confirmed name, and `person` that person's id. An unnamed face may be `suggested` as somebody, with
    an estimate of the `rate` of strangers who look as much like them. `mark` is "ignored", "no face" or None.
    It is face `number` of the photo with the id `photo`, counted from 1, largest first. `taken` is the photo's date,
    in ISO form. In a film, it shows from `time` to `end`, in seconds. `original` is the face that it is a copy of.
    """

    id: int
    name: str | None
    file: str
    number: int
    page: int
    box: Box
    time: float | None
    end: float | None
    photo: int
    taken: str | None
    person: int | None
    suggested: str | None
    suggested_person: int | None
    rate: float | None
    mark: str | None
    group: int | None
    original: int | None
    indexed: bool
    digest: bytes = field(repr=False)
    store: Store = field(repr=False, compare=False)

    @property
    def place(self) -> Place:
        return Place(self.page, self.box, self.time, self.end)

    @cached_property
    def crop(self) -> Crop:
        """The stored picture, with a wide margin: `crop.jpeg` is ready to show."""
        rows = self.store.rows("SELECT geometry, jpeg FROM crops WHERE face = ?", self.id)
        if not rows:
            raise NotInGalleryError(f"{self.store.name}: face {self.id} has been removed. Search again.")
        return Crop(*rows[0])

    @property
    def face(self) -> Face:
        """The Face, made from the stored crop. The original photo is not read."""
        try:
            return unpack_crop(self.crop, self.box, self.file, self.page, self.digest.hex())
        except (UnreadableImageError, ValueError, TypeError) as error:
            raise damaged_crop(self.store, self.id) from error

    def is_anothers(self, person: int, rate: float) -> bool:
        """Whether it is confirmed as somebody else, or is more like them than like `person`, for whom it has `rate`."""
        if self.person is not None:
            return self.person != person
        return self.suggested_person not in (None, person) and (self.rate or 0) < rate

    def to_dict(self) -> dict[str, Any]:
        place = {"file": self.file, "face": self.number, "page": self.page, "box": list(self.box)}
        span = {} if self.time is None else {"time": self.time, "end": self.end}
        ties = ("photo", "taken", "person", "suggested", "suggested_person", "rate", "mark", "group")
        return {"id": self.id, "name": self.name, **place, **span, **{name: getattr(self, name) for name in ties}}


class Blank(NamedTuple):
    """Where a face was erased. With a `person`, it was only taken away from them."""

    place: Place
    person: int | None


def damaged_crop(store: Store, face: int) -> GalleryError:
    return GalleryError(f"{store.name}: the crop of face {face} is damaged. Remove it with `facegraph remove`.")


def stored_faces(store: Store, ids: Iterable[int]) -> list[StoredFace]:
    """The faces of these ids, in this order, without those that are gone."""
    rows = store.rows(
        """SELECT faces.id, named.name,
               coalesce((SELECT path FROM files WHERE photo = faces.photo AND in_index ORDER BY away, path),
                   source, ''),
               number, page, x, y, faces.width, faces.height, time, until, photo, taken, person, likely.name, suggested,
               rate, mark, cluster, original, in_index, digest
           FROM json_each(?) AS wanted CROSS JOIN faces ON faces.id = wanted.value
           LEFT JOIN photos ON photos.id = photo
           LEFT JOIN people AS named ON named.id = person LEFT JOIN people AS likely ON likely.id = suggested""",
        as_json(ids),
    )
    return [_stored(store, *row) for row in rows]


def known_faces(store: Store, ids: Iterable[int]) -> list[StoredFace]:
    """`stored_faces`, each once, where one that is missing is an error."""
    wanted = list(dict.fromkeys(ids))
    found = stored_faces(store, [face for face in wanted if is_id(face)])
    if missing := set(wanted) - {face.id for face in found}:
        remedy = "`people --photos`, `find` and `cluster` list the ids."
        raise NotInGalleryError(f"{store.name}: has no face {missing.pop()}. {remedy}")
    return found


def is_id(number: Any) -> bool:
    return hasattr(number, "__index__") and 0 < number < 2**63


def faces_in(store: Store, photos: Iterable[int]) -> list[StoredFace]:
    query = "SELECT faces.id FROM json_each(?) CROSS JOIN faces ON photo = value ORDER BY key, number, faces.id"
    return stored_faces(store, store.column(query, as_json(photos)))


def with_copies(store: Store, faces: Iterable[int]) -> list[int]:
    """The faces, their originals and all copies of those."""
    return store.column(
        """WITH originals AS (SELECT coalesce(original, faces.id) AS id
                              FROM json_each(?) CROSS JOIN faces ON faces.id = value)
           SELECT id FROM originals UNION SELECT id FROM faces WHERE original IN originals""",
        as_json(faces),
    )


def insert_face(store: Store, photo: int, digest: bytes, record: Record, source: str | None = None) -> int:
    """Write a face and return its id. One with a `source` is enrolled from there, and any other is indexed."""
    _check_model(store, record.description)
    page, box, time, end = record.place
    path = None if source is None else os.fsencode(source)
    face: int = store.value(
        f"INSERT INTO faces (photo, number, {_PLACE}, in_index, source, digest) VALUES ({'?, ' * 11}?) RETURNING id",
        *(photo, record.number, page, *box, time, end, source is None, path, digest),
    )
    _, qualities, templates, code, _ = record.description
    store.rows("INSERT INTO crops VALUES (?, ?, ?, ?, ?)", face, qualities, templates, *record.crop)
    store.rows("REPLACE INTO unpacked VALUES (?, ?)", face, code)
    return face


def put_in_index(store: Store, face: int, number: int) -> None:
    store.rows("UPDATE faces SET in_index = 1, unscreened = 0, number = ? WHERE id = ?", number, face)


def note_drawn(store: Store, face: int) -> None:
    store.rows("UPDATE faces SET drawn = 1 WHERE id = ?", face)


def drawn_faces(store: Store, photo: int) -> set[int]:
    return set(store.column("SELECT id FROM faces WHERE photo = ? AND drawn", photo))


def source_of(store: Store, face: int) -> str:
    return os.fsdecode(store.value("SELECT source FROM faces WHERE id = ?", face) or "")


def set_source(store: Store, face: int, source: str) -> None:
    store.rows("UPDATE faces SET source = ? WHERE id = ?", os.fsencode(source), face)


def enrolled_from(store: Store, person: int, source: str) -> list[int]:
    query = "SELECT id FROM faces WHERE person = ? AND source = ? AND NOT in_index"
    return store.column(query, person, os.fsencode(source))


def unscreened_faces(store: Store) -> list[int]:
    """Faces whose crops may show somebody whom the gallery has not stored."""
    return store.column("SELECT id FROM faces WHERE unscreened AND NOT in_index")


def set_unscreened(store: Store, faces: Iterable[int], unscreened: bool) -> None:
    store.run_for_each("UPDATE faces SET unscreened = ? WHERE id = ?", ((unscreened, face) for face in faces))


def replace_crop(store: Store, face: int, jpeg: bytes) -> None:
    store.rows("UPDATE crops SET jpeg = ? WHERE face = ?", jpeg, face)


def delete_faces(store: Store, faces: Sequence[int]) -> None:
    release_copies(store, faces)
    store.rows("DELETE FROM faces WHERE id IN (SELECT value FROM json_each(?))", as_json(faces))


def release_copies(store: Store, leaving: Sequence[int]) -> None:
    """Where an original leaves the index, the first of its copies that stays takes its place."""
    heirs = store.rows(
        """WITH leaving AS (SELECT value FROM json_each(?))
           SELECT min(id), original FROM faces WHERE original IN leaving AND id NOT IN leaving GROUP BY original""",
        as_json(leaving),
    )
    store.run_for_each("UPDATE faces SET original = nullif(?1, id) WHERE original = ?2", heirs)


def leave_blank(store: Store, face: StoredFace, person: int | None = None) -> None:
    values = (face.photo, face.page, *face.box, face.time, face.end, person)
    store.rows("INSERT INTO blanks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)


def blanks_in(store: Store, photo: int) -> list[Blank]:
    rows = store.rows(f"SELECT {_PLACE}, person FROM blanks WHERE photo = ?", photo)
    return [Blank(Place(page, Box(*box), time, end), person) for page, *box, time, end, person in rows]


def stored_views(store: Store, face: int, model: str) -> Views | None:
    """None if the face has no sound templates of that model. That loses nothing: the crop is the record."""
    rows = store.rows(
        """SELECT qualities, templates, template_bytes FROM crops, state
           WHERE face = ? AND model = ? AND face <= coalesce(described_to, face)""",
        *(face, model),
    )
    try:
        [(qualities, templates, template_bytes)] = rows
        views = unpack_views(qualities, templates)
    except ValueError, TypeError:
        return None
    return views if len(templates) == len(views.templates) * template_bytes else None


def begin_describing(store: Store, sample: Description) -> None:
    """Void all that another model has worked out. Crops and users' decisions stay."""
    values = (sample.model, len(sample.code), len(sample.templates) // len(sample.views().templates))
    store.rows("UPDATE state SET model = ?, code_bytes = ?, template_bytes = ?", *values)
    store.rows("UPDATE state SET lighting_values = ?, described_to = 0", sample.lighting_values)
    store.rows("DELETE FROM codes")
    store.rows("UPDATE people SET stale = stale + 1")


def faces_after(store: Store, face: int) -> list[int]:
    return store.column("SELECT id FROM faces WHERE id > ? ORDER BY id", face)


def save_descriptions(store: Store, descriptions: dict[int, Description]) -> None:
    for face, description in descriptions.items():
        _check_model(store, description)
        store.rows("UPDATE crops SET qualities = ?, templates = ? WHERE face = ?", *description[1:3], face)
        store.rows("REPLACE INTO unpacked VALUES (?, ?)", face, description.code)
    store.rows("UPDATE state SET described_to = max(described_to, ?)", max(descriptions, default=0))


def end_describing(store: Store, model: str) -> None:
    store.rows("UPDATE state SET described_to = NULL WHERE model = ?", model)


def _check_model(store: Store, description: Description) -> None:
    if store.value("SELECT model FROM state") != description.model:
        raise ModelError(OTHER_MODEL)


def _stored(store: Store, face: int, name: str | None, path: bytes, number: int, page: int, *rest: Any) -> StoredFace:
    *ties, indexed, digest = rest[4:]
    values: list[Any] = [
        face,
        name,
        os.fsdecode(path),
        number,
        page,
        Box(*rest[:4]),
        *ties,
        bool(indexed),
        digest,
        store,
    ]
    return StoredFace(*values)
