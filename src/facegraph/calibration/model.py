"""A method's measured rates, and the verdicts that follow from them."""

import json
import math
from dataclasses import asdict, dataclass
from enum import StrEnum
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facegraph._support.arrays import Floats
from facegraph._support.files import PathLike, write_private
from facegraph.errors import InvalidInputError, ModelError
from facegraph.faces.quality import Quality

FORMAT = 1
DEFAULT_FMR = 1e-3
# "Different" needs a score below this share of true pairs. It is half the promised 1%, since the true pairs
# that it was measured on hold no large age gaps.
RARE_FOR_TRUE_PAIRS = 0.005
ORDINARY_FOR_STRANGERS = 0.02
_UPPER = np.triu_indices(len(Quality._fields) + 1)
PAIR_FLAWS = len(_UPPER[0]) - 1
_CLEAR = Quality()
_MAX_BYTES = 2**20


class Verdict(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    INCONCLUSIVE = "inconclusive"


class Judgement(NamedTuple):
    """With `rate_is_bound`, the score lies beyond the measured strangers and the true rate is lower than given."""

    verdict: Verdict
    false_match_rate: float
    rate_is_bound: bool
    reason: str


def pair_flaws(a: ArrayLike, b: ArrayLike) -> Floats:
    """Each flaw of either face and each combination of one face's with the other's: ... x 5 twice, to ... x 20."""
    one, other = (np.concatenate([np.ones((*each.shape[:-1], 1)), each], -1) for each in map(np.asarray, (a, b)))
    rows, columns = _UPPER[0][1:], _UPPER[1][1:]
    flaws: Floats = (one[..., rows] * other[..., columns] + one[..., columns] * other[..., rows]) / 2
    return flaws


def check_rate(rate: float, name: str = "fmr") -> float:
    if not isinstance(rate, Real) or not 0 < rate < 1:
        raise InvalidInputError(f"{name} must be a rate between 0 and 1, such as 0.001 for 1 in 1,000, not {rate!r}.")
    return float(rate)


@dataclass(frozen=True)
class Calibration:
    """How strangers and true pairs score under one method, for two flawless faces, and how flaws shift that.

    A share `stranger_rates[i]` of strangers score at least `stranger_scores[i]` in the group where that is most
    common. Past the last entry, the rate falls tenfold with every `tail_decade` of score. A share `true_shares[i]`
    of true pairs score at most `true_scores[i]`. `pair_flaws` times `stranger_rise` is added to strangers' scores,
    and times `true_drop` taken from true pairs'. Both are never negative, so a flaw can only make a verdict rarer.
    """

    method: str
    method_key: str
    stranger_scores: tuple[float, ...]
    stranger_rates: tuple[float, ...]
    tail_decade: float
    stranger_rise: tuple[float, ...]
    true_scores: tuple[float, ...]
    true_shares: tuple[float, ...]
    true_drop: tuple[float, ...]
    fitted_on: str = ""

    @property
    def lowest_measured_rate(self) -> float:
        return self.stranger_rates[-1]

    def false_match_rate(self, score: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Floats:
        """The share of strangers of qualities `a` and `b` that score at least this. Arguments broadcast."""
        level = np.asarray(score, np.float64) - pair_flaws(a, b) @ self.stranger_rise
        measured = np.interp(level, self.stranger_scores, np.log10(self.stranger_rates), left=0)
        rate: Floats = 10 ** (measured - np.maximum(level - self.stranger_scores[-1], 0) / self.tail_decade)
        return rate

    def threshold(self, rate: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Floats:
        """The score that a share `rate` of strangers reach."""
        decades, measured = -np.log10(rate), -np.log10(self.stranger_rates)
        level = np.interp(decades, measured, self.stranger_scores)
        level += np.maximum(decades - measured[-1], 0) * self.tail_decade
        score: Floats = level + pair_flaws(a, b) @ self.stranger_rise
        return score

    def true_pair_share(self, score: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Floats:
        """The share of true pairs of qualities `a` and `b` that score at most this."""
        level = np.asarray(score, np.float64) + pair_flaws(a, b) @ self.true_drop
        return np.asarray(np.interp(level, self.true_scores, self.true_shares, left=0, right=1))

    def is_different(self, score: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Floats:
        """Whether a score that is not "same" is both rare for true pairs and ordinary even for flawless strangers."""
        rare = self.true_pair_share(score, a, b) <= RARE_FOR_TRUE_PAIRS
        return np.asarray(rare & (self.false_match_rate(score) >= ORDINARY_FOR_STRANGERS))

    def judge(self, score: float, a: Quality, b: Quality, fmr: float = DEFAULT_FMR) -> Judgement:
        rate = float(self.false_match_rate(score, a, b))
        if rate <= fmr:
            bound = min(self.lowest_measured_rate, fmr)
            reason = f"Strangers score this high no more often than the chosen {one_in(fmr)}."
            return Judgement(Verdict.SAME, max(rate, bound), rate < bound, reason)
        if self.is_different(score, a, b):
            reason = "The score is ordinary for strangers, and lower than 99% of photos of one person reach."
            return Judgement(Verdict.DIFFERENT, rate, False, reason)
        reason = f'The score is too low for "same" at {one_in(fmr)}, and too high for "different".'
        for which, quality in (("first", a), ("second", b)):
            if flaws := quality.flaws():
                reason += f" The {which} face seems {' and '.join(flaws)}."
        bound = self.lowest_measured_rate
        return Judgement(Verdict.INCONCLUSIVE, max(rate, bound), rate < bound, reason)

    def save(self, path: PathLike) -> None:
        write_private(path, json.dumps({"format": FORMAT, **asdict(self)}).encode() + b"\n")

    @classmethod
    def load(cls, path: PathLike) -> "Calibration":
        try:
            with Path(path).open("rb") as file:
                fields = json.loads(file.read(_MAX_BYTES))
            if (version := fields.pop("format")) != FORMAT:
                raise ModelError(f"{path}: has calibration format {version}. Upgrade facegraph to read it.")
            fields.update((key, tuple(value)) for key, value in fields.items() if isinstance(value, list))
            return cls(**fields)
        except OSError as error:
            raise ModelError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise ModelError(f"{path}: is not a calibration ({error}). Make one with `facegraph calibrate`.") from error

    def __post_init__(self) -> None:
        rising = (self.stranger_scores, -np.array(self.stranger_rates), self.true_scores, self.true_shares)
        shifts = np.array([self.stranger_rise, self.true_drop], np.float64)
        if not (
            all(len(values) > 1 and np.isfinite(values).all() and (np.diff(values) > 0).all() for values in rising)
            and len(self.stranger_scores) == len(self.stranger_rates)
            and len(self.true_scores) == len(self.true_shares)
            and 0 < self.stranger_rates[-1] < self.stranger_rates[0] <= 1
            and 0 < self.tail_decade < math.inf
            and shifts.shape == (2, PAIR_FLAWS)
            and ((shifts >= 0) & (shifts < math.inf)).all()
        ):
            raise ValueError("its tables are out of order, of the wrong length or not finite")


def one_in(rate: float) -> str:
    """A rate in words, to two figures: "1 in 1,200"."""
    return f"1 in {float(f'{1 / rate:.2g}'):,.0f}" if rate < 0.1 else f"{rate * 100:.0f} in 100"
