"""Full scores between a face and stored ones, and the chance that a stranger reaches them in a search."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from facegraph._support.arrays import Floats
from facegraph._support.files import PathLike
from facegraph.calibration.model import Calibration, check_rate, one_in
from facegraph.comparison import Comparison, compare
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality
from facegraph.gallery.records import StoredFace
from facegraph.gallery.store import Store
from facegraph.methods import get_method
from facegraph.methods.calibrations import calibration_for
from facegraph.methods.fused import Fused, load_fused
from facegraph.methods.protocol import Method, Template

DEFAULT_RISK = 0.01
_KEPT_BYTES = 128 * 2**20


class Judge(NamedTuple):
    """A search's settings. `risk` is the accepted chance of taking a stranger for somebody; `fused` shortlists."""

    method: Method
    calibration: Calibration
    risk: float
    fused: Fused


def judge_for(
    method: str | Method = "fused", calibration: Calibration | PathLike | None = None, risk: float = DEFAULT_RISK
) -> Judge:
    risk, scorer = check_rate(risk), get_method(method)
    return Judge(scorer, calibration_for(scorer, calibration), risk, load_fused())


class Templates:
    """Stored faces' templates: read from the file for the default method, made from the crops for any other."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._made: dict[tuple[str, int], Template] = {}

    def clear(self) -> None:
        self._made = {}

    def of(self, faces: Sequence[StoredFace], method: Method, like: Template) -> list[Template]:
        stored = dict(
            self._store.rows(
                """SELECT face, template FROM json_each(?) AS wanted CROSS JOIN faces ON faces.id = wanted.value
                   JOIN templates ON face = faces.id WHERE model = ? AND length(template) = ?""",
                json.dumps([face.id for face in faces]),
                method.key,
                like.nbytes,
            )
        )
        return [
            np.frombuffer(bytearray(stored[face.id]), like.dtype).reshape(like.shape)
            if face.id in stored
            else self._from_crop(face, method)
            for face in faces
        ]

    def score(
        self, template: Template, quality: Quality, faces: Sequence[StoredFace], judge: Judge
    ) -> tuple[Floats, Floats]:
        """The score against each of `faces`, and each score's false match rate for a single pair."""
        scores = np.array([judge.method.score(template, other) for other in self.of(faces, judge.method, template)])
        qualities = np.reshape([face.quality for face in faces], (-1, len(quality)))
        return scores, judge.calibration.false_match_rate(scores, quality, qualities)

    def _from_crop(self, face: StoredFace, method: Method) -> Template:
        key = (method.key, face.id)
        if (template := self._made.get(key)) is None:
            template = method.describe(face.face)
            if len(self._made) * template.nbytes > _KEPT_BYTES:
                self.clear()
            self._made[key] = template
        return template


@dataclass(frozen=True, eq=False)
class Match:
    """A stored face, `photo`, scored against the face `probe`.

    `false_match_rate` is the chance that a stranger scores this high anywhere in the search, which made `comparisons`
    of them. With `rate_is_bound`, the real chance is smaller still. `accepted` is the search's decision.
    """

    photo: StoredFace
    score: float
    accepted: bool
    pair_rate: float = field(repr=False)
    comparisons: int = field(repr=False)
    pair_limit: float = field(repr=False)
    probe: Face = field(repr=False)
    templates: tuple[Template, Templates] = field(repr=False)
    judge: Judge = field(repr=False)

    @property
    def _bound(self) -> float:
        return min(self.judge.calibration.lowest_measured_rate, self.pair_limit)

    @property
    def rate_is_bound(self) -> bool:
        return self.pair_rate < self._bound

    @property
    def false_match_rate(self) -> float:
        return min(max(self.pair_rate, self._bound) * self.comparisons, 1.0)

    @property
    def chance_in_words(self) -> str:
        if self.false_match_rate >= 0.5:
            return f"score {self.score:.3g}"
        how = "fewer than" if self.rate_is_bound else "about"
        return f"score {self.score:.3g}, which {how} {one_in(self.false_match_rate)} strangers would reach"

    def comparison(self) -> Comparison:
        """The two faces as `compare` sees them, held to the search's stricter rate. It needs no original photo."""
        method, calibration = self.judge.method, self.judge.calibration
        template, templates = self.templates
        stored = self.photo.face
        self.probe.cached(f"template:{method.key}", lambda _: template)
        stored.cached(f"template:{method.key}", lambda _: templates.of([self.photo], method, template)[0])
        stored.cached("quality", lambda _: self.photo.quality)
        return compare(self.probe, stored, method=method, fmr=self.pair_limit, calibration=calibration)

    def _figures(self) -> dict[str, Any]:
        return {"score": self.score, "false_match_rate": self.false_match_rate, "rate_is_bound": self.rate_is_bound}
