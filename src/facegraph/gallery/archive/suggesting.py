"""Suggesting known people for unnamed faces. Only the people and faces that have changed are looked at."""

from collections.abc import Iterator

import numpy as np

from facegraph._support.arrays import Ints
from facegraph.gallery.storage import suggestions as suggestion_rows
from facegraph.gallery.storage.people import rejected_faces
from facegraph.gallery.vectors.codes import Codes
from facegraph.gallery.vectors.references import References
from facegraph.gallery.workspace import Workspace
from facegraph.methods.protocol import SearchMethod, rough_score

# How many strangers, were all of one demographic group, may be suggested for one person.
_STRANGERS_A_PERSON, _LAXEST_RATE = 2.0, 1e-3
_NEIGHBOURS, _SCORED = 4, 128
_REACH = 30  # a person's pool may have this many times the rate of their nearest photo
_MOST_REJECTED = 256


def suggest(workspace: Workspace, method: SearchMethod, new_faces: bool = True) -> None:
    """Without `new_faces`, only for the people whose faces have changed."""
    store = workspace.store
    people, faces = suggestion_rows.stale_people(store), suggestion_rows.unmatched_faces(store) if new_faces else []
    if not (people or faces):
        return
    codes = workspace.codes(method)
    limit = min(_STRANGERS_A_PERSON / max(len(codes.listed.faces), 1), _LAXEST_RATE)
    likenesses: list[tuple[int, int, float]] = []
    if len(codes.unnamed.faces) and len(codes.named.faces):
        # A stale person is searched for among all faces, so new faces need leads only to the others.
        new = codes.held(() if np.isin(codes.tags["person"][codes.named.faces], list(people)).all() else faces)
        leads = _leads(codes, np.intersect1d(new, codes.unnamed.faces), limit, method)
        everyone = sorted({*people, *leads})
        for person in workspace.progress(everyone, "Suggesting names", len(everyone)):
            if (references := workspace.references(codes, person, method)) is not None:
                stale = person in people
                near = (
                    references.look_alikes(codes.unnamed, lambda _: limit, method.calibration)
                    if stale
                    else leads[person]
                )
                likenesses += _likenesses(workspace, codes, person, references, np.asarray(near), limit, method)
    with store.writing(derived=True):
        suggestion_rows.save_likenesses(store, people, faces, likenesses)


def _leads(codes: Codes, faces: Ints, limit: float, method: SearchMethod) -> dict[int, list[int]]:
    """For each person, the new faces that are near one of theirs."""
    floor = method.calibration.threshold(_REACH * limit)
    leads: dict[int, set[int]] = {}
    for part in np.array_split(faces, len(faces) // 256 + 1):
        before = np.full(len(part), len(codes.scales))
        nearest = codes.named.nearest_by_signs(codes.positions(part), _NEIGHBOURS, _SCORED, before)
        rows, ranks = np.nonzero(nearest.scores >= floor)
        for face, person in zip(
            part[rows].tolist(), codes.tags["person"][nearest.faces[rows, ranks]].tolist(), strict=True
        ):
            leads.setdefault(person, set()).add(face)
    return {person: sorted(near) for person, near in leads.items()}


def _likenesses(
    workspace: Workspace,
    codes: Codes,
    person: int,
    references: References,
    faces: Ints,
    limit: float,
    method: SearchMethod,
) -> Iterator[tuple[int, int, float]]:
    if not len(faces):
        return
    points = codes.points(faces)
    rates, _, scores, _ = references.likenesses(points, method.calibration)
    likely = rates <= limit
    # A rejection speaks for the rejected face's other photos too: they are more like it than like the person.
    if len(rejected := codes.held(rejected_faces(workspace.store, person)[-_MOST_REJECTED:])):
        others = codes.points(rejected)
        rough = rough_score(points.positions, others.positions)
        likely &= scores > rough.max(1) - method.lighting_loss(points.lighting, others.lighting[rough.argmax(1)])
    for face, rate in zip(faces[likely].tolist(), rates[likely].tolist(), strict=True):
        yield face, person, rate
