"""What enrolled faces say about a new photo: which of its faces is meant, and whether the name looks wrong."""

from typing import NamedTuple

import numpy as np

from facegraph.faces.choice import dominates
from facegraph.gallery.search.matches import Judge
from facegraph.gallery.storage.people import confirmed_faces, name_of_person
from facegraph.gallery.storage.records import Record, position_of
from facegraph.gallery.workspace import Workspace

_NEIGHBOURS = 16
_MOST_OWN = 256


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
    placed = [position_of(record.description.views(), judge.search) for record in records]
    positions, qualities = (np.array(column) for column in zip(*placed, strict=True))
    rates, tests, scores, _ = references.likenesses(positions, qualities, judge.calibration)
    matching = np.flatnonzero(rates <= judge.risk / len(records)).tolist()
    if len(matching) == 1 or (has_subject and 0 in matching):
        return Pick(records[matching[0]], f"{shows}; face {matching[0] + 1} matches this person's other photos.", True)
    if matching:
        return Pick(None, f"{shows}, and {len(matching)} of them match this person's other photos.")
    if has_subject and not judge.calibration.is_different(scores[0], qualities[0], references.qualities[tests[0]]):
        return Pick(records[0], f"{shows}; the largest was used.")
    return Pick(None, f"{shows}, and none matches this person's other photos.")


def doubts(workspace: Workspace, judge: Judge, face: int, later: set[int]) -> list[str]:
    """Warnings about a face just enrolled, from the named faces other than those `later` in its batch, and itself."""
    codes, store, calibration = workspace.codes(judge.search), workspace.store, judge.calibration
    if not codes.scales[face]:
        return ["shows too little of a face to recognise anybody by. Add a clearer photo."]
    people, quality = codes.tags["person"], codes.qualities[face]
    position = codes.positions(np.array([face]))
    found = []
    [near], [scores] = codes.named.nearest(position, _NEIGHBOURS)
    others = [
        row for row in zip(near.tolist(), scores, strict=True) if row[0] not in later and people[row[0]] != people[face]
    ]
    for other, score in others[:1]:
        if calibration.false_match_rate(score, quality, codes.qualities[other]) <= judge.risk / codes.named.people:
            found.append(
                f'also matches "{name_of_person(store, int(people[other]))}" (face {other}). Check both names.'
            )
    own = codes.held(one for one in confirmed_faces(store, int(people[face]))[-_MOST_OWN:] if one not in later)
    if len(own) and calibration.is_different(codes.scores(own, position[0]), quality, codes.qualities[own]).all():
        found.append(
            f'does not look like the other photos of "{name_of_person(store, int(people[face]))}". Check the name.'
        )
    return found
