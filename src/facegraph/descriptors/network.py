"""A neural network as a descriptor: an embedding of the whole face and maps of its patches."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facegraph import data
from facegraph._support.arrays import Floats, Pixels
from facegraph.errors import InvalidInputError
from facegraph.faces.alignment import ARCFACE, STANDARD, Layout
from facegraph.faces.face import Face
from facegraph.models.registry import BUILT_IN_NAME, Model, active_model, sha256_of, verified_path
from facegraph.models.session import Session


class Description(NamedTuple):
    """`embedding` is a vector, and `patches` the coarse map as rows x columns x channels."""

    embedding: Floats
    patches: Floats


@dataclass(frozen=True)
class Network:
    """The descriptor in `folder`. The numbers fitted to it (bank, fusion, calibration) lie beside it.

    `sha256` and `fitted_at` tell apart what lay in one folder at different times, for whoever caches by network.
    """

    folder: Path
    layout: Layout = STANDARD
    sha256: str = ""
    fitted_at: int = 0

    @cached_property
    def key(self) -> str:
        """Differs between any two networks whose outputs must not be compared."""
        digest = self.sha256 or sha256_of(self.folder / "descriptor.onnx")
        return digest[:16] + ("" if self.layout == STANDARD else "-arcface")

    def describe(self, face: Face) -> Description:
        return face.cached(f"network:{self.key}", lambda _: self.describe_crop(face.aligned(self.layout)))

    def describe_crop(self, crop: Pixels) -> Description:
        return self._describe_crops([crop])[0]

    def describe_both_ways(self, face: Face) -> Description:
        """The mean of the face's description and its mirror image's, which evens out the network's own noise."""
        crop = face.aligned(self.layout)
        seen, mirrored = self._describe_crops([crop, cv2.flip(crop, 1)])
        face.cached(f"network:{self.key}", lambda _: seen)
        return Description((seen.embedding + mirrored.embedding) / 2, (seen.patches + mirrored.patches[:, ::-1]) / 2)

    def fine_patches(self, face: Face) -> Floats:
        """The map at twice the resolution, for evidence: rows x columns x channels."""
        return np.ascontiguousarray(self._run(["fine"], [face.aligned(self.layout)])[0][0].transpose(1, 2, 0))

    def _describe_crops(self, crops: list[Pixels]) -> list[Description]:
        # Added networks are only known to take one crop at a time.
        batches = [crops] if self is BUILT_IN else [[crop] for crop in crops]
        return [
            Description(embedding, np.ascontiguousarray(coarse.transpose(1, 2, 0)))
            for batch in batches
            for embedding, coarse in zip(*self._run(["embedding", "coarse"], batch), strict=True)
        ]

    def _run(self, outputs: list[str], crops: list[Pixels]) -> list[Floats]:
        return _session(self).run(outputs, np.array([crop.transpose(2, 0, 1) for crop in crops], np.float32))


@lru_cache(maxsize=4)
def _session(network: Network) -> Session:
    return Session(network.folder / "descriptor.onnx")


BUILT_IN = Network(data.BUILT_IN)


def active_network() -> Network:
    """The descriptor that the user has chosen."""
    return network_of(active_model("descriptor"))


def network_of(model: Model) -> Network:
    if model.kind != "descriptor":
        raise InvalidInputError(f"{model.name} is a {model.kind}, not a descriptor. See `facegraph models list`.")
    if model.name == BUILT_IN_NAME:
        return BUILT_IN
    return _network(model, model.rates_path.stat().st_mtime_ns if model.ready else 0)


@lru_cache(maxsize=4)
def _network(model: Model, fitted_at: int) -> Network:
    layout = STANDARD if model.preset == "facegraph" else ARCFACE
    return Network(verified_path(model).parent, layout, model.stored_sha256, fitted_at)
