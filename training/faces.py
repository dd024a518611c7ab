"""Real and invented faces for the descriptor to learn from."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from facegraph._support.arrays import Pixels
from training.labels import resample, similarity
from training.nuisances import smooth_noise

SIDE, MARGIN = 112, 8
STORED_SIDE = SIDE + 2 * MARGIN
_INVENTED = 0.45
_OFTENER = {"cfp": 1.5, "wider": 1.5}  # their profiles are well marked, or they are more like users' photos
_YAWS, _OFTENER_BY_YAW = (0.15, 0.45), (1, 3.5)  # turned faces are few, and hard
_MIDDLE = np.s_[48:104, 40:88]
_PLACES = np.dstack(np.meshgrid(*[np.arange(SIDE, dtype=np.float32)] * 2))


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
        weights *= np.interp(abs(yaws), _YAWS, _OFTENER_BY_YAW)
        # In order of pose, all facing one way, so that neighbours can be blended.
        order = np.argsort(abs(yaws))
        self._crops, self._mirrored = [crops[index] for index in order], yaws[order] < 0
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
        return cv2.flip(face, 1) if rng.random() < 0.5 else face

    def _pick(self, rng: Generator, first: int, last: int) -> int:
        return int(self._bounds.searchsorted(rng.uniform(self._bounds[first], self._bounds[last])))

    def _crop(self, index: int) -> Pixels:
        return cv2.flip(self._crops[index], 1) if self._mirrored[index] else self._crops[index]

    def _completed(self, index: int, rng: Generator) -> Pixels:
        """Most crops end at the forehead. Users' photos do not, so another photo's hair and ground fill them out."""
        crop = self._crop(index)
        face = cv2.cvtColor(crop, cv2.COLOR_RGBA2RGB)
        if crop[MARGIN, MARGIN, 3] or rng.random() < 0.25:
            return face
        near = self._whole.searchsorted(index) + rng.integers(-200, 200)
        donor = cv2.cvtColor(self._crop(self._whole[near % len(self._whole)]), cv2.COLOR_RGBA2RGB)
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
    coarse = rng.normal(0, rng.uniform(0.3, 1.6), (6, 6, 2))
    shift = cv2.resize(np.float32(coarse + coarse[:, ::-1] * (-1, 1)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    return cv2.remap(face, _PLACES + shift, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
