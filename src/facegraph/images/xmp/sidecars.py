"""Where a photo's sidecar is, and reading and replacing it."""

import os
import stat
from pathlib import Path

from facegraph._support.files import PathLike, write_private
from facegraph.errors import InvalidInputError
from facegraph.images.formats import BY_SUFFIX, Format, format_by_name
from facegraph.images.xmp.packets import MAX_BYTES, Packet

_SPELLINGS = (".xmp", ".XMP")
_STILL_SUFFIXES = [suffix for suffix, kind in BY_SUFFIX.items() if kind not in (Format.RAW, Format.FILM)]


def sidecar_of(photo: PathLike) -> Path:
    """The sidecar that a photo has, or else the one that it would be given.

    digiKam and Immich name it photo.jpg.xmp. Lightroom names it photo.xmp, and looks for one beside raw files only.
    That shorter name is not taken to be this photo's if another picture, such as photo.png, could claim it.
    """
    path = Path(photo)
    long = [Path(f"{path}{suffix}") for suffix in _SPELLINGS]
    short = [path.parent / f"{path.stem}{suffix}" for suffix in _SPELLINGS]
    is_raw = format_by_name(path.name) is Format.RAW
    if found := next(filter(os.path.lexists, long), None):
        return found
    if (found := next(filter(os.path.lexists, short), None)) and (is_raw or not _has_namesake(path)):
        return found
    return short[0] if is_raw else long[0]


def read_sidecar(photo: PathLike) -> Packet | None:
    """None if there is none, or an empty one. Raises InvalidInputError if it cannot be used."""
    path = sidecar_of(photo)
    if not os.path.lexists(path):
        return None
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for ever
            raise InvalidInputError(f"{path}: is not an ordinary file, so it is no sidecar. Move it away.")
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise InvalidInputError(f"{path}: cannot be opened ({error.strerror}). Check the file.") from error
    return Packet(data, str(path)) if data.strip() else None


def write_sidecar(photo: PathLike, packet: Packet) -> None:
    """A new sidecar may be read by whoever may read its photo, since a photo manager often runs as another user."""
    path = sidecar_of(photo)
    if path.exists() and not os.access(path, os.W_OK):
        raise InvalidInputError(f"{path}: is read-only, and is kept. Allow writing to it, and run again.")
    mode = path.stat().st_mode if path.exists() else Path(photo).stat().st_mode & 0o666 | 0o600
    write_private(path, packet.to_bytes(), stat.S_IMODE(mode))


def _has_namesake(path: Path) -> bool:
    others = [suffix for suffix in _STILL_SUFFIXES if suffix != path.suffix.lower()]
    return any(os.path.lexists(path.with_suffix(spelling)) for other in others for spelling in (other, other.upper()))
