"""The work done for each photo of a batch, and how it is spread and gathered."""

import hashlib
import itertools
import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from facegraph._support.arrays import Floats
from facegraph._support.files import PathLike
from facegraph._workers.cluster import map_on_cluster
from facegraph._workers.batches import map_photos
from facegraph.errors import ModelError, UnreadableImageError
from facegraph.faces.detection import detect
from facegraph.faces.face import Face
from facegraph.faces.quality import quality_of
from facegraph.gallery.records import Record, pack
from facegraph.images import ImageSource
from facegraph.images.folders import photo_files
from facegraph.methods import get_method
from facegraph.methods.fused import Fused, load_fused
from facegraph.methods.protocol import Method, Template, template_of

Item = TypeVar("Item")
Result = TypeVar("Result")
Paths = PathLike | Iterable[PathLike]

_OTHER_MODEL = "The model has changed since this job began, or a worker has another. Use one everywhere and run again."
_GROUP_SIZE = 128
_GROUP_SECONDS = 0.5


class Probe(NamedTuple):
    """A face to search for, with its position and its template under the search's method."""

    face: Face
    position: Floats
    template: Template


def fused_with_key(key: str) -> Fused:
    """The default method, provided that it is the one that the batch began with."""
    if (fused := load_fused()).key != key:
        raise ModelError(_OTHER_MODEL)
    return fused


def probe_of(face: Face, fused: Fused, method: Method) -> Probe:
    return Probe(face, fused.position(face), template_of(face, method))


def probes_in(keys: tuple[str, str], method: str | Method, file: Path) -> list[Probe] | UnreadableImageError:
    """Per-photo work of `identify`. `keys` are the default method's and `method`'s where the batch started."""
    fused = fused_with_key(keys[0])
    scorer = fused if method == fused.name else get_method(method)
    if scorer.key != keys[1]:
        raise ModelError(_OTHER_MODEL)
    try:
        faces = detect(file)
    except UnreadableImageError as error:
        return error
    probes = [probe_of(face, fused, scorer) for face in faces]
    return [probe._replace(face=_lightened(probe.face)) for probe in probes]


def records_in(model: str, photo: ImageSource | Face | None) -> list[Record] | UnreadableImageError:
    """Per-photo work of `enroll` and `index`. None stands for a photo that is known already."""
    if photo is None:
        return []
    fused = fused_with_key(model)
    try:
        return [pack(face, number, fused) for number, face in enumerate(detect(photo), 1)]
    except UnreadableImageError as error:
        return error


def spread(
    work: Callable[[Path | None], Result] | Callable[[Path], Result],
    jobs: Iterable[tuple[Item, Path | None]],
    count: int,
    scheduler: str | None,
) -> Iterator[tuple[Item, Result]]:
    """Run `work` on the files of `count` jobs, here or on a Dask cluster. Results come beside their jobs, in order."""
    ahead, behind = itertools.tee(jobs)
    run: Callable[..., Result] = work
    if scheduler is None:
        results = map_photos(run, (file for _, file in ahead), count)
    else:  # workers have their own working folders
        results = map_on_cluster(run, (file and file.absolute() for _, file in ahead), scheduler)
    for result, (job, _) in zip(results, behind, strict=True):
        yield job, result


def in_groups(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Gather up to half a second's items: a transaction for each would take longer than a small photo does."""
    group, started = [], time.monotonic()
    for item in items:
        group.append(item)
        if len(group) == _GROUP_SIZE or time.monotonic() - started > _GROUP_SECONDS:
            yield group
            group, started = [], time.monotonic()
    if group:
        yield group


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def files_in(paths: Paths) -> list[Path]:
    return list(dict.fromkeys(photo_files(as_paths(paths))))


def digest_of(file: PathLike) -> bytes | None:
    """The SHA-256 of a file's content, or None if it cannot be read: decoding it will then say why."""
    try:
        if not Path(file).is_file():
            return None
        with Path(file).open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").digest()
    except (OSError, ValueError):
        return None


def _lightened(face: Face) -> Face:
    """Without the aligned crop and the network's maps, which would be most of what travels between processes."""
    light = replace(face)
    light.cached("quality", lambda _: quality_of(face))
    return light
