"""From raw measurements to one scale: -1 speaks for strangers, +1 for one person."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facegraph import data
from facegraph._support.arrays import Floats
from facegraph.evidence.cues import CueMeter, Cues, Projection
from facegraph.evidence.grid import ON_FACE, PARTS, on_grid, smoothed
from facegraph.faces.face import Face
from facegraph.methods.protocol import Agreement, Method
from facegraph.models.fitted import read_fitted, write_fitted
from facegraph.models.manifest import BUILT_IN_NAME, KNOWN_NAMES
from facegraph.models.network import Network, active_network, built_in_network

_PROJECTIONS = ("embedding", "regions", "texture")
_NORM = "norm:"
# What each measurement adds to the map. The first three are in standard deviations, the last in log odds.
_OWN, _TEXTURE, _CLIQUE, _PART = 0.2, 0.15, 0.12, 0.15


class Norm(NamedTuple):
    """For each cell of one raw map: the value midway between true pairs and strangers, and the spread of each."""

    middle: Floats
    spread: Floats

    def standardised(self, values: Floats) -> Floats:
        return np.clip((values - self.middle) / self.spread, -3, 3)


@dataclass(frozen=True, eq=False)
class Scale:
    """`weights` (cues + 1 x parts) give each part's log odds. `norms` are by method key or cue."""

    meter: CueMeter
    weights: Floats
    norms: Mapping[str, Norm]

    def log_odds(self, cues: Cues) -> Floats:
        odds: Floats = np.append(cues.parts, 1) @ self.weights
        return odds

    def method_map(self, method: Method, agreement: Agreement, a: Face, b: Face) -> Floats:
        """The method's own values in standard deviations.

        Norms hold for the very numbers that they were measured with. For any other method or network, each place is
        held against the faces' agreement with themselves there, and then against the rest of this pair's map.
        """
        values = smoothed(on_grid(agreement, a, b))
        if method.key in self.norms:
            return self.norms[method.key].standardised(values)
        values -= smoothed(on_grid(method.evidence(a, a), a, a) + on_grid(method.evidence(b, b), b, b)) / 2
        spread = values[ON_FACE].std() + 1e-4 * abs(agreement.values).max() + 1e-30
        return Norm(np.array(values[ON_FACE].mean()), np.array(spread)).standardised(values)

    def blended_map(self, method_map: Floats, cues: Cues) -> Floats:
        """Each part's odds reach over its own cells, and fade into their mean over the rest of the face."""
        odds = self.log_odds(cues).clip(-6, 6)
        reach = np.array([smoothed(cells) for cells in PARTS.values()])
        by_part = np.tensordot(odds, reach, 1) + odds.mean() / 2 * (1 - reach.sum(0))
        texture, clique = (
            self.norms["texture"].standardised(cues.texture),
            self.norms["clique"].standardised(cues.clique),
        )
        return np.asarray(np.tanh(_OWN * method_map + _TEXTURE * texture + _CLIQUE * clique + _PART * by_part))

    def save(self) -> None:
        arrays = {"weights": self.weights.astype(np.float32)}
        arrays |= {_NORM + key: np.array(norm, np.float32) for key, norm in self.norms.items()}
        for name in _PROJECTIONS:  # axes in bytes, each with its own step, keep the file small
            centre, axes = getattr(self.meter, name)
            steps = abs(axes).max(-2, keepdims=True).astype(np.float32) / 127
            arrays[f"{name}_centre"] = centre.astype(np.float16)
            arrays[f"{name}_axes"], arrays[f"{name}_steps"] = (axes / steps).round().astype(np.int8), steps
        write_fitted(_file_of(self.meter.network), self.meter.network.key, arrays)


def load_scale() -> Scale:
    """That of the network in use if facegraph ships one for it, or else the built-in network's."""
    network = active_network()
    return _load(network if network.model.known_as in KNOWN_NAMES else built_in_network())


@lru_cache(maxsize=4)
def _load(network: Network) -> Scale:
    arrays = read_fitted(_file_of(network), network.key, "Install facegraph again.")
    stored = {name: values.astype(np.float32) for name, values in arrays.items()}
    projections = {
        name: Projection(stored[f"{name}_centre"], stored[f"{name}_axes"] * stored[f"{name}_steps"])
        for name in _PROJECTIONS
    }
    norms = {name.removeprefix(_NORM): Norm(*values) for name, values in stored.items() if name.startswith(_NORM)}
    return Scale(CueMeter(network, **projections), stored["weights"], norms)


def _file_of(network: Network) -> Path:
    return data.FOLDER / (network.model.known_as or BUILT_IN_NAME) / "evidence.npz"
