"""Train the inspector, which takes a close look at each of the detector's proposals.

It says whether the proposal is a person's face, and where its box and landmarks lie. Its non-faces are what the
built-in detector mistakes for faces, so train and export that first.
"""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.detector import CONFIDENCE, merge, poses_of, sightings
from facegraph.faces.inspector import FACE, SIDE
from facegraph.models.registry import built_in
from training.batches import stacked
from training.labels import similarity, view
from training.layers import conv, run_network, stage
from training.optimiser import Losses, Round, fit, read_round
from training.views import Photos, any_angle, any_ground, pick, picture, read_sets

_FACES = {"wider": 20, "celeba": 12, "wiki": 20, "fairface": 22, "utkface": 5, "cfp": 15, "masks": 4, "scenes": 2}
_MISTAKES = {"wider": 27, "celeba": 12, "scenes": 30, "animals": 28, "cfp": 3}
_FACE_SHARE, _FAINTEST_MISTAKE = 0.58, 0.12
_MIDDLE = SIDE / 2 * (1 + 1j)


class Inspector(nn.Module):
    """RGB close-ups, 0 to 255, to a face logit, then the centre and five landmarks, then the logarithm of the size.

    Places count from the middle of the close-up, and all lengths are in units of `FACE`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(conv(3, 16, 2), stage(16, 32, 1), stage(32, 64, 2), stage(64, 96, 1), conv(96, 96))
        self.head = nn.Linear(96 * (SIDE // 16) ** 2, 15)
        nn.init.zeros_(self.head.weight)
        self.register_buffer("scales", torch.tensor([0.5] + [0.04] * 14), persistent=False)

    def forward(self, image: Tensor) -> list[Tensor]:
        features = self.body(image / 64 - 2).flatten(1)
        with torch.autocast(image.device.type, enabled=False):  # bfloat16 is too coarse for landmarks
            return [self.head(features.float()) * self.scales]


def mistakes_in(photos: Photos, kept: Path) -> list[tuple[int, complex, complex]]:
    """The detector's proposals that lie on no face: each one's photo, centre, and size and angle as one number."""
    if not kept.exists():
        detector, rng, found = built_in("detector"), np.random.default_rng(0), []
        for photo, truth in enumerate(photos.truths):
            pixels = photos.pixels(photo)
            longest = max(pixels.shape)
            for zoom in (min(rng.uniform(0.45, 0.7), 640 / longest), rng.uniform(90, 200) / longest):
                side, middle = 32 * int(longest * zoom / 32 + 1), complex(*pixels.shape[1::-1]) / 2
                turn = zoom * 1j ** (0 if rng.random() < 0.7 else rng.integers(4))
                shown = view(pixels, similarity(middle, side / 2 * (1 + 1j), turn), side, border=0)
                rows = merge(sightings(detector, shown, _FAINTEST_MISTAKE))[:12]
                for centre, pose, confidence in zip(*poses_of(rows), rows[:, CONFIDENCE], strict=True):
                    centre, pose = (centre - side / 2 * (1 + 1j)) / turn + middle, pose / turn
                    ratio = truth.widths / abs(pose)
                    near = abs(truth.centre - centre) < 0.5 * np.maximum(truth.widths, abs(pose))
                    if not (near & (ratio > 0.35) & (ratio < 2.2)).any():
                        found += [(photo, centre, pose)] * (1 + int(8 * confidence))
        np.save(kept, np.array(found, complex).reshape(-1, 3))
    return [(int(photo.real), centre, pose) for photo, centre, pose in np.load(kept)]


def close_up(
    sets: dict[str, Photos], photos: Photos, photo: int, centre: complex, pose: complex, rng: Generator
) -> tuple[Pixels, Floats]:
    """A view that is framed about as badly as the detector frames it. Beside it, the 15 numbers and their trust."""
    astray = rng.choice([0.4, 1.0, 2.0], p=[0.4, 0.45, 0.15])
    angle = any_angle(rng, upright=0) if rng.random() < 0.1 else rng.normal(0, 0.2 * astray)
    turn = FACE / pose * np.exp(complex(rng.normal(0, 0.11 * astray), angle))
    to = _MIDDLE + complex(*rng.normal(0, 0.07 * astray * FACE, 2))
    pixels, truth = picture(photos, photo, centre, to, turn, SIDE, any_ground(sets["scenes"], SIDE, rng), rng)
    if not len(truth.score):
        return pixels, np.zeros(16)
    own = truth.take(abs(truth.centre - _MIDDLE).argmin())
    points = (np.r_[own.centre, own.marks] - _MIDDLE) / FACE
    return pixels, np.r_[1, points.view(float), np.log(own.size.clip(1) / FACE), own.trust]


def face_example(sets: dict[str, Photos], rng: Generator) -> tuple[Pixels, Floats]:
    photos = sets[pick(_FACES, rng)]
    photo, face = photos.any_face(rng)
    truth = photos.truths[photo]
    down = truth.marks[face, 3:].mean() - truth.marks[face, :2].mean()
    return close_up(sets, photos, photo, truth.centre[face], truth.widths[face] * down / abs(down) / 1j, rng)


def train(data: Path, plan: Round) -> list[float]:
    sets = read_sets(data, plan.work)
    mistakes = {name: mistakes_in(sets[name], plan.work / f"{name}.mistakes.npy") for name in _MISTAKES}
    shares = {name: share for name, share in _MISTAKES.items() if mistakes[name]}

    def example(rng: Generator) -> tuple[Pixels, Floats]:
        if rng.random() > _FACE_SHARE:
            name = pick(shares, rng)
            return close_up(sets, sets[name], *mistakes[name][rng.integers(len(mistakes[name]))], rng)[0], np.zeros(16)
        return face_example(sets, rng)

    def losses_of(net: Inspector, batch: list[Tensor]) -> Losses:
        (seen,), wanted = run_network(net, batch[0]), batch[1].float()
        face, trust, errors = wanted[:, 0], wanted[:, 15], (seen - wanted[:, :15]).abs()
        return {
            "found": functional.binary_cross_entropy_with_logits(seen[:, 0], face),
            "box": (face * (2 * errors[:, 1:3].sum(1) + errors[:, 13:].sum(1))).mean() / 2,
            "landmarks": (face * (0.03 + trust) * errors[:, 3:13].sum(1)).mean() * 2,
        }

    return fit(Inspector(), stacked(example, plan.batch), losses_of, plan)


if __name__ == "__main__":
    train(*read_round(__doc__, "DATA", batch=128, rate=0.02))
