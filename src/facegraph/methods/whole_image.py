"""The 2019 paper's recogniser: whole images 100 pixels wide, one reference a person, no detector and no training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from facegraph._support.arrays import Array, Bools, Floats, Pixels
from facegraph.descriptors.directions import gradient_directions
from facegraph.errors import InvalidInputError
from facegraph.faces.alignment import STANDARD, transform
from facegraph.faces.choice import central_face, no_face
from facegraph.graphs.clique_field import field_clique
from facegraph.graphs.cliques import PAPER_TOLERANCES, Clique, Tolerances
from facegraph.images import ImageSource, name_of, read_image
from facegraph.images.operations import cell_means, invert_affine, polygon_mask, resize, to_grey

type Search = Callable[[Array, Array], Clique]
type Background = Literal["keep", "auto"] | ImageSource

WIDTH = 100
_MOST_HEIGHT = 20 * WIDTH
_HEAD = ((0.5, 0.4), (0.46, 0.58))  # an ellipse's centre and half axes, in sides of the standard crop


class Pattern(NamedTuple):
    """A picture's gradient `directions` at the working width, and the picture's own (width, height)."""

    directions: Array
    size: tuple[int, int]

    def in_photo(self, points: Array) -> Floats:
        """A clique's points as (x, y) in the picture itself."""
        scaled: Floats = (points + 0.5) * np.divide(self.size, self.directions.shape[::-1])
        return scaled


@dataclass(frozen=True)
class FieldSearch:
    """The fast search on whole images. Faces may lie `shift` pixels apart each way, but must be of like size."""

    tolerances: Tolerances = PAPER_TOLERANCES
    shift: int = 16

    def __call__(self, reference: Array, candidate: Array) -> Clique:
        return field_clique(reference, candidate, self.tolerances, self.shift)


def read_pattern(photo: ImageSource, background: Background = "keep") -> Pattern:
    """The picture scaled to 100 pixels wide, as gradient directions.

    Whitened background has no gradient, and so matches nothing. Transparent pixels are always whitened. `background`
    may also be a mask of the picture's size (black or False to remove), or "auto" to keep an oval around the landmarks.
    """
    pixels, name = read_image(photo), name_of(photo)
    height, width = pixels.shape[:2]
    size = WIDTH, max(round(height * WIDTH / width), 1)
    if size[1] > _MOST_HEIGHT:
        raise InvalidInputError(f"{name}: is over 20 times as tall as wide. Crop it to the face.")
    grey = to_grey(pixels)
    if not isinstance(background, str) or background != "keep":
        is_auto = isinstance(background, str) and background == "auto"
        grey[~(_head(pixels, name) if is_auto else _mask(background, pixels, name))] = 255
    scaled = cell_means(grey, size).round() if width > WIDTH else resize(grey, size)
    return Pattern(gradient_directions(scaled), (width, height))


class Recognition(NamedTuple):
    """One reference's clique with the candidate, as N x 2 points in either picture."""

    name: str
    reference_points: Floats
    candidate_points: Floats

    @property
    def size(self) -> int:
        return len(self.reference_points)


def recognise(
    candidate: ImageSource | Pattern,
    references: Mapping[str, ImageSource | Pattern],
    search: Search = FieldSearch(),
) -> list[Recognition]:
    """Every reference, largest clique first: the paper names the first. It has no answer for "none of them"."""
    seen = _pattern(candidate)
    found = []
    for name, source in references.items():
        reference = _pattern(source)
        clique = search(reference.directions, seen.directions)
        found.append(Recognition(name, reference.in_photo(clique.a), seen.in_photo(clique.b)))
    return sorted(found, key=lambda one: -one.size)


def _pattern(source: ImageSource | Pattern) -> Pattern:
    return source if isinstance(source, Pattern) else read_pattern(source)


def _mask(source: ImageSource, pixels: Pixels, name: str) -> Bools:
    mask = read_image(source).max(2)
    if mask.shape != pixels.shape[:2]:
        sizes = (
            f"{pixels.shape[1]}x{pixels.shape[0]}, but its mask {name_of(source)} is {mask.shape[1]}x{mask.shape[0]}"
        )
        raise InvalidInputError(f"{name}: is {sizes}. Give a mask of the same size.")
    kept: Bools = mask > mask.max() / 2
    if not kept.any():
        raise InvalidInputError(f"{name_of(source)}: this mask keeps nothing of {name}. Make the face white in it.")
    return kept


def _head(pixels: Pixels, name: str) -> Bools:
    face = central_face(pixels)
    if face is None:
        raise no_face(name)
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * _HEAD[1] + _HEAD[0]
    points = transform(invert_affine(STANDARD.fit(face.landmarks)), outline * STANDARD.size[0]) - 0.5
    return polygon_mask(points, (pixels.shape[1], pixels.shape[0]))
