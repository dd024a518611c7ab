"""Which indexed photos show this person?"""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from facegraph._support.arrays import Floats
from facegraph.errors import InvalidInputError
from facegraph.gallery.search.matches import Judge, Match, Side, Trial, run_trials
from facegraph.gallery.storage.faces import StoredFace, stored_faces, with_copies
from facegraph.gallery.storage.people import confirmed_faces, rejected_faces
from facegraph.gallery.storage.photos import listed_files
from facegraph.gallery.storage.suggestions import NEAR_CERTAIN
from facegraph.gallery.vectors.references import References
from facegraph.gallery.workspace import Workspace

type Date = datetime.date | str | int

_SLACK = 10  # how many times a rough score's rate may be that of the full score


@dataclass(frozen=True, eq=False)
class Hit(Match):
    """A face in the indexed photo `file`. One that is not `accepted` is listed only because more were asked for.

    A `confirmed` face is listed for its name, whatever its score.
    """

    file: str
    confirmed: bool = False

    @property
    def missing(self) -> bool:
        """Whether the file has been moved or deleted since it was indexed, or its disk is away."""
        return not Path(self.file).exists()

    def to_dict(self) -> dict[str, Any]:
        place = {**self.photo.to_dict(), "file": self.file, "missing": self.missing}
        return {**place, **self._figures(), "accepted": self.accepted, "confirmed": self.confirmed}


class Period(NamedTuple):
    """Both ends are the start of an ISO date, and count as inside."""

    since: str | None
    until: str | None

    @classmethod
    def between(cls, since: Date | None, until: Date | None) -> Period:
        period = cls(*(None if end is None else _iso(end) for end in (since, until)))
        if period.since and period.until and period.since[: len(period.until)] > period.until:
            raise InvalidInputError(f"The first date, {since}, is after the last, {until}. Swap them.")
        return period

    def holds(self, taken: str | None) -> bool:
        if taken is None:
            return self == (None, None)
        return taken >= (self.since or "") and (self.until is None or taken[: len(self.until)] <= self.until)


class Search(NamedTuple):
    """Faces with their trials, surest first. The search went through `searched` faces, and accepts up to `limit`."""

    trials: list[tuple[StoredFace, Trial]]
    searched: int
    limit: float


def search_for(
    workspace: Workspace,
    references: References,
    judge: Judge,
    everywhere: bool = False,
    at_least: int = 0,
    also: Sequence[int] = (),
) -> Search:
    """Score the indexed faces that may be this person's, and those in `also`. `everywhere` adds enrolled faces."""
    codes = workspace.codes(judge.search)
    among, rates = codes.every if everywhere else codes.listed, judge.rough_rates
    searched = max(len(among.faces), 1)
    near = references.look_alikes(among, lambda count: _SLACK * judge.risk * count / searched, rates, at_least)
    near = np.union1d(near, codes.held(also))
    rough = references.likenesses(codes.points(near), rates)
    worthwhile = (rough.rates <= discovery_limit(rough.rates, searched, min(_SLACK * judge.risk, 0.5))) | np.isin(
        near, also
    )
    worthwhile[np.argsort(-rough.scores)[: 2 * at_least]] = True
    tests = dict(zip(near[worthwhile].tolist(), rough.tests[worthwhile].tolist(), strict=True))
    faces = stored_faces(workspace.store, tests)
    each = [(references, tests[face.id], Side([face], workspace.views([face], judge.method))) for face in faces]
    trials = list(zip(faces, run_trials(workspace, judge, each), strict=True))
    trials.sort(key=lambda row: row[1].rate)
    return Search(
        trials, searched, discovery_limit(np.array([trial.rate for _, trial in trials]), searched, judge.risk)
    )


def find_person(
    workspace: Workspace, references: References, person: int | None, judge: Judge, top: int | None
) -> list[Hit]:
    """A hit for each file, best first. For a `person`, users' decisions outrank the scores."""
    store = workspace.store
    own, rejected = (
        ([], set()) if person is None else (confirmed_faces(store, person), set(rejected_faces(store, person)))
    )
    trials, searched, limit = search_for(workspace, references, judge, at_least=top or 0, also=own)
    taken: set[tuple[int, int, float | None]] = set()
    hits = []
    for face, trial in sorted(trials, key=lambda row: person is None or row[0].person != person):
        confirmed, scene = person is not None and face.person == person, (face.photo, face.page, face.time)
        is_ruled_out = person is not None and (face.id in rejected or face.mark or face.is_anothers(person, trial.rate))
        if not face.indexed or face.mark == "no face" or is_ruled_out:
            continue
        accepted = confirmed or (trial.rate <= limit and (scene not in taken or trial.rate <= NEAR_CERTAIN))
        if accepted or (top is not None and scene not in taken):
            taken.add(scene)
            hits += [
                Hit(copy, accepted, searched, limit, trial, judge, file, confirmed)
                for copy in stored_faces(store, with_copies(store, [face.id]))
                for file in listed_files(store, copy.photo)
            ]
    return sorted(hits, key=lambda hit: (not hit.accepted, -hit.score))


def in_all(lists: Sequence[list[Hit]]) -> list[Hit]:
    """The hits in the files that every list has, file by file in the order of the first list."""
    if len(lists) == 1:
        return lists[0]
    shared = set.intersection(*({hit.file for hit in hits} for hits in lists))
    files: dict[str, list[Hit]] = {}
    for hit in (hit for hits in lists for hit in hits if hit.file in shared):
        files.setdefault(hit.file, []).append(hit)
    # One face cannot be two people.
    return [hit for hits in files.values() if len({hit.photo.id for hit in hits}) >= len(lists) for hit in hits]


def discovery_limit(rates: Floats, comparisons: int, risk: float) -> float:
    """The laxest rate at which strangers are expected to make up at most a share `risk` of the matches.

    This is Benjamini and Hochberg's rule. With nobody to find, anything is listed with a chance of `risk` at most.
    """
    limits = risk * np.arange(1, len(rates) + 1) / max(comparisons, len(rates))
    return float(limits[np.sort(rates) <= limits].max(initial=risk / comparisons))


def _iso(date: Date) -> str:
    text = date.isoformat() if isinstance(date, datetime.date) else str(date)
    try:
        datetime.datetime.fromisoformat(text + "-01-01"[len(text) - 4 :])
    except ValueError:
        text = ""
    if not re.fullmatch(r"\d{4}(-\d\d(-\d\d(T.+)?)?)?", text):
        raise InvalidInputError(f'"{date}" is not a date. Write it like 1987, 1987-06 or 1987-06-21.')
    return text
