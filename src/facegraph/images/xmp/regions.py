"""Reading and writing a photo's named faces, in the pixels of the upright photo."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from facegraph._support.files import PathLike
from facegraph.errors import InvalidInputError
from facegraph.images.headers import Header, read_header
from facegraph.images.orientation import Rectangle, shown_rectangle, stored_rectangle, turned_size
from facegraph.images.xmp.packets import EMPTY, Packet, remove
from facegraph.images.xmp.schemas import MICROSOFT, MWG, Entry, Schema, start_mwg_list
from facegraph.images.xmp.sidecars import read_sidecar, sidecar_of, write_sidecar

# Programs frame a face differently, from brow to chin or with all its hair. Two boxes lie on one face if they share
# these parts of the smaller one and of their union.
_OF_SMALLER, _OF_UNION = 0.5, 0.15
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PICASA_IGNORED = "ffffffffffffffff"


class Region(NamedTuple):
    """A named face. `box` is (left, top, width, height) in the upright photo's pixels."""

    name: str
    box: Rectangle


class SidecarChange(NamedTuple):
    """`changed` is false if the names were there already. `removed` are the named regions that gave way."""

    path: Path
    changed: bool
    removed: tuple[Region, ...] = ()


def read_regions(photo: PathLike) -> list[Region]:
    """The named faces in a photo's sidecar or, if that has no list of faces, in the photo itself.

    Raises InvalidInputError for broken or hostile XMP, and UnreadableImageError if the photo cannot be opened.
    """
    header, sidecar = read_header(photo), read_sidecar(photo)
    return _named([sidecar] if sidecar and _lists_faces(sidecar) else _embedded(header, photo), header)


def write_regions(
    photo: PathLike, regions: Iterable[Region], dry_run: bool = False, outdated: Iterable[Region] = ()
) -> SidecarChange:
    """Put named faces into a photo's sidecar, and keep all else in it. The photo is never written to.

    Each of `regions` replaces one of another name on the same face. Those in `outdated` are taken out where both name
    and face agree. Raises as `read_regions` does, and InvalidInputError if the sidecar cannot be written.
    """
    header, path = read_header(photo), sidecar_of(photo)
    packet = read_sidecar(photo) or Packet(EMPTY, str(path))
    regions, outdated = list(regions), list(outdated)
    for region in regions:
        if _NOT_IN_XML.search(region.name):
            raise InvalidInputError(f"{path}: XMP cannot hold the name {region.name!r}. Rename the person.")
    # A sidecar's list hides the photo's own, so a new list starts with the names that the photo holds.
    inherited = _named([packet] if _lists_faces(packet) else _embedded(header, photo), header)
    changes: list[Region] = []
    removed: list[Region] = []
    try:
        if not MWG.is_in(packet):
            start_mwg_list(packet, turned_size(header.size, header.orientation))
            for region in inherited:
                MWG.add(packet, region.name, _stored(region, header))
        for schema in (MWG, MICROSOFT):
            if schema.is_in(packet):
                added, gone = _update(schema, packet, header, regions, outdated)
                changes += added + gone
                removed += [old for old in gone if old.name and old.name not in {other.name for other in removed}]
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}. Have your photo manager write it again.") from error
    changed = bool(changes) or (bool(regions) and not _lists_faces(read_sidecar(photo)))
    if changed and not dry_run:
        write_sidecar(photo, packet)
    return SidecarChange(path, changed, tuple(removed))


def best_region(box: Sequence[float], regions: Iterable[Region]) -> Region | None:
    """The region that lies on the same face as `box`, which is (left, top, width, height), if any does."""
    overlaps = [(overlap, region) for region in regions if (overlap := face_overlap(box, region.box))]
    return max(overlaps, key=lambda pair: pair[0])[1] if overlaps else None


def face_overlap(a: Sequence[float], b: Sequence[float]) -> float:
    """The part of their union that two boxes share, or 0 if they do not lie on the same face."""
    width, height = (max(min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]), 0) for i in (0, 1))
    shared, areas = width * height, (a[2] * a[3], b[2] * b[3])
    union = sum(areas) - shared
    return shared / union if shared > _OF_SMALLER * min(areas) and shared > _OF_UNION * union else 0.0


def _update(
    schema: Schema, packet: Packet, header: Header, regions: list[Region], outdated: list[Region]
) -> tuple[list[Region], list[Region]]:
    """Returns the regions that were added, and those that were removed."""
    entries = [(_shown(entry, header), entry.element) for entry in schema.entries(packet)]
    listed = [region for region, _ in entries]

    def namesakes(region: Region) -> list[Region]:
        return [old for old in listed if old.name == region.name and face_overlap(old.box, region.box)]

    kept = {old for region in regions for old in namesakes(region)}
    added = [region for region in regions if not namesakes(region)]
    free = [old for old in listed if old not in kept]
    stale = {best_region(region.box, free) for region in added} | {old for r in outdated for old in namesakes(r)}
    gone = [(old, element) for old, element in entries if old in stale and old not in kept]
    for _, element in gone:
        remove(element)
    for region in added:
        schema.add(packet, region.name, _stored(region, header))
    return added, [old for old, _ in gone]


def _lists_faces(packet: Packet | None) -> bool:
    return packet is not None and (MWG.is_in(packet) or MICROSOFT.is_in(packet))


def _embedded(header: Header, photo: PathLike) -> list[Packet]:
    return [Packet(data, str(photo)) for data in header.xmp if b"Region" in data]


def _named(packets: list[Packet], header: Header) -> list[Region]:
    """digiKam writes both lists, and other programs then update only MWG's, so Microsoft's only adds to it."""
    mwg, microsoft = (
        [
            _shown(entry, header)
            for packet in packets
            for entry in schema.entries(packet)
            if entry.name not in ("", _PICASA_IGNORED)
        ]
        for schema in (MWG, MICROSOFT)
    )
    names = {region.name for region in mwg}
    return mwg + [region for region in microsoft if region.name not in names and not best_region(region.box, mwg)]


def _shown(entry: Entry, header: Header) -> Region:
    left, top, width, height = shown_rectangle(entry.rectangle, header.orientation)
    across, down = header.size
    return Region(entry.name, (left * across, top * down, width * across, height * down))


def _stored(region: Region, header: Header) -> Rectangle:
    left, top, width, height = region.box
    across, down = header.size
    return stored_rectangle((left / across, top / down, width / across, height / down), header.orientation)
