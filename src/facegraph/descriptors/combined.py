"""Several descriptors as one (Lu, Zhao and Tang 2013, section 4.2)."""

from collections.abc import Iterable

import numpy as np

from facegraph._support.arrays import Floats
from facegraph._support.products import unit_length


def combined(maps: Iterable[Floats]) -> Floats:
    """One face's patch maps side by side, each at unit length so that none outweighs the others."""
    return np.concatenate([unit_length(np.asarray(patches, np.float32)) for patches in maps], -1)
