"""`Comparison`: a verdict with its grounds, in numbers, words and pictures."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facegraph._support.files import PathLike, check_output, write_output
from facegraph.calibration.model import Calibration, Verdict
from facegraph.comparison.faces import ComparedFace
from facegraph.comparison.words import HEADLINES, RELATIVES, likelihood_in_words, rate_in_words
from facegraph.errors import InvalidInputError
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality
from facegraph.images import ImageSource
from facegraph.methods.protocol import Method

if TYPE_CHECKING:
    from facegraph.evidence import Evidence
    from facegraph.evidence.drawing import Report

_IN_JSON = (
    *("verdict", "score", "false_match_rate", "rate_is_bound", "likelihood_ratio", "reason", "method", "fmr"),
    *("headline", "rate_in_words", "likelihood_in_words", "caution", "next_step"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """The answer of `compare`. It is true only for "same", and prints as a few sentences.

    Attributes:
        verdict: "same", "different" or "inconclusive".
        score: Higher for faces more alike. Each method and model has its own scale.
        false_match_rate: The share of strangers, of one demographic group and of these faces' quality, that score at
            least as high.
        rate_is_bound: Whether the score lies beyond the measured strangers, so that the real share is smaller still.
        likelihood_ratio: How many times as likely this score is for one person as for strangers, bounded by what the
            measured pairs support. It is not the odds that they are one person.
        reason, next_step, notices: The verdict's grounds, what to do next, and remarks on single photos.
        fmr: The share of strangers that was allowed to be called "same".
        faces_a, faces_b: Each side's faces, with their weights.
        qualities: The flaws of each side as a whole.
        candidate, searched: For a search's result, the person's name and how many candidates the search had.
    """

    verdict: Verdict
    score: float
    false_match_rate: float
    rate_is_bound: bool
    likelihood_ratio: float
    reason: str
    fmr: float
    notices: tuple[str, ...]
    next_step: str = field(repr=False)
    faces_a: tuple[ComparedFace, ...] = field(repr=False)
    faces_b: tuple[ComparedFace, ...] = field(repr=False)
    qualities: tuple[Quality, Quality] = field(repr=False)
    scorer: Method = field(repr=False)
    calibration: Calibration = field(repr=False)
    candidate: str = field(default="", repr=False)
    searched: int = field(default=1, repr=False)

    @property
    def face_a(self) -> Face:
        """The first side's face; of several, the weightiest. Saved templates alone raise InvalidInputError."""
        return _shown(self.faces_a)[0]

    @property
    def face_b(self) -> Face:
        return _shown(self.faces_b)[0]

    @property
    def method(self) -> str:
        return self.scorer.name

    @property
    def headline(self) -> str:
        return f"{HEADLINES[self.verdict]}{f' (compared with {self.candidate})' if self.candidate else ''}"

    @property
    def title(self) -> str:
        """The headline with the score."""
        return f"{self.headline} (score {self.score:.4g})"

    @property
    def rate_in_words(self) -> str:
        return rate_in_words(self.false_match_rate, self.rate_is_bound, self.searched)

    @property
    def likelihood_in_words(self) -> str:
        return likelihood_in_words(self.likelihood_ratio)

    @property
    def caution(self) -> str:
        """What belongs beside a "same". Empty for the other verdicts."""
        return RELATIVES if self else ""

    @property
    def summary(self) -> tuple[str, ...]:
        """The sentences under the headline, as the terminal, the page, the picture and the report give them."""
        flaws = " ".join(
            f"The {place} face seems {' and '.join(quality.flaws())}."
            for place, quality in zip(("first", "second"), self.qualities, strict=True)
            if quality.flaws() and self.verdict is not Verdict.INCONCLUSIVE  # there, the reason names them
        )
        # The ratio would seem to contradict a whole search's rate, or a verdict that did not go by the score.
        is_overruled = not self and self.false_match_rate <= self.fmr
        likelihood = "" if self.searched > 1 or is_overruled else self.likelihood_in_words
        reason = "" if self else self.reason
        return tuple(filter(None, (self.rate_in_words, reason, likelihood, flaws, self.caution, self.next_step)))

    # The evidence modules are imported when asked for, so that a plain comparison pays nothing for them.
    @cached_property
    def evidence(self) -> Evidence:
        """Where `face_a` and `face_b` agree: a map, a value for each part, and matching points."""
        from facegraph.evidence import distributions_of, find_evidence

        distributions = distributions_of(self.score, self.calibration, *self.qualities, self.fmr)
        (a, first), (b, second) = _shown(self.faces_a), _shown(self.faces_b)
        return find_evidence(a, b, self.scorer, (first.quality, second.quality), distributions)

    def from_search(self, name: str, searched: int, false_match_rate: float, rate_is_bound: bool) -> Comparison:
        """This comparison as one of a search's `searched`, worded with the candidate's name and the search's rate."""
        return replace(
            self, candidate=name, searched=searched, false_match_rate=false_match_rate, rate_is_bound=rate_is_bound
        )

    def to_png(self, credit: str = "") -> bytes:
        """The verdict and its evidence as one picture, with an optional `credit` for the photos."""
        from facegraph.evidence.drawing import picture_of

        return picture_of(self._report(credit))

    def to_html(self, notes: str = "", photos: Iterable[ImageSource] = ()) -> bytes:
        """The report: one printable page in UTF-8, with every photo uncropped, its weight and hash, and the settings.

        Args:
            notes: Your own text, such as where the photos came from.
            photos: The originals of any `Face` whose file is not on disk. Without one, only the face is shown.
        """
        from facegraph.evidence.drawing import page_of

        return page_of(self._report(notes), photos)

    def save(self, path: PathLike, notes: str = "", *, force: bool = False) -> None:
        """Write the picture (.png) or the report (.html) with your `notes`, readable by its owner only.

        Raises:
            InvalidInputError: `path` has another ending or is a compared photo; or, without `force`, it is a file that
                facegraph did not write or that was edited since.
        """
        inputs = [each.face.file for each in self.faces_a + self.faces_b if each.face]
        check_report_path(path, force, inputs)
        content = self.to_png(notes) if Path(path).suffix.lower() == ".png" else self.to_html(notes)
        write_output(path, content, force=force, inputs=inputs)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values: what `facegraph compare --json` prints."""
        sides = {"a": self.faces_a, "b": self.faces_b}
        return {
            **{name: getattr(self, name) for name in _IN_JSON},
            "summary": list(self.summary),
            **{f"face_{letter}": _weightiest(faces).to_dict() for letter, faces in sides.items()},
            **{f"faces_{letter}": [face.to_dict() for face in faces] for letter, faces in sides.items()},
            "notices": list(self.notices),
        }

    def _report(self, notes: str) -> Report:
        from facegraph.evidence.drawing import Report, ReportedFace

        sides = [
            [
                ReportedFace(each.face, each.name, each.weight, each.quality.flaws(), each.remark, each.picture)
                for each in faces
            ]
            for faces in (self.faces_a, self.faces_b)
        ]
        return Report(
            verdict=self.verdict,
            headline=self.headline,
            summary=self.summary,
            notices=self.notices,
            notes=notes,
            sides=(sides[0], sides[1]),
            shown=(self.face_a, self.face_b),
            evidence=self.evidence,
            method=self.scorer,
            calibration=self.calibration,
            fmr=self.fmr,
        )

    def _repr_png_(self) -> bytes | None:
        has_pictures = all(any(each.face for each in faces) for faces in (self.faces_a, self.faces_b))
        return self.to_png() if has_pictures else None

    def _repr_html_(self) -> str | None:
        from facegraph.evidence.drawing import image_tag

        picture = self._repr_png_()
        return image_tag(picture, "png", str(self)) if picture else None

    def __bool__(self) -> bool:
        """True only for "same", so that `if compare(a, b):` cannot accept a stranger."""
        return self.verdict is Verdict.SAME

    def __str__(self) -> str:
        return "\n".join([self.title, *self.summary, *self.notices])


def check_report_path(path: PathLike, force: bool, inputs: Iterable[object]) -> None:
    """Raise now whatever would stop `Comparison.save`."""
    if Path(path).suffix.lower() not in (".png", ".html", ".htm"):
        raise InvalidInputError(f"{path}: an explanation's name must end in .png or .html.")
    check_output(path, force=force, inputs=inputs)


def _weightiest(faces: tuple[ComparedFace, ...]) -> ComparedFace:
    return max(faces, key=lambda each: (each.face is not None, each.weight))


def _shown(faces: tuple[ComparedFace, ...]) -> tuple[Face, ComparedFace]:
    if (weightiest := _weightiest(faces)).face is None:
        raise InvalidInputError("A saved template holds no picture, so it has no face or evidence. Compare the photo.")
    return weightiest.face, weightiest
