"""Copying found photos to a folder."""

import filecmp
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from facegraph._support.files import PathLike
from facegraph.errors import InvalidInputError
from facegraph.gallery.search.finding import Hit


def copy_photos(hits: Iterable[Hit], folder: PathLike) -> list[Path]:
    """Copy the photos of `find`'s accepted hits into `folder`, and return the copies' paths.

    A photo is copied once, however many copies the archive has, and one that is missing is left out. Nothing in the
    folder is replaced: another photo of the same name gets a number. Raises InvalidInputError if a copy fails.
    """
    present = [hit for hit in hits if hit.accepted and not hit.missing]
    originals = {hit.photo.id for hit in present}
    files = {hit.photo.photo: hit.file for hit in reversed(present) if hit.photo.original not in originals}
    try:
        Path(folder).mkdir(0o700, parents=True, exist_ok=True)
        return [_copy(Path(file), Path(folder)) for file in reversed(files.values())]
    except OSError as error:
        raise InvalidInputError(
            f"{error.filename or folder}: cannot be copied ({error.strerror}). Check it."
        ) from error


def _copy(photo: Path, folder: Path) -> Path:
    names = (photo.name if number == 1 else f"{photo.stem}-{number}{photo.suffix}" for number in itertools.count(1))
    for target in (folder / name for name in names):
        if not os.path.lexists(target):
            break
        if target.is_file() and filecmp.cmp(photo, target, shallow=False):
            return target
    with tempfile.TemporaryDirectory(dir=folder, prefix=".facegraph-") as scratch:
        Path(shutil.copy2(photo, scratch)).rename(target)
    return target
