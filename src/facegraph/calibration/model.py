"""A method's measured rates, and the verdicts that follow from them."""

import json
import math
from dataclasses import asdict, dataclass
from enum import StrEnum
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facegraph._support.arrays import Bools, Floats
from facegraph._support.files import PathLike, check_output, write_output
from facegraph.errors import InvalidInputError, ModelError
from facegraph.faces.quality import YOUNG, Quality, are_comparable, are_distinct

FORMAT = 2
DEFAULT_FMR = 1e-3
# "Different" needs a score below this share of true pairs. It is half the promised 1%, since the true pairs
# that it was measured on hold no large age gaps.
RARE_FOR_TRUE_PAIRS = 0.005
ORDINARY_FOR_STRANGERS = 0.02
RELATIVES_RATES = (1.0, 1e-2, 1e-3, 1e-12)  # the stated rates that `relatives_scores` go with
_AGE_GAP = 0.3  # in `Quality.young`
_UPPER = np.triu_indices(len(Quality._fields) + 1)
PAIR_FLAWS = len(_UPPER[0]) - 1
_CLEAR = Quality()
_MAX_BYTES = 2**20


class Verdict(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    INCONCLUSIVE = "inconclusive"


class Judgement(NamedTuple):
    """With `rate_is_bound`, strangers score this high less often than the rate says."""

    verdict: Verdict
    false_match_rate: float
    rate_is_bound: bool
    reason: str


def pair_flaws(a: ArrayLike, b: ArrayLike) -> Floats:
    """Each flaw of either face and each combination of one face's with the other's: `PAIR_FLAWS` values a pair."""
    one, other = (np.concatenate([np.ones((*each.shape[:-1], 1)), each], -1) for each in map(np.asarray, (a, b)))
    rows, columns = _UPPER[0][1:], _UPPER[1][1:]
    flaws: Floats = (one[..., rows] * other[..., columns] + one[..., columns] * other[..., rows]) / 2
    return flaws


def odds_features(score: ArrayLike, a: ArrayLike, b: ArrayLike) -> Floats:
    """What the log odds are linear in: 1 and the pair's mean flaws, and each of those times the score."""
    flaws = (np.asarray(a) + np.asarray(b)) / 2
    base = np.concatenate([np.ones((*flaws.shape[:-1], 1)), flaws], -1)
    return np.concatenate(np.broadcast_arrays(base, base * np.asarray(score)[..., None]), -1)


def check_rate(rate: float, name: str = "fmr") -> float:
    if not isinstance(rate, Real) or not 0 < rate < 1:
        raise InvalidInputError(f"{name} must be a rate between 0 and 1, such as 0.001 for 1 in 1,000, not {rate!r}.")
    return float(rate)


@dataclass(frozen=True)
class Calibration:
    """How strangers and true pairs score under one method, for two flawless faces, and how flaws shift that.

    A share `stranger_rates[i]` of strangers score at least `stranger_scores[i]` in the group where that is most
    common. Past the last entry, the rate falls tenfold with every `tail_decade` of score. No rate is stated for a lower
    score than `relatives_scores` allow, which keeps most relatives out of "same". A share `true_shares[i]` of true
    pairs score at most `true_scores[i]`. `pair_flaws` times `stranger_rise` is added to strangers' scores, and times
    `true_drop` taken from true pairs'. Both are never negative, so a flaw can only make a verdict rarer.

    In the methods below, `a` and `b` are the two faces' `Quality`, and all arguments broadcast.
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
    relatives_scores: tuple[float, ...] = ()
    pooling_rise: float = 0.0  # see `methods.sets.pool`
    odds_weights: tuple[float, ...] = ()  # of `odds_features`
    lowest_ratio: float = 1.0  # the strongest evidence against one person that the true pairs can show

    @property
    def lowest_measured_rate(self) -> float:
        return self.stranger_rates[-1]

    def false_match_rate(self, score: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Floats:
        """At most this share of strangers score so high. It is 1 where too little of the faces shows."""
        level = np.asarray(score, np.float64) - pair_flaws(a, b) @ self.stranger_rise
        rate = np.maximum(self._among_strangers(level), self._among_relatives(level))
        return np.where(are_comparable(a, b), rate, 1.0)

    def threshold(self, rate: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Floats:
        """The lowest score whose stated rate is `rate`."""
        level = self.stranger_threshold(rate)
        if self.relatives_scores:
            floor = np.interp(-np.log10(rate), -np.log10(RELATIVES_RATES), self.relatives_scores)
            level = np.maximum(level, floor)
        score: Floats = level + pair_flaws(a, b) @ self.stranger_rise
        return score

    def stranger_threshold(self, rate: ArrayLike) -> Floats:
        """The score that a share `rate` of flawless strangers reach, with no thought for relatives."""
        decades, measured = -np.log10(rate), -np.log10(self.stranger_rates)
        beyond = np.maximum(decades - measured[-1], 0) * self.tail_decade
        level: Floats = np.interp(decades, measured, self.stranger_scores) + beyond
        return level

    def true_pair_share(self, score: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Floats:
        """The share of true pairs that score at most this."""
        level = np.asarray(score, np.float64) + pair_flaws(a, b) @ self.true_drop
        return np.asarray(np.interp(level, self.true_scores, self.true_shares, left=0, right=1))

    def is_different(self, score: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Bools:
        """Whether a score that is not "same" is both rare for true pairs and ordinary even for flawless strangers."""
        rare = self.true_pair_share(score, a, b) <= RARE_FOR_TRUE_PAIRS
        ordinary = self._among_strangers(np.asarray(score, np.float64)) >= ORDINARY_FOR_STRANGERS
        return np.asarray(rare & ordinary & _may_rule_out(a, b))

    def likelihood_ratio(self, score: ArrayLike, a: ArrayLike = _CLEAR, b: ArrayLike = _CLEAR) -> Floats:
        """How many times more often one person scores like this than strangers do, as far as the data can show.

        It is 1, which is no evidence, where too little of the faces shows. Across an age gap, or with one indistinct
        face, it is never below 1.
        """
        if not self.odds_weights:
            return np.ones_like(self.false_match_rate(score, a, b))
        ratio = np.exp((odds_features(score, a, b) @ self.odds_weights).clip(-50, 50))
        highest = 1 / np.maximum(self.false_match_rate(score, a, b), self.lowest_measured_rate)
        return np.asarray(ratio.clip(np.where(_may_rule_out(a, b), self.lowest_ratio, 1.0), highest))

    def judge(self, score: float, a: Quality, b: Quality, fmr: float = DEFAULT_FMR) -> Judgement:
        """The verdict on one pair, where at most a share `fmr` of strangers may be called "same"."""
        sides = (("first", a), ("second", b))
        flawed = "".join(f" The {which} face seems {_listed(side.flaws())}." for which, side in sides if side.flaws())
        if not are_comparable(a, b):
            return Judgement(Verdict.INCONCLUSIVE, 1.0, False, f"The score says nothing about who this is.{flawed}")
        level = np.asarray(score - pair_flaws(a, b) @ self.stranger_rise)
        strangers, relatives = float(self._among_strangers(level)), float(self._among_relatives(level))
        rate = max(strangers, relatives)
        stated = max(rate, min(self.lowest_measured_rate, fmr) if rate <= fmr else self.lowest_measured_rate)
        if rate <= fmr:
            verdict, reason = Verdict.SAME, f"Strangers score this high no more often than the chosen {one_in(fmr)}."
        elif self.is_different(score, a, b):
            verdict = Verdict.DIFFERENT
            reason = "The score is ordinary for strangers, and lower than 99% of photos of one person reach."
        elif is_age_gap(a, b):
            verdict = Verdict.INCONCLUSIVE
            reason = (
                f'The score is too low for "same" at {one_in(fmr)}. One face seems a child\'s and the other older, and '
                f"how far one person's score can fall over such a gap has not been measured.{flawed}"
            )
        elif strangers <= fmr:
            verdict = Verdict.INCONCLUSIVE
            reason = f'The score is rare for strangers, but close relatives reach it too often for "same".{flawed}'
        elif not _may_rule_out(a, b):
            verdict = Verdict.INCONCLUSIVE
            reason = f'The score is too low for "same" at {one_in(fmr)}, and too little shows for "different".{flawed}'
        else:
            verdict = Verdict.INCONCLUSIVE
            reason = f'The score is too low for "same" at {one_in(fmr)}, and too high for "different".{flawed}'
        return Judgement(verdict, stated, stated > strangers, reason)

    def _among_strangers(self, level: Floats) -> Floats:
        measured = np.interp(level, self.stranger_scores, np.log10(self.stranger_rates), left=0)
        rate: Floats = 10 ** (measured - np.maximum(level - self.stranger_scores[-1], 0) / self.tail_decade)
        return rate

    def _among_relatives(self, level: Floats) -> Floats:
        if not self.relatives_scores:
            return np.zeros_like(level)
        return np.asarray(10 ** np.interp(level, self.relatives_scores, np.log10(RELATIVES_RATES), right=-np.inf))

    def to_json(self) -> bytes:
        return json.dumps({"format": FORMAT, **asdict(self)}).encode() + b"\n"

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the tables as JSON. An earlier calibration is replaced, and any other file only with `force`."""
        write_output(path, self.to_json(), force=force or _holds_calibration(path))

    @classmethod
    def load(cls, path: PathLike) -> Calibration:
        """Read what `save` wrote, in this or an earlier facegraph. Raises ModelError for any other file."""
        try:
            with Path(path).open("rb") as file:
                fields = json.loads(file.read(_MAX_BYTES))
            if (version := fields.pop("format")) not in (1, FORMAT):
                raise ModelError(f"{path}: has calibration format {version}. Upgrade facegraph to read it.")
            if version == 1:
                fields |= {name: _with_later_flaws(fields[name]) for name in ("stranger_rise", "true_drop")}
            fields.update((key, tuple(value)) for key, value in fields.items() if isinstance(value, list))
            return cls(**fields)
        except OSError as error:
            raise ModelError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise ModelError(f"{path}: is not a calibration ({error}). Make one with `facegraph calibrate`.") from error

    def __post_init__(self) -> None:
        rising: list[Any] = [self.stranger_scores, -np.array(self.stranger_rates), self.true_scores, self.true_shares]
        rising += [self.relatives_scores] if self.relatives_scores else []
        shifts = np.array([self.stranger_rise, self.true_drop], np.float64)
        if not (
            all(len(values) > 1 and np.isfinite(values).all() and (np.diff(values) > 0).all() for values in rising)
            and len(self.stranger_scores) == len(self.stranger_rates)
            and len(self.true_scores) == len(self.true_shares)
            and len(self.relatives_scores) in (0, len(RELATIVES_RATES))
            and len(self.odds_weights) in (0, 2 * len(Quality._fields) + 2)
            and np.isfinite([*self.odds_weights, self.pooling_rise]).all()
            and 0 < self.stranger_rates[-1] < self.stranger_rates[0] <= 1
            and 0 < self.tail_decade < math.inf
            and 0 < self.lowest_ratio <= 1
            and shifts.shape == (2, PAIR_FLAWS)
            and ((shifts >= 0) & (shifts < math.inf)).all()
        ):
            raise ValueError("its tables are out of order, of the wrong length or not finite")


def check_calibration_output(path: PathLike, force: bool = False) -> None:
    """Raise InvalidInputError now if `Calibration.save` would later."""
    check_output(path, force=force or _holds_calibration(path))


def one_in(rate: float) -> str:
    """A rate in words, to two figures: "1 in 1,200"."""
    return f"1 in {float(f'{1 / rate:.2g}'):,.0f}" if rate < 0.1 else f"{rate * 100:.0f} in 100"


def is_age_gap(a: ArrayLike, b: ArrayLike) -> Bools:
    return np.asarray(abs(np.asarray(a)[..., YOUNG] - np.asarray(b)[..., YOUNG]) > _AGE_GAP)


def _may_rule_out(a: ArrayLike, b: ArrayLike) -> Bools:
    return np.asarray(are_distinct(a) & are_distinct(b) & ~is_age_gap(a, b))


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _holds_calibration(path: PathLike) -> bool:
    try:
        return Path(path).is_file() and bool(Calibration.load(path))
    except ModelError:
        return False


def _with_later_flaws(weights: list[Any]) -> list[float]:
    """Format 1 knew the first five flaws."""
    widened = np.zeros(PAIR_FLAWS)
    widened[_UPPER[1][1:] <= 5] = weights
    return list(widened.tolist())
