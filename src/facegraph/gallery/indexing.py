"""Keeping an archive's faces in step with its files. Faces belong to content, so a move or copy costs no decoding."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from facegraph._support.progress import Progress
from facegraph.errors import UnreadableImageError
from facegraph.gallery.batches import digest_of, files_in, in_groups, records_in, spread
from facegraph.gallery.records import Record, files_with, insert
from facegraph.gallery.store import Store
from facegraph.methods.fused import load_fused

_COPIES_CHECKED = 16


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    MOVED = "moved"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    FAILED = "failed"


@dataclass(frozen=True)
class IndexedPhoto:
    """What became of one file, and how many `faces` the index now has of it."""

    file: str
    outcome: Change
    faces: int = 0
    reason: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class _File(NamedTuple):
    """`stamp` changes whenever the content may have. `known` says that the index has this content."""

    label: str
    path: bytes
    stamp: str
    digest: bytes | None
    known: bool


def index_photos(
    store: Store, roots: Sequence[Path], scheduler: str | None, progress: Progress
) -> Iterator[IndexedPhoto]:
    """Results come once they are on disk, so an interrupted run resumes where it stopped."""
    files = files_in(roots)
    looked = (_look(store, file) for file in files)
    jobs = ((seen, None if seen.known else file) for seen, file in zip(looked, files, strict=True))
    results = spread(partial(records_in, load_fused().key), jobs, len(files), scheduler)
    for group in in_groups(progress(results, "Indexing", len(files))):
        with store.writing():
            written = [_write(store, file, records) for file, records in group]
        yield from written
    # Faces outlive their file until here, in case it turned up under another name.
    gone = [path for root in roots if os.path.isdir(root) for path in _paths_under(store, root) if _is_gone(path)]  # noqa: PTH112
    with store.writing():
        for path in gone:
            store.rows("DELETE FROM files WHERE path = ?", path)
        store.rows("DELETE FROM faces WHERE person IS NULL AND digest IN (SELECT digest FROM orphans)")
        store.rows("DELETE FROM orphans")
    yield from (IndexedPhoto(os.fsdecode(path), Change.REMOVED) for path in gone)


def _look(store: Store, file: Path) -> _File:
    path = os.fsencode(_located(file))
    try:
        status = file.stat()
    except OSError:
        return _File(str(file), path, "", None, False)
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    digest = store.value("SELECT digest FROM files WHERE path = ? AND stamp = ?", path, stamp) or digest_of(file)
    return _File(str(file), path, stamp, digest, _has_content(store, digest))


def _write(store: Store, file: _File, records: list[Record] | UnreadableImageError) -> IndexedPhoto:
    before = store.rows("SELECT digest, stamp FROM files WHERE path = ?", file.path)
    if isinstance(records, UnreadableImageError):
        if file.digest is not None:  # it could be read, so it no longer is the photo that was indexed
            store.rows("DELETE FROM files WHERE path = ?", file.path)
        return IndexedPhoto(file.label, Change.FAILED, reason=str(records))
    digest = records[0].digest if records else file.digest
    if digest is None or (file.known and not _has_content(store, digest)):
        return IndexedPhoto(file.label, Change.FAILED, reason=f"{file.label}: changed meanwhile. Index it again.")
    if not _has_content(store, digest):
        for record in records:
            insert(store, record)
    outcome = Change.ADDED if not before else Change.UNCHANGED if before[0][0] == digest else Change.REPLACED
    if before != [(digest, file.stamp)]:
        left = next(filter(_is_gone, map(os.fsencode, files_with(store, digest, _COPIES_CHECKED))), None)
        store.rows("DELETE FROM files WHERE path = ?", file.path)
        store.rows("INSERT INTO files VALUES (?, ?, ?)", file.path, digest, file.stamp)
        store.rows("DELETE FROM orphans WHERE digest = ?", digest)
        if not before and left is not None:
            store.rows("DELETE FROM files WHERE path = ?", left)
            outcome = Change.MOVED
    faces = store.value("SELECT count(*) FROM faces WHERE digest = ? AND person IS NULL", digest)
    return IndexedPhoto(file.label, outcome, faces)


def _has_content(store: Store, digest: bytes | None) -> bool:
    query = "SELECT 1 FROM files WHERE digest = ? UNION ALL SELECT 1 FROM orphans WHERE digest = ? LIMIT 1"
    return bool(store.value(query, digest, digest))


def _located(file: Path) -> str:
    """Absolute, and the same from any working folder. Links keep their place, so that their removal is noticed."""
    return os.path.abspath(file)  # noqa: PTH100 (Path.absolute keeps "..")


def _paths_under(store: Store, folder: Path) -> list[bytes]:
    start = os.fsencode(_located(folder).rstrip(os.sep) + os.sep)
    end = start[:-1] + bytes([start[-1] + 1])
    return [path for (path,) in store.rows("SELECT path FROM files WHERE path >= ? AND path < ?", start, end)]


def _is_gone(path: bytes) -> bool:
    """A file that merely cannot be reached is not gone."""
    try:
        Path(os.fsdecode(path)).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
