"""Running a descriptor: from aligned crops to an embedding of each whole face and maps of its patches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.errors import InvalidInputError
from facegraph.models.manifest import BUILT_IN_NAME, RATES_FILE
from facegraph.models.registry import Model, active_model, built_in, verified_path
from facegraph.models.session import Session

_BACKWARDS = np.arange(112)[::-1]  # NumPy takes whole pixels faster than it copies a reversed view


class Features(NamedTuple):
    """`embedding` is a vector, at the length that the network gave it. `patches` is rows x columns x channels."""

    embedding: Floats
    patches: Floats


@dataclass(frozen=True)
class Network:
    """A descriptor. `fitted_at` changes when its numbers are fitted again, for whoever caches by network."""

    model: Model
    fitted_at: int = 0

    @cached_property
    def key(self) -> str:
        return self.model.key

    def describe(self, crops: Sequence[Pixels]) -> list[Features]:
        """The features of 112 x 112 RGB crops in the model's framing."""
        mirrored = [crop.take(_BACKWARDS, 1) for crop in crops] if self.model.mirror else []
        embeddings, maps = self._run(["embedding", "coarse"], [*crops, *mirrored])
        if count := len(mirrored):  # the mean evens out some of the network's own noise
            embeddings = (embeddings[:count] + embeddings[count:]) / 2
            maps = (maps[:count] + maps[count:, ..., ::-1]) / 2
        return list(map(Features, embeddings, np.ascontiguousarray(maps.transpose(0, 2, 3, 1)), strict=True))

    def fine_patches(self, crop: Pixels) -> Floats:
        """The map at twice the resolution, for evidence: rows x columns x channels."""
        return np.ascontiguousarray(self._run(["fine"], [crop])[0][0].transpose(1, 2, 0))

    def _run(self, outputs: list[str], crops: Sequence[Pixels]) -> list[Floats]:
        return session_of(self.model).run_in_batches(outputs, np.array(crops), self.model.batch)


@lru_cache(maxsize=8)
def session_of(model: Model) -> Session:
    # The built-in networks are in 8 bits, and too small to gain from a GPU.
    return Session(verified_path(model), may_use_gpu=model.name != BUILT_IN_NAME, bgr=model.kind == "detector")


@cache
def built_in_network() -> Network:
    return Network(built_in())


def active_network() -> Network:
    """The descriptor that the user has chosen."""
    return network_of(active_model("descriptor"))


def network_of(model: Model) -> Network:
    if model.kind != "descriptor":
        raise InvalidInputError(f"{model.name} is a {model.kind}, not a descriptor. See `facegraph models list`.")
    if model.name == BUILT_IN_NAME:  # asked for every photo, and its numbers never change
        return built_in_network()
    verified_path(model)
    return Network(model, (model.fitted_folder / RATES_FILE).stat().st_mtime_ns if model.ready else 0)
