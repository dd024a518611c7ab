"""The work done for each photo of a batch, and how it is spread and gathered."""

import hashlib
import itertools
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from facegraph._support.files import PathLike, file_hash
from facegraph._workers.batches import map_photos
from facegraph._workers.threads import Stages
from facegraph.errors import InvalidInputError, ModelError, UnreadableImageError
from facegraph.faces.detection import faces_on
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality
from facegraph.gallery.storage.faces import OTHER_MODEL
from facegraph.gallery.storage.records import Place, Record, describe, pack_crop, views_of
from facegraph.images import ImageSource, read_pages
from facegraph.images.folders import Scan
from facegraph.images.video import is_film
from facegraph.methods import get_method, search_method
from facegraph.methods.films import appearances
from facegraph.methods.protocol import Method, SearchMethod, Template, quality_of, template_of

type Paths = PathLike | Iterable[PathLike]

_MOST_VIEWS = 3  # of one appearance in a film
_GROUP_SIZE = 128
_GROUP_SECONDS = 0.5


class Sighting(NamedTuple):
    """One face of a photo, or the best views of one appearance in a film, from `time` to `end`."""

    faces: Sequence[Face]
    time: float | None = None
    end: float | None = None

    @property
    def place(self) -> Place:
        return Place(self.faces[0].page, self.faces[0].box, self.time, self.end)


type Probes = list[Sighting] | UnreadableImageError


class Seen[Item](NamedTuple):
    """A picture's faces, largest first or in a film by time, with its size and its file's hash where it has them."""

    faces: list[Item]
    size: tuple[int, int] | None
    sha256: str | None


class Reading(NamedTuple):
    """A photo's faces, ready to be written. `digest` is its file's hash.

    `fingerprint` is a hash of its faces' pixels, which other metadata leaves as it is. `size` is upright.
    """

    digest: bytes | None
    fingerprint: bytes | None
    size: tuple[int, int] | None
    records: list[Record]


def method_with_key(key: str) -> SearchMethod:
    """The search method, provided that it is the one that the batch began with."""
    if (method := search_method()).key != key:
        raise ModelError(OTHER_MODEL)
    return method


def sightings_in[Item](photo: ImageSource | Face, keep: Callable[[Sighting], Item]) -> Seen[Item]:
    """What `keep` makes of each face. A film's are passed to it as they come, so that their crops can go."""
    if isinstance(photo, Face):
        return Seen([keep(Sighting([photo]))], None, photo.sha256)
    if is_film(photo) and isinstance(photo, str | os.PathLike):
        sha256 = (digest := digest_of(photo)) and digest.hex()
        found = appearances(photo, sha256=sha256 or None)
        timed = [(one.start, keep(Sighting(one.faces[:_MOST_VIEWS], one.start, one.end))) for one in found]
        return Seen([kept for _, kept in sorted(timed, key=lambda row: row[0])], None, sha256 or None)
    faces, size, file_sha256 = [], None, None
    for page in read_pages(photo):
        faces += faces_on(page)
        size, file_sha256 = size or page.size, page.sha256
    faces.sort(key=lambda face: -face.box.width * face.box.height)
    return Seen([keep(Sighting([face])) for face in faces], size, file_sha256)


def probing(keys: tuple[str, str], method: str | Method) -> Stages[Probes]:
    """Per-photo work of `identify`. `keys` are the search method's and `method`'s where the batch started."""
    return Stages(_probes_in, partial(_rated, keys, method), _described)


def read_faces(model: str, small: bool, photo: ImageSource | Face | None) -> Reading | UnreadableImageError | None:
    """Per-photo work of `enroll` and `index`, which keeps `small` crops. None stands for a photo that is known."""
    if photo is None:
        return None
    method = method_with_key(model)
    pixels = hashlib.sha256()

    def packed(sighting: Sighting) -> Record:
        pixels.update(repr(sighting.place).encode() + sighting.faces[0].cutout.pixels[::4].tobytes())
        return record_of(sighting, method, small)

    try:
        records, size, sha256 = sightings_in(photo, packed)
    except UnreadableImageError as error:
        return error
    pixels.update(repr(size).encode())
    fingerprint = pixels.digest() if records else None
    numbered = [record._replace(number=number) for number, record in enumerate(records, 1)]
    return Reading(bytes.fromhex(sha256) if sha256 else fingerprint, fingerprint, size, numbered)


def record_of(sighting: Sighting, method: SearchMethod, small: bool) -> Record:
    description = describe(views_of(sighting.faces, method), method)
    return Record(1, sighting.place, pack_crop(sighting.faces[0], small), description)


def spread[Result, Item](
    work: Callable[[Any], Result], jobs: Iterable[tuple[Item, Any]], count: int, scheduler: str | None
) -> Iterator[tuple[Item, Result]]:
    """Run `work` on the photos of `count` jobs, here or on a Dask cluster. Results come beside their jobs, in order."""
    ahead, behind = itertools.tee(jobs)
    results = map_photos(work, (photo for _, photo in ahead), count, scheduler)
    for result, (job, _) in zip(results, behind, strict=True):
        yield job, result


def in_groups[Item](items: Iterable[Item]) -> Iterator[list[Item]]:
    """Gather up to half a second's items: a transaction for each would take longer than a small photo does."""
    group, started = [], time.monotonic()
    for item in items:
        group.append(item)
        if len(group) == _GROUP_SIZE or time.monotonic() - started > _GROUP_SECONDS:
            yield group
            group, started = [], time.monotonic()
    if group:
        yield group


def as_list(photos: Any) -> list[Any]:
    """One photo of any kind, or several."""
    is_one = isinstance(photos, str | bytes | bytearray | memoryview) or hasattr(photos, "read")
    is_picture = len(getattr(photos, "shape", ())) in (2, 3)
    return [photos] if is_one or is_picture or not isinstance(photos, Iterable) else list(photos)


def as_paths(paths: Paths) -> list[Path]:
    given = as_list(paths)
    for path in given:
        if not isinstance(path, str | os.PathLike):
            raise InvalidInputError(
                f"Files and folders are needed here, not {type(path).__name__}. "
                "Save the picture first, or pass it to `enroll` or `identify`."
            )
    return list(map(Path, given))


def files_in(
    paths: Iterable[Path], exclude: Iterable[str] | None, on_notice: Callable[[str], object] | None, films: bool = False
) -> list[Path]:
    """Each file once. `on_notice` is told what was passed over."""
    scan = Scan(paths, exclude, films)
    files = list(dict.fromkeys(scan))
    for line in scan.notices() if on_notice else ():
        on_notice(line)  # type: ignore[misc]
    return files


def digest_of(file: PathLike) -> bytes | None:
    """The SHA-256 of a file's content, or None if it cannot be read: decoding it will then say why."""
    try:
        return bytes.fromhex(file_hash(file)) if Path(file).is_file() else None
    except OSError, ValueError:
        return None


def with_templates(face: Face, method: Method, template: Template, quality: Quality) -> Face:
    """The face, which now need not be described."""
    face.cached(f"template:{method.key}", lambda _: template)
    face.cached(f"quality:{method.key}", lambda _: quality)
    return face


def _probes_in(photo: ImageSource | Face) -> Probes:
    try:
        return sightings_in(photo, lambda sighting: sighting).faces
    except UnreadableImageError as error:
        return error


def _rated(keys: tuple[str, str], method: str | Method, probes: Probes) -> tuple[Probes, Sequence[Method]]:
    """The step that runs the networks."""
    search = method_with_key(keys[0])
    scorer = search if method == search.name else get_method(method)
    if scorer.key != keys[1]:
        raise ModelError(OTHER_MODEL)
    for sighting in probes if isinstance(probes, list) else ():
        for face in sighting.faces:
            quality_of(face, search)
    return probes, (search, scorer)


def _described(rated: tuple[Probes, Sequence[Method]]) -> Probes:
    """Without the aligned crops and the network's maps, which would be most of what travels between processes."""
    probes, methods = rated

    def light(face: Face) -> Face:
        copy = replace(face)
        for method in methods:
            with_templates(copy, method, template_of(face, method), quality_of(face, method))
        return copy

    return [one._replace(faces=list(map(light, one.faces))) for one in probes] if isinstance(probes, list) else probes
