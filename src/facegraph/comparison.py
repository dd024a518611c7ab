"""`compare`: from two pictures to a verdict."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facegraph._support.files import PathLike, write_private
from facegraph.calibration.model import DEFAULT_FMR, Calibration, Verdict, check_rate, one_in
from facegraph.errors import InvalidInputError
from facegraph.faces.choice import choose_face
from facegraph.faces.face import Face
from facegraph.images import ImageSource
from facegraph.methods import get_method
from facegraph.methods.calibrations import calibration_for
from facegraph.methods.protocol import Method, quality_of, template_of

if TYPE_CHECKING:
    from facegraph.evidence.findings import Evidence

_HEADLINES = {Verdict.SAME: "Same person", Verdict.DIFFERENT: "Different people", Verdict.INCONCLUSIVE: "Inconclusive"}


@dataclass(frozen=True, eq=False)
class Comparison:
    """The answer for two faces.

    `score` is higher for faces more alike. `false_match_rate` is the share of strangers, of one demographic group
    and of these faces' quality, that score at least as high. With `rate_is_bound`, the real share is smaller still.
    """

    verdict: Verdict
    score: float
    false_match_rate: float
    rate_is_bound: bool
    reason: str
    fmr: float
    face_a: Face = field(repr=False)
    face_b: Face = field(repr=False)
    notices: tuple[str, ...]
    scorer: Method = field(repr=False)
    calibration: Calibration = field(repr=False)

    @property
    def method(self) -> str:
        return self.scorer.name

    @property
    def headline(self) -> str:
        return _HEADLINES[self.verdict]

    @property
    def rate_in_words(self) -> str:
        how = "Fewer than" if self.rate_is_bound else "About"
        return f"{how} {one_in(self.false_match_rate)} pairs of strangers would score this high."

    # The evidence modules are imported when asked for, so that a plain comparison pays nothing for them.
    @cached_property
    def evidence(self) -> "Evidence":
        """Where the faces agree: a map, a value for each part, and matching points."""
        from facegraph.evidence.distributions import distributions_of
        from facegraph.evidence.findings import find_evidence

        a, b = self.face_a, self.face_b
        distributions = distributions_of(self.score, self.calibration, quality_of(a, self.scorer), quality_of(b, self.scorer), self.fmr)
        return find_evidence(a, b, self.scorer, distributions)

    def to_png(self, credit: str = "") -> bytes:
        """The verdict and its evidence as one picture, with an optional `credit` for the photos."""
        from facegraph.evidence.drawing.picture import picture_of

        return picture_of(self, credit)

    def to_html(self) -> bytes:
        """A self-contained page in UTF-8 that adds the files' hashes, the version, the settings and the limits."""
        from facegraph.evidence.drawing.page import page_of

        return page_of(self)

    def save(self, path: PathLike) -> None:
        """Write the picture (.png) or the page (.html), readable by its owner only."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".png", ".html", ".htm"):
            raise InvalidInputError(f"{path}: an explanation's name must end in .png or .html.")
        for face in (self.face_a, self.face_b):
            with suppress(OSError):
                if Path(path).samefile(face.file):
                    raise InvalidInputError(f"{path}: is one of the compared photos. Choose another name.")
        write_private(path, self.to_png() if suffix == ".png" else self.to_html())

    def _repr_png_(self) -> bytes:
        return self.to_png()

    def _repr_html_(self) -> str:
        from facegraph.evidence.drawing.page import image_tag

        return image_tag(self.to_png(), str(self))

    def __bool__(self) -> bool:
        """True only for "same", so that `if compare(a, b):` cannot accept a stranger."""
        return self.verdict is Verdict.SAME

    def __str__(self) -> str:
        lines = [f"{self.headline} (score {self.score:.4g})", self.rate_in_words]
        return "\n".join(lines if self else [*lines, self.reason])

    def to_dict(self) -> dict[str, Any]:
        plain = ("verdict", "score", "false_match_rate", "rate_is_bound", "reason", "method", "fmr")
        return {
            **{name: getattr(self, name) for name in plain},
            "face_a": {**self.face_a.to_dict(), "flaws": quality_of(self.face_a, self.scorer).flaws()},
            "face_b": {**self.face_b.to_dict(), "flaws": quality_of(self.face_b, self.scorer).flaws()},
            "notices": list(self.notices),
        }


def compare(
    a: ImageSource | Face,
    b: ImageSource | Face,
    *,
    method: str | Method = "fused",
    fmr: float = DEFAULT_FMR,
    face_a: int | None = None,
    face_b: int | None = None,
    calibration: Calibration | PathLike | None = None,
) -> Comparison:
    """Whether two pictures show the same person.

    The verdict is "same" when at most a share `fmr` of strangers would score this high. `face_a` and `face_b` pick
    one of several faces, counted from 1, largest first. `calibration` replaces the method's own rates.
    """
    fmr = check_rate(fmr)
    scorer = get_method(method)
    rates = calibration_for(scorer, calibration)
    first = choose_face(a, face_a, "Pick one with --face-a N (face_a=N in Python).")
    second = choose_face(b, face_b, "Pick one with --face-b N (face_b=N in Python).")
    score = scorer.score(template_of(first.face, scorer), template_of(second.face, scorer))
    verdict, rate, is_bound, reason = rates.judge(score, quality_of(first.face, scorer), quality_of(second.face, scorer), fmr)
    notices = tuple(choice.notice for choice in (first, second) if choice.notice)
    return Comparison(verdict, score, rate, is_bound, reason, fmr, first.face, second.face, notices, scorer, rates)
