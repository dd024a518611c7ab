"""Keeping an archive's faces in step with its files. Faces belong to a picture, so a move or copy costs no decoding."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from facegraph._support.progress import Progress
from facegraph.errors import FaceGraphError, UnreadableImageError
from facegraph.gallery.archive.pictures import store_reading
from facegraph.gallery.archive.presence import Presence, located, same_stamps, stamp_of
from facegraph.gallery.archive.regions import add_missed, name_hash, take_names
from facegraph.gallery.describing import Reading, digest_of, in_groups, read_faces, spread
from facegraph.gallery.storage import photos
from facegraph.gallery.storage.store import Store
from facegraph.gallery.workspace import Workspace
from facegraph.images.metadata import date_taken
from facegraph.images.video import is_film
from facegraph.images.xmp import Region, read_regions
from facegraph.methods import search_method


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UPDATED = "updated"
    MOVED = "moved"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    AWAY = "away"
    FAILED = "failed"


@dataclass(frozen=True)
class IndexedPhoto:
    """What became of one file, and how many `faces` the index now has of it. `photo` is its id.

    It is `updated` if only its metadata or sidecar changed, and `away` if it is not there but was kept.
    """

    file: str
    outcome: Change
    faces: int = 0
    reason: str | None = None
    photo: int | None = None
    notices: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "notices": list(self.notices)}


@dataclass
class _File:
    """A file on its way in. `photo` is the indexed picture that it is known to hold, without decoding it."""

    given: Path
    path: str
    stamp: str
    digest: bytes | None = None
    photo: int | None = None
    is_current: bool = False
    taken: str | None = None
    regions: list[Region] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def index_photos(
    workspace: Workspace,
    roots: Sequence[Path],
    files: Sequence[Path],
    again: bool,
    scheduler: str | None,
    progress: Progress,
) -> Iterator[IndexedPhoto]:
    """Results come once they are on disk, so an interrupted run resumes where it stopped."""
    store, method = workspace.store, search_method()
    # A missing path or an unreadable folder is among the files, for its error's sake.
    presence = Presence(store, roots, map(located, filter(os.path.isfile, files)))
    looked = (_look(store, file, again) for file in files)
    jobs = ((file, None if file.photo else file.given) for file in looked)
    results = spread(partial(read_faces, method.key, True), jobs, len(files), scheduler)
    for group in in_groups(progress(results, "Indexing", len(files))):
        if all(file.is_current for file, _ in group):
            yield from (_report(store, file, Change.UNCHANGED) for file, _ in group)
            continue
        records = (record for _, reading in group if isinstance(reading, Reading) for record in reading.records)
        workspace.use(method, next((record.description for record in records), None))
        with store.writing():
            written = [_write(store, presence, file, reading) for file, reading in group]
        for (file, _), result in zip(group, written, strict=True):
            yield _with_missed_faces(workspace, file, result) if file.regions and result.photo else result
    # Faces outlive their file until here, in case it turned up under another name.
    with store.writing():
        absent = list(presence.settle_absent())
        photos.take_out_of_index(store, photos.photos_without_files(store), keep_decided=True)
    yield from (IndexedPhoto(path, Change.AWAY if kept else Change.REMOVED) for path, kept in absent)


def _look(store: Store, given: Path, again: bool) -> _File:
    file = _File(given, located(given), stamp_of(given))
    row = photos.file_at(store, file.path) if file.stamp else None
    if row and not again and not row.away and same_stamps(row.stamp, file.stamp):
        return replace(file, photo=row.photo, is_current=True)
    if (digest := digest_of(given)) is None:
        return file
    known = photos.photo_with(store, digest)
    file.digest, file.photo = digest, known if photos.is_searched(store, known) and not again else None
    file.taken = date.isoformat() if (date := date_taken(given)) else None
    try:
        for region in () if is_film(given) else read_regions(given):
            name_hash(region.name)
            file.regions.append(region)
    except UnreadableImageError:
        pass  # decoding it will say why
    except FaceGraphError as error:
        file.notices.append(f"its names were not all read. {error}")
    return file


def _write(
    store: Store, presence: Presence, file: _File, reading: Reading | UnreadableImageError | None
) -> IndexedPhoto:
    if file.is_current:
        return _report(store, file, Change.UNCHANGED)
    before = photos.file_at(store, file.path)
    if isinstance(reading, UnreadableImageError):
        if before is not None and photos.photo_with(store, file.digest) != before.photo:
            presence.let_go(before, is_deleted=file.digest is not None)  # it has other content, or cannot be reached
        return IndexedPhoto(str(file.given), Change.FAILED, reason=str(reading))
    if reading is not None:
        file.digest = reading.digest or file.digest
        file.photo = store_reading(store, reading._replace(digest=file.digest), before and before.photo)
    if file.photo is None or not photos.is_searched(store, file.photo):
        return IndexedPhoto(str(file.given), Change.FAILED, reason=f"{file.given}: changed meanwhile. Index it again.")
    if before is None:
        left = presence.moved_from(file.photo, file.stamp)
        outcome = Change.ADDED if left is None else Change.MOVED
    elif before.photo != file.photo:
        left, outcome = before, Change.REPLACED
    else:
        has_new_sidecar = before.stamp.split()[3:4] not in ([], file.stamp.split()[3:4])
        is_edited = has_new_sidecar or (reading is not None and not same_stamps(before.stamp, file.stamp, 3))
        left, outcome = None, Change.UPDATED if is_edited else Change.UNCHANGED
    if left is not None:
        photos.drop_file(store, left)
    photos.set_date(store, file.photo, file.taken)
    if file.regions:
        file.regions, notices = take_names(store, file.photo, file.regions)
        file.notices += notices
    # Until its last regions are stored too, the file must not pass for done.
    photos.save_file(store, file.path, file.photo, "" if file.regions else file.stamp)
    return _report(store, file, outcome)


def _with_missed_faces(workspace: Workspace, file: _File, result: IndexedPhoto) -> IndexedPhoto:
    assert result.photo is not None
    file.notices += add_missed(workspace, file.given, result.photo, file.digest or b"", file.regions)
    with workspace.store.writing():
        photos.save_file(workspace.store, file.path, result.photo, file.stamp)
    return _report(workspace.store, file, result.outcome)


def _report(store: Store, file: _File, outcome: Change) -> IndexedPhoto:
    notices = tuple(f"{file.given}: {notice}" for notice in file.notices)
    return IndexedPhoto(str(file.given), outcome, photos.count_faces(store, file.photo or 0), None, file.photo, notices)
