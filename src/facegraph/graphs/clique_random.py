"""The paper's randomised search for a large matching clique (Stentiford 2019), with its proposals or guided ones."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal

import numpy as np

from facegraph._support.arrays import Array, Bools, Ints
from facegraph._support.jit import kernel
from facegraph.errors import InvalidInputError
from facegraph.graphs.cliques import (
    PAPER_TOLERANCES,
    Clique,
    Tolerances,
    checked_directions,
    directions_agree,
    fits_nearest,
)

_START_REACH = 6  # pixels each way within which a guided clique's first partner is drawn
_STRAYING = 4  # one guided proposal in this many strays up to a pixel, so that displacements can drift


@dataclass(frozen=True)
class RandomSearch:
    """Grow `cliques` cliques (the paper's P), each until `attempts` proposals in a row fail (its N); keep the largest.

    "uniform" proposals draw both pixels from the whole images, as the paper does. "guided" ones draw the first
    partner near the same place in the candidate, and each later one at the nearest member's displacement.
    """

    proposals: Literal["uniform", "guided"] = "uniform"
    attempts: int = 100
    cliques: int = 100
    tolerances: Tolerances = PAPER_TOLERANCES
    seed: int = 0

    def __post_init__(self) -> None:
        if self.proposals not in ("uniform", "guided"):
            raise InvalidInputError(f'proposals must be "uniform" or "guided", not {self.proposals!r}.')
        for name, value, least in (
            ("attempts", self.attempts, 1),
            ("cliques", self.cliques, 1),
            ("seed", self.seed, 0),
        ):
            if not isinstance(value, Integral) or not least <= value < 2**63:
                raise InvalidInputError(f"{name} must be a whole number of {least} or more, not {value!r}.")

    def __call__(self, reference: Array, candidate: Array) -> Clique:
        """A clique between two direction maps of any sizes. One seed always gives one clique."""
        a, b = (np.array(checked_directions(image), order="C") for image in (reference, candidate))
        nodes_a, nodes_b = (np.ascontiguousarray(np.argwhere(image)) for image in (a, b))
        members = np.empty((4, min(len(nodes_a), len(nodes_b))), np.int32)
        best = members[:, :0].copy()
        state = np.random.SeedSequence(self.seed).generate_state(1, np.uint64)
        conditions = self.tolerances.gradient_steps, self.tolerances.least_cosine
        for _ in range(self.cliques if members.size else 0):
            free = a > 0, b > 0
            guided = self.proposals == "guided"
            count = _grow(a, b, nodes_a, nodes_b, *free, guided, int(self.attempts), *conditions, state, members)
            if count > best.shape[1]:
                best = members[:, :count].copy()
        return Clique(best[:2].T, best[2:].T)


@kernel
def _below(limit: int, state: Array) -> int:
    """A random whole number from the high bits of Knuth's MMIX generator. The caller owns the state."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(state[0] >> np.uint64(33)) * limit >> 31)


@kernel
def _nearest(members: Ints, count: int, x: int, y: int) -> int:
    least, nearest = 1 << 62, 0
    for member in range(count):
        distance = (x - members[0, member]) ** 2 + (y - members[1, member]) ** 2
        if distance < least:
            least, nearest = distance, member
    return nearest


@kernel
def _grow(
    a: Array,
    b: Array,
    nodes_a: Ints,
    nodes_b: Ints,
    free_a: Bools,
    free_b: Bools,
    guided: bool,
    attempts: int,
    steps: int,
    least_cosine: float,
    state: Array,
    members: Ints,
) -> int:
    """With one member, equation 4 is equation 2, so the first two members are the paper's starting pair."""
    count = failures = 0
    while failures < attempts:
        failures += 1
        node = _below(len(nodes_a), state)
        y_a, x_a = nodes_a[node, 0], nodes_a[node, 1]
        if not free_a[y_a, x_a]:
            continue
        if guided:
            if count:
                near, reach = _nearest(members, count, x_a, y_a), 1 if _below(_STRAYING, state) == 0 else 0
                x_b, y_b = x_a + members[2, near] - members[0, near], y_a + members[3, near] - members[1, near]
            else:
                x_b, y_b, reach = x_a * b.shape[1] // a.shape[1], y_a * b.shape[0] // a.shape[0], _START_REACH
            x_b += _below(2 * reach + 1, state) - reach
            y_b += _below(2 * reach + 1, state) - reach
            if not (0 <= x_b < b.shape[1] and 0 <= y_b < b.shape[0]):
                continue
        else:
            node = _below(len(nodes_b), state)
            y_b, x_b = nodes_b[node, 0], nodes_b[node, 1]
        if (
            free_b[y_b, x_b]
            and directions_agree(a[y_a, x_a], b[y_b, x_b], steps)
            and fits_nearest(members, count, x_a, y_a, x_b, y_b, least_cosine)
        ):
            members[0, count], members[1, count], members[2, count], members[3, count] = x_a, y_a, x_b, y_b
            free_a[y_a, x_a] = free_b[y_b, x_b] = False
            count, failures = count + 1, 0
    return count
