"""Fitting to a few people, without claiming more than they show."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph.calibration.model import Calibration
from facegraph.fitting.own_photos.people import only, supported_rate
from facegraph.fitting.rates import ERRORS_NEEDED, fit_calibration, floors_from
from facegraph.fitting.samples import (
    CLEAN,
    FaceSet,
    Pairs,
    Views,
    condition_pairs,
    score_pairs,
    stranger_pairs,
    true_pairs,
)
from facegraph.methods.protocol import Method

MOST_PAIRS, _MOST_DEGRADED_PAIRS = 200_000, 4000
_FEWEST_PAIRS = 25 * ERRORS_NEEDED


def strangers_among(first: FaceSet, second: FaceSet, most: int = MOST_PAIRS) -> Pairs:
    """No more pairs than these people are worth, so that a calibration's measured range ends at what they support."""
    worth = math.ceil(ERRORS_NEEDED / supported_rate(len(np.unique(first.person))))
    return stranger_pairs(first, second, min(worth, most))


def is_measurable(views: Views, group: Ints) -> bool:
    """Whether a group has the pairs for rates of its own."""
    faces = only(views, group).get(CLEAN)
    return faces is not None and len(strangers_among(faces, faces, _FEWEST_PAIRS).a) == _FEWEST_PAIRS


def fit_rates(
    method: Method, views: Views, groups: Iterable[Ints], previous: Calibration | None, fitted_on: str = ""
) -> Calibration:
    """Rates that hold among these people and within each group. `previous` fills in what few people cannot show."""
    clean = views[CLEAN]
    large = [only(views, group)[CLEAN] for group in groups if is_measurable(views, group)]
    strangers = [strangers_among(faces, faces) for faces in (clean, *large)]
    strangers += [strangers_among(*sets, _MOST_DEGRADED_PAIRS) for sets in condition_pairs(views)[1:]]
    scored = [score_pairs(method, pairs) for pairs in strangers]
    same = [score_pairs(method, true_pairs(*sets)) for sets in condition_pairs(views)]
    fitted = fit_calibration(method.name, method.key, scored, same, fitted_on, flaws_from=previous)

    true_scores = _with_low_tail(fitted, int((np.bincount(clean.person) > 1).sum()))
    tail = fitted.tail_decade
    if previous is not None:
        # One folder rarely shows how much a face can change, so "different" never comes more readily than before.
        true_scores = np.minimum(true_scores, np.interp(fitted.true_shares, previous.true_shares, previous.true_scores))
        edge = fitted.lowest_measured_rate
        tail = max(tail, float(previous.stranger_threshold(edge / 100) - previous.stranger_threshold(edge)) / 2)
    fitted = replace(fitted, true_scores=tuple(true_scores.tolist()), tail_decade=tail)
    return _with_unmeasured(_with_margin(fitted, len(np.unique(clean.person))), previous)


def _with_unmeasured(fitted: Calibration, previous: Calibration | None) -> Calibration:
    """A folder of people shows neither families nor, in any number, sets of photos or flawed ones."""
    if previous is not None:
        kept = ("relatives_scores", "pooling_rise", "odds_weights")
        return replace(fitted, **{name: getattr(previous, name) for name in kept})
    # For the networks that were measured, 1 in 100 relatives scores about as high as 1 in 10,000 strangers.
    lowest, usual, lax, default = fitted.stranger_threshold([0.999, 1e-1, 1e-2, 1e-4]).tolist()
    floors = floors_from(lowest, lax, default, fitted.tail_decade)
    return replace(fitted, relatives_scores=floors, pooling_rise=2 * (lax - usual))


def _with_margin(calibration: Calibration, people: int) -> Calibration:
    """Stricter by about one standard error: these people may hold fewer look-alikes than the next ones do."""
    rates = np.array(calibration.stranger_rates)
    # The count of matching pairs of people varies, and so does the share of people who match many others.
    error = (1 - rates) * np.sqrt(1 / (rates * math.comb(people, 2)) + 8 / people)
    return replace(calibration, stranger_scores=tuple(calibration.stranger_threshold(rates / (1 + error)).tolist()))


def _with_low_tail(calibration: Calibration, people: int) -> Floats:
    """The true pairs' scores, with an exponential tail for shares too small for so many people to show."""
    shares, scores = np.array(calibration.true_shares), np.array(calibration.true_scores)
    lowest = min(3 / people, 0.25)
    edge, median = np.interp([lowest, 0.5], shares, scores)
    tail = edge - (median - edge) * np.log(lowest / shares) / np.log(0.5 / lowest)
    return np.where(shares < lowest, np.minimum(scores, tail), scores)
