"""Everything that the picture and the page show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from facegraph.calibration.model import Calibration, Verdict
from facegraph.evidence.findings import Evidence
from facegraph.faces.face import Face
from facegraph.images import ImageSource
from facegraph.methods.protocol import Method


class ReportedFace(NamedTuple):
    """`face` is None for a saved template. `picture` is what it was found in, if that is at hand."""

    face: Face | None
    name: str
    weight: float
    flaws: list[str]
    remark: str
    picture: ImageSource | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """The words come ready from the comparison. `shown` are the two faces, one of each side, that `evidence` is on."""

    verdict: Verdict
    headline: str
    summary: Sequence[str]
    notices: Sequence[str]
    notes: str
    sides: tuple[Sequence[ReportedFace], Sequence[ReportedFace]]
    shown: tuple[Face, Face]
    evidence: Evidence
    method: Method
    calibration: Calibration
    fmr: float

    @property
    def shown_names(self) -> list[str]:
        return [
            next(each.name for each in side if each.face is face)
            for side, face in zip(self.sides, self.shown, strict=True)
        ]

    @property
    def grounds(self) -> str:
        """What went into the score, and what only illustrates it."""
        first, second = (sum(each.weight > 0 for each in side) for side in self.sides)
        pooled = f"The score pools {first + second} photos, and each side's weightiest is drawn. "
        return f"{pooled if first + second > 2 else ''}{self.evidence.scored} {self.evidence.illustration}"
