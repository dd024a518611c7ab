"""Teach the built-in descriptor to see what Espressif's MobileFaceNet sees, also in worse photos of the same face."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from facegraph._support.arrays import Pixels
from training.layers import as_batch, conv, run_network, stage
from training.lessons import Faces, Lessons
from training.nuisances import covered, log_uniform, mangled, relit, worn
from training.optimiser import Losses, Round, fit, read_round
from training.teacher import Teacher

_USES = 6  # of each lesson, on average
_KEPT_BATCHES, _FIRST_BATCHES = 240, 12
_MAPS_WEIGHT = 0.7
_NO_FACE = 0.01
_HEAD_SCALE = 64  # makes the head's weights large enough for the rate that the other layers learn at


class Descriptor(nn.Module):
    """RGB crops, 0 to 255, to the embedding and to its guesses at the teacher's three maps."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 16, 2), stage(16, 40, 1), stage(40, 80, 3))
        self.coarse, self.widen = stage(80, 160, 4), conv(160, 384, size=1)
        self.fine_guess, self.coarse_guess = nn.Conv2d(80, 256, 1), nn.Conv2d(160, 256, 1)
        self.cells, self.head = nn.Conv2d(384, 64, 1), nn.Linear(64 * 7 * 7, 512)

    def layers(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        fine = self.fine(image / 64 - 2)
        coarse = self.coarse(fine)
        cells = self.cells(self.widen(coarse))
        return self.head(cells.flatten(1)) / _HEAD_SCALE, fine, coarse, cells

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        embedding, fine, coarse, cells = self.layers(image)
        return embedding, self.fine_guess(fine), self.coarse_guess(coarse), cells


def worse_photo(crop: Pixels, rng: Generator) -> Pixels:
    if rng.random() < 0.16:
        crop = covered(crop, rng)
    crop = relit(crop, rng, harsh=0.03)
    if (wear := rng.random()) < 0.15:
        crop = worn(crop, rng, log_uniform(rng, 3.5, 12) if wear < 0.03 else log_uniform(rng, 1, 3.5))
    elif wear < 0.19:
        crop = mangled(crop, rng)
    return crop


def train(teacher_file: Path, plan: Round) -> list[float]:
    """The loss is a squared error, so where a picture hides who it shows, the best guess is the usual face.

    That is what makes the embedding's distance from the usual face a measure of recognisability.
    """
    teacher, net = Teacher(teacher_file), Descriptor()
    lessons = Lessons(Faces(plan.work), teacher, _KEPT_BATCHES * plan.batch, usual=8 * plan.batch)
    # The teacher's last layer says which places matter.
    places = teacher.head.square().sum(0).view(1, 64, 7, 7).mean(1, keepdim=True)
    places = (places / places.mean()).sqrt()

    def next_losses(rng: Generator) -> Losses:
        lessons.add(plan.batch // _USES if lessons.made else _FIRST_BATCHES * plan.batch, rng)
        crops, maps = lessons.draw(plan.batch, rng)
        for row in np.flatnonzero(rng.random(plan.batch) < _NO_FACE):
            crops[row] = np.roll(np.rot90(crops[row], rng.integers(1, 4)), rng.integers(-20, 20, 2), (0, 1))
            for each in maps:
                each[row] = 0
        guessed, *guesses = run_network(net, as_batch([worse_photo(crop, rng) for crop in crops]))
        wanted = lessons.embeddings(maps[-1])
        errors = (
            ((guess - target).square().mean(1, keepdim=True) * functional.interpolate(places, guess.shape[2])).mean()
            for guess, target in zip(guesses, maps, strict=True)
        )
        return {
            "embedding": functional.mse_loss(guessed, wanted) / torch.var(wanted, 0).mean(),
            "maps": _MAPS_WEIGHT * sum(errors),
        }

    return fit(net, next_losses, plan)


if __name__ == "__main__":
    train(*read_round(__doc__, "TEACHER.espdl", batch=96, rate=0.012))
