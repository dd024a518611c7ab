"""Painting a forgotten person out of other faces' crops, whose wide margins can show a neighbour whole."""

from collections.abc import Sequence

import numpy as np

from facegraph._support.arrays import Bools
from facegraph._workers.threads import map_ordered
from facegraph.errors import GalleryError
from facegraph.faces.alignment import transform
from facegraph.faces.cutout import Cutout
from facegraph.faces.detection import detect
from facegraph.faces.face import Box, Face
from facegraph.faces.quality import are_recognisable
from facegraph.gallery.search.matches import Judge
from facegraph.gallery.storage.faces import StoredFace, faces_in, stored_faces, unscreened_faces
from facegraph.gallery.storage.records import DOUBLE, jpeg_of, points_of, views_of
from facegraph.gallery.storage.store import Store
from facegraph.gallery.vectors.references import References
from facegraph.images.xmp.regions import face_overlap

_HEAD = 1.5  # times the face's box, which takes in hair and ears
_GREY = 128
_RESEMBLES = 0.05  # a false match rate
_QUALITY = 90


def neighbours_of(store: Store, erased: Sequence[StoredFace]) -> dict[int, list[Box]]:
    """The other faces whose crops reach an erased one, each with the boxes to paint over."""
    gone = {face.id for face in erased}
    by_photo: dict[int, list[StoredFace]] = {}
    for face in erased:
        by_photo.setdefault(face.photo, []).append(face)
    found: dict[int, list[Box]] = {}
    for face in faces_in(store, by_photo):
        beside = [one.box for one in by_photo[face.photo] if one.place.is_beside(face.place) and one.box != face.box]
        if face.id not in gone and beside:
            bounds = np.frombuffer(face.crop.geometry[80:112].ljust(32, b"\0"), DOUBLE)
            if boxes := [box for box in beside if face.time is not None or _reaches(box, bounds.tolist())]:
                found[face.id] = boxes
    return found


def crops_without(
    store: Store, erased: Sequence[StoredFace], references: References | None, judge: Judge
) -> tuple[dict[int, bytes], list[int]]:
    """New JPEGs for the crops that show the person, and the faces whose crops turned out to show nobody else.

    Where the gallery does not know who else is in a crop, as for enrolled photos and films, the crop is searched.
    """
    known = neighbours_of(store, erased)
    unknown = set(unscreened_faces(store)) - {face.id for face in erased} if references else set()

    def repaint(stored: StoredFace) -> tuple[int, bytes | None, bool]:
        try:
            cutout = stored.face.cutout
        except GalleryError:  # a crop that cannot be decoded might still be mended, so it goes
            return stored.id, b"" if stored.id in known else None, False
        boxes, others = known.get(stored.id, []) if stored.time is None else [], []
        if references and (stored.id in unknown or stored.time is not None):
            others = [(_in_photo(one, cutout), one) for one in detect(cutout.pixels)]
            others = [(box, one) for box, one in others if not face_overlap(box, stored.box)]
            boxes = boxes + [box for box, one in others if _resembles(one, references, judge)]
        return stored.id, _painted(cutout, boxes, stored.box) if boxes else None, stored.id in unknown and not others

    results = list(
        map_ordered(repaint, (face for id in sorted({*known, *unknown}) for face in stored_faces(store, [id])))
    )
    return {face: jpeg for face, jpeg, _ in results if jpeg is not None}, [face for face, _, alone in results if alone]


def _resembles(face: Face, references: References, judge: Judge) -> bool:
    """A face that is too unclear to tell counts as theirs."""
    point = points_of([views_of([face], judge.search)], judge.search)
    return not are_recognisable(point.qualities)[0] or bool(
        references.likenesses(point, judge.calibration).rates[0] <= _RESEMBLES
    )


def _in_photo(face: Face, cutout: Cutout) -> Box:
    left, top, width, height = face.box
    start, end = transform(cutout.to_photo, np.array([[left, top], [left + width, top + height]]))
    return Box(*np.rint([*start, *(end - start)]).astype(int).tolist())


def _reaches(box: Box, bounds: Sequence[float]) -> bool:
    return all(
        abs(box[i] + box[i + 2] / 2 - bounds[i] - bounds[i + 2] / 2) < (_HEAD * box[i + 2] + bounds[i + 2]) / 2
        for i in (0, 1)
    )


def _painted(cutout: Cutout, boxes: Sequence[Box], own: Box) -> bytes:
    pixels = cutout.pixels.copy()
    left, top, width, height = cutout.bounds
    xs = left + (np.arange(pixels.shape[1]) + 0.5) * width / pixels.shape[1]
    ys = top + (np.arange(pixels.shape[0]) + 0.5) * height / pixels.shape[0]

    def inside(box: Box, scale: float) -> Bools:
        down = abs(ys - box.top - box.height / 2) <= scale * box.height / 2
        return np.outer(down, abs(xs - box.left - box.width / 2) <= scale * box.width / 2)

    for box in boxes:
        pixels[inside(box, _HEAD) & ~inside(own, 1)] = _GREY
    return jpeg_of(pixels, _QUALITY)
