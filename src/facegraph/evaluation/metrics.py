"""Verification metrics. A score of NaN marks a pair in which no face was found: it is an error either way."""

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from facegraph._support.arrays import Bools, Floats


def best_threshold(scores: Floats, same: Bools) -> float:
    """The threshold with the fewest errors, midway between the two scores around it."""
    scored = ~np.isnan(scores)
    values, places = np.unique(scores[scored], return_inverse=True)
    gain = np.bincount(places, np.where(same[scored], -1, 1), len(values))
    cut = int(np.r_[0, gain.cumsum()].argmax())
    padded = np.r_[-np.inf, values, np.inf]
    return float((padded[cut] + padded[cut + 1]) / 2) if len(values) else 0.0


def accuracy(scores: Floats, same: Bools, threshold: float) -> float:
    return float(np.where(same, scores >= threshold, scores < threshold).mean())


def roc(scores: Floats, same: Bools) -> tuple[Floats, Floats]:
    """False and true accept rates at every threshold."""
    false_accepts, true_accepts, _ = roc_curve(same, _failures_as_errors(scores, same))
    return false_accepts, true_accepts


def auc(scores: Floats, same: Bools) -> float:
    return float(roc_auc_score(same, _failures_as_errors(scores, same)))


def true_accepts_at(scores: Floats, same: Bools, false_match_rate: float) -> float:
    false_accepts, true_accepts, _ = roc_curve(same, _failures_as_errors(scores, same), drop_intermediate=False)
    return float(true_accepts[false_accepts <= false_match_rate].max())


def _failures_as_errors(scores: Floats, same: Bools) -> Floats:
    beyond = np.abs(np.nan_to_num(scores)).max() + 1
    return np.where(np.isnan(scores), np.where(same, -beyond, beyond), scores)
