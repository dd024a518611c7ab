"""Where the faces of a photo are: a search over sizes and quarter turns, then a close look at each find."""

import math

import cv2
import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.alignment import invert, square_layout, transform, zoom_of
from facegraph.faces.detector import CONFIDENCE, LANDMARKS, POINTS, SIZE, Detector, merge
from facegraph.images import Photo
from facegraph.images.operations import shrink, warp_affine

_CANDIDATE = 0.4  # confidence that earns a close look
_SMALL_CANDIDATE, _SMALL_CANDIDATE_WIDTH = 0.2, 48  # a small face shows little until it is enlarged
_BOTH_LOOKS = 1.15  # the least sum of the two confidences: one look alone also takes some animals for people
_FACE = 0.68  # confidence that the close look must reach
_SURE = 0.8  # without a face this sure, the photo may lie on its side
_FIRST_PIXELS = 2_200_000  # the finest copy searched, unless it shows no face or hints at small ones
_MOST_PIXELS = 14_000_000
_TURNED_PIXELS = 800_000
_HINT, _HINT_WIDTH = 0.05, 26  # a face below the sizes that the detector knows often still reaches this confidence
_THUMBNAIL = 256  # a photo up to this side is tried at a reduced size first
_GLANCE = 160
_TILE, _TILE_OVERLAP = 1024, 128
_CLOSE_UP = square_layout(96, margin=0.15)


def find_faces(photo: Photo, detector: Detector) -> Floats:
    """One sighting a face, in the photo's coordinates."""
    found = _search(photo, detector, 0, _MOST_PIXELS)
    if not (found[:, CONFIDENCE] >= _SURE).any():
        turned = {turns: _search(photo, detector, turns, _TURNED_PIXELS) for turns in (1, 3, 2)}
        turns = max(turned, key=lambda turns: _best(turned[turns]))
        if _best(turned[turns]) >= max(_SURE, _best(found) + 0.05):
            is_whole = _factor_for(photo, _TURNED_PIXELS) == 1
            return turned[turns] if is_whole else _search(photo, detector, turns, _MOST_PIXELS)
    return found


def look_closely(photo: Photo, detector: Detector, landmarks: Floats, least_factor: int = 1) -> Floats | None:
    """The face near `landmarks`, seen again upright and at the size that the detector knows best."""
    to_crop = _CLOSE_UP.fit(landmarks)
    pixels = photo.pixels(max(least_factor, 2 ** math.floor(-math.log2(zoom_of(to_crop)))))
    to_photo = invert(to_crop)
    to_crop[:, :2] *= (photo.size[0] / pixels.shape[1], photo.size[1] / pixels.shape[0])
    rows = detector.sightings(warp_affine(pixels, to_crop, _CLOSE_UP.size), _CANDIDATE)
    side = _CLOSE_UP.size[0]
    rows = rows[(np.hypot(rows[:, 0] - side / 2, rows[:, 1] - 0.45 * side) < 0.25 * side) & (rows[:, 12] > 0.3 * side)]
    return _moved(merge(rows)[:1], to_photo)[0] if len(rows) else None


def _search(photo: Photo, detector: Detector, turns: int, most_pixels: int) -> Floats:
    if max(photo.size) <= _THUMBNAIL:
        return _search_thumbnail(photo, detector, turns)
    first = finest = factor = _factor_for(photo, min(_FIRST_PIXELS, most_pixels))
    photo.pixels(max(finest // 2, 1))  # close looks nearly always need it, and a JPEG is then decoded only once
    rows = [finest_rows := _scan(photo, photo.pixels(factor), detector, turns)]
    while max(photo.size) / factor > _GLANCE:
        factor *= 4 if max(photo.size) / factor > 2.5 * _GLANCE else 2
        rows.append(_scan(photo, photo.pixels(factor), detector, turns))
    while finest > _factor_for(photo, most_pixels) and _hints_at_small_faces(photo, detector, finest_rows, finest):
        finest //= 2
        rows.append(finest_rows := _scan(photo, photo.pixels(finest), detector, turns))
    found = _confirmed(photo, detector, np.concatenate(rows))
    if len(found) == 0 and finest == first > _factor_for(photo, most_pixels):
        return _confirmed(photo, detector, _scan(photo, photo.pixels(finest // 2), detector, turns))
    return found


def _hints_at_small_faces(photo: Photo, detector: Detector, rows: Floats, factor: int) -> bool:
    """Whether a faint or small sighting in the copy reduced by `factor` is a face in the next finer one."""
    hints = merge(rows)
    hints = hints[hints[:, 12] < _HINT_WIDTH * factor]
    looks = (look_closely(photo, detector, hint[LANDMARKS].reshape(5, 2), factor // 2) for hint in hints)
    return any(look is not None and look[CONFIDENCE] >= _CANDIDATE for look in looks)


def _search_thumbnail(photo: Photo, detector: Detector, turns: int) -> Floats:
    """A large face settles a thumbnail at a glance. Otherwise it is searched again at its largest useful size."""
    for side in (_GLANCE, _THUMBNAIL):
        zoom = side / max(photo.size)
        pixels = shrink(photo.pixels(), (math.ceil(photo.size[0] * zoom), math.ceil(photo.size[1] * zoom)))
        rows = _scan(photo, pixels, detector, turns, padded=side == _THUMBNAIL)
        if side == _THUMBNAIL:  # a face that fills the frame shows only when small, with room around it
            rows = np.concatenate([rows, _scan(photo, cv2.pyrDown(pixels), detector, turns)])
        found = _confirmed(photo, detector, rows)
        if ((found[:, CONFIDENCE] >= _SURE) & (found[:, 12] > 0.25 * max(photo.size))).any():
            break
    return found


def _scan(photo: Photo, pixels: Pixels, detector: Detector, turns: int, padded: bool = True) -> Floats:
    """Sightings in one copy of the photo, given `turns` quarter turns anticlockwise."""
    height, width = pixels.shape[:2]
    to_photo = np.array([[photo.size[0] / width, 0, 0], [0, photo.size[1] / height, 0]])
    for _ in range(turns):
        to_photo = to_photo @ np.array([[0, -1, pixels.shape[1]], [1, 0, 0], [0, 0, 1]])
        pixels = cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE)
    if padded and max(height, width) <= _THUMBNAIL:
        pixels = cv2.copyMakeBorder(pixels, 16, 16, 16, 16, cv2.BORDER_CONSTANT)
        to_photo[:, 2] -= to_photo[:, :2] @ (16, 16)
    rows = []
    # Tiles bound the memory. Larger faces than their overlap are found in the coarser copies.
    for top in range(0, max(pixels.shape[0] - _TILE_OVERLAP, 1), _TILE - _TILE_OVERLAP):
        for left in range(0, max(pixels.shape[1] - _TILE_OVERLAP, 1), _TILE - _TILE_OVERLAP):
            from_tile = to_photo.copy()
            from_tile[:, 2] += to_photo[:, :2] @ (left, top)
            tile = pixels[top : top + _TILE, left : left + _TILE]
            rows.append(_moved(detector.sightings(tile, _HINT), from_tile))
    return np.concatenate(rows)


def _confirmed(photo: Photo, detector: Detector, rows: Floats) -> Floats:
    floors = np.where(rows[:, 12] < _SMALL_CANDIDATE_WIDTH, _SMALL_CANDIDATE, _CANDIDATE)
    faces = []
    for first in merge(rows[rows[:, CONFIDENCE] > floors]):
        landmarks = first[LANDMARKS].reshape(5, 2)
        second = look_closely(photo, detector, landmarks)
        if second is not None and _was_badly_framed(first, second, photo):
            second = look_closely(photo, detector, second[LANDMARKS].reshape(5, 2))
        if second is not None and second[CONFIDENCE] >= max(_FACE, _BOTH_LOOKS - first[CONFIDENCE]):
            faces.append(_with_upright_box(second))
    return merge(np.array(faces)) if len(faces) > 1 else np.array(faces).reshape(-1, 15)


def _was_badly_framed(first: Floats, second: Floats, photo: Photo) -> bool:
    """The first guess at a face that fills the frame comes out too small."""
    moved = abs(second[LANDMARKS] - first[LANDMARKS]).max()
    return bool(moved > 0.15 * second[12] or second[12] > 0.6 * min(photo.size))


def _moved(rows: Floats, matrix: Floats) -> Floats:
    """Sizes stay measured along the face's own axes."""
    rows[:, POINTS] = transform(matrix, rows[:, POINTS].reshape(-1, 6, 2)).reshape(-1, 12)
    rows[:, SIZE] *= zoom_of(matrix)
    return rows


def _with_upright_box(row: Floats) -> Floats:
    across, down = abs(row[4:6] - row[2:4])
    if down > across:
        row[SIZE] = row[13], row[12]
    return row


def _factor_for(photo: Photo, most_pixels: int) -> int:
    return 1 << max(0, math.ceil(math.log(photo.size[0] * photo.size[1] / most_pixels, 4)))


def _best(rows: Floats) -> float:
    return float(rows[:, CONFIDENCE].max(initial=0))
