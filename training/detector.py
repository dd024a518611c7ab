"""Train the detector, which proposes faces of any size and angle in one pass. The inspector then judges each."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from facegraph._support.arrays import Floats, Pixels
from training.batches import stacked
from training.labels import SURE
from training.layers import conv, run_network, stage
from training.nuisances import log_uniform
from training.optimiser import Losses, Round, fit, read_round
from training.views import Photos, Truth, any_angle, any_ground, any_place, pick, picture, read_sets

SIDE = 192
FACE_SIZES = {8: (9.5, 44), 16: (32, 88), 32: (64, 220)}  # the faces, in pixels, that each stride answers for
_AROUND_FACES = {"wider": 36, "celeba": 18, "wiki": 14, "fairface": 16, "cfp": 8, "masks": 4, "scenes": 4}
_ANYWHERE = {"wider": 25, "celeba": 20, "scenes": 30, "animals": 25}
_TILES = {1: 0.2, 2: 0.45, 3: 0.35}  # pictures across a mosaic, which brings more faces for the same work


class Detector(nn.Module):
    """BGR images, 0 to 255, to 15 numbers a cell at each stride: face logit, box (4) and landmarks (10)."""

    def __init__(self) -> None:
        super().__init__()
        stem = nn.Sequential(conv(3, 16, 2), conv(16, 16, 2), stage(16, 32, 1))
        self.stages = nn.ModuleList([stem, stage(32, 64, 1), stage(64, 96, 2)])
        self.sides = nn.ModuleList(conv(width, 48, size=1) for width in (32, 64, 96))
        self.heads = nn.ModuleList(nn.Sequential(conv(48, width), nn.Conv2d(width, 15, 1)) for width in (24, 64, 96))
        for head in self.heads:
            nn.init.constant_(head[1].bias[:1], -5.0)  # nearly every cell is background

    def forward(self, image: Tensor) -> list[Tensor]:
        x, levels = image / 64 - 2, []
        for body, side in zip(self.stages, self.sides, strict=True):
            x = body(x)
            levels.append(side(x))
        for level in (1, 0):
            levels[level] = levels[level] + functional.interpolate(levels[level + 1], scale_factor=2.0)
        return [head(level) for head, level in zip(self.heads, levels, strict=True)]


def tile(sets: dict[str, Photos], side: int, rng: Generator) -> tuple[Pixels, Truth]:
    to = complex(*rng.uniform(0.3, 0.7, 2)) * side
    if rng.random() < 0.72:
        photos = sets[pick(_AROUND_FACES, rng)]
        photo, face = photos.any_face(rng)
        centre, width = photos.truths[photo].centre[face], photos.truths[photo].widths[face]
        # A tight crop is shown large, or the detector would learn to look for small squares.
        least = max(side / 7, 10, 0.4 * side * width / min(photos.pixels(photo).shape[:2]))
        zoom = min(log_uniform(rng, min(least, side / 2), 0.8 * side) / width, 2.5)
    else:
        photos = sets[pick(_ANYWHERE, rng)]
        photo = rng.integers(len(photos.labels))
        centre = any_place(photos.pixels(photo), rng)
        zoom = log_uniform(rng, min(side / min(photos.pixels(photo).shape[:2]), 0.5), 1.2)
    turn = zoom * np.exp(1j * any_angle(rng, upright=0.45))
    pixels, truth = picture(photos, photo, centre, to, turn, side, any_ground(sets["scenes"], side, rng), rng)
    beyond = np.maximum(abs(truth.centre.real - side / 2), abs(truth.centre.imag - side / 2)) - side / 2
    truth = truth._replace(score=np.where(beyond > -0.15 * truth.widths, 0.5, truth.score))  # cut by the edge
    return pixels, truth.take(beyond < 0.3 * truth.widths)


def mosaic(sets: dict[str, Photos], rng: Generator) -> tuple[Pixels, Truth]:
    across = rng.choice(list(_TILES), p=list(_TILES.values()))
    side = SIDE // across
    pixels, truths = np.empty((SIDE, SIDE, 3), np.uint8), []
    for top, left in side * np.array(list(np.ndindex(across, across))):
        pixels[top : top + side, left : left + side], truth = tile(sets, side, rng)
        truths.append(truth.moved(0, complex(left, top), 1))
    return pixels, Truth(*map(np.concatenate, zip(*truths, strict=True)))


def targets(truth: Truth, stride: int) -> Floats:
    """For each cell: the 15 numbers wanted, the weight of its face logit, and the weights of its 14 other numbers."""
    axis = np.arange(SIDE // stride)
    corner = (axis + 1j * axis[:, None]).ravel()
    wanted = np.zeros((len(corner), 30), np.float32)
    wanted[:, 15] = 1
    if not len(truth.score):
        return wanted
    away = abs((corner[:, None] + 0.5 + 0.5j) * stride - truth.centre)
    nearest = (away / np.maximum(truth.widths, stride)).argmin(1)
    away, width, own = away[np.arange(len(corner)), nearest], truth.widths[nearest], truth.take(nearest)
    (low, high), reach = FACE_SIZES[stride], np.maximum(0.2 * width, 0.72 * stride)
    face = (own.score >= SURE) & (width > low) & (width < high) & (away < reach)
    doubtful = (own.score < SURE) | ((width > 0.6 * low) & (width < 1.3 * high))
    wanted[:, 0], wanted[:, 15] = face, face | ~(doubtful & (away < np.maximum(0.4 * width, reach)))
    points = (np.c_[own.centre, own.marks] / stride - corner[:, None]).view(float)
    wanted[:, 1:15] = np.c_[points[:, :2], np.log(own.size.clip(1) / stride), points[:, 2:]]
    relative = face * stride / width
    wanted[:, 16:18], wanted[:, 18:20] = 2 * relative[:, None], face[:, None]
    wanted[:, 20:] = (relative * (0.4 + 0.6 * own.trust))[:, None]
    return wanted


def train(data: Path, plan: Round) -> list[float]:
    sets = read_sets(data, plan.work)

    def example(rng: Generator) -> tuple[Pixels, Floats]:
        pixels, truth = mosaic(sets, rng)
        return pixels, np.concatenate([targets(truth, stride) for stride in FACE_SIZES])

    def losses_of(net: Detector, batch: list[Tensor]) -> Losses:
        pictures, wanted = batch
        outputs = run_network(net, pictures.flip(3))
        seen = torch.cat([output.flatten(2).mT for output in outputs], 1)
        logit, face = seen[..., 0], wanted[..., 0]
        doubt = (logit.sigmoid() - face).abs() + 0.05
        found = functional.binary_cross_entropy_with_logits(logit, face, reduction="none") * doubt * wanted[..., 15]
        placed = (seen[..., 1:] - wanted[..., 1:15]).abs() * wanted[..., 16:]
        count = face.sum().clamp(min=1)
        return {"found": 2 * found.sum() / count, "placed": placed.sum() / count}

    return fit(Detector(), stacked(example, plan.batch), losses_of, plan)


if __name__ == "__main__":
    train(*read_round(__doc__, "DATA", batch=32, rate=0.012))
