"""Fitting a calibration to scored pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, ndtri

from facegraph._support.arrays import Floats
from facegraph.calibration.model import Calibration, pair_flaws
from facegraph.errors import InvalidInputError

# A group's rate is taken as measured down to where this many of its pairs still score higher.
ERRORS_NEEDED = 20
_FEWEST_PAIRS = 25 * ERRORS_NEEDED
# About 1 in 10,000 of FairFace's pairs within a group show one person twice, which swamps any rarer rate.
_LOWEST_UNLABELLED = 1e-3
_FLAW_RATE = 0.002  # the effect of flaws is fitted where the default verdicts are decided
_FLAW_SHARE = 0.01
_MOST_PAIRS_FOR_FLAWS = 60_000
_TRUE_SHARES = np.array([0.001, 0.0025, 0.005, 0.01, 0.02, *np.arange(1, 20) / 20, 0.98, 0.995])


class ScoredPairs(NamedTuple):
    """N scores, and the N x 5 `Quality` of each pair's two faces."""

    scores: Floats
    quality_a: Floats
    quality_b: Floats


def fit_calibration(
    method: str,
    method_key: str,
    strangers: Sequence[ScoredPairs],
    true_pairs: Sequence[ScoredPairs],
    fitted_on: str = "",
    flaws_from: Calibration | None = None,
    unlabelled: Sequence[ScoredPairs] = (),
) -> Calibration:
    """Rates that hold in each set of `strangers`: one set for each demographic group or hard condition.

    `unlabelled` sets are strangers too, but from data without identities, where a few pairs do show one person.
    Data without masks or blur cannot show what they do: `flaws_from` then lends that part of an earlier fit.
    """
    if flaws_from is None:
        rise, drop = _flaw_effect([*strangers, *unlabelled], 1, _FLAW_RATE), _flaw_effect(true_pairs, -1, _FLAW_SHARE)
    else:
        rise, drop = np.array(flaws_from.stranger_rise), np.array(flaws_from.true_drop)
    groups = [(pairs.scores - _shift(pairs, rise), 0.0) for pairs in strangers]
    groups += [(pairs.scores - _shift(pairs, rise), _LOWEST_UNLABELLED) for pairs in unlabelled]
    scores, rates, tail_decade = _worst_case(groups)
    true_levels = [pairs.scores + _shift(pairs, drop) for pairs in true_pairs]
    true_scores = _rising(np.quantile(np.concatenate(true_levels), _TRUE_SHARES))
    return Calibration(
        method,
        method_key,
        stranger_scores=_rounded(scores),
        stranger_rates=_rounded(rates),
        tail_decade=tail_decade,
        stranger_rise=_rounded(rise),
        true_scores=_rounded(true_scores),
        true_shares=_rounded(_TRUE_SHARES),
        true_drop=_rounded(drop),
        fitted_on=fitted_on,
    )


def _rounded(table: Floats) -> tuple[float, ...]:
    return tuple(float(f"{value:.9g}") for value in table)


def _shift(pairs: ScoredPairs, weights: Floats) -> Floats:
    parts = range(0, len(pairs.scores), 100_000)
    return np.concatenate(
        [pair_flaws(pairs.quality_a[at : at + 100_000], pairs.quality_b[at : at + 100_000]) @ weights for at in parts]
    )


def _worst_case(groups: Sequence[tuple[Floats, float]]) -> tuple[Floats, Floats, float]:
    """At each rate, the highest score that any group needs. Each group comes with the lowest rate it can show."""
    most = max((len(levels) for levels, _ in groups), default=0)
    if most < _FEWEST_PAIRS:
        raise InvalidInputError(f"A calibration needs at least {_FEWEST_PAIRS} pairs of strangers, not {most}.")
    decades = np.arange(1, np.log10(most / ERRORS_NEEDED) + 1e-9, 0.125)
    rates = np.r_[0.999, 0.99, 0.97, np.arange(19, 2, -1) / 20, 10**-decades]
    wanted = np.r_[rates, rates[-1] / 10]
    needed = np.max(
        [_needed(levels, wanted, floor) for levels, floor in groups if len(levels) >= _FEWEST_PAIRS], axis=0
    )
    return _rising(needed[:-1]), rates, max(float(needed[-1] - needed[-2]), 1e-6)


def _needed(levels: Floats, rates: Floats, floor: float) -> Floats:
    """The score that each share of a group reaches. Past its data, a normal tail through the last decade."""
    lowest = max(ERRORS_NEEDED / len(levels), floor)
    inner, outer = np.quantile(levels, [1 - 10 * lowest, 1 - lowest])
    spread = (outer - inner) / (ndtri(10 * lowest) - ndtri(lowest))
    beyond = spread * np.maximum(ndtri(lowest) - ndtri(rates), 0)
    needed: Floats = np.quantile(levels, 1 - np.maximum(rates, lowest)) + beyond
    return needed


def _rising(values: Floats) -> Floats:
    """Strictly rising, also where scores are whole numbers and quantiles tie."""
    rising: Floats = np.maximum.accumulate(values) + np.arange(len(values)) * 1e-6 * max(abs(values).max(), 1)
    return rising


def _flaw_effect(sets: Sequence[ScoredPairs], sign: int, share: float) -> Floats:
    """Quantile regression, with weights of zero or more, of the outermost `share` of `sign` times the scores."""
    rng = np.random.default_rng(0)
    picks = [rng.permutation(len(pairs.scores))[:_MOST_PAIRS_FOR_FLAWS] for pairs in sets]
    sample = ScoredPairs(
        *(
            np.concatenate([part[pick] for part, pick in zip(parts, picks, strict=True)])
            for parts in zip(*sets, strict=True)
        )
    )
    flaws = pair_flaws(sample.quality_a, sample.quality_b)
    spread = float(sample.scores.std()) or 1.0
    target = sign * sample.scores / spread
    softness, ridge = 0.03, 1e-4

    def loss(unknowns: Floats) -> tuple[float, Floats]:
        level, weights = unknowns[0], unknowns[1:]
        excess = (target - level - flaws @ weights) / softness
        value = softness * (np.logaddexp(0, excess) - share * excess).mean() / share + ridge * weights @ weights
        slope = (share - expit(excess)) / (share * len(target))
        return float(value), np.r_[slope.sum(), slope @ flaws + 2 * ridge * weights]

    start = np.r_[np.quantile(target, 1 - share), np.zeros(flaws.shape[1])]
    bounds = [(None, None)] + [(0, None)] * flaws.shape[1]
    weights: Floats = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x[1:] * spread
    return weights
