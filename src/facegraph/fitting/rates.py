"""Fitting a calibration to scored pairs."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, ndtri
from sklearn.linear_model import LogisticRegression

from facegraph._support.arrays import Floats
from facegraph.calibration.model import RELATIVES_RATES, Calibration, odds_features, pair_flaws
from facegraph.calibration.pairs import ScoredPairs, joined
from facegraph.errors import InvalidInputError

# A group's rate is taken as measured down to where this many of its pairs still score higher.
ERRORS_NEEDED = 20
_FEWEST_PAIRS = 25 * ERRORS_NEEDED
# About 1 in 10,000 of FairFace's pairs within a group show one person twice, which swamps any rarer rate.
_LOWEST_UNLABELLED = 1e-3
_FEWEST_MISSES = 8  # to judge a condition by; one photo that shows the wrong person is in several true pairs
_FLAW_RATE = 0.002  # the effect of flaws is fitted where the default verdicts are decided
_FLAW_SHARE, _RARE_SHARE = 0.01, 0.02
_MOST_PAIRS_FOR_FLAWS, _MOST_PAIRS_FOR_ODDS = 15_000, 3000
_RELATIVES_SHARE = 0.006  # under the promised 1%, as the measured photos hold many small faces, which seldom match
_RELATIVES_TAIL = 0.15  # of the strangers' step
_LOWEST_RATIO = 1e-3
_TRUE_SHARES = np.array([0.001, 0.0025, 0.005, 0.01, 0.02, *np.arange(1, 20) / 20, 0.98, 0.995])


def fit_calibration(
    method: str,
    method_key: str,
    strangers: Sequence[ScoredPairs],
    true_pairs: Sequence[ScoredPairs],
    fitted_on: str = "",
    flaws_from: Calibration | None = None,
    unlabelled: Sequence[ScoredPairs] = (),
    relatives: ScoredPairs | None = None,
) -> Calibration:
    """Rates that hold in each set of `strangers`: one set for each demographic group or hard condition.

    `unlabelled` sets are strangers too, but from data without identities, where a few pairs do show one person.
    Data without masks or blur cannot show what they do: `flaws_from` then lends that part of an earlier fit.
    `relatives` are pairs from family photos, of which about one in a hundred may be "same" at the default rate.
    """
    strangers, unlabelled, true_pairs = (
        [kept for pairs in sets if len((kept := pairs.recognisable()).scores)]
        for sets in (strangers, unlabelled, true_pairs)
    )
    if flaws_from is None:
        rise, drop = _flaw_effect([*strangers, *unlabelled], 1, _FLAW_RATE), _flaw_effect(true_pairs, -1, _FLAW_SHARE)
    else:
        rise, drop = np.array(flaws_from.stranger_rise), np.array(flaws_from.true_drop)
    groups = [(pairs.scores - _shift(pairs, rise), 0.0) for pairs in strangers]
    groups += [(pairs.scores - _shift(pairs, rise), _LOWEST_UNLABELLED) for pairs in unlabelled]
    scores, rates, tail_decade = _worst_case(groups)
    true_scores = _lowest_case([pairs.scores + _shift(pairs, drop) for pairs in true_pairs])
    floors = () if relatives is None else _floors(relatives.scores - _shift(relatives, rise), tail_decade)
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
        relatives_scores=floors,
        odds_weights=_rounded(_log_odds([*strangers, *unlabelled], true_pairs)),
        lowest_ratio=min(max(3 / len(true_pairs[0].scores), _LOWEST_RATIO), 1.0),
    )


def floors_from(lowest: float, lax: float, default: float, tail_decade: float) -> tuple[float, ...]:
    """`Calibration.relatives_scores`. A larger search meets no more relatives, so past the default they rise slowly."""
    beyond = np.log10(RELATIVES_RATES[2] / RELATIVES_RATES[3]) * _RELATIVES_TAIL * tail_decade
    return _rounded(_rising(np.array([lowest, lax, default, default + beyond])))


def _floors(levels: Floats, tail_decade: float) -> tuple[float, ...]:
    lowest, lax, default = np.quantile(levels, [0, 1 - 10 * _RELATIVES_SHARE, 1 - _RELATIVES_SHARE]).tolist()
    return floors_from(lowest, lax, default, tail_decade)


def _lowest_case(conditions: Sequence[Floats]) -> Floats:
    """The true pairs' quantiles. The rare ones are lowered until no single condition has over twice their share."""
    scores = np.quantile(np.concatenate(conditions), _TRUE_SHARES)
    for levels in conditions:
        lowest = np.quantile(levels, np.clip(2 * _TRUE_SHARES, min(_FEWEST_MISSES / len(levels), 1), 1))
        scores = np.where(_TRUE_SHARES <= _RARE_SHARE, np.minimum(scores, lowest), scores)
    return _rising(scores)


def _log_odds(strangers: Sequence[ScoredPairs], true_pairs: Sequence[ScoredPairs]) -> Floats:
    """Logistic regression with both kinds weighted alike, so that its odds are a likelihood ratio."""
    others, same = (odds_features(*_sample(sets, _MOST_PAIRS_FOR_ODDS)) for sets in (strangers, true_pairs))
    features = np.concatenate([others, same])
    # The penalty falls on what flaws change, and hardly on the score itself.
    half = features.shape[1] // 2
    centre, spread = features[:, half].mean(), features[:, half].std() or 1.0
    features[:, half:] = (features[:, half:] - centre * features[:, :half]) / spread
    scale = np.where(np.arange(2 * half) % half == 0, 10.0, 1.0)
    model = LogisticRegression(class_weight="balanced", fit_intercept=False, solver="newton-cholesky")
    weights = model.fit(features * scale, np.arange(len(features)) >= len(others)).coef_[0] * scale
    slopes = weights[half:] / spread
    return np.concatenate([weights[:half] - centre * slopes, slopes])


def _sample(sets: Sequence[ScoredPairs], most_a_set: int) -> ScoredPairs:
    rng = np.random.default_rng(0)
    return joined(pairs.take(rng.permutation(len(pairs.scores))[:most_a_set]) for pairs in sets)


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
    groups = [(levels, floor) for levels, floor in groups if len(levels) >= _FEWEST_PAIRS]
    needed = np.array([_needed(levels, wanted, floor) for levels, floor in groups])
    # Repeated people, above all among FairFace's babies, steepen a tail. Past its floor, a group rises as most do.
    start = needed[:, [np.count_nonzero(wanted >= _LOWEST_UNLABELLED) - 1]]
    usual = start + np.quantile(needed - start, 0.75, axis=0)
    needed = np.where(wanted < [[floor] for _, floor in groups], np.minimum(needed, usual), needed)
    # One group's last step rests on a few pairs, so the steepest of many would be mostly chance.
    step = float(np.quantile(needed[:, -1] - needed[:, -2], 0.75))
    return _rising(needed[:, :-1].max(0)), rates, max(step, 1e-6)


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
    rising: Floats = np.maximum.accumulate(values) + np.arange(len(values)) * 1e-6 * abs(values).max(initial=1)
    return rising


def _flaw_effect(sets: Sequence[ScoredPairs], sign: int, share: float) -> Floats:
    """Quantile regression, with weights of zero or more, of the outermost `share` of `sign` times the scores."""
    sample = _sample(sets, _MOST_PAIRS_FOR_FLAWS)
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
