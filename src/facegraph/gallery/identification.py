"""Who is this? A shortlist of enrolled faces by position, then the full score."""

import math
from dataclasses import dataclass
from typing import Any

from facegraph._support.arrays import Floats
from facegraph.faces.face import Face
from facegraph.faces.quality import quality_of
from facegraph.gallery.batches import Probe
from facegraph.gallery.positions import Snapshot
from facegraph.gallery.records import stored_faces
from facegraph.gallery.scoring import Judge, Match, Templates
from facegraph.gallery.store import Store
from facegraph.graphs.scaled_distances import distances_to, smallest

DEFAULT_CANDIDATES = 3
# Beyond each candidate's nearest photo, faces almost as near as the nearest of all get a full score.
# A larger gallery has more such rivals, and its scan dwarfs the time that they take.
_ALMOST = 1.2
_FEWEST_RIVALS, _MOST_RIVALS = 4, 64


@dataclass(frozen=True, eq=False)
class Candidate(Match):
    """A person, by their best-scoring enrolled photo."""

    @property
    def name(self) -> str:
        assert self.photo.name is not None
        return self.photo.name

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, **self._figures(), "photo": self.photo.to_dict()}


@dataclass(frozen=True, eq=False)
class Identification:
    """One face of a photo. `candidates` come best first, and are listed also for a stranger, whose `name` is None."""

    face: Face
    candidates: list[Candidate]

    @property
    def name(self) -> str | None:
        return self.candidates[0].name if self.candidates and self.candidates[0].accepted else None

    def to_dict(self) -> dict[str, Any]:
        candidates = [candidate.to_dict() for candidate in self.candidates]
        return {"name": self.name, **self.face.to_dict(), "candidates": candidates}


@dataclass(frozen=True, eq=False)
class IdentifiedPhoto:
    """One photo of a batch: its `faces`, largest first, or the `error` that kept it from being read."""

    file: str
    faces: list[Identification]
    error: str | None = None


def identify_face(
    store: Store, enrolled: Snapshot, templates: Templates, probe: Probe, judge: Judge, people: int
) -> Identification:
    photos = stored_faces(store, shortlist(enrolled, probe.position, people))
    scores, rates = templates.score(probe.template, quality_of(probe.face), photos, judge)
    # Every enrolled face is one more chance for a stranger, whether or not it made the shortlist.
    count = max(len(enrolled.ids), 1)
    limit = judge.risk / count
    best: dict[str | None, Candidate] = {}
    for score, rate, photo in sorted(
        zip(scores.tolist(), rates.tolist(), photos, strict=True), key=lambda row: -row[0]
    ):
        if photo.name not in best and len(best) < people:
            accepted = not best and rate <= limit
            best[photo.name] = Candidate(
                photo, score, accepted, rate, count, limit, probe.face, (probe.template, templates), judge
            )
    return Identification(probe.face, list(best.values()))


def shortlist(enrolled: Snapshot, position: Floats, people: int) -> list[int]:
    """Face ids: the nearest photo of each of the nearest `people` persons, and the close rivals."""
    distances = distances_to(enrolled.positions, position)
    rivals = min(max(math.isqrt(len(distances)) // 4, _FEWEST_RIVALS), _MOST_RIVALS)
    depth = 4 * (people + rivals)
    while True:
        chosen: list[int] = []
        seen: set[int] = set()
        order = smallest(distances, depth)
        near = distances[order].tolist()
        for face, person, distance in zip(
            enrolled.ids[order].tolist(), enrolled.people[order].tolist(), near, strict=True
        ):
            is_rival = len(chosen) < rivals and distance <= _ALMOST * near[0]
            if not is_rival and len(seen) >= people:
                return chosen
            if is_rival or person not in seen:
                chosen.append(face)
                seen.add(person)
        if depth >= len(distances):
            return chosen
        depth *= 16
