"""Label the training photos, and cut out their faces for the descriptor.

usage: python -m training.prepare DATA YUNET.onnx WORK [SET...]

A set that is already in WORK is left alone, so the command can be stopped and run again.
"""

import csv
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from benchmarks.support.datasets import LAST_FITTING_PERSON, fiw_families, kept_for_calibration, wider_photos
from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.alignment import ARCFACE
from facegraph.images.folders import people_in
from training.faces import MARGIN, STORED_SIDE
from training.labeller import Labeller
from training.labels import (
    LANDMARKS,
    MIRRORED,
    SCORE,
    SIZE,
    SURE,
    TRUST,
    Labelled,
    read_rgb,
    view,
    write_labels,
    yaw_of,
)

type Photos = Iterator[tuple[Path, Pixels, Floats]]

DESCRIBED = ("fairface", "fiw", "utkface", "wiki", "celeba", "cfp", "wider", "masks")
_SMALLEST_MARKED, _SMALLEST_DESCRIBED = 16, 30
_ANIMAL = re.compile(r"n0(1|2[0-5])")  # by ImageNet's class numbers
_FIW_SIZE = (195, 224)  # its crops were 108 x 124 before they were stretched into squares


def _framed(files: list[Path], labeller: Labeller, box: list[float], size: tuple[int, int] | None = None) -> Photos:
    """Crops that all have their face in one `box`, given in shares of their sides."""
    for file in files:
        pixels = cv2.resize(read_rgb(file), size, interpolation=cv2.INTER_AREA) if size else read_rgb(file)
        yield file, pixels, labeller.within(pixels, np.multiply(box, pixels.shape[1::-1] * 2))[None]


def fairface(data: Path, labeller: Labeller) -> Photos:
    return _framed(sorted((data / "fairface/train").glob("*.jpg")), labeller, [0.15, 0, 0.7, 0.88])


def fiw(data: Path, labeller: Labeller) -> Photos:
    """For the descriptor alone."""
    known = [photo for family in fiw_families(data / "fiw", reporting=False) for member in family for photo in member]
    return _framed(known + sorted((data / "fiw/test").glob("*.jpg")), labeller, [0.1, 0, 0.8, 0.95], _FIW_SIZE)


def wiki(data: Path, labeller: Labeller) -> Photos:
    """IMDB-WIKI's crops from Wikipedia, without anyone who has a name of LFW's, so that its folds stay a clean test."""
    table = loadmat(data / "wiki/wiki.mat", simplify_cells=True)["wiki"]
    tested = {_plain(name) for name in people_in(data / "lfw")}
    rows = zip(table["full_path"], table["name"], table["face_score"], strict=True)
    files = [data / "wiki" / file for file, name, score in rows if score > 0 and _plain(str(name)) not in tested]
    return _framed(files, labeller, [0.25, 0.23, 0.5, 0.6])


def _plain(name: str) -> str:
    return re.sub(r"\(.*|[^a-z]", "", unicodedata.normalize("NFKD", name).lower())


def utkface(data: Path, labeller: Labeller) -> Photos:
    return _framed(sorted((data / "utkface").glob("*.jpg")), labeller, [0.08, -0.05, 0.84, 1.03])


def cfp(data: Path, labeller: Labeller) -> Photos:
    """Profiles take their landmarks from the set's own points, as the models place them badly there."""
    with (data / "cfp/points.csv").open() as table:
        rows = [row for row in list(csv.reader(table))[1:] if int(row[0][:3]) <= LAST_FITTING_PERSON]
    for name, *numbers in rows:
        pixels, points = read_rgb(data / "cfp" / name), np.array(numbers, float).reshape(30, 2)
        if "profile" in name:
            face = _profile(points)
        else:
            left, chin, middle = points[0, 0], points[8, 1], points[18, 0]
            height = 1.6 * (chin - points[12:18, 1].mean())
            face = labeller.within(pixels, np.array([middle - 0.38 * height, chin - height, 0.76 * height, height]))
            face[SCORE] *= left < middle
        yield data / "cfp" / name, pixels, face[None]


def _profile(points: Floats) -> Floats:
    """The hidden eye and mouth corner are put near the face's outline, where they would show through."""
    eye, bridge, nose, corner, lips = points[12:18].mean(0), points[18], points[21], points[25], points[27:].mean(0)
    down = (corner - eye) / np.linalg.norm(corner - eye)
    across = np.array([down[1], -down[0]])
    far_eye, far_corner = (
        eye + 0.8 * across * ((bridge - eye) @ across),
        corner + 0.7 * across * ((lips - corner) @ across),
    )
    marks = np.array([eye, far_eye, nose, corner, far_corner])
    if (nose - eye) @ across < 0:
        marks = marks[MIRRORED]
    outline = np.vstack([points[1:9], nose, eye - 0.9 * (corner - eye)])
    return np.r_[outline.min(0), np.ptp(outline, axis=0), marks.ravel(), 1, 1]


def wider(data: Path, labeller: Labeller) -> Photos:
    """The boxes are the set's own. Faces that it marks as invalid, or as mostly covered, are left undecided."""
    for file, rows in wider_photos(data / "wider", "train").items():
        pixels, faces = read_rgb(file), np.zeros((len(rows), 16))
        for face, box in zip(faces, rows[:, :4], strict=True):
            if box[2:].min() >= _SMALLEST_MARKED:
                face[:] = labeller.within(pixels, box)
            face[:4] = box
        doubtful = (rows[:, 4] == 1) | ((rows[:, 5] == 2) & (faces[:, SCORE] < SURE))
        faces[:, SCORE] = np.where(doubtful, 0.5, 1)
        yield file, pixels, faces


def _searched(files: list[Path], labeller: Labeller, side: int) -> Photos:
    for file in files:
        if (pixels := read_rgb(file)) is not None:
            yield file, pixels, labeller.find(pixels, side)


def masks(data: Path, labeller: Labeller) -> Photos:
    return _searched(sorted((data / "masks").rglob("*.jpg")), labeller, 320)


def celeba(data: Path, labeller: Labeller) -> Photos:
    return _searched(sorted((data / "celeba").glob("*.jpg")), labeller, 256)


def animals(data: Path, labeller: Labeller) -> Photos:
    """Pets and flowers. What YuNet is sure of is mostly a pet's owner, and is left undecided; the rest is no face."""
    for file, pixels, faces in _searched(sorted((data / "animals").rglob("*.jpg")), labeller, 256):
        faces = faces[faces[:, SCORE] >= 0.86]
        faces[:, SCORE] = 0.5
        yield file, pixels, faces


def scenes(data: Path, labeller: Labeller) -> Photos:
    """Every fifth is kept back, to count false faces on."""
    files = sorted(file for file in (data / "scenes").rglob("*") if file.suffix.lower() in (".jpg", ".jpeg"))
    for file, pixels, faces in _searched([file for index, file in enumerate(files) if index % 5], labeller, 384):
        yield file, pixels, faces[faces[:, SCORE] >= 0.86] if _ANIMAL.match(file.name) else faces


SETS: dict[str, Callable[[Path, Labeller], Photos]] = {
    each.__name__: each for each in (fairface, fiw, utkface, wiki, celeba, cfp, wider, masks, animals, scenes)
}


def cut_out(pixels: Pixels, face: Floats) -> Pixels:
    """The face in the descriptor's framing with a margin. A fourth channel says where the photo has pixels."""
    matrix = ARCFACE.fit(face[LANDMARKS].reshape(5, 2))
    matrix[:, 2] += MARGIN
    inside = view(np.full(pixels.shape[:2], 255, np.uint8), matrix, STORED_SIDE, cv2.BORDER_CONSTANT)
    return np.dstack([view(pixels, matrix, STORED_SIDE), inside])


def main(data: Path, yunet: Path, work: Path, names: list[str]) -> None:
    cv2.setNumThreads(1)
    work.mkdir(parents=True, exist_ok=True)
    labeller = Labeller(yunet)
    for name in names or SETS:
        if (work / f"{name}.labels.npz").exists():
            continue
        photos, crops, yaws = [], [], []
        for file, pixels, faces in SETS[name](data, labeller):
            photos.append(Labelled(file.relative_to(data).as_posix(), faces))
            for face in faces if name in DESCRIBED and not kept_for_calibration(file) else ():
                if face[SCORE] >= SURE and face[TRUST] > 0 and face[SIZE].min() >= _SMALLEST_DESCRIBED:
                    crops.append(cut_out(pixels, face))
                    yaws.append(yaw_of(face[LANDMARKS]))
        if crops:
            np.save(work / f"{name}.crops.npy", crops)
            np.save(work / f"{name}.yaws.npy", yaws)
        write_labels(work / f"{name}.labels.npz", photos)
        print(f"{name}: {len(photos):,} photos, {len(crops):,} crops for the descriptor", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:4]), sys.argv[4:])
