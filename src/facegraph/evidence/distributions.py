"""Where a score falls among those of strangers and of true pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facegraph._support.arrays import Floats
from facegraph.calibration.model import Calibration
from facegraph.faces.quality import Quality

_BINS = 40


@dataclass(frozen=True, eq=False)
class ScoreDistributions:
    """The shares of `strangers` and `true_pairs` between neighbouring `edges`, for faces of this pair's quality.

    Scores under `different_below` are called "different", and those from `same_from` on "same".
    """

    edges: Floats
    strangers: Floats
    true_pairs: Floats
    score: float
    same_from: float
    different_below: float

    @property
    def in_words(self) -> str:
        return (
            f"The score is {self.score:.4g}, and higher means more alike. For photos of this quality, "
            f'"same" starts at {self.same_from:.4g} and "different" lies below {self.different_below:.4g}.'
        )

    def to_dict(self) -> dict[str, Any]:
        return {**{name: np.asarray(value).tolist() for name, value in vars(self).items()}, "in_words": self.in_words}


def distributions_of(score: float, calibration: Calibration, a: Quality, b: Quality, fmr: float) -> ScoreDistributions:
    """A score far outside both distributions, such as that of two copies, does not stretch the axis."""
    same_from = float(calibration.threshold(fmr, a, b))
    low = min(calibration.stranger_scores[0], calibration.true_scores[0])
    high = max(calibration.true_scores[-1], same_from)
    span = high - low
    low, high = max(min(low, score), low - span / 4) - span / 20, min(max(high, score), high + span / 2) + span / 20
    edges = np.linspace(low, high, _BINS + 1)
    # The tables end at a rare quantile, and the remainder beyond would show as a spike.
    strangers = -np.diff(np.minimum(calibration.false_match_rate(edges, a, b), calibration.stranger_rates[0]))
    true_shares = calibration.true_pair_share(edges, a, b).clip(calibration.true_shares[0], calibration.true_shares[-1])
    scores = np.linspace(low, min(high, same_from), 4096)
    different_below = float(scores[calibration.is_different(scores, a, b).astype(bool)].max(initial=low))
    return ScoreDistributions(edges, strangers, np.diff(true_shares), score, same_from, different_below)
