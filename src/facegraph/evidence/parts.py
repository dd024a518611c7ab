"""A face as a network sees it, whole or with one part taken from another face."""

from functools import cache
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats
from facegraph._support.products import unit_length
from facegraph.evidence.grid import PART_BOXES
from facegraph.faces.alignment import FRAMINGS, STANDARD, transform
from facegraph.faces.face import Face
from facegraph.images.operations import blur, cell_means, warp_affine
from facegraph.models.network import Features, Network

_LANDMARKS_OF = {"eyes": [0, 1], "nose": [2], "mouth": [3, 4]}
_FEATHER = 2  # pixels


class Vectors(NamedTuple):
    """A crop's unit `embedding`, and `regions`: the mean of its patches over each part in turn. Any axes may lead."""

    embedding: Floats
    regions: Floats


class Portrait(NamedTuple):
    """A face's `crop`, mirrored if need be so that all faces look one way, and where each part's middle lies in it.

    `vectors` are that crop's, and `both_ways` their mean with its mirror image's, which has less noise.
    """

    crop: Floats
    middles: Floats
    vectors: Vectors
    both_ways: Vectors


def portrait_of(face: Face, network: Network) -> Portrait:
    return face.cached(f"portrait:{network.key}", lambda _: _portrait(face, network))


def with_each_part(face: Portrait, donor: Portrait, network: Network) -> Vectors:
    """A row for each part: the face with that part of the donor's, moved into place and matched in colour."""
    crops = []
    for opacity, shift in zip(_opacities(network.model.framing), face.middles - donor.middles, strict=True):
        difference = warp_affine(donor.crop, np.c_[np.eye(2), shift], opacity.shape[::-1]) - face.crop
        difference -= np.tensordot(opacity, difference) / opacity.sum()
        crops.append((face.crop + opacity[..., None] * difference).clip(0, 255).astype(np.uint8))
    return _vectors(network.describe(crops), network)


def _portrait(face: Face, network: Network) -> Portrait:
    crop = face.crop_for(network)
    marks = transform(FRAMINGS[network.model.framing].fit(face.landmarks), face.landmarks)
    seen = [face.seen_by(network), *network.describe([crop[:, ::-1]])]
    if marks[2, 0] < marks[:, 0].mean():
        crop, seen, marks[:, 0] = crop[:, ::-1], seen[::-1], crop.shape[1] - marks[:, 0]
    embeddings, regions = _vectors(seen, network)
    middles = np.array([marks[_LANDMARKS_OF[part]].mean(0) for part in PART_BOXES])
    both_ways = Vectors(embeddings.mean(0), regions.mean(0))
    return Portrait(crop.astype(np.float32), middles, Vectors(embeddings[0], regions[0]), both_ways)


def _vectors(seen: list[Features], network: Network) -> Vectors:
    embeddings, patches = map(np.array, zip(*seen, strict=True))
    shares = _shares(network.model.framing, patches.shape[2:0:-1])
    regions = shares @ patches.reshape(len(seen), shares.shape[1], -1)
    return Vectors(unit_length(embeddings), regions.reshape(len(seen), -1))


@cache
def _opacities(framing: str) -> Floats:
    """Parts x height x width: 1 on each part in a crop of this framing, with a soft edge."""
    layout, side = FRAMINGS[framing], STANDARD.size[0]
    boxes = np.zeros((len(PART_BOXES), side, side), np.float32)
    for box, sides in zip(boxes, PART_BOXES.values(), strict=True):
        left, top, right, bottom = (round(each * side) for each in sides)
        box[top:bottom, left:right] = 1
    to_crop = layout.fit(np.array(STANDARD.points))
    return np.array([blur(warp_affine(box, to_crop, layout.size), _FEATHER) for box in boxes])


@cache
def _shares(framing: str, size: tuple[int, int]) -> Floats:
    """Parts x cells: how much each cell of a patch map counts towards each part's mean."""
    shares = np.array([cell_means(opacity, size).ravel() for opacity in _opacities(framing)])
    return np.asarray(shares / shares.sum(1, keepdims=True))
