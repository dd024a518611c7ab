"""`method="cliques"`: the size of a matching clique between two aligned faces. Nothing in the score is trained."""

from functools import cache, cached_property

import numpy as np

from facegraph import data
from facegraph._support.arrays import Bools, Floats
from facegraph.calibration.model import Calibration
from facegraph.descriptors.directions import fine_detail, gradient_directions
from facegraph.faces.alignment import Layout, transform
from facegraph.faces.face import Face
from facegraph.faces.quality import load_meter
from facegraph.graphs.clique_field import field_clique
from facegraph.graphs.cliques import Clique, Tolerances
from facegraph.images.operations import cell_means, invert_affine, polygon_mask
from facegraph.methods.protocol import Agreement, Template, template_of
from facegraph.models.fitted import digest_of

# Chosen on Yale A, with and without simulated side light, and on LFW's fitting half.
LAYOUT = Layout((96, 108), ((25.7, 36.0), (70.3, 36.0), (48.0, 58.7), (28.3, 81.0), (67.7, 81.0)))
TOLERANCES = Tolerances(gradient=40, angle=20)
CALIBRATION_FILE = data.METHODS / "cliques.json"
_CELL = 4
_VERSION = 3  # of the descriptor and the search


class CliquesMethod:
    name = "cliques"

    @cached_property
    def key(self) -> str:
        return f"cliques-{digest_of(repr((_VERSION, LAYOUT, TOLERANCES)), load_meter().key)}"

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.load(CALIBRATION_FILE)

    def describe(self, face: Face) -> Template:
        return gradient_directions(fine_detail(face.aligned(LAYOUT)), in_photo(face, LAYOUT))

    def match(self, a: Template, b: Template) -> Clique:
        """The point pairs, in `LAYOUT`'s crops. The search starts from the same face whichever is given first."""
        if a.tobytes() > b.tobytes():
            return field_clique(b, a, TOLERANCES).swapped()
        return field_clique(a, b, TOLERANCES)

    def score(self, a: Template, b: Template) -> float:
        return float(len(self.match(a, b)))

    def point_pairs(self, a: Face, b: Face) -> tuple[Floats, Floats]:
        """The clique's points in each upright photo: N x 2, x then y."""
        clique = self.match(template_of(a, self), template_of(b, self))
        to_a, to_b = (invert_affine(LAYOUT.fit(face.landmarks)) for face in (a, b))
        return transform(to_a, clique.a + 0.5), transform(to_b, clique.b + 0.5)

    def evidence(self, a: Face, b: Face) -> Agreement:
        return _members_by_cell(self.match(template_of(a, self), template_of(b, self)))


def in_photo(face: Face, layout: Layout) -> Bools:
    """Which pixels of the crop come from the photo. The rest repeat its edge, in streaks that any two crops share."""
    left, top, width, height = face.cutout.bounds
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)]) + np.array((left, top))
    outline = transform(layout.fit(face.landmarks), corners) - 0.5
    return polygon_mask(outline, layout.size)


def _members_by_cell(clique: Clique) -> Agreement:
    """The members in each small cell, half counted where they lie in either face. The cells add up to the score."""
    members = np.zeros(LAYOUT.size[::-1], np.float32)
    for points in (clique.a, clique.b):
        members[points[:, 1], points[:, 0]] += 0.5
    cells = cell_means(members, (LAYOUT.size[0] // _CELL, LAYOUT.size[1] // _CELL)) * _CELL**2
    return Agreement(np.asarray(cells, np.float32), LAYOUT, (_CELL / 2, _CELL / 2), _CELL, scored=True)


@cache
def load_cliques() -> CliquesMethod:
    return CliquesMethod()
