"""The descriptor's lessons: real and invented faces, with what the teacher sees in them."""

import threading
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from facegraph._support.arrays import Pixels
from training.labels import resample, similarity
from training.nuisances import smooth_noise
from training.teacher import TAPS, Teacher

SIDE, MARGIN = 112, 8
STORED_SIDE = SIDE + 2 * MARGIN
_INVENTED = 0.4
_OFTENER = {"cfp": 3.0, "wider": 1.5, "fiw": 1.3}  # they have more profiles, or are more like users' photos
_MIDDLE = np.s_[48:104, 40:88]
_PLACES = np.dstack(np.meshgrid(*[np.arange(SIDE, dtype=np.float32)] * 2))
_STEPS = 20  # of a stored map's byte, to a standard deviation


class Faces:
    """The prepared crops, as a source of endlessly many different ones."""

    def __init__(self, work: Path) -> None:
        names = sorted(path.name.split(".")[0] for path in work.glob("*.crops.npy"))
        sets = {name: np.load(work / f"{name}.crops.npy", mmap_mode="r") for name in names}
        crops = [crop for each in sets.values() for crop in np.asarray(each)]
        yaws = np.concatenate([np.load(work / f"{name}.yaws.npy") for name in names])
        weights = np.concatenate([np.full(len(each), _OFTENER.get(name, 1.0)) for name, each in sets.items()])
        sharpness = np.array([_sharpness(crop) for crop in crops])
        weights *= (sharpness / np.median(sharpness)).clip(0.5, 1.8)  # sharp faces have more to teach
        # In order of pose, all facing one way, so that neighbours can be blended.
        order = np.argsort(abs(yaws))
        self._crops = [crops[index][:, :: 1 if yaws[index] >= 0 else -1] for index in order]
        self._bounds = weights[order].cumsum()
        self._whole = np.flatnonzero([crop[MARGIN, MARGIN, 3] & crop[MARGIN, -MARGIN, 3] for crop in self._crops])

    def __len__(self) -> int:
        return len(self._crops)

    def draw(self, rng: Generator) -> Pixels:
        index = self._pick(rng, 0, len(self) - 1)
        face, invented = self._completed(index, rng), rng.random() < _INVENTED
        if invented and rng.random() < 0.8:
            reach = len(self) // 25
            other = self._completed(self._pick(rng, max(index - reach, 0), min(index + reach, len(self) - 1)), rng)
            face = _blended(face, other, rng)
        turn, shift = np.exp(complex(*rng.normal(0, (0.035, 0.03)))), complex(*rng.normal(0, 1.3, 2))
        matrix = similarity(STORED_SIDE / 2 * (1 + 1j), SIDE / 2 * (1 + 1j) + shift, turn)
        face = resample(face, matrix, SIDE)
        if invented:
            face = _reshaped(face, rng)
        if rng.random() < 0.5:  # FairFace is darker than most people's photos
            face = cv2.convertScaleAbs(face, alpha=np.clip(rng.uniform(190, 255) / (face[_MIDDLE].max() + 1.0), 1, 3))
        return face[:, ::-1] if rng.random() < 0.5 else face

    def _pick(self, rng: Generator, first: int, last: int) -> int:
        return int(self._bounds.searchsorted(rng.uniform(self._bounds[first], self._bounds[last])))

    def _completed(self, index: int, rng: Generator) -> Pixels:
        """Most crops end at the forehead. Users' photos do not, so another photo's hair and ground fill them out."""
        crop = np.ascontiguousarray(self._crops[index])
        face = cv2.cvtColor(crop, cv2.COLOR_RGBA2RGB)
        if crop[MARGIN, MARGIN, 3] or rng.random() < 0.25:
            return face
        near = self._whole.searchsorted(index) + rng.integers(-200, 200)
        donor = np.ascontiguousarray(self._crops[self._whole[near % len(self._whole)]][..., :3])
        weight = (cv2.blur(crop[..., 3].astype(np.float32), (13, 13)) / 200).clip(0, 1)
        return cv2.blendLinear(face, _tinted(donor, face), weight, 1 - weight)


def _sharpness(crop: Pixels) -> float:
    green = crop[_MIDDLE][..., 1].astype(np.float32)
    return float(abs(cv2.Laplacian(green, -1)).mean() / (green.std() + 8))


def _tinted(face: Pixels, like: Pixels) -> Pixels:
    own, wanted = (np.array(cv2.mean(each[_MIDDLE])[:3]) + 5 for each in (face, like))
    return cv2.transform(face, np.diag(wanted / own))


def _blended(face: Pixels, other: Pixels, rng: Generator) -> Pixels:
    """A new person: the mean of two, or some parts of each."""
    regions = smooth_noise(rng, 6, STORED_SIDE)
    weight = (1 + np.tanh(2 * (regions + regions[:, ::-1]))) / 2
    if rng.random() < 0.35:
        weight[:] = rng.uniform(0.25, 0.5)
    return cv2.blendLinear(_tinted(other, face), face, weight, 1 - weight)


def _reshaped(face: Pixels, rng: Generator) -> Pixels:
    """A smooth change of shape, alike on both sides."""
    shift = smooth_noise(rng, 6, SIDE, 2)
    shift = (shift + shift[:, ::-1] * np.float32((-1, 1))) * np.float32(rng.uniform(0.3, 1.6))
    return cv2.remap(face, _PLACES + shift, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


class Lessons:
    """The newest crops with the teacher's maps. Teaching one costs as much as learning it, so each is used again."""

    def __init__(self, faces: Faces, teacher: Teacher, capacity: int, usual: int) -> None:
        self._faces, self._teacher, self.made, self._lock = faces, teacher, 0, threading.Lock()
        rng = np.random.default_rng(0)
        maps = [each.float() for each in teacher.maps(np.array([faces.draw(rng) for _ in range(usual)]))]
        self.means = [each.mean(0, keepdim=True) for each in maps]
        self.spreads = [(each - mean).std() for each, mean in zip(maps, self.means, strict=True)]
        self._crops = np.empty((capacity, SIDE, SIDE, 3), np.uint8)
        self._maps = [torch.empty(capacity, *shape[1:], shape[0], dtype=torch.int8) for shape in TAPS.values()]

    def add(self, count: int, rng: Generator) -> None:
        crops = np.array([self._faces.draw(rng) for _ in range(count)])
        maps = [
            ((values - mean) * (_STEPS / spread)).round_().clamp_(-127, 127).char().permute(0, 2, 3, 1)
            for values, mean, spread in zip(self._teacher.maps(crops), self.means, self.spreads, strict=True)
        ]
        with self._lock:
            rows = (self.made + np.arange(count)) % len(self._crops)
            self._crops[rows] = crops
            for store, values in zip(self._maps, maps, strict=True):
                store[rows] = values
            self.made += count

    def draw(self, count: int, rng: Generator) -> tuple[Pixels, list[Tensor]]:
        """Crops, and their maps in standard deviations from the usual face's."""
        with self._lock:
            rows = rng.integers(min(self.made, len(self._crops)), size=count)
            crops, maps = self._crops[rows], [store[rows] for store in self._maps]
        return crops, [each.permute(0, 3, 1, 2).float().div_(_STEPS) for each in maps]

    def embeddings(self, last_map: Tensor) -> Tensor:
        return self._teacher.embed(last_map * self.spreads[-1] + self.means[-1])
