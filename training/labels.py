"""The training photos' labels: one row for each face, as prepare.py writes them."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facegraph._support.arrays import Array, Floats, Pixels

# A row: the box's corner and size, five landmarks, how sure the face is, and how well the landmarks are known.
CORNER, SIZE, LANDMARKS, SCORE, TRUST = slice(0, 2), slice(2, 4), slice(4, 14), 14, 15
NOBODY = np.zeros((0, 16), np.float32)
SURE = 0.75  # a label that scores less is neither face nor background
MIRRORED = [1, 0, 2, 4, 3]


class Labelled(NamedTuple):
    """A photo's path within the data folder, and its faces."""

    file: str
    faces: Floats


def write_labels(path: Path, photos: list[Labelled]) -> None:
    counts = [len(photo.faces) for photo in photos]
    faces = np.concatenate([photo.faces for photo in photos], dtype=np.float32)
    np.savez(path, files=[photo.file for photo in photos], counts=counts, faces=faces)


def read_labels(path: Path) -> list[Labelled]:
    with np.load(path) as stored:
        faces = np.split(stored["faces"], stored["counts"].cumsum()[:-1])
        return [Labelled(*photo) for photo in zip(stored["files"].tolist(), faces, strict=True)]


def read_rgb(path: Path) -> Pixels:
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)


def similarity(centre: complex, to: complex, turn: complex) -> Floats:
    """The 2 x 3 matrix that takes `centre` to `to`, and turns and scales about it by the complex factor `turn`."""
    shift = to - turn * centre
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def resample(pixels: Array, matrix: Floats, side: int, border: int = cv2.BORDER_REPLICATE) -> Array:
    """A square view through `matrix`. Coordinates count from the picture's corner, as in the package."""
    by_index = matrix.copy()
    by_index[:, 2] += 0.5 * (matrix[:, 0] + matrix[:, 1] - 1)
    return cv2.warpAffine(pixels, by_index, (side, side), borderMode=border)


def view(pixels: Array, matrix: Floats, side: int, border: int = cv2.BORDER_REPLICATE) -> Array:
    """`resample`, averaging over the pixels that a shrunken view would skip."""
    if (factor := min(int(1.3 / np.hypot(*matrix[:, 0])), 4)) <= 1:
        return resample(pixels, matrix, side, border)
    return cv2.resize(
        resample(pixels, matrix * factor, side * factor, border), (side, side), interpolation=cv2.INTER_AREA
    )


def yaw_of(landmarks: Floats) -> float:
    """How far the nose lies to the side of the eyes and mouth, in units of the distance between those."""
    points = landmarks.reshape(5, 2) @ (1, 1j)
    eyes, mouth = points[:2].mean(), points[3:].mean()
    return float(((points[2] - eyes) / (eyes - mouth)).imag)
