"""Following faces from frame to frame. Who looks like whom is for a `Judge` to say."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

from facegraph.faces.face import Box, Face
from facegraph.images.video import Frame

MOST_KEPT = 5
_LONGEST_GAP = 2.0  # seconds for which a face may turn away or be covered
_NEAR = 1.0  # in face widths, how far it may move between looks and still count as in its place
_FAR = 4.0  # beyond, faces are compared only if there are few
_FEW_PAIRS = 100


class Likeness(IntEnum):
    DIFFERENT = 0
    UNSURE = 1
    SAME = 2


class Judge(Protocol):
    def merit(self, face: Face) -> float:
        """Higher for a face that shows better who it is, and 0 if it does not show that."""

    def likeness(self, a: Face, b: Face) -> Likeness: ...

    def are_copies(self, a: Face, b: Face) -> bool:
        """Whether the two views are so alike that one adds nothing to the other."""


@dataclass(frozen=True, eq=False)
class Appearance:
    """One person's stay in a film, from `start` to `end` in seconds.

    `faces` are its few best and unlike views, the best first, and `times` says when each shows.
    """

    start: float
    end: float
    faces: tuple[Face, ...]
    times: tuple[float, ...]

    def to_dict(self) -> dict[str, Any]:
        """The best face's own fields, with its `time` and the appearance's `start` and `end`."""
        seconds = {"time": self.times[0], "start": self.start, "end": self.end}
        return self.faces[0].to_dict() | {key: round(value, 3) for key, value in seconds.items()}


class _View(NamedTuple):
    face: Face
    time: float
    merit: float


@dataclass(eq=False)
class _Track:
    start: float
    end: float
    latest: Face
    kept: list[_View] = field(default_factory=list)
    sightings: int = 0
    is_interrupted: bool = False  # its place has changed at a stroke since it was last seen

    def add(self, face: Face, frame: Frame, judge: Judge) -> None:
        self.end, self.latest, self.is_interrupted = frame.until, face, False
        self.sightings += 1
        new = _View(face, frame.time, judge.merit(face))
        copies = [view for view in self.kept if judge.are_copies(view.face, face)]
        if all(view.merit < new.merit for view in copies):
            views = [view for view in self.kept if view not in copies] + [new]
            self.kept = sorted(views, key=lambda view: (-view.merit, -view.face.box.width))[:MOST_KEPT]

    def link_to(self, face: Face, judge: Judge) -> Likeness | None:
        """How surely `face` continues this track, or None if it does not.

        A face in the same place need only not look different, unless the picture jumped. The best view is asked as
        well as the latest, since a slow dissolve leads from one person to another in small steps.
        """
        best = self.kept[0].face
        likenesses = {judge.likeness(known, face) for known in {self.latest, best}}
        stayed = not self.is_interrupted and _distance(self.latest.box, face.box) < _NEAR
        if Likeness.DIFFERENT in likenesses or not (stayed or Likeness.SAME in likenesses):
            return None
        return max(likenesses)


def follow(looks: Iterable[tuple[Frame, Sequence[Face]]], judge: Judge) -> Iterator[Appearance]:
    """The appearances among each frame's faces, each as soon as it is over. Only those under way are held in memory.

    An appearance ends when its face has been gone for a while, or at once when a cut brings others in its stead. A face
    that shows in one frame only, and too poorly to recognise, is left out: most of those are no face.
    """
    tracks: list[_Track] = []
    for frame, faces in looks:
        for track in tracks:
            track.is_interrupted |= frame.jumps_in(track.latest.box)
        current = [track for track in tracks if frame.time - track.end <= _LONGEST_GAP]
        continued = _matches(current, faces, judge)
        newcomers = {face: _Track(frame.time, frame.until, face) for face in faces if face not in continued}
        for face, track in (continued | newcomers).items():
            track.add(face, frame, judge)
        current = [track for track in current if not (newcomers and track.is_interrupted)]
        yield from _finished([track for track in tracks if track not in current])
        tracks = [*current, *newcomers.values()]
    yield from _finished(tracks)


def _matches(tracks: list[_Track], faces: Sequence[Face], judge: Judge) -> dict[Face, _Track]:
    """Each face's track, one to one: the surest links first, and among those the shortest moves."""
    reach = math.inf if len(tracks) * len(faces) <= _FEW_PAIRS else _FAR
    links = [
        (likeness, distance, track, face)
        for track in tracks
        for face in faces
        if (distance := _distance(track.latest.box, face.box)) < reach and (likeness := track.link_to(face, judge))
    ]
    matches: dict[Face, _Track] = {}
    for _, _, track, face in sorted(links, key=lambda link: (-link[0], link[1])):
        if face not in matches and track not in matches.values():
            matches[face] = track
    return matches


def _finished(tracks: list[_Track]) -> Iterator[Appearance]:
    for track in tracks:
        if track.sightings > 1 or track.kept[0].merit > 0:
            faces, times, _ = zip(*track.kept, strict=True)
            yield Appearance(track.start, track.end, faces, times)


def _distance(a: Box, b: Box) -> float:
    """In face widths. A face of twice the size counts as one width away."""
    apart = math.dist((a.left + a.width / 2, a.top + a.height / 2), (b.left + b.width / 2, b.top + b.height / 2))
    return math.hypot(apart / max(a.width, b.width), math.log2(a.width / b.width))
