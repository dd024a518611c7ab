"""Which indexed files are there, moved, deleted or only away. Nothing that a user decided depends on the answer."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from facegraph.gallery.storage import photos
from facegraph.gallery.storage.photos import FileRow
from facegraph.gallery.storage.store import Store
from facegraph.images.xmp import sidecar_of

_COPIES_CHECKED = 16


def located(file: Path) -> str:
    """Absolute, and the same from any working folder. Links keep their place, so that their removal is noticed."""
    return os.path.abspath(file)  # noqa: PTH100 (Path.absolute keeps "..")


def stamp_of(file: Path) -> str:
    """The file's size and times, its sidecar's, and its inode. Empty if it cannot be reached."""
    try:
        status = file.stat()
    except OSError, ValueError:
        return ""
    try:
        beside = sidecar_of(file).stat()
        sidecar = f"{beside.st_size}:{beside.st_mtime_ns}:{beside.st_ctime_ns}"
    except OSError, ValueError:
        sidecar = "-"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {sidecar} {status.st_ino}"


def same_stamps(one: str, other: str, parts: int = 4) -> bool:
    """The first 3 `parts` speak for the file alone. Never the inode, which some disks change at every mount."""
    return bool(one) and one.split()[:parts] == other.split()[:parts]


class Presence:
    """What one scan has seen. A file counts as deleted only where the scan found other photos in its folder."""

    def __init__(self, store: Store, roots: Sequence[Path], seen: Iterable[str]) -> None:
        self._store, self._roots, self._seen = store, [located(root) for root in roots], set(seen)
        self._live: set[str] = set()
        for folder in map(os.path.dirname, self._seen):
            while folder not in self._live:
                self._live.add(folder)
                folder = os.path.dirname(folder)  # noqa: PTH120 (Path is slow for a million files)

    def moved_from(self, photo: int, stamp: str) -> FileRow | None:
        """The photo's file that a new one with this stamp was before. A backup of an unplugged disk is no move."""
        for file in photos.files_of(self._store, photo, _COPIES_CHECKED):
            old, new = file.stamp.split(), stamp.split()
            is_that_file = old[:2] == new[:2] and (old[2:3] == new[2:3] or old[4:] == new[4:])
            if _is_gone(file.path) and (is_that_file or self._is_deleted(file.path)):
                return file
        return None

    def settle_absent(self) -> Iterator[tuple[str, bool]]:
        """Inside a transaction. Gives each file under the roots that is not there, and whether it was kept as away."""
        under = {file.path: file for root in self._roots for file in photos.files_under(self._store, root)}
        for path, file in under.items():
            if path not in self._seen and not os.path.isfile(path):  # noqa: PTH113 (never raises)
                yield path, self.let_go(file, self._is_deleted(path))

    def let_go(self, file: FileRow, is_deleted: bool) -> bool:
        """Drop a deleted file, unless it is the last of a photo with names or corrections. Returns whether it stays."""
        is_needed = len(photos.files_of(self._store, file.photo, 2)) == 1 and photos.has_decisions(
            self._store, file.photo
        )
        if is_deleted and not is_needed:
            photos.drop_file(self._store, file)
            return False
        photos.note_away(self._store, file.path)
        return True

    def _is_deleted(self, path: str) -> bool:
        is_scanned = any(path.startswith(root.rstrip(os.sep) + os.sep) for root in self._roots)
        return is_scanned and os.path.dirname(path) in self._live and _is_gone(path)  # noqa: PTH120


def prune(store: Store, folders: Sequence[Path], dry_run: bool) -> list[str]:
    """Drop the files that are away and still not there, and the photos that have no other file."""
    rows = [file for folder in folders for file in photos.files_under(store, located(folder))]
    away = {file.path: file for file in (rows if folders else photos.away_files(store)) if file.away}
    files = [file for path, file in away.items() if not os.path.isfile(path)]  # noqa: PTH113
    if files and not dry_run:
        with store.writing():
            for file in files:
                photos.drop_file(store, file)
            emptied = [photo for photo in {file.photo for file in files} if not photos.files_of(store, photo, 1)]
            photos.take_out_of_index(store, emptied, keep_decided=False)
    return [file.path for file in files]


def _is_gone(path: str) -> bool:
    """A file that merely cannot be reached is not gone, and neither is a link whose target is."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
