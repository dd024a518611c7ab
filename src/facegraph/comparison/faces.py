"""What users give to be compared, and one face as a comparison holds it."""

import io
import itertools
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, cast

import numpy as np

from facegraph.errors import InvalidInputError, UnreadableImageError
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality
from facegraph.images import ImageSource
from facegraph.images.folders import Scan
from facegraph.methods.protocol import Method, Template, quality_of, template_of

# A saved template is bytes, so it is among these.
type FaceSource = ImageSource | Face
type Photos = FaceSource | Iterable[FaceSource]


class Listing(NamedTuple):
    """`scanned` numbers the photos that were found in folders, and `notices` say what those held besides."""

    photos: list[FaceSource]
    scanned: set[int]
    notices: list[str]


@dataclass(frozen=True, eq=False)
class ComparedFace:
    """One of the faces on a side of a comparison.

    Attributes:
        face: The face, or None where a saved template was given.
        name: What notices and reports call it: its file's name without the folders, or else its place.
        quality: Its flaws.
        weight: Its share of its side's score. A side's weights sum to 1, and a face that was left out has 0.
        remark: Why it was left out or is in doubt, in a few words. Usually empty.
    """

    face: Face | None
    name: str
    quality: Quality
    template: Template = field(repr=False)
    weight: float = 1.0
    remark: str = ""
    picture: ImageSource | None = field(default=None, repr=False)  # for reports, if no path leads to it

    @classmethod
    def of(cls, face: Face, name: str, method: Method, source: FaceSource) -> ComparedFace:
        picture = source.getvalue() if isinstance(source, io.BytesIO) else source
        kept = None if isinstance(picture, Face | io.IOBase) else picture  # an open file may be closed by then
        return cls(face, name, quality_of(face, method), template_of(face, method), picture=kept)

    def to_dict(self) -> dict[str, Any]:
        place = {"file": None} if self.face is None else self.face.to_dict()
        return {**place, "flaws": self.quality.flaws(), "weight": self.weight, "remark": self.remark}


def listed_photos(given: Photos, most: int | None = None, exclude: Sequence[str] = ()) -> Listing:
    """One photo, a folder or a list of both, as a list of photos. A file that is reached twice is listed once."""
    is_single = isinstance(given, str | bytes | bytearray | memoryview | np.ndarray) or hasattr(given, "read")
    entries = cast(Iterable[FaceSource], given if isinstance(given, Iterable) and not is_single else [given])
    listing, seen = Listing([], set(), []), set()
    for entry in entries:
        if isinstance(entry, str) and not entry:  # as a Path, it would be the working folder
            raise UnreadableImageError("An empty text names no photo. Check the path.")
        if isinstance(entry, str | os.PathLike):
            scan = Scan([entry], exclude)
            for file in itertools.islice(scan, most and most + 1):
                if (path := os.path.abspath(file)) not in seen:  # noqa: PTH100 (resolving links takes far longer)
                    seen.add(path)
                    if file != Path(entry):
                        listing.scanned.add(len(listing.photos))
                    listing.photos.append(entry if file == Path(entry) else file)
            listing.notices.extend(scan.notices())
        else:
            listing.photos.append(entry)
        if most and len(listing.photos) > most:
            raise InvalidInputError(
                f"One side has over {most:,} photos. Give one person's, or search them with `facegraph pairs`."
            )
    if not listing.photos:
        where = f"{given}: " if isinstance(given, str | os.PathLike) else "The list of photos and folders "
        raise InvalidInputError(" ".join([f"{where}holds no photos. Give at least one.", *listing.notices]))
    return listing


def short_name(file: str, otherwise: str) -> str:
    """Without folders, which often hold a user's name. Pictures that are no files are called like "<ndarray>"."""
    is_placeholder = file.startswith("<") and file.endswith(">")
    return otherwise if is_placeholder else PureWindowsPath(file).name or otherwise
