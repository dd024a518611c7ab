"""Photos and their files. A photo is one picture, whatever its paths and its metadata."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from facegraph.gallery.storage.faces import StoredFace, delete_faces, faces_in, release_copies
from facegraph.gallery.storage.store import Store, as_json

_DECIDED = "(person IS NOT NULL OR mark IS NOT NULL OR drawn OR faces.id IN (SELECT face FROM rejections))"


@dataclass(frozen=True)
class StoredPhoto:
    """A photo or film with its `faces`.

    `files` are its indexed copies, and `file` is the first of them, or where an enrolled photo came from. It is `away`
    if no copy was there at the last `index`. `taken` is its date in ISO form, and `size` its upright width and height.
    """

    id: int
    file: str
    files: list[str]
    away: bool
    indexed: bool
    taken: str | None
    size: tuple[int, int] | None
    faces: list[StoredFace]

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "faces": [face.to_dict() for face in self.faces]}


class FileRow(NamedTuple):
    """`stamp` changes whenever the file or its sidecar may have."""

    path: str
    photo: int
    stamp: str
    away: bool


def photo_with(store: Store, *digests: bytes | None) -> int | None:
    """The photo that the first known one of these digests belongs to."""
    found = (store.value("SELECT photo FROM contents WHERE digest = ?", digest) for digest in digests if digest)
    return next(filter(None, found), None)


def save_photo(store: Store, photo: int | None, digests: Iterable[bytes | None], size: Sequence[int] | None) -> int:
    """Note more contents of a photo, or of a new one."""
    saved: int = photo or store.value("INSERT INTO photos DEFAULT VALUES RETURNING id")
    store.run_for_each("INSERT OR IGNORE INTO contents VALUES (?, ?)", ((each, saved) for each in digests if each))
    if size is not None:
        store.rows("UPDATE photos SET width = ?, height = ? WHERE id = ?", *size, saved)
    return saved


def is_searched(store: Store, photo: int | None) -> bool:
    return bool(store.value("SELECT searched FROM photos WHERE id = ?", photo))


def note_searched(store: Store, photo: int) -> None:
    store.rows("UPDATE photos SET searched = 1 WHERE id = ?", photo)


def set_date(store: Store, photo: int, taken: str | None) -> None:
    """A copy that has lost its metadata leaves the date as it is."""
    store.rows("UPDATE photos SET taken = coalesce(?, taken) WHERE id = ?", taken, photo)


def count_faces(store: Store, photo: int) -> int:
    return int(store.value("SELECT count(*) FROM faces WHERE photo = ? AND in_index", photo))


def stored_photos(store: Store, ids: Sequence[int]) -> list[StoredPhoto]:
    faces: dict[int, list[StoredFace]] = {photo: [] for photo in ids}
    for face in faces_in(store, faces):
        if face.indexed or face.name is not None:
            faces[face.photo].append(face)
    query = "SELECT photos.id, taken, width, height FROM json_each(?) CROSS JOIN photos ON photos.id = value"
    photos = []
    for photo, taken, width, height in store.rows(query, as_json(ids)):
        files = files_of(store, photo)
        paths = [file.path for file in files]
        first = [*paths, *(face.file for face in faces[photo]), ""][0]
        away, size = bool(files) and files[0].away, width and (width, height)
        photos.append(StoredPhoto(photo, first, paths, away, bool(files), taken, size, faces[photo]))
    return photos


def file_at(store: Store, path: str) -> FileRow | None:
    return next(iter(_files(store, "path = ?", os.fsencode(path))), None)


def files_of(store: Store, photo: int, limit: int = -1) -> list[FileRow]:
    """Those that are there come first."""
    return _files(store, "photo = ? ORDER BY away, path LIMIT ?", photo, limit)


def listed_files(store: Store, photo: int) -> list[str]:
    """The copies that are there, or else those that are away."""
    files = files_of(store, photo)
    return [file.path for file in files if file.away == files[0].away]


def files_under(store: Store, root: str) -> list[FileRow]:
    """The file at an absolute path, or those in the folder there."""
    start = os.fsencode(root.rstrip(os.sep) + os.sep)
    end = start[:-1] + bytes([start[-1] + 1])
    return _files(store, "path = ? OR (path >= ? AND path < ?)", os.fsencode(root), start, end)


def away_files(store: Store) -> list[FileRow]:
    return _files(store, "away")


def files_with_decisions(store: Store) -> list[FileRow]:
    named = f"in_index AND ({_DECIDED} OR imported IS NOT NULL)"
    return _files(store, f"NOT away AND photo IN (SELECT photo FROM faces WHERE {named}) ORDER BY path")


def save_file(store: Store, path: str, photo: int, stamp: str) -> None:
    store.rows("REPLACE INTO files VALUES (?, ?, ?, 0)", os.fsencode(path), photo, stamp)


def note_away(store: Store, path: str) -> None:
    store.rows("UPDATE files SET away = 1 WHERE path = ?", os.fsencode(path))


def drop_file(store: Store, file: FileRow) -> None:
    """The faces of its photo remember the path, in case this was the last."""
    path = os.fsencode(file.path)
    store.rows("DELETE FROM files WHERE path = ?", path)
    if not files_of(store, file.photo, 1):
        store.rows("UPDATE faces SET source = ? WHERE photo = ? AND in_index", path, file.photo)


def has_decisions(store: Store, photo: int) -> bool:
    return bool(store.value(f"SELECT 1 FROM faces WHERE photo = ? AND in_index AND {_DECIDED} LIMIT 1", photo))


def photos_without_files(store: Store) -> list[int]:
    return store.column("SELECT id FROM photos WHERE searched AND id NOT IN (SELECT photo FROM files)")


def take_out_of_index(store: Store, photos: Sequence[int], keep_decided: bool) -> None:
    """With `keep_decided`, the faces that users have named or corrected stay, as enrolled ones do."""
    within = "photo IN (SELECT value FROM json_each(?))"
    rows = store.rows(f"SELECT id, {_DECIDED} FROM faces WHERE in_index AND {within}", as_json(photos))
    release_copies(store, [face for face, _ in rows])
    delete_faces(store, [face for face, decided in rows if not (decided and keep_decided)])
    unlisted = "in_index = 0, unscreened = 1, original = NULL, cluster = NULL, suggested = NULL, rate = NULL"
    store.rows(f"UPDATE faces SET {unlisted} WHERE in_index AND {within}", as_json(photos))
    store.rows(f"DELETE FROM files WHERE {within}", as_json(photos))
    store.rows("UPDATE photos SET searched = 0 WHERE id IN (SELECT value FROM json_each(?))", as_json(photos))
    drop_unused(store, photos)


def drop_unused(store: Store, photos: Iterable[int]) -> None:
    unused = " AND ".join(
        f"NOT EXISTS (SELECT 1 FROM {table} WHERE photo = ?1)" for table in ("faces", "files", "blanks")
    )
    store.run_for_each(f"DELETE FROM photos WHERE id = ?1 AND {unused}", ((photo,) for photo in photos))


def _files(store: Store, condition: str, *values: object) -> list[FileRow]:
    rows = store.rows(f"SELECT path, photo, stamp, away FROM files WHERE {condition}", *values)
    return [FileRow(os.fsdecode(path), photo, stamp, bool(away)) for path, photo, stamp, away in rows]
