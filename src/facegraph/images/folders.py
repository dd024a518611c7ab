"""Which files of a folder tree are photos."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image

from facegraph._support.files import PathLike
from facegraph.errors import InvalidInputError
from facegraph.images.reading import FORMATS

_PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".heic", ".heif", ".hif", ".avif"}
    | {".tif", ".tiff", ".gif", ".bmp", ".pgm", ".ppm", ".pbm", ".pnm"}
)
# Camera raw files and video thumbnails pass for TIFF or JPEG, but hold only a small preview of a photo.
_COMPANION_SUFFIXES = frozenset({".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".rw2", ".pef", ".srw", ".thm"})
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"})


def photo_files(paths: Iterable[PathLike]) -> Iterator[Path]:
    """The named files, and the photos anywhere under the named folders, in natural order.

    In folders, hidden files and anything that is no photo by name or by content are passed over, and a folder that
    links lead to twice is read once. A named file or an unreadable folder is yielded, so that reading it reports why.
    """
    visited: set[str] = set()
    for path in map(Path, paths):
        stack = [(path, os.path.isdir(path))]  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        while stack:
            current, is_folder = stack.pop()
            if not is_folder:
                yield current
            elif (real := os.path.realpath(current)) not in visited:
                visited.add(real)
                try:
                    stack += reversed(_entries(current))
                except OSError:
                    yield current


def people_in(folder: PathLike) -> dict[str, list[Path]]:
    """A data set laid out as folder/person/photo: each person's photos, in natural order."""
    try:
        subfolders = [path for path, is_folder in _entries(Path(folder)) if is_folder]
    except OSError as error:
        raise InvalidInputError(f"{folder}: cannot be read as a folder ({error.strerror}). Check the path.") from error
    people = {path.name: photos for path in subfolders if (photos := list(photo_files([path])))}
    if not people:
        raise InvalidInputError(f"{folder}: holds no people. Give each person a folder of photos inside it.")
    return people


def natural_key(name: str) -> list[str | int]:
    """Sorts 2.jpg before 10.jpg."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _entries(folder: Path) -> list[tuple[Path, bool]]:
    with os.scandir(folder) as listing:
        visible = [entry for entry in listing if not entry.name.startswith(".") and entry.name not in _SYSTEM_FOLDERS]
    # Real folders come before links to them, so that photos are known by their own paths.
    visible.sort(key=lambda entry: (entry.is_symlink(), natural_key(entry.name), entry.name))
    paths = ((path, path.is_dir()) for path in (folder / entry.name for entry in visible))
    return [(path, is_folder) for path, is_folder in paths if is_folder or _is_photo(path)]


def _is_photo(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in _COMPANION_SUFFIXES or not path.is_file():
        return False
    if suffix in _PHOTO_SUFFIXES:
        return True
    try:
        Image.open(path, formats=FORMATS).close()
    except (Image.DecompressionBombError, PermissionError):  # reading it will name the fault
        return True
    except Exception:  # on other files, decoders raise anything
        return False
    return True
