"""Measurements of how alike two faces' eyes, noses and mouths are. They use the built-in models under any method.

A deep network's patches each see most of the face, so they say little about one part. Here the network is shown
each part alone on an average face, and each face with that part taken from the other.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.descriptors.network import BUILT_IN
from facegraph.evidence.grid import PART_BOXES, SIDE, on_grid, part_means, smoothed
from facegraph.faces.alignment import STANDARD
from facegraph.faces.face import Face
from facegraph.methods.cliques import load_cliques
from facegraph.methods.fused import load_fused

_CROP = STANDARD.size[0]


class Projection(NamedTuple):
    """Centres a descriptor, and shrinks the directions in which one person's photos vary."""

    centre: Floats
    axes: Floats

    def cosine(self, a: Floats, b: Floats) -> Floats:
        one, other = (np.einsum("...i,...ij->...j", values - self.centre, self.axes) for values in (a, b))
        lengths = np.linalg.norm(one, axis=-1) * np.linalg.norm(other, axis=-1)
        cosine: Floats = (one * other).sum(-1) / (lengths + 1e-9)
        return cosine


class Cues(NamedTuple):
    """`parts` is a vector to judge the parts from. `texture` and `clique` are raw maps on the grid."""

    parts: Floats
    texture: Floats
    clique: Floats


@dataclass(frozen=True, eq=False)
class CueMeter:
    average_face: Floats
    alone: Projection  # for `parts_alone`
    texture: Projection  # for the network's fine patches

    def measure(self, a: Face, b: Face) -> Cues:
        """The same for (a, b) and (b, a)."""
        alone = self.alone.cosine(*(parts_alone(face, self.average_face) for face in (a, b)))
        fine = self.texture.cosine(*(fine_patches(face) for face in (a, b)))
        texture = smoothed(np.asarray(cv2.resize(fine, (SIDE, SIDE)), np.float32))
        clique = smoothed(on_grid(load_cliques().evidence(a, b), a, b))
        in_face = on_grid(load_fused(BUILT_IN).evidence(a, b), a, b)
        exchanged = (_exchange(a, b) + _exchange(b, a)) / 2
        return Cues(np.concatenate([alone, exchanged, *map(part_means, (texture, clique, in_face))]), texture, clique)


def fine_patches(face: Face) -> Floats:
    return face.cached("evidence:fine", BUILT_IN.fine_patches)


def parts_alone(face: Face, average_face: Floats) -> Floats:
    """A row for each part: the network's embedding and patches of an average face that wears only this part."""

    def describe(part: str) -> Floats:
        crop, opacity = face.aligned(), _opacity(part)
        backdrop = average_face * (_mean_colour(crop, opacity) + 5) / (_mean_colour(average_face, opacity) + 5)
        embedding, patches = BUILT_IN.describe_crop(_blended(backdrop, crop, opacity))
        share = cv2.resize(opacity, patches.shape[1::-1], interpolation=cv2.INTER_AREA)
        return np.concatenate([embedding, np.average(patches, (0, 1), share)])

    return face.cached("evidence:alone", lambda _: np.array([describe(part) for part in PART_BOXES]))


def _exchange(face: Face, donor: Face) -> Floats:
    """How far `face` moves from itself, and how near it comes to `donor`, when it takes each of the donor's parts."""
    fused, crop, other = load_fused(BUILT_IN), face.aligned(), donor.aligned()
    start, goal = (fused.place(BUILT_IN.describe(one).embedding) for one in (face, donor))
    pairs = [(start, goal)]
    for part in PART_BOXES:
        opacity = _opacity(part)
        tinted = other + (_mean_colour(crop, opacity) - _mean_colour(other, opacity))
        mixed = fused.place(BUILT_IN.describe_crop(_blended(crop, tinted, opacity)).embedding)
        pairs += [(mixed, start), (mixed, goal)]
    distances = np.array([fused.scaled_distance(*pair) for pair in pairs])
    return np.concatenate([distances, distances**2])


def _opacity(part: str) -> Floats:
    left, top, right, bottom = (round(side * _CROP) for side in PART_BOXES[part])
    box = np.zeros((_CROP, _CROP), np.float32)
    box[top:bottom, left:right] = 1
    return smoothed(box, 2)


def _mean_colour(picture: Pixels, opacity: Floats) -> Floats:
    return np.array(cv2.mean(picture, (opacity > 0.5).astype(np.uint8))[:3], np.float32)


def _blended(back: Pixels, front: Pixels, opacity: Floats) -> Pixels:
    mixed = cv2.blendLinear(front.astype(np.float32), back.astype(np.float32), opacity, 1 - opacity)
    return mixed.clip(0, 255).astype(np.uint8)
