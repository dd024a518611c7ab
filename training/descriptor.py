"""Teach the built-in descriptor to see what Espressif's MobileFaceNet sees, also in worse photos of the same face."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.faces import Faces
from training.layers import conv, run_network, stage
from training.lessons import Lessons
from training.optimiser import Losses, Round, fit, read_round
from training.teacher import Teacher

_MAPS_WEIGHT, _RUIN_WEIGHT = 0.25, 0.1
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

    def layers(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        fine = self.fine(image / 64 - 2)
        coarse = self.coarse(fine)
        cells = self.cells(self.widen(coarse))
        return self.head(cells.flatten(1)) / _HEAD_SCALE, fine, coarse, cells

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        embedding, fine, coarse, cells = self.layers(image)
        return embedding, self.ruin(coarse.mean((2, 3)))[:, 0], self.fine_guess(fine), self.coarse_guess(coarse), cells


def train(teacher_file: Path, plan: Round) -> list[float]:
    """The loss is a squared error, so where a picture hides who it shows, the best guess is the usual face.

    That is what makes the embedding's distance from the usual face a measure of recognisability.
    """
    teacher = Teacher(teacher_file)
    lessons = Lessons(Faces(plan.work), teacher, plan.batch)
    # The teacher's last layer says which places matter.
    places = teacher.head.square().sum(0).view(1, 64, 7, 7).mean(1, keepdim=True)
    places = (places / places.mean()).sqrt()

    def losses_of(net: Descriptor, batch: list[Tensor]) -> Losses:
        *lesson, pictures, ruins, real = batch
        maps = [each.mul_(real[:, None, None, None]) for each in lessons.taught(*lesson)]
        guessed, ruin, *guesses = run_network(net, pictures)
        wanted = lessons.embeddings(maps[-1])
        errors = (
            ((guess - target).square().mean(1, keepdim=True) * functional.interpolate(places, guess.shape[2])).mean()
            for guess, target in zip(guesses, maps, strict=True)
        )
        return {
            "embedding": functional.mse_loss(guessed, wanted) / torch.var(wanted, 0).mean(),
            "maps": _MAPS_WEIGHT * sum(errors),
            "ruin": _RUIN_WEIGHT * functional.binary_cross_entropy_with_logits(ruin, ruins),
        }

    return fit(Descriptor(), lessons.source, losses_of, plan)


if __name__ == "__main__":
    train(*read_round(__doc__, "TEACHER.espdl", batch=128, rate=0.011))
