"""The out-face network (Lu, Zhao and Tang 2013, section 3.3).

The global graph has no edges between locations, so it is held as one small KNN graph for each, and every centrality is
a few steps of equation 1 on the selected nodes alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Array, Floats, Ints
from facegraph._support.jit import kernel
from facegraph._workers.threads import map_ordered
from facegraph.errors import InvalidInputError
from facegraph.graphs.in_face import neighbourhoods
from facegraph.graphs.nearest import nearest
from facegraph.graphs.random_path import path_sum, series_terms, to_transitions

MOST_FACES = 2**16  # nodes are numbered in 16 bits
# Values up to 0.5 score alike, and with a small one the series ends after two steps.
OUT_FACE_Z = 0.01
_TOLERANCE = 2e-6


class SubNetwork(NamedTuple):
    """A face's place in the global network: the selected nodes, as locations x packed bits, and their centrality."""

    nodes: Array
    centrality: float


@dataclass(frozen=True, eq=False)
class OutFaceNetwork:
    """The `bank` (faces x rows x columns x features), and each location's graph over it (locations x faces x K)."""

    bank: Floats = field(repr=False)
    neighbours: Ints = field(repr=False)
    weights: Floats = field(repr=False)
    z: float = OUT_FACE_Z

    def __post_init__(self) -> None:
        """The kernels check no index, so arrays from a file must be known to fit."""
        faces, rows, columns, _ = self.bank.shape
        if not (
            self.neighbours.shape == self.weights.shape == (rows * columns, faces, self.weights.shape[-1])
            and self.neighbours.dtype == np.uint16
            and self.weights.dtype == np.float32
            and self.neighbours.max() < faces
        ):
            raise InvalidInputError("The graphs do not fit the bank")

    @classmethod
    def build(cls, bank: Floats, k: int = 40, z: float = OUT_FACE_Z) -> OutFaceNetwork:
        """Equation 11 at each location, over the training faces' patch maps."""
        series_terms(z)
        bank = np.asarray(bank)
        if bank.ndim != 4 or bank.size == 0 or not all(np.isfinite(face).all() for face in bank):
            raise InvalidInputError(f"A bank must be faces x rows x columns x features and finite, not {bank.shape}.")
        if not 1 <= k < len(bank) <= MOST_FACES:
            raise InvalidInputError(
                f"The bank has {len(bank):,} faces. It needs 1 <= K_out ({k}) < faces <= {MOST_FACES:,}."
            )
        places = list(np.ndindex(bank.shape[1:3]))
        neighbours = np.empty((len(places), len(bank), k), np.uint16)
        weights = np.empty(neighbours.shape, np.float32)

        def link(place: tuple[int, ...]) -> tuple[Ints, Floats]:
            patches = bank[:, place[0], place[1]].astype(np.float32)
            return nearest(patches, patches, k, skip_own=True)

        for location, graph in enumerate(map_ordered(link, places)):
            neighbours[location], weights[location] = graph
            to_transitions(weights[location])
        return cls(bank, neighbours, weights, z)

    def select(self, maps: Sequence[Floats] | Floats, r_nn: int = 30, reach: int = 1) -> list[SubNetwork]:
        """Each face's sub-network: the `r_nn` nearest patches at every location, with their own faces' neighbours.

        `reach` is as in the in-face network, and 0 leaves the neighbours out. Many faces at once cost far less each.
        """
        faces, rows, columns, _ = self.bank.shape
        maps = np.asarray(maps)
        if maps.shape[1:] != self.bank.shape[1:] or not all(np.isfinite(face).all() for face in maps):
            raise InvalidInputError(f"Give a list of finite maps like the bank's, {self.bank.shape[1:]}: {maps.shape}.")
        if not 1 <= r_nn <= faces or reach < 0:
            raise InvalidInputError(f"r_NN must be from 1 to {faces:,} and reach 0 or more, not {r_nn} and {reach}.")

        def search(place: tuple[int, ...]) -> Ints:
            queries, patches = (
                maps[:, place[0], place[1]].astype(np.float32),
                self.bank[:, place[0], place[1]].astype(np.float32),
            )
            return nearest(queries, patches, r_nn)[0].astype(np.uint16)

        found = np.stack(list(map_ordered(search, np.ndindex(rows, columns))), 1)
        around = neighbourhoods(rows, columns, reach)
        sources = np.concatenate(around)
        targets = np.repeat(np.arange(len(around)) * faces, [len(each) for each in around])[:, None]

        def sub_network(chosen: Ints) -> SubNetwork:
            selected = np.zeros((len(around), faces), bool)
            selected.reshape(-1)[targets + chosen[sources]] = True
            nodes = np.packbits(selected, 1)
            return SubNetwork(nodes, self.centrality(nodes))

        return list(map_ordered(sub_network, found))

    def similarity(self, a: SubNetwork, b: SubNetwork) -> float:
        """Equation 9."""
        return self.centrality(a.nodes | b.nodes) - (a.centrality + b.centrality)

    def centrality(self, nodes: Array) -> float:
        """Definition 1 for the sub-network on `nodes`, given as in `SubNetwork`."""
        locations, faces, _ = self.neighbours.shape
        if nodes.shape != (locations, (faces + 7) // 8):
            raise InvalidInputError("This sub-network was selected from another out-face network.")
        members = np.flatnonzero(np.unpackbits(nodes, 1, faces).view(bool)).astype(np.int32)
        starts = np.searchsorted(members, np.arange(locations + 1, dtype=np.int32) * faces)
        terms, scratch = series_terms(self.z, _TOLERANCE), np.zeros((2, faces))
        return _path_sums(self.neighbours, self.weights, members, starts, float(self.z), terms, scratch) / len(members)


@kernel
def _path_sums(
    neighbours: Ints, weights: Floats, members: Ints, starts: Ints, z: float, terms: int, scratch: Floats
) -> float:
    total, faces, k = 0.0, neighbours.shape[1], neighbours.shape[2]
    for location in range(neighbours.shape[0]):
        own = members[starts[location] : starts[location + 1]]
        links, chances = neighbours[location], weights[location]
        for member in range(own.shape[0]):
            own[member] -= location * faces
        # Reading a little of each row first lets the processor fetch many at once, which halves the time.
        some_links, some_chances = 0, np.float32(0)
        for member in range(own.shape[0]):
            node = np.uint32(own[member])
            some_links += links[node, 0] + links[node, k - 1]
            some_chances += chances[node, 0] + chances[node, k // 3] + chances[node, 2 * k // 3] + chances[node, k - 1]
        total += path_sum(links, chances, own, z, terms, scratch) + 0 * float(some_links + some_chances)
    return total
