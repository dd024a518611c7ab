"""What enrolled faces say about a new photo: which of its faces is meant, and whether the name looks wrong."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facegraph._support.arrays import Floats, Ints
from facegraph.calibration.model import Calibration, is_age_gap
from facegraph.faces.choice import dominates
from facegraph.faces.quality import INDISTINCT, are_recognisable
from facegraph.gallery.search.matches import Judge
from facegraph.gallery.storage.people import confirmed_faces, name_of_person
from facegraph.gallery.storage.records import Record, points_of
from facegraph.gallery.workspace import Workspace

_NEIGHBOURS = 16
_MOST_OWN = 256
_ORDINARY, _SELDOM = 0.1, 0.05  # shares of strangers that score higher, and of true pairs that score lower


def seem_unlike(calibration: Calibration, scores: ArrayLike, a: ArrayLike, b: ArrayLike) -> bool:
    """Whether every score is ordinary for strangers, and no flaw explains that. It is enough to ask, not to judge."""
    flaws = np.maximum(a, b)
    is_clear = (flaws[..., : INDISTINCT + 1] < 0.5).all(-1)
    is_unexplained = (is_clear | (calibration.true_pair_share(scores, a, b) <= _SELDOM)) & are_recognisable(flaws)
    is_ordinary = calibration.false_match_rate(scores) >= _ORDINARY
    return bool((calibration.is_different(scores, a, b) | (is_ordinary & is_unexplained & ~is_age_gap(a, b))).all())


class Pick(NamedTuple):
    """The face that is meant, or None, and why."""

    record: Record | None
    reason: str
    by_match: bool = False


def pick_face(workspace: Workspace, judge: Judge, person: int | None, records: list[Record]) -> Pick:
    """Among several faces: the one that the person's other photos match, or else a clearly dominant one."""
    shows = f"shows {len(records)} faces"
    has_subject = dominates([record.place for record in records])  # type: ignore[misc]
    references = person and workspace.references(workspace.codes(judge.search), person, judge.search)
    if not references:
        if has_subject:
            return Pick(records[0], f"{shows}; the largest was used.")
        return Pick(None, f"{shows}, none clearly dominates, and no other photo of this person tells which is meant.")
    points = points_of([record.description.views() for record in records], judge.search)
    rates, tests, scores, _ = references.likenesses(points, judge.calibration)
    matching = np.flatnonzero(rates <= judge.risk / len(records)).tolist()
    if len(matching) == 1 or (has_subject and 0 in matching):
        return Pick(records[matching[0]], f"{shows}; face {matching[0] + 1} matches this person's other photos.", True)
    if matching:
        return Pick(None, f"{shows}, and {len(matching)} of them match this person's other photos.")
    if has_subject and not seem_unlike(
        judge.calibration, scores[0], points.qualities[0], references.qualities[tests[0]]
    ):
        return Pick(records[0], f"{shows}; the largest was used.")
    return Pick(None, f"{shows}, and none matches this person's other photos.")


def doubts(workspace: Workspace, judge: Judge, face: int, later: set[int]) -> list[str]:
    """Warnings about a face just enrolled, from the named faces other than those `later` in its batch, and itself."""
    codes, store, calibration = workspace.codes(judge.search), workspace.store, judge.calibration
    if not codes.scales[face]:
        return ["shows too little of a face to recognise anybody by. Add a clearer photo."]
    people, point = codes.tags["person"], codes.points(np.array([face]))

    def scores_with(faces: Ints) -> Floats:
        return codes.scores(faces, point.positions[0]) - judge.search.lighting_loss(
            point.lighting, codes.lighting[faces]
        )

    found = []
    [near], _ = codes.named.nearest(point.positions, _NEIGHBOURS)
    if len(others := codes.held(one for one in near.tolist() if one not in later and people[one] != people[face])):
        rates = calibration.false_match_rate(scores_with(others), point.qualities, codes.qualities[others])
        if rates.min() <= judge.risk / codes.named.people:
            other = others[rates.argmin()]
            found.append(
                f'also matches "{name_of_person(store, int(people[other]))}" (face {other}). Check both names.'
            )
    own = codes.held(one for one in confirmed_faces(store, int(people[face]))[-_MOST_OWN:] if one not in later)
    if len(own) and seem_unlike(calibration, scores_with(own), point.qualities, codes.qualities[own]):
        found.append(
            f'does not look like the other photos of "{name_of_person(store, int(people[face]))}". Check the name.'
        )
    return found
