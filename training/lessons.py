"""The descriptor's lessons: a face in worse condition, with what the teacher sees in the sound one.

Teaching a face costs as much as learning it, so each is used several times. The source of a batch keeps its newest
faces, and the learner keeps the teacher's maps in the same rows.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from facegraph._support.arrays import Array, Pixels
from training.faces import SIDE, Faces
from training.layers import DEVICE
from training.nuisances import covered, log_uniform, relit, worn
from training.ruins import ruined
from training.teacher import TAPS, Teacher

_USES = {"cpu": 8, "cuda": 4}[DEVICE]  # of each face, on average
_KEPT_BATCHES, _FIRST_BATCHES = 25, 2
_NO_FACE = 0.01
_STEPS = 20  # of a stored map's byte, to a standard deviation


def worse_photo(crop: Pixels, rng: Generator) -> tuple[Pixels, bool]:
    """The crop with a cover, other light or less detail, and whether it is ruined."""
    if rng.random() < 0.16:
        crop = covered(crop, rng)
    crop = relit(crop, rng, harsh=0.03)
    if (wear := rng.random()) < 0.1:
        return ruined(crop, rng), True
    return worn(crop, rng, log_uniform(rng, 1, 3.5)) if wear < 0.2 else crop, False


class Lessons:
    def __init__(self, faces: Faces, teacher: Teacher, batch: int) -> None:
        self._faces, self._teacher, self._batch, self._kept = faces, teacher, batch, _KEPT_BATCHES * batch
        usual = self._drawn(8 * batch, np.random.default_rng(0))
        maps = [each.float() for each in teacher.maps(torch.tensor(usual, device=DEVICE))]
        self._means = [each.mean(0, keepdim=True) for each in maps]
        self._spreads = [(each - mean).std() for each, mean in zip(maps, self._means, strict=True)]
        self._maps: dict[int, list[Tensor]] = defaultdict(self._empty_maps)

    def source(self, rng: Generator) -> Iterator[tuple[Array, ...]]:
        """The source's name, its new faces and their rows; then a batch: its rows, pictures, ruins and real faces."""
        name, kept, made = int(rng.integers(2**62)), np.empty((self._kept, SIDE, SIDE, 3), np.uint8), 0
        for step in count():
            new = self._drawn(self._batch // _USES if step else _FIRST_BATCHES * self._batch, rng)
            new_rows = (made + np.arange(len(new))) % self._kept
            kept[new_rows], made = new, made + len(new)
            older = rng.integers(min(made, self._kept), size=self._batch)
            rows = np.r_[new_rows, older][: self._batch]
            real = rng.random(self._batch) >= _NO_FACE
            crops = (kept[row] if face else _no_face(kept[row], rng) for row, face in zip(rows, real, strict=True))
            pictures, ruins = zip(*(worse_photo(crop, rng) for crop in crops), strict=True)
            yield name, new, new_rows, rows, np.stack(pictures), np.float32(ruins), real

    def taught(self, name: int, new: Tensor, new_rows: Tensor, rows: Tensor) -> list[Tensor]:
        """The maps of `rows`, in standard deviations from the usual face's."""
        stores, seen = self._maps[name], self._teacher.maps(new)
        for store, values, mean, spread in zip(stores, seen, self._means, self._spreads, strict=True):
            store[new_rows] = (
                ((values - mean) * (_STEPS / spread)).round_().clamp_(-127, 127).char().permute(0, 2, 3, 1)
            )
        return [store[rows].permute(0, 3, 1, 2).float().div_(_STEPS) for store in stores]

    def embeddings(self, last_map: Tensor) -> Tensor:
        return self._teacher.embed(last_map * self._spreads[-1] + self._means[-1])

    def _drawn(self, number: int, rng: Generator) -> Pixels:
        return np.stack([self._faces.draw(rng) for _ in range(number)])

    def _empty_maps(self) -> list[Tensor]:
        shapes = ((self._kept, *size, channels) for channels, *size in TAPS.values())
        return [torch.empty(shape, dtype=torch.int8, device=DEVICE) for shape in shapes]


def _no_face(crop: Pixels, rng: Generator) -> Pixels:
    return np.roll(np.rot90(crop, rng.integers(1, 4)), rng.integers(-20, 20, 2), (0, 1))
