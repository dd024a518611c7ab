"""Who is this? A shortlist of people by position, then the full score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from facegraph.faces.face import Face
from facegraph.gallery.describing import Sighting
from facegraph.gallery.search.matches import Judge, Match, Side, run_trials
from facegraph.gallery.storage.faces import StoredFace
from facegraph.gallery.storage.records import Points, points_of
from facegraph.gallery.storage.suggestions import NEAR_CERTAIN
from facegraph.gallery.vectors.codes import Codes
from facegraph.gallery.vectors.references import References
from facegraph.gallery.workspace import Workspace
from facegraph.methods.protocol import quality_of

DEFAULT_CANDIDATES = 3
_IN_FACE_REACH = 0.03  # about the most by which the patches change a score
_MOST_RIVALS = 8  # people beyond the candidates, who are scored because they are almost as near as the nearest


@dataclass(frozen=True, eq=False)
class Candidate(Match):
    """A person, shown by the `photo` of theirs that is most like the face."""

    @property
    def name(self) -> str:
        assert self.photo.name is not None
        return self.photo.name

    @property
    def person(self) -> int | None:
        return self.photo.person

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "person": self.person, **self._figures(), "photo": self.photo.to_dict()}


@dataclass(frozen=True, eq=False)
class Identification:
    """One face of a photo. `candidates` come best first, and are listed also for a stranger, whose `name` is None.

    In a film, `face` is the best view of an appearance that lasts from `time` to `end`, in seconds. `reason` is
    empty unless nothing can be said about the face.
    """

    face: Face
    candidates: list[Candidate]
    time: float | None = None
    end: float | None = None
    reason: str = ""

    @property
    def name(self) -> str | None:
        return self.candidates[0].name if self.candidates and self.candidates[0].accepted else None

    def to_dict(self) -> dict[str, Any]:
        span = {} if self.time is None else {"time": self.time, "end": self.end}
        candidates = [candidate.to_dict() for candidate in self.candidates]
        return {"name": self.name, **self.face.to_dict(), **span, "reason": self.reason, "candidates": candidates}


@dataclass(frozen=True, eq=False)
class IdentifiedPhoto:
    """One photo of a batch: its `faces`, largest first, or the `error` that kept it from being read."""

    file: str
    faces: list[Identification]
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.file, "faces": [found.to_dict() for found in self.faces], "error": self.error}


def identify_faces(
    workspace: Workspace, sightings: Sequence[Sighting], judge: Judge, count: int
) -> list[Identification]:
    """The faces of one photo. A name goes to one of them only, unless a further match is near certain."""
    codes = workspace.codes(judge.search)
    lists = [candidates_for(workspace, codes, sighting.faces, judge, count) for sighting in sightings]
    named = sorted((each[0].trial.rate, place) for place, each in enumerate(lists) if each and each[0].accepted)
    for rank, (rate, place) in enumerate(named):
        best, where = lists[place][0], sightings[place].place
        surer = ((lists[other][0], sightings[other].place) for _, other in named[:rank])
        if rate > NEAR_CERTAIN and any(
            one.accepted and one.name == best.name and at.is_beside(where) for one, at in surer
        ):
            lists[place][0] = replace(best, accepted=False)
    return [
        Identification(one.faces[0], each, one.time, one.end, _reason(one.faces, judge))
        for one, each in zip(sightings, lists, strict=True)
    ]


def _reason(views: Sequence[Face], judge: Judge) -> str:
    is_seen = any(quality_of(face, judge.method).recognisable for face in views)
    return "" if is_seen else "The face is too indistinct to recognise."


def candidates_for(
    workspace: Workspace,
    codes: Codes,
    faces: Sequence[Face | StoredFace],
    judge: Judge,
    count: int,
    people: Sequence[int] | None = None,
) -> list[Candidate]:
    """The best `count` people for the views of one face. With `people`, only they are tried."""
    point = points_of([workspace.views(faces, judge.search)], judge.search)
    questioned = Side(faces, workspace.views(faces, judge.method))
    tests, shown = [], []
    for person in nearest_people(codes, point, count, judge) if people is None else people:
        if (references := workspace.references(codes, person, judge.search)) is not None:
            test, nearest = _best_test(references, point, judge)
            tests.append((references, test, questioned))
            shown.append(references.faces[nearest])
    tried = list(zip(run_trials(workspace, judge, tests), shown, strict=True))
    tried.sort(key=lambda row: (min(row[0].rate, 0.5), -row[0].score))
    # Every person is one more chance for a stranger, whether or not they made the shortlist.
    searched = max(codes.named.people if people is None else len(people), 1)
    limit = judge.risk / searched
    return [
        Candidate(photo, rank == 0 and trial.rate <= limit, searched, limit, trial, judge)
        for rank, (trial, photo) in enumerate(tried[:count])
        if isinstance(photo, StoredFace)
    ]


def nearest_people(codes: Codes, point: Points, count: int, judge: Judge) -> list[int]:
    if not len(codes.named.faces):
        return []
    depth = 4 * (count + _MOST_RIVALS)
    while True:
        [faces], [scores] = codes.named.nearest(point.positions, depth)
        scores = scores - judge.search.lighting_loss(point.lighting, codes.lighting[faces])
        order, best = (-scores).argsort(), dict[int, float]()
        for person, score in zip(codes.tags["person"][faces[order]].tolist(), scores[order].tolist(), strict=True):
            best.setdefault(person, score)
        if len(best) >= count or depth >= len(codes.named.faces):
            break
        depth *= 16
    people = list(best)
    rivals = [one for one in people[count : count + _MOST_RIVALS] if best[one] >= best[people[0]] - _IN_FACE_REACH]
    # Among strangers many are that near, and it matters little which of them is listed.
    matters = (
        rivals and best[people[0]] >= judge.rough_rates.threshold(judge.risk / codes.named.people) - _IN_FACE_REACH
    )
    return people[:count] + (rivals if matters else [])


def _best_test(references: References, point: Points, judge: Judge) -> tuple[int, int]:
    """The test to run, and the nearest single photo."""
    if len(references.faces) == 1:
        return 0, 0
    found = references.likenesses(point, judge.rough_rates)
    return int(found.tests[0]), int(found.nearest[0])
