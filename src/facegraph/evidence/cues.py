"""Measurements of how alike two faces' eyes, noses and mouths are. They are the same under every method.

A deep network's patches each see most of the face, so their likeness says little about one part. Two things say more:
how far apart the faces lie in the directions in which a stranger's part moves a face, and what happens when each face
is given the other's part.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats
from facegraph._support.products import unit_length
from facegraph.evidence.grid import on_grid, part_means, smoothed
from facegraph.evidence.parts import Portrait, portrait_of, with_each_part
from facegraph.faces.alignment import FRAMINGS
from facegraph.faces.face import Face
from facegraph.methods.cliques import load_cliques
from facegraph.methods.protocol import Agreement
from facegraph.models.network import Network

_NEAREST = 0.03  # of a squared distance that is usual for one person; keeps the logarithm finite for copies


class Projection(NamedTuple):
    """Centres vectors and takes them onto `axes` (... x values x axes), along which one person's photos vary evenly."""

    centre: Floats
    axes: Floats

    def __call__(self, values: Floats) -> Floats:
        projected: Floats = (values - self.centre) @ self.axes
        return projected

    def likeness(self, a: Floats, b: Floats) -> Floats:
        """The cosine and the logarithm of the squared distance, for each set of axes."""
        one, other = self(a), self(b)
        return np.r_[(unit_length(one) * unit_length(other)).sum(-1), np.log(((one - other) ** 2).mean(-1) + _NEAREST)]  # type: ignore[no-any-return]


class Cues(NamedTuple):
    """`parts` is a vector to judge the parts from. `texture` and `clique` are raw maps on the grid."""

    parts: Floats
    texture: Floats
    clique: Floats


@dataclass(frozen=True, eq=False)
class CueMeter:
    """`embedding` and `regions` have a set of axes for each part. `texture` is for the network's fine patches."""

    network: Network
    embedding: Projection
    regions: Projection
    texture: Projection

    def measure(self, a: Face, b: Face) -> Cues:
        """The same for (a, b) and (b, a)."""
        clique = clique_map(a, b)
        return Cues(self.part_cues(a, b, clique), self.texture_map(a, b), clique)

    def part_cues(self, a: Face, b: Face, clique: Floats) -> Floats:
        one, other = portrait_of(a, self.network), portrait_of(b, self.network)
        return np.concatenate(
            [
                self.embedding.likeness(one.both_ways.embedding, other.both_ways.embedding),
                self.regions.likeness(one.both_ways.regions, other.both_ways.regions),
                self._exchange(one, other),
                part_means(clique),
            ]
        )

    def texture_map(self, a: Face, b: Face) -> Floats:
        one, other = (unit_length(self.texture(fine_patches(face, self.network))) for face in (a, b))
        layout = FRAMINGS[self.network.model.framing]
        step = layout.size[0] / one.shape[1]
        return smoothed(on_grid(Agreement((one * other).sum(-1), layout, (step / 2, step / 2), step, False), a, b))

    def _exchange(self, a: Portrait, b: Portrait) -> Floats:
        """With the parts exchanged: how near each face stays to itself, and comes to the other as it was and is."""
        mixed = with_each_part(a, b, self.network), with_each_part(b, a, self.network)
        was_a, was_b, now_a, now_b = (
            unit_length(each.embedding - self.embedding.centre) for each in (a.vectors, b.vectors, *mixed)
        )
        cosines = np.r_[
            (now_a @ was_a + now_b @ was_b) / 2,
            (now_a @ was_b + now_b @ was_a) / 2,
            (now_a * now_b).sum(1),
            was_a @ was_b,
        ]
        return np.concatenate([cosines, np.sqrt(np.maximum(1 - cosines, 0) + 1e-3)])


def clique_map(a: Face, b: Face) -> Floats:
    return smoothed(on_grid(load_cliques().evidence(a, b), a, b))


def fine_patches(face: Face, network: Network) -> Floats:
    return face.cached(f"fine:{network.key}", lambda _: network.fine_patches(face.crop_for(network)))
