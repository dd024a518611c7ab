"""What a matching clique is (Stentiford 2019, equations 1 to 4). The searches are in clique_random and clique_field.

An image is a map of direction bytes, as `descriptors.directions` makes it. A clique pairs pixels of two images one to
one. Each pair has like gradient directions (equations 1 and 3), and the line to the nearest earlier member has a like
angle in both images (equations 2 and 4). Where several earlier members are nearest, that holds for each.
"""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from facegraph._support.arrays import Array, Ints
from facegraph._support.jit import kernel
from facegraph.errors import InvalidInputError


@dataclass(frozen=True)
class Tolerances:
    """The paper's epsilon 1 (`gradient`) and epsilon 2 (`angle`), in degrees. The defaults are the paper's."""

    gradient: float = 55.0
    angle: float = 20.0

    def __post_init__(self) -> None:
        for name, degrees in (("gradient", self.gradient), ("angle", self.angle)):
            if not isinstance(degrees, Real) or not 0 <= degrees < 180:
                raise InvalidInputError(f"The {name} tolerance must be from 0 to under 180 degrees, not {degrees!r}.")

    @property
    def gradient_steps(self) -> int:
        return int(self.gradient * 256 / 360)

    @property
    def least_cosine(self) -> float:
        return math.cos(math.radians(self.angle)) - 1e-12


PAPER_TOLERANCES = Tolerances()


@dataclass(frozen=True, eq=False)
class Clique:
    """Pixel `a[i]` of the first image matches pixel `b[i]` of the second. N x 2, x then y, in joining order."""

    a: Ints
    b: Ints

    def __len__(self) -> int:
        return len(self.a)

    def swapped(self) -> Clique:
        return Clique(self.b, self.a)


def checked_directions(directions: Array) -> Array:
    if not isinstance(directions, np.ndarray) or directions.ndim != 2 or directions.dtype != np.uint8:
        raise InvalidInputError("A clique search takes two-dimensional maps of bytes, from gradient_directions().")
    return directions


@kernel
def directions_agree(one: int, other: int, steps: int) -> bool:
    """Equations 1 and 3. Bytes wrap around as angles do."""
    return bool((np.uint8(one - other + steps) <= np.uint8(2 * steps)) & (one != 0) & (other != 0))


@kernel
def angles_agree(x_a: int, y_a: int, x_b: int, y_b: int, least_cosine: float) -> bool:
    """Equations 2 and 4, for the step between two members in each image."""
    if x_a == x_b and y_a == y_b:
        return True
    return x_a * x_b + y_a * y_b >= least_cosine * math.sqrt((x_a * x_a + y_a * y_a) * (x_b * x_b + y_b * y_b))


@kernel
def fits_nearest(members: Ints, count: int, x_a: int, y_a: int, x_b: int, y_b: int, least_cosine: float) -> bool:
    """Equation 4 against the first `count` columns of `members`, whose rows are x and y in a, then x and y in b."""
    least, fits = 1 << 62, True
    for member in range(count):
        across, down = x_a - members[0, member], y_a - members[1, member]
        distance = across * across + down * down
        if distance <= least:
            agrees = angles_agree(across, down, x_b - members[2, member], y_b - members[3, member], least_cosine)
            fits = agrees and (fits or distance < least)
            least = distance
    return fits
