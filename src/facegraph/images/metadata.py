"""When a photo or film was taken."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from facegraph._support.files import PathLike
from facegraph.errors import FaceGraphError
from facegraph.images.headers import read_header
from facegraph.images.video import is_film, stated_dates
from facegraph.images.xmp.packets import Packet
from facegraph.images.xmp.sidecars import read_sidecar

_TAKEN = ("exif:DateTimeOriginal", "photoshop:DateCreated")
_DIGITISED = ("xmp:CreateDate",)
_DATE = re.compile(r"\s*(\d{4})(?:[-:/](\d\d)(?:[-:/](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?)?)?(?!\d)")


def date_taken(path: PathLike) -> datetime | None:
    """The local time at which a photo or film was taken, without a zone, or None if neither it nor its sidecar says.

    The sidecar comes first, since users correct dates there. A date of only a year or month counts as its first day.
    """
    return next((date for text in _stated_dates(path) if (date := _parsed(text))), None)


def _stated_dates(path: PathLike) -> Iterator[object]:
    sidecar = None
    with suppress(FaceGraphError):
        if sidecar := read_sidecar(path):
            yield from map(sidecar.property, _TAKEN)
    with suppress(FaceGraphError):
        if is_film(path):
            yield from stated_dates(path)
            return
        header = read_header(path)
        yield from header.dates[:1]
        for data in header.xmp:
            with suppress(FaceGraphError):
                yield from map(Packet(data, str(path)).property, _TAKEN + _DIGITISED)
        yield from header.dates[1:]
    if sidecar:
        yield from map(sidecar.property, _DIGITISED)


def _parsed(text: object) -> datetime | None:
    if not isinstance(text, str) or not (found := _DATE.match(text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
    try:
        return datetime(year, month or 1, day or 1, hour, minute, second)
    except ValueError:  # a camera whose clock was never set writes zeros
        return None
