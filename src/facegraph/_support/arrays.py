"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
# Height x width x 3 RGB bytes. OpenCV's stubs do not keep the dtype, hence Any.
type Pixels = NDArray[Any]
