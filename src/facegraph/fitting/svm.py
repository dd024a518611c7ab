"""The linear SVM on similarity vectors, and their fusion (Lu, Zhao and Tang 2013, section 3.4)."""

import math
from typing import NamedTuple

import numpy as np
from sklearn.svm import LinearSVC

from facegraph._support.arrays import Bools, Floats
from facegraph.errors import InvalidInputError

ALPHAS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)  # the first wins a tie
_COST = 0.1
_CHECKED_EVERY = 4


class Svm(NamedTuple):
    """Weights for each block of similarities, in the blocks' own units. Positive scores mean one person."""

    weights: list[Floats]
    bias: float

    def __call__(self, *blocks: Floats) -> Floats:
        """Each block is pairs x anything, as when fitted."""
        parts = (block.reshape(len(block), -1) @ weights for block, weights in zip(blocks, self.weights, strict=True))
        return np.asarray(sum(parts) + self.bias)


def fit_svm(blocks: list[Floats], same: Bools, shares: list[float] | None = None) -> Svm:
    """Each block is centred, scaled to a total variance of 1 and multiplied by its share.

    The paper mentions no scaling, but similarities that differ only in the third decimal would leave an SVM blind.
    """
    if len(set(same)) < 2 or any(len(block) != len(same) for block in blocks):
        raise InvalidInputError("An SVM needs one label for each pair, and both true pairs and strangers.")
    flat = [np.asarray(block, np.float64).reshape(len(block), -1) for block in blocks]
    spreads = [math.sqrt(block.var(0).sum()) for block in flat]
    scales = [
        share / spread if spread > 1e-12 else 0.0
        for share, spread in zip(shares or [1.0] * len(flat), spreads, strict=True)
    ]
    features = np.hstack([(block - block.mean(0)) * scale for block, scale in zip(flat, scales, strict=True)])
    fitted = LinearSVC(C=_COST, dual=False, tol=1e-3).fit(features, same)
    parts = np.split(fitted.coef_[0], np.cumsum([block.shape[1] for block in flat])[:-1])
    weights = [part * scale for part, scale in zip(parts, scales, strict=True)]
    offset = sum(block.mean(0) @ part for block, part in zip(flat, weights, strict=True))
    return Svm(weights, float(fitted.intercept_[0] - offset))


def fit_fusion(inner: Floats, outer: Floats, same: Bools, alpha: float | None = None) -> Svm:
    """The SVM on equation 10, for in-face vectors and out-face similarities. Without `alpha`, it is learned too."""
    alpha = learn_alpha(inner, outer, same) if alpha is None else alpha
    if not 0 <= alpha <= 1:
        raise InvalidInputError(f"alpha must be from 0 to 1, not {alpha}.")
    return fit_svm([inner, outer], same, [alpha, 1 - alpha])


def learn_alpha(inner: Floats, outer: Floats, same: Bools) -> float:
    """The alpha whose SVM, fitted on three quarters of these pairs, does best on the rest."""
    rank = np.where(same, same.cumsum(), (~same).cumsum())
    check = rank % _CHECKED_EVERY == 0

    def correct(alpha: float) -> int:
        svm = fit_fusion(inner[~check], outer[~check], same[~check], alpha)
        return int(((svm(inner, outer) > 0) == same)[check].sum())

    return max(ALPHAS, key=correct)
