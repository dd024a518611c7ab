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
from training.nuisances import covered, log_uniform, relit, worn
from training.optimiser import Losses, Round, fit, read_round
from training.ruins import ruined
from training.teacher import Teacher

_USES = 6  # of each lesson, on average
_KEPT_BATCHES, _FIRST_BATCHES = 240, 12
_MAPS_WEIGHT, _RUIN_WEIGHT = 0.45, 0.15
_FIRST_STAGE = 0.25  # the share of steps that teach it: it settles early, and costs a sixth of a step
_NO_FACE = 0.01
_HEAD_SCALE = 64  # makes the head's weights large enough for the rate that the other layers learn at


class Descriptor(nn.Module):
    """RGB crops, 0 to 255, to the embedding, a logit for ruin, and guesses at the teacher's three maps.

    Only `layers` ships. Having to tell ruin keeps the signs of it in the coarse map, where the quality meter looks.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 16, 2), stage(16, 40, 1), stage(40, 80, 3))
        self.coarse, self.widen = stage(80, 160, 4), conv(160, 384, size=1)
        self.fine_guess, self.coarse_guess = nn.Conv2d(80, 256, 1), nn.Conv2d(160, 256, 1)
        self.cells, self.head = nn.Conv2d(384, 64, 1), nn.Linear(64 * 7 * 7, 512)
        self.ruin = nn.Linear(160, 1)

    def layers(self, image: Tensor, teach_first_stage: bool = False) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        with torch.set_grad_enabled(teach_first_stage):
            first = self.fine[:2](image / 64 - 2)
        fine = self.fine[2](first)
        coarse = self.coarse(fine)
        cells = self.cells(self.widen(coarse))
        return self.head(cells.flatten(1)) / _HEAD_SCALE, fine, coarse, cells

    def forward(self, image: Tensor, teach_first_stage: bool = False) -> tuple[Tensor, ...]:
        embedding, fine, coarse, cells = self.layers(image, teach_first_stage)
        return embedding, self.ruin(coarse.mean((2, 3)))[:, 0], self.fine_guess(fine), self.coarse_guess(coarse), cells


def worse_photo(crop: Pixels, rng: Generator) -> tuple[Pixels, bool]:
    """The crop with a cover, other light or less detail, and whether it is ruined."""
    if rng.random() < 0.16:
        crop = covered(crop, rng)
    crop = relit(crop, rng, harsh=0.03)
    if (wear := rng.random()) < 0.08:
        return ruined(crop, rng), True
    return worn(crop, rng, log_uniform(rng, 1, 3.5)) if wear < 0.19 else crop, False


def train(teacher_file: Path, plan: Round) -> list[float]:
    """The loss is a squared error, so where a picture hides who it shows, the best guess is the usual face.

    That is what makes the embedding's distance from the usual face a measure of recognisability.
    """
    teacher = Teacher(teacher_file)
    lessons = Lessons(Faces(plan.work), teacher, _KEPT_BATCHES * plan.batch, usual=8 * plan.batch)
    # The teacher's last layer says which places matter.
    places = teacher.head.square().sum(0).view(1, 64, 7, 7).mean(1, keepdim=True)
    places = (places / places.mean()).sqrt()

    def next_losses(net: Descriptor, rng: Generator) -> Losses:
        lessons.add(plan.batch // _USES if lessons.made else _FIRST_BATCHES * plan.batch, rng)
        crops, maps = lessons.draw(plan.batch, rng)
        for row in np.flatnonzero(rng.random(plan.batch) < _NO_FACE):
            crops[row] = np.roll(np.rot90(crops[row], rng.integers(1, 4)), rng.integers(-20, 20, 2), (0, 1))
            for each in maps:
                each[row] = 0
        photos, ruins = zip(*(worse_photo(crop, rng) for crop in crops), strict=True)
        guessed, ruin, *guesses = run_network(net, as_batch(photos), rng.random() < _FIRST_STAGE)
        wanted = lessons.embeddings(maps[-1])
        errors = (
            ((guess - target).square().mean(1, keepdim=True) * functional.interpolate(places, guess.shape[2])).mean()
            for guess, target in zip(guesses, maps, strict=True)
        )
        return {
            "embedding": functional.mse_loss(guessed, wanted) / torch.var(wanted, 0).mean(),
            "maps": _MAPS_WEIGHT * sum(errors),
            "ruin": _RUIN_WEIGHT * functional.binary_cross_entropy_with_logits(ruin, torch.tensor(ruins).float()),
        }

    return fit(Descriptor(), next_losses, plan)


if __name__ == "__main__":
    train(*read_round(__doc__, "TEACHER.espdl", batch=96, rate=0.012))
