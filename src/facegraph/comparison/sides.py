"""From what a user gives as one side of a comparison, a photo or several, to its faces."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from facegraph._workers.threads import map_ordered
from facegraph.calibration.model import DEFAULT_FMR, Calibration, Verdict
from facegraph.comparison.faces import ComparedFace, FaceSource, Photos, listed_photos, short_name
from facegraph.comparison.saved import is_saved, read_saved
from facegraph.errors import FaceGraphError, InvalidInputError, SeveralFacesError, UnreadableImageError
from facegraph.faces.choice import choose_face, dominates, no_face
from facegraph.faces.detection import detect
from facegraph.images import name_of
from facegraph.methods.protocol import Method
from facegraph.methods.sets import SetScore, score_sets

MOST_PHOTOS = 1000


@dataclass(frozen=True)
class Scorer:
    method: Method
    calibration: Calibration

    def score(self, a: list[ComparedFace], b: list[ComparedFace]) -> SetScore:
        templates_a, templates_b = ([face.template for face in side] for side in (a, b))
        qualities_a, qualities_b = ([face.quality for face in side] for side in (a, b))
        return score_sets(self.method, self.calibration, templates_a, qualities_a, templates_b, qualities_b)

    def verdict(self, found: SetScore, fmr: float = DEFAULT_FMR) -> Verdict:
        return self.calibration.judge(found.score, found.quality_a, found.quality_b, fmr).verdict


@dataclass
class Side:
    """`place` is "first" or "second". `rivals` has each person's faces, if there seem several and no majority.

    `core` has the largest group of faces that are "same" with each other.
    """

    place: str
    faces: list[ComparedFace] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    rivals: list[list[int]] = field(default_factory=list)
    core: list[int] = field(default_factory=list)

    @property
    def counted(self) -> list[int]:
        return [index for index, face in enumerate(self.faces) if face.weight]

    def at(self, indices: Iterable[int]) -> list[ComparedFace]:
        return [self.faces[index] for index in indices]

    def remark_on(self, index: int, remark: str, *, leave_out: bool) -> None:
        face = self.faces[index]
        self.faces[index] = replace(face, remark=remark, weight=0.0 if leave_out else face.weight)
        self.notices.append(f"{face.name}: {remark}.{' It was left out.' if leave_out else ''}")

    def weighted(self, weights: Iterable[float]) -> tuple[ComparedFace, ...]:
        """All faces, where the counted ones have these weights."""
        by_index = dict(zip(self.counted, map(float, weights), strict=True))
        return tuple(replace(face, weight=by_index.get(index, 0.0)) for index, face in enumerate(self.faces))


def gather(given: Photos, number: int | None, place: str, scorer: Scorer) -> Side:
    """`number` picks one of a single photo's faces."""
    photos, scanned, notices = listed_photos(given, MOST_PHOTOS)
    side = Side(place, notices=notices)
    if len(photos) == 1:
        _take_only(side, photos[0], number, scorer.method)
    elif number is not None:
        raise InvalidInputError(f"A face's number picks within one photo, but the {place} side has {len(photos)}.")
    else:
        _take_all(side, photos, scanned, scorer)
    return side


def _take_only(side: Side, photo: FaceSource, number: int | None, method: Method) -> None:
    unnamed = f"{side.place.capitalize()} photo"
    if is_saved(photo):
        side.faces.append(read_saved(photo, f"{side.place.capitalize()} template", method))
        return
    letter = "a" if side.place == "first" else "b"
    face, notice = choose_face(photo, number, f"Pick one with --face-{letter} N (face_{letter}=N in Python).")
    name = short_name(face.file, unnamed)
    side.faces.append(ComparedFace.of(face, name, method, photo))
    if notice:
        side.notices.append(notice.replace(face.file, name, 1))


def _take_all(side: Side, photos: list[FaceSource], scanned: set[int], scorer: Scorer) -> None:
    """Of a photo with several faces, the one is taken that matches this side's portraits, never the other side."""
    found = list(map_ordered(partial(_faces_in, side.place, scorer.method), enumerate(photos)))
    problems = {index: each for index, each in enumerate(found) if isinstance(each, FaceGraphError)}
    for index, problem in problems.items():
        if isinstance(problem, UnreadableImageError) and index not in scanned:
            raise problem
    usable = [each for each in found if isinstance(each, list)]
    if not usable:
        raise problems[0]
    portraits = [faces[0] for faces in usable if len(faces) == 1] or [faces[0] for faces in usable if _leads(faces)]
    if not portraits:
        raise SeveralFacesError(
            f"Every photo on the {side.place} side shows several faces. Add one that shows the person alone."
        )
    for index, faces in enumerate(found):
        if isinstance(faces, FaceGraphError):
            file = name_of(photos[index])  # type: ignore[arg-type]  # a Face never fails
            side.notices.append(f"Left out {str(faces).replace(file, _name(file, index, side.place), 1)}")
        elif len(faces) == 1:
            side.faces += faces
        else:
            _take_match(side, faces, [portrait for portrait in portraits if portrait is not faces[0]], scorer)


def _take_match(side: Side, faces: list[ComparedFace], portraits: list[ComparedFace], scorer: Scorer) -> None:
    scores = [scorer.score([face], portraits) for face in faces] if portraits else []
    matching = [(found.score, index) for index, found in enumerate(scores) if scorer.verdict(found) is Verdict.SAME]
    shows = f"{faces[0].name}: shows {len(faces)} faces"
    if matching:
        side.faces.append(faces[max(matching)[1]])
        side.notices.append(f"{shows}; the one that matches the other photos was used.")
    elif _leads(faces):
        side.faces.append(faces[0])
        side.notices.append(f"{shows}; the largest was used.")
    else:
        side.notices.append(f"{shows}, and none matches the other photos. It was left out.")


def _faces_in(place: str, method: Method, entry: tuple[int, FaceSource]) -> list[ComparedFace] | FaceGraphError:
    index, photo = entry
    if is_saved(photo):
        return [read_saved(photo, f"Template {index + 1} of the {place} side", method)]
    try:
        faces = [ComparedFace.of(face, _name(face.file, index, place), method, photo) for face in detect(photo)]
    except UnreadableImageError as error:
        return error
    return faces or no_face(name_of(photo))  # type: ignore[arg-type]  # a Face is always found


def _name(file: str, index: int, place: str) -> str:
    return short_name(file, f"Photo {index + 1} of the {place} side")


def _leads(faces: list[ComparedFace]) -> bool:
    return dominates([each.face for each in faces if each.face])
