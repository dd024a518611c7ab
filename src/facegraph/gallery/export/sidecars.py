"""Handing confirmed names to photo managers, through XMP sidecars."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facegraph.errors import FaceGraphError, GalleryError, InvalidInputError
from facegraph.gallery.archive.presence import located, same_stamps, stamp_of
from facegraph.gallery.archive.regions import name_hash, place_of
from facegraph.gallery.describing import digest_of, in_groups
from facegraph.gallery.people.names import name_key
from facegraph.gallery.storage import decisions, people, photos
from facegraph.gallery.storage.faces import StoredFace, faces_in
from facegraph.gallery.storage.photos import FileRow
from facegraph.gallery.storage.records import paired
from facegraph.gallery.storage.store import Store
from facegraph.gallery.workspace import Workspace
from facegraph.images.xmp import Region, read_regions, sidecar_of, write_regions


@dataclass(frozen=True)
class Sidecar:
    """The sidecar `file` of one `photo`. Its `outcome` is "written", "unchanged", or "failed" with a `reason`.

    `names` are the confirmed ones, and `removed` those that they or a correction have replaced in it.
    """

    photo: str
    file: str
    outcome: str
    names: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    reason: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def write_sidecars(workspace: Workspace, under: Sequence[Path] | None, dry_run: bool) -> Iterator[Sidecar]:
    store = workspace.store
    files = photos.files_with_decisions(store)
    if under is not None:
        inside = {file.path for folder in under for file in photos.files_under(store, located(folder))}
        files = [file for file in files if file.path in inside]
    results = (_write(store, file, dry_run) for file in workspace.progress(files, "Writing sidecars", len(files)))
    for group in in_groups(filter(None, results)):
        written = [face for sidecar, faces in group if sidecar.outcome == "written" for face in faces]
        if written and not dry_run:
            with store.writing(derived=True):  # so that a later change in a photo manager is known for one
                for face in written:
                    decisions.note_imported(store, face.id, name_hash(face.name or ""))
        yield from (sidecar for sidecar, _ in group)


def _write(store: Store, file: FileRow, dry_run: bool) -> tuple[Sidecar, list[StoredFace]] | None:
    """None for a photo that has nothing to say."""
    faces = [face for face in faces_in(store, [file.photo]) if face.indexed and face.page == 1 and face.time is None]
    named = [face for face in faces if face.name]
    names = tuple(face.name for face in named if face.name)
    if not faces:
        return None
    try:
        stamp = stamp_of(Path(file.path))
        if not same_stamps(stamp, file.stamp, 3) and photos.photo_with(store, digest_of(file.path)) != file.photo:
            state = "has changed since it was indexed" if stamp else "is not there"
            raise InvalidInputError(f"{file.path}: {state}. Index it again first.")
        listed = read_regions(file.path)
        if not same_stamps(stamp, file.stamp) and _has_unread_names(store, faces, listed):
            raise InvalidInputError(f"{file.path}: its XMP has names that are not indexed yet. Index it again first.")
        pairs = paired([place_of(region) for region in listed], [face.place for face in faces])
        outdated = [
            listed[region] for region, face in pairs.items() if _is_overruled(store, faces[face], listed[region])
        ]
        if not (named or outdated):
            return None
        change = write_regions(file.path, [Region(face.name or "", face.box) for face in named], dry_run, outdated)
    except FaceGraphError as error:
        if isinstance(error, GalleryError):
            raise
        return Sidecar(file.path, os.fspath(sidecar_of(file.path)), "failed", names, reason=str(error)), []
    removed = tuple(region.name for region in change.removed)
    return Sidecar(
        file.path, os.fspath(change.path), "written" if change.changed else "unchanged", names, removed
    ), named


def _has_unread_names(store: Store, faces: Sequence[StoredFace], listed: Sequence[Region]) -> bool:
    """Whether writing would overwrite a name that was given in a photo manager since the last `index`."""
    for region, place in paired([place_of(region) for region in listed], [face.place for face in faces]).items():
        face, name = faces[place], name_hash(listed[region].name)
        if face.name and name not in (name_hash(face.name), decisions.imported_name(store, face.id)):
            return True
    return False


def _is_overruled(store: Store, face: StoredFace, region: Region) -> bool:
    """Whether a user has taken this name from the face."""
    was_rejected = people.person_with_key(store, name_key(region.name)) in people.rejected_people(store, face.id)
    return face.name is None and (was_rejected or decisions.imported_name(store, face.id) == name_hash(region.name))
