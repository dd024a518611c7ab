"""Which files of a folder tree are photos, and an account of those that are passed over."""

import fnmatch
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from facegraph._support.databases import is_open_database
from facegraph._support.files import PathLike
from facegraph.errors import InvalidInputError
from facegraph.images.formats import EXTRAS, HEAD_BYTES, Format, format_by_name, format_of
from facegraph.images.writing import OWN_MARK

# Bins, snapshots and thumbnail stores of Windows, macOS, Synology, QNAP, NetApp and Netatalk.
_SYSTEM_FOLDERS = frozenset(
    {"$recycle.bin", "recycler", "system volume information", "__macosx", "lost+found", "network trash folder"}
    | {"@eadir", "#recycle", "#snapshot", "@sharesnap", "@recycle", "@recently-snapshot", "@__thumb", "~snapshot"}
)
_SIDE_FILES = (".xmp", ".aae", ".thm", ".lrv", "thumbs.db", "desktop.ini", ".ds_store", "-wal", "-shm", "-journal")
_CAMERA_STILLS = (Format.JPEG, Format.HEIF)
_CLIP_SUFFIXES, _CLIP_BYTES = (".mov", ".mp4", ".mp"), 16 * 2**20  # a larger one is a film, and the still its poster
_SUFFIXES_SHOWN = 5
_OTHER = "other file"


class Scan:
    """The named files, and the photos anywhere under the named folders, in natural order. Iterate for their paths.

    `exclude` holds shell patterns, each matched in any case against a name or the end of a path. `films` takes films
    too. A folder that links lead to twice is read once. A named file or an unreadable folder is yielded whatever it
    is, so that reading it reports why. Afterwards `passed_over` counts the rest by kind, and `notices` says it.
    """

    def __init__(self, paths: Iterable[PathLike], exclude: Iterable[str] | None = (), films: bool = False) -> None:
        self._paths = [Path(path) for path in paths]
        patterns = [exclude] if isinstance(exclude, str) else exclude or ()
        self._patterns = [Path(pattern).as_posix().casefold() for pattern in patterns]
        self._films = films
        self._missing = {kind for kind, extra in EXTRAS.items() if not extra.is_installed}
        self._other_suffixes: Counter[str] = Counter()
        self.passed_over: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Path]:
        self.passed_over.clear()
        self._other_suffixes.clear()
        visited: set[str] = set()
        for root in self._paths:
            is_folder = os.path.isdir(root)  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            if not is_folder and self._is_excluded(root, root.parent):
                self.passed_over["excluded file"] += 1
                continue
            stack = [(root, is_folder)]
            while stack:
                current, is_folder = stack.pop()
                if not is_folder:
                    yield current
                elif (real := os.path.realpath(current)) not in visited:
                    visited.add(real)
                    try:
                        stack += reversed(self._entries(current, root))
                    except OSError:
                        yield current

    def notices(self) -> list[str]:
        """What was passed over, as lines for a user. Empty if nothing was."""
        remarks = {
            "camera raw twin": "the JPEG or HEIC beside each is used",
            "motion photo clip": "the still is used",
            "own picture": "drawn by facegraph",
            "film": "only photos are taken here",
            _OTHER: ", ".join(suffix for suffix, _ in self._other_suffixes.most_common(_SUFFIXES_SHOWN)),
        }
        for kind in self._missing - (set() if self._films else {Format.FILM}):
            remarks[EXTRAS[kind].noun] = f"install the '{EXTRAS[kind].name}' extra to read them"
        parts = [
            f"{count:,} {kind}{'s' * (count > 1)}" + (f" ({remarks[kind]})" if remarks.get(kind) else "")
            for kind, count in self.passed_over.most_common()
        ]
        return [f"Passed over: {'; '.join(parts)}."] if parts else []

    def _entries(self, folder: Path, root: Path) -> list[tuple[Path, bool]]:
        with os.scandir(folder) as listing:
            # Real folders come before links to them, so that photos are known by their own paths.
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), natural_key(entry.name), entry.name))
        visible = []
        for entry in entries:
            path = folder / entry.name
            is_folder = os.path.isdir(path)  # noqa: PTH112
            if not is_folder and (entry.name.lower().endswith(_SIDE_FILES) or entry.name.startswith("._")):
                continue
            if reason := self._reason_by_name(path, root):
                self.passed_over[f"{reason} {'folder' if is_folder else 'file'}"] += 1
            else:
                visible.append((path, is_folder))
        stills = {path.stem.casefold() for path, _ in visible if format_by_name(path.name) in _CAMERA_STILLS}
        return [(path, is_folder) for path, is_folder in visible if is_folder or self._takes(path, stills)]

    def _reason_by_name(self, path: Path, root: Path) -> str | None:
        if path.name.casefold() in _SYSTEM_FOLDERS:
            return "bin, snapshot or system"
        if path.name.startswith("."):
            return "hidden"
        return "excluded" if self._is_excluded(path, root) else None

    def _is_excluded(self, path: Path, root: Path) -> bool:
        if not self._patterns:
            return False
        below = "/" + path.relative_to(root).as_posix().casefold()
        whole = [spelling.as_posix().casefold() for spelling in (path, path.absolute())]
        return any(
            below.endswith(f"/{pattern}")  # brackets in a name need no escaping
            or fnmatch.fnmatchcase(below, f"*/{pattern}")
            or ("/" in pattern and any(fnmatch.fnmatchcase(spelling, pattern) for spelling in whole))
            for pattern in self._patterns
        )

    def _takes(self, path: Path, stills: set[str]) -> bool:
        if is_open_database(path):
            return False
        try:
            reason = self._reason_by_kind(path, stills)
        except OSError:  # reading it will name the fault
            return True
        if reason:
            self.passed_over[reason] += 1
        if reason == _OTHER and path.suffix:
            self._other_suffixes[path.suffix.lower()] += 1
        return not reason

    def _reason_by_kind(self, path: Path, stills: set[str]) -> str | None:
        if not os.path.isfile(path):  # noqa: PTH113
            return "broken link" if path.is_symlink() else _OTHER
        kind = format_by_name(path.name)
        if kind in (None, Format.JPEG, Format.PNG):
            with path.open("rb", buffering=0) as file:
                head = file.read(HEAD_BYTES)
            if kind and OWN_MARK in head:
                return "own picture"
            kind = kind or format_of(head, path.name)
        if kind is None:
            return _OTHER
        has_still = path.stem.casefold() in stills or path.name.casefold() in stills
        if kind is Format.RAW and has_still:
            return "camera raw twin"
        if has_still and path.suffix.lower() in _CLIP_SUFFIXES and path.stat().st_size <= _CLIP_BYTES:
            return "motion photo clip"
        return EXTRAS[kind].noun if kind in self._missing or (kind is Format.FILM and not self._films) else None


def photo_files(paths: Iterable[PathLike]) -> Iterator[Path]:
    """A `Scan` for photos, without its account."""
    return iter(Scan(paths))


def people_in(folder: PathLike) -> dict[str, list[Path]]:
    """A data set laid out as folder/person/photo: each person's photos, in natural order."""
    if not os.path.isdir(folder):  # noqa: PTH112
        raise InvalidInputError(f"{folder}: cannot be read as a folder. Check the path.")
    people: dict[str, list[Path]] = {}
    for photo in photo_files([folder]):
        if len(parts := photo.relative_to(folder).parts) > 1:
            people.setdefault(parts[0], []).append(photo)
    if not people:
        raise InvalidInputError(f"{folder}: holds no people. Give each person a folder of photos inside it.")
    return people


def natural_key(name: str) -> list[str | int]:
    """Sorts 2.jpg before 10.jpg."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
