"""Who appears in a film, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from facegraph._support.files import PathLike
from facegraph._workers.threads import map_ordered
from facegraph.calibration.model import DEFAULT_FMR
from facegraph.errors import InvalidInputError
from facegraph.faces.detection import faces_on
from facegraph.faces.face import Face
from facegraph.faces.tracks import Appearance, Likeness, follow
from facegraph.images.video import LOOKS_A_SECOND, Frame, frames_of
from facegraph.methods import search_method
from facegraph.methods.protocol import SearchMethod, quality_of, template_of
from facegraph.methods.sets import are_copies

_MOST_THREADS = 4  # each holds several frames, and one decoder feeds them all
_INDISTINCT_SHARE = 0.75  # of a face's merit; the rest is lost to its other flaws


def appearances(
    film: PathLike, *, looks_a_second: float = LOOKS_A_SECOND, sha256: str | None = None
) -> Iterator[Appearance]:
    """Each stay of a person in a film, given as soon as it is over. Needs the `video` extra.

    `film` is a path. It is searched `looks_a_second` times a second, and after every cut. `sha256` is passed on to
    the faces, for a caller that has hashed the file. Raises UnreadableImageError if the film cannot be read.
    """
    if not looks_a_second > 0:
        raise InvalidInputError(f"looks_a_second must be above 0, not {looks_a_second!r}.")
    judge = _MethodJudge(search_method())
    return follow(map_ordered(judge.look, frames_of(film, looks_a_second, sha256), _MOST_THREADS, ahead=2), judge)


@dataclass(frozen=True)
class _MethodJudge:
    method: SearchMethod

    def look(self, frame: Frame) -> tuple[Frame, Sequence[Face]]:
        """All the networks' work on one frame, so that it can be done on another thread."""
        faces = faces_on(frame.photo)
        for face in faces:
            template_of(face, self.method)
            quality_of(face, self.method)
        return frame, faces

    def merit(self, face: Face) -> float:
        quality = quality_of(face, self.method)
        flaws = (quality.mouth_covered, quality.eyes_covered, quality.blurred, quality.small, quality.turned)
        loss = _INDISTINCT_SHARE * quality.indistinct + (1 - _INDISTINCT_SHARE) * sum(flaws) / len(flaws)
        return 1 - loss if quality.recognisable else 0.0

    def likeness(self, a: Face, b: Face) -> Likeness:
        score = self.method.score(template_of(a, self.method), template_of(b, self.method))
        rates, qualities = self.method.calibration, (quality_of(a, self.method), quality_of(b, self.method))
        if rates.false_match_rate(score, *qualities) <= DEFAULT_FMR:
            return Likeness.SAME
        return Likeness.DIFFERENT if rates.is_different(score, *qualities) else Likeness.UNSURE

    def are_copies(self, a: Face, b: Face) -> bool:
        one, other = (self.method.position(template_of(face, self.method))[None] for face in (a, b))
        return bool(are_copies(one, other).item())
