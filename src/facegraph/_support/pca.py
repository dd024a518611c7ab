"""Principal component analysis."""

from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats

_MOST_FOR_COVARIANCE = 2048  # features; beyond, a randomised search for the main axes is far quicker


class PrincipalAxes(NamedTuple):
    """`axes` is count x features, each of unit length. `variances` has the variance along each, the greatest first."""

    axes: Floats
    variances: Floats


def principal_axes(samples: Floats, count: int | None = None) -> PrincipalAxes:
    """The `count` directions in which the rows of `samples` vary most about their mean, or all directions."""
    centred = samples - samples.mean(0)
    if count and centred.shape[1] > _MOST_FOR_COVARIANCE:
        from sklearn.utils.extmath import randomized_svd  # slow to import

        _, lengths, axes = randomized_svd(centred, count, n_iter=2, random_state=0)
        return PrincipalAxes(axes, lengths**2 / len(centred))
    variances, columns = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))
    axes = np.ascontiguousarray(columns.T[::-1][:count], centred.dtype)
    return PrincipalAxes(axes, variances[::-1][:count].clip(0).astype(centred.dtype))
