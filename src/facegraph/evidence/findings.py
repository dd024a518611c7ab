"""`Evidence`: where two faces agree, as data in the photos' own coordinates."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph.evidence.distributions import ScoreDistributions
from facegraph.evidence.grid import CENTRES, ON_FACE, PARTS, SIDE, grid_to_photo, smoothed
from facegraph.evidence.scale import load_scale
from facegraph.faces.alignment import transform
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality
from facegraph.images.operations import invert_affine
from facegraph.methods import DEFAULT_METHOD
from facegraph.methods.cliques import load_cliques
from facegraph.methods.protocol import Agreement, Method

_LEANS = 0.4  # a part's value from which it is said to agree or differ: odds of 7 to 3
_SHOWN_PAIRS = 10
_APART = 4.5  # cells between shown pairs
_BESIDE_EYES = 1.8
_LABELS = {"agree": "alike", "differ": "unlike", "unclear": "unclear"}
_SCORED = {
    DEFAULT_METHOD: "The score comes from a neural network's view of each whole face, and from how its patches match.",
    "patches": "The score comes from how the two faces' patches match.",
    "cliques": "The score is the number of matching points.",
}


@dataclass(frozen=True, eq=False)
class Evidence:
    """`parts` and `map` run from -1 (as between strangers) to +1 (as between photos of one person).

    `map` is 28 x 28 and NaN off the face. `map_to_a` and `map_to_b` (2 x 3) take its coordinates, where a cell is one
    unit, to each upright photo. Point `points_a[i]` matches `points_b[i]`, both in the photos' pixels, and
    `landmark_pairs` numbers a few well-spread ones to show. `covered` names parts that seem hidden; the map is 0 there.

    `agreement` holds the method's own raw values, and `method_map` those alone on the map's grid, in standard
    deviations. Only they can have gone into the score (`agreement.scored`), as the points do under "cliques".
    """

    method: str
    parts: dict[str, float]
    covered: tuple[str, ...]
    map: Floats = field(repr=False)
    map_to_a: Floats = field(repr=False)
    map_to_b: Floats = field(repr=False)
    points_a: Floats = field(repr=False)
    points_b: Floats = field(repr=False)
    landmark_pairs: Ints = field(repr=False)
    agreement: Agreement = field(repr=False)
    method_map: Floats = field(repr=False)
    distributions: ScoreDistributions = field(repr=False)

    @property
    def cells_a(self) -> Floats:
        """The centre (x, y) of each of the map's cells in the first photo."""
        return transform(self.map_to_a, CENTRES)

    @property
    def cells_b(self) -> Floats:
        return transform(self.map_to_b, CENTRES)

    @property
    def part_words(self) -> dict[str, str]:
        """For each part, "agree", "differ" or "unclear"."""
        return {
            part: "unclear" if abs(value) < _LEANS or part in self.covered else "agree" if value > 0 else "differ"
            for part, value in self.parts.items()
        }

    @property
    def part_labels(self) -> dict[str, str]:
        """For each part, the word to show: "alike", "unlike", "unclear" or "covered". A covered part gets no bar."""
        return {part: "covered" if part in self.covered else _LABELS[word] for part, word in self.part_words.items()}

    @property
    def scored(self) -> str:
        """What went into the score, in a sentence."""
        return _SCORED.get(self.method, "The score comes from the chosen method.")

    @property
    def illustration(self) -> str:
        """What did not."""
        own = "values that went into the score" if self.agreement.scored else "this method's view of each place"
        separate = "The bars" if self.method == "cliques" else "The bars and the points"
        return f"{separate} are separate checks that only illustrate it. The colours blend these with {own}."

    def to_dict(self) -> dict[str, Any]:
        return {
            "parts": dict(self.parts),
            "part_words": self.part_words,
            "part_labels": self.part_labels,
            "covered": list(self.covered),
            **{
                name: np.where(ON_FACE, getattr(self, name).astype(float).round(3), np.array(None)).tolist()
                for name in ("map", "method_map")
            },
            "method_map_scored": self.agreement.scored,
            **{name: getattr(self, name).tolist() for name in ("map_to_a", "map_to_b", "landmark_pairs")},
            **{name: getattr(self, name).round(2).tolist() for name in ("points_a", "points_b")},
            "distributions": self.distributions.to_dict(),
            "scored": self.scored,
            "illustration": self.illustration,
        }


def find_evidence(
    a: Face, b: Face, method: Method, qualities: tuple[Quality, Quality], distributions: ScoreDistributions
) -> Evidence:
    scale, agreement = load_scale(), method.evidence(a, b)
    cues = scale.meter.measure(a, b)
    method_map = scale.method_map(method, agreement, a, b)
    covered = _covered(qualities)
    blended = scale.blended_map(method_map, cues) * _visible(covered)
    points_a, points_b = load_cliques().point_pairs(a, b)
    to_a, to_b = grid_to_photo(a), grid_to_photo(b)
    density = np.where(ON_FACE & (blended > 0), scale.norms["clique"].standardised(cues.clique), 0)
    return Evidence(
        method=method.name,
        parts=dict(zip(PARTS, np.tanh(scale.log_odds(cues) / 2).tolist(), strict=True)),
        covered=covered,
        map=np.where(ON_FACE, blended, np.nan),
        map_to_a=to_a,
        map_to_b=to_b,
        points_a=points_a,
        points_b=points_b,
        landmark_pairs=_densest((a, b), (points_a, points_b), density),
        agreement=agreement,
        method_map=np.where(ON_FACE, method_map, np.nan),
        distributions=distributions,
    )


def _covered(qualities: tuple[Quality, Quality]) -> tuple[str, ...]:
    eyes, below = max(one.eyes_covered for one in qualities), max(one.mouth_covered for one in qualities)
    return tuple(part for part in PARTS if (eyes if part == "eyes" else below) >= 0.5)


def _visible(covered: tuple[str, ...]) -> Floats:
    """0 across the rows of a covered part: a mask says nothing about who is behind it."""
    visible = np.ones((SIDE, SIDE))
    for part in covered:
        rows = PARTS[part].nonzero()[0]
        visible[rows[0] : SIDE if part == "mouth" else rows[-1] + 2] = 0
    return smoothed(visible, 0.7)


def _densest(faces: tuple[Face, Face], in_photos: tuple[Floats, Floats], density: Floats) -> Ints:
    """A point from each of the places where the clique is denser than midway between strangers' and true pairs'.

    Any two faces share thousands of points by chance, so showing points from elsewhere would suggest too much.
    """
    points, on_both = np.zeros_like(in_photos[0]), np.ones(len(in_photos[0]), bool)
    for face, in_photo in zip(faces, in_photos, strict=True):
        to_map = invert_affine(grid_to_photo(face))
        on_map, across = transform(to_map, in_photo), transform(to_map, face.landmarks)[:, 0]
        # Beside a turned face, the grid covers background.
        on_both &= (on_map[:, 0] > across.min() - _BESIDE_EYES) & (on_map[:, 0] < across.max() + _BESIDE_EYES)
        points += on_map / 2
    columns, rows = points.astype(int).clip(0, SIDE - 1).T
    merit = on_both * density[rows, columns] - 0.01 * np.hypot(*(points % 1 - 0.5).T)
    chosen: list[int] = []
    while len(chosen) < _SHOWN_PAIRS and merit.max(initial=0) > 0:
        chosen.append(int(merit.argmax()))
        merit[np.hypot(*(points - points[chosen[-1]]).T) < _APART] = 0
    return np.array(sorted(chosen, key=lambda index: (points[index, 1] // _APART, points[index, 0])), int)
