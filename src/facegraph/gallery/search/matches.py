"""Full scores between a person and a face, and the chance that a stranger reaches them in a search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from facegraph._support.files import PathLike
from facegraph.calibration.model import Calibration, check_rate, one_in
from facegraph.comparison import Comparison, compare
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality
from facegraph.gallery.describing import with_templates
from facegraph.gallery.storage.faces import StoredFace
from facegraph.gallery.storage.records import Views
from facegraph.gallery.vectors.references import References
from facegraph.gallery.workspace import Workspace
from facegraph.methods import DEFAULT_METHOD, get_method, search_method
from facegraph.methods.calibrations import calibration_for
from facegraph.methods.protocol import Method, SearchMethod
from facegraph.methods.sets import score_sets

DEFAULT_RISK = 0.01


class Judge(NamedTuple):
    """A search's settings. `risk` is the accepted chance of taking a stranger for somebody; `search` shortlists."""

    method: Method
    calibration: Calibration
    risk: float
    search: SearchMethod

    @property
    def rough_rates(self) -> Calibration:
        """The calibration that holds for the scores between positions."""
        return self.calibration if self.method.key == self.search.key else self.search.calibration


def judge_for(
    method: str | Method = DEFAULT_METHOD, calibration: Calibration | PathLike | None = None, risk: float = DEFAULT_RISK
) -> Judge:
    risk, search = check_rate(risk), search_method()
    scorer = search if method == search.name else get_method(method)
    return Judge(scorer, calibration_for(scorer, calibration), risk, search)


class Side(NamedTuple):
    """The faces on one side of a score, and their templates."""

    faces: Sequence[Face | StoredFace]
    views: Views

    def ready(self, method: Method) -> list[Face]:
        """As Faces. Stored ones keep the templates made from their photos, which a crop would not quite give."""
        faces = [face if isinstance(face, Face) else face.face for face in self.faces]
        if len(faces) != len(self.views.templates):  # a film's face has one crop for all its views
            return faces
        return [with_templates(face, method, one, its) for face, one, its in zip(faces, *self.views, strict=True)]


class Trial(NamedTuple):
    """One test of a person against a face. Its `pair_rate` counts `weight` times, for the person's other tests."""

    score: float
    pair_rate: float
    weight: int
    known: Side
    questioned: Side

    @property
    def rate(self) -> float:
        return self.pair_rate * self.weight


def run_trials(workspace: Workspace, judge: Judge, tests: Sequence[tuple[References, int, Side]]) -> list[Trial]:
    """Each is a person, which of their tests to run, and a face."""
    scored, sides = [], []
    for references, test, questioned in tests:
        faces = references.faces_in(test)
        known = Side(faces, workspace.views(faces, judge.method))
        scored.append(_score(judge, questioned.views, known.views))
        sides.append((int(references.weights[test]), known, questioned))
    rates = judge.calibration.false_match_rate(*zip(*scored, strict=True)).tolist() if scored else []
    return [Trial(row[0], rate, *rest) for row, rate, rest in zip(scored, rates, sides, strict=True)]


def _score(judge: Judge, a: Views, b: Views) -> tuple[float, Quality, Quality]:
    if len(a.templates) == len(b.templates) == 1:  # most of a search, where weighing would double the time
        return judge.method.score(a.templates[0], b.templates[0]), a.qualities[0], b.qualities[0]
    return score_sets(judge.method, judge.calibration, *a, *b)[:3]


@dataclass(frozen=True, eq=False)
class Match:
    """A stored face, `photo`, as a search scored it. `accepted` is the search's decision.

    `false_match_rate` is the chance that a stranger scores this high anywhere in the search, which went through
    `searched` people or faces. With `rate_is_bound`, the real chance is smaller still.
    """

    photo: StoredFace
    accepted: bool
    searched: int = field(repr=False)
    limit: float = field(repr=False)
    trial: Trial = field(repr=False)
    judge: Judge = field(repr=False)

    @property
    def score(self) -> float:
        return self.trial.score

    @property
    def rate_is_bound(self) -> bool:
        return self.trial.rate < self._bound

    @property
    def false_match_rate(self) -> float:
        return min(max(self.trial.rate, self._bound) * self.searched, 1.0)

    @property
    def chance_in_words(self) -> str:
        if self.false_match_rate >= 0.5:
            return f"score {self.score:.3g}"
        how = "fewer than" if self.rate_is_bound else "about"
        return f"score {self.score:.3g}, which {how} {one_in(self.false_match_rate)} strangers would reach"

    def comparison(self) -> Comparison:
        """The faces as `compare` sees them, with this search's rate. It needs no original photo."""
        method, trial = self.judge.method, self.trial
        sides = (trial.questioned.ready(method), trial.known.ready(method))
        pair = compare(*sides, method=method, fmr=self.limit / trial.weight, calibration=self.judge.calibration)
        known = trial.known.faces[0]
        return pair.from_search(
            name=(known.name if isinstance(known, StoredFace) else None) or "",
            searched=self.searched,
            false_match_rate=self.false_match_rate,
            rate_is_bound=self.rate_is_bound,
        )

    @property
    def _bound(self) -> float:
        return min(self.judge.calibration.lowest_measured_rate, self.limit)

    def _figures(self) -> dict[str, Any]:
        return {"score": self.score, "false_match_rate": self.false_match_rate, "rate_is_bound": self.rate_is_bound}
