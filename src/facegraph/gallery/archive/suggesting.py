"""Suggesting known people for unnamed faces. Only the people and faces that have changed are looked at."""

from collections.abc import Iterator

import numpy as np

from facegraph._support.arrays import Ints
from facegraph.gallery.search.codes import Codes
from facegraph.gallery.search.references import References
from facegraph.gallery.storage import suggestions as suggestion_rows
from facegraph.gallery.storage.faces import StoredFace
from facegraph.gallery.storage.people import rejected_faces
from facegraph.gallery.workspace import Workspace
from facegraph.methods.protocol import SearchMethod, rough_score

# How many strangers, were all of one demographic group, may be suggested for one person.
_STRANGERS_A_PERSON, _LAXEST_RATE = 2.0, 1e-3
_NEIGHBOURS, _SCORED = 4, 128
_REACH = 30  # a person's pool may have this many times the rate of their nearest photo
_MOST_REJECTED = 256


def suggest(workspace: Workspace, method: SearchMethod) -> None:
    store = workspace.store
    if not suggestion_rows.is_outdated(store):
        return
    people, faces = suggestion_rows.stale_people(store), suggestion_rows.unmatched_faces(store)
    codes = workspace.codes(method)
    limit = min(_STRANGERS_A_PERSON / max(len(codes.listed.faces), 1), _LAXEST_RATE)
    likenesses: list[tuple[int, int, float]] = []
    if len(codes.unnamed.faces) and len(codes.named.faces):
        leads = _leads(codes, np.intersect1d(codes.held(faces), codes.unnamed.faces), limit, method)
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
    positions = codes.positions(faces)
    rates, tests, scores, nearest = references.likenesses(positions, codes.qualities[faces], method.calibration)
    likely = rates <= limit
    # A rejection speaks for the rejected face's other photos too: they are more like it than like the person.
    if len(rejected := codes.held(rejected_faces(workspace.store, person)[-_MOST_REJECTED:])):
        likely &= scores > rough_score(positions, codes.positions(rejected)).max(1)
    faces, tests, known = (
        faces[likely],
        tests[likely],
        [face.id for face in references.faces if isinstance(face, StoredFace)],
    )
    scores = scores[likely] + workspace.remainders(
        zip(faces.tolist(), np.take(known, nearest[likely]).tolist(), strict=True), method
    )
    rates = method.calibration.false_match_rate(scores, codes.qualities[faces], references.qualities[tests])
    for face, rate in zip(faces.tolist(), (rates * references.weights[tests]).tolist(), strict=True):
        if rate <= limit:
            yield face, person, rate
