"""The training pictures of both detection networks: labelled photos at any angle and size. Points are x + iy."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from facegraph._support.arrays import Array, Floats, Pixels
from facegraph.faces.alignment import ARCFACE
from facegraph.images.operations import invert_affine
from training.labels import (
    CORNER,
    LANDMARKS,
    MIRRORED,
    SCORE,
    SIZE,
    SURE,
    TRUST,
    Labelled,
    read_labels,
    read_rgb,
    similarity,
    view,
    yaw_of,
)
from training.nuisances import covered, crowded, log_uniform, relit, worn

# Where the landmarks of a face that the labeller missed are taken to lie, from its centre and in units of its size.
_USUAL_MARKS = np.array([(-0.22, -0.11), (0.22, -0.11), (0, 0.07), (-0.195, 0.225), (0.195, 0.225)])
_MOST_KEPT = 3600
_YAWS, _OFTENER_BY_YAW = (0.15, 0.5), (1, 5)  # turned faces are few, and the ones most often missed
_WIDTHS, _OFTENER_BY_WIDTH = (14, 45), (0.08, 1)  # or the specks of a crowd would be most of the faces


class Truth(NamedTuple):
    """The n faces in a picture. `size` is n x 2, along each face's own axes, and `marks` is n x 5."""

    centre: Array
    size: Floats
    marks: Array
    score: Floats
    trust: Floats

    @classmethod
    def of(cls, faces: Floats) -> Truth:
        size, marked = faces[:, SIZE], faces[:, TRUST] > 0
        centre = faces[:, CORNER] + size / 2
        usual = centre[:, None] + _USUAL_MARKS * size[:, None]
        marks = np.where(marked[:, None, None], faces[:, LANDMARKS].reshape(-1, 5, 2), usual)
        return cls(centre @ (1, 1j), size, marks @ (1, 1j), faces[:, SCORE], faces[:, TRUST])

    @property
    def widths(self) -> Floats:
        return np.sqrt(self.size.prod(1)).clip(1)

    def moved(self, centre: complex, to: complex, turn: complex) -> Truth:
        return self._replace(
            centre=(self.centre - centre) * turn + to,
            marks=(self.marks - centre) * turn + to,
            size=self.size * abs(turn),
        )

    def mirrored(self, side: int) -> Truth:
        return self._replace(centre=side - self.centre.conj(), marks=side - self.marks.conj()[:, MIRRORED])

    def take(self, rows: Array) -> Truth:
        return Truth(*(values[rows] for values in self))


class Photos:
    """One labelled set. Decoded photos are kept, or only the last one if there are too many."""

    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.labels: list[Labelled] = read_labels(work / f"{name}.labels.npz")
        self._data, self._keeps = data, len(self.labels) <= _MOST_KEPT
        self.truths = [Truth.of(photo.faces) for photo in self.labels]
        self.faces = [
            (photo, face)
            for photo, truth in enumerate(self.truths)
            for face in np.flatnonzero((truth.score >= SURE) & (truth.widths >= _WIDTHS[0]))
        ]
        self._bounds = np.cumsum([_how_often(self.labels[photo].faces[face]) for photo, face in self.faces])
        self._decoded: dict[int, Pixels] = {}

    def any_face(self, rng: Generator) -> tuple[int, int]:
        """The numbers of a photo and of a face in it."""
        return self.faces[self._bounds.searchsorted(rng.uniform(0, self._bounds[-1]))]

    def pixels(self, photo: int) -> Pixels:
        if (pixels := self._decoded.get(photo)) is None:
            if not self._keeps:
                self._decoded.clear()
            pixels = self._decoded[photo] = read_rgb(self._data / self.labels[photo].file)
        return pixels


def _how_often(face: Floats) -> float:
    """A face that the labeller could not mark counts as half turned."""
    yaw = abs(yaw_of(face[LANDMARKS])) if face[TRUST] > 0 else np.mean(_YAWS)
    return np.interp(yaw, _YAWS, _OFTENER_BY_YAW) * np.interp(np.sqrt(face[SIZE].prod()), _WIDTHS, _OFTENER_BY_WIDTH)


def read_sets(data: Path, work: Path) -> dict[str, Photos]:
    names = (path.name.split(".")[0] for path in work.glob("*.labels.npz"))
    return {name: Photos(data, work, name) for name in names}


def pick(shares: dict[str, float], rng: Generator) -> str:
    return list(shares)[np.searchsorted(np.cumsum(list(shares.values())), rng.uniform(0, sum(shares.values())))]


def any_angle(rng: Generator, upright: float) -> float:
    """Mostly near a quarter turn, as scans lie."""
    if rng.random() < 0.15:
        return rng.uniform(-np.pi, np.pi)
    return rng.normal(0, 0.17) + np.pi / 2 * (0 if rng.random() < upright else rng.integers(1, 4))


def picture(
    photos: Photos, photo: int, centre: complex, to: complex, turn: complex, side: int, ground: Pixels, rng: Generator
) -> tuple[Pixels, Truth]:
    """A photo moved as `similarity` says, with `ground` beyond its edge, perhaps mirrored, and in worse condition."""
    source, matrix = photos.pixels(photo), similarity(centre, to, turn)
    pixels, truth = view(source, matrix, side), photos.truths[photo].moved(centre, to, turn)
    if rng.random() < 0.6:
        height, width = source.shape[:2]
        outline = (np.array([0, width, width + 1j * height, 1j * height]) - centre) * turn + to
        inside = cv2.fillConvexPoly(np.zeros((side, side), np.uint8), _as_rows(outline).astype(np.int32), 1)
        pixels = cv2.copyTo(pixels, inside, ground.copy())
    truth = truth.take(abs(truth.centre - side / 2 * (1 + 1j)) < 0.75 * side + truth.widths / 2)
    width = side / 3
    if len(truth.score):
        main = abs(truth.centre - to).argmin()
        width = truth.widths[main]
        if truth.trust[main] > 0.2 and rng.random() < 0.12:
            pixels = covered(pixels, rng, invert_affine(ARCFACE.fit(_as_rows(truth.marks[main]))))
    if rng.random() < 0.15:
        pixels = crowded(pixels, rng, to, width if len(truth.score) else side / 2)
    pixels = relit(pixels, rng, harsh=0.07)
    if rng.random() < 0.2:
        pixels = worn(pixels, rng, max(log_uniform(rng, 1, 4.5) * width / 80, 0.7))
    return (cv2.flip(pixels, 1), truth.mirrored(side)) if rng.random() < 0.5 else (pixels, truth)


def any_ground(scenes: Photos, side: int, rng: Generator) -> Pixels:
    """Black, white, a plain colour, or a piece of a scene that shows nobody."""
    photo = rng.integers(len(scenes.labels))
    if rng.random() < 0.5 or len(scenes.labels[photo].faces):
        return np.full((side, side, 3), (rng.uniform(-200, 350) + rng.normal(0, 15, 3)).clip(0, 255), np.uint8)
    pixels = scenes.pixels(photo)
    return view(pixels, similarity(any_place(pixels, rng), side / 2 * (1 + 1j), 1), side)


def any_place(pixels: Pixels, rng: Generator) -> complex:
    return complex(*(rng.uniform(0.2, 0.8, 2) * pixels.shape[1::-1]))


def _as_rows(points: Array) -> Floats:
    return np.stack([points.real, points.imag], -1)
