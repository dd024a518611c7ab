"""`method="patches"`: the 2013 paper's two networks on hand-made descriptors, with a learned whole-face similarity."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facegraph import data
from facegraph._support.arrays import Floats
from facegraph._support.products import project, unit_length
from facegraph.calibration.model import Calibration
from facegraph.descriptors.grid import PAPER_CROP, PAPER_GRID, grey_crop
from facegraph.descriptors.multiscale import Multiscale
from facegraph.faces.face import Face
from facegraph.faces.quality import load_meter
from facegraph.graphs.in_face import in_face
from facegraph.graphs.out_face import OUT_FACE_Z, OutFaceNetwork, SubNetwork
from facegraph.methods.protocol import Agreement, Template, template_of
from facegraph.models.fitted import digest_of

NUMBERS_FILE = data.METHODS / "patches.npz"
CALIBRATION_FILE = data.METHODS / "patches.json"
_K_OUT = _R_NN = 2  # among so few prototypes, each stands for many faces
_CROWD = 0.05  # the share of the typical places that count as near a face
_IN_BYTES = ("axes", "projection")


@dataclass(frozen=True, eq=False)
class PatchNetworks:
    """All that is learned without labels: the descriptor, and `prototypes` (count x rows x columns x dimensions)."""

    descriptor: Multiscale
    prototypes: Floats

    def record(self, face: Face) -> Floats:
        """The face's patch map, and the mean of that and its mirror image's."""
        crop = grey_crop(face)
        own = self.descriptor(crop)
        return np.array([own, (own + self.descriptor(crop[:, ::-1])) / 2], np.float16)

    def local_part(self, record: Floats) -> Floats:
        """Flat: the patch map, then the bytes of its out-face selection."""
        likeness = np.einsum("prcd,rcd->rcp", self.prototypes, record[0].astype(np.float32))
        chosen = likeness >= np.partition(likeness, -_R_NN)[..., -_R_NN, None]
        return np.concatenate([record[0].ravel(), np.packbits(chosen, -1).ravel()], dtype=np.float16)

    def similarities(self, a: Floats, b: Floats) -> tuple[Floats, float]:
        """Equations 7 and 9, from two local parts."""
        shape, size = self.prototypes.shape[1:], self.prototypes[0].size
        inner = in_face(
            a[:size].astype(np.float32).reshape(shape), b[:size].astype(np.float32).reshape(shape), z=OUT_FACE_Z
        )
        selections = (part[size:].astype(np.uint8).reshape(inner.size, -1) for part in (a, b))
        network = self._out_face
        return inner, network.similarity(*(SubNetwork(nodes, network.centrality(nodes)) for nodes in selections))

    @cached_property
    def _out_face(self) -> OutFaceNetwork:
        return OutFaceNetwork.build(self.prototypes, _K_OUT)


class FaceSpace(NamedTuple):
    """A `projection` (D x patch map values) that is white within people, and typical `places` (count x D) in it."""

    centre: Floats
    projection: Floats
    places: Floats

    def position(self, record: Floats) -> Floats:
        """A unit vector, and then how crowded the space is around it."""
        vector = unit_length(project(record[1].reshape(1, -1).astype(np.float32) - self.centre, self.projection))
        return np.append(vector, crowding(project(vector, self.places)))


def crowding(likeness: Floats) -> Floats:
    """From faces x places cosines, each face's mean to its nearest places."""
    mean: Floats = np.sort(likeness, 1)[:, -1 - int(_CROWD * likeness.shape[1]) :].mean(1)
    return mean


def whole_face_features(a: Floats, b: Floats) -> list[Floats]:
    """The cosine and the summed crowding of two positions, or of two lists of them."""
    return [(a[..., :-1] * b[..., :-1]).sum(-1), a[..., -1] + b[..., -1]]


@dataclass(frozen=True, eq=False)
class Patches:
    """A template is flat: the face's position in `space`, then its local part.

    `weights` is the SVM: for the cosine, the crowding, each in-face value and the out-face value, and last the bias.
    """

    networks: PatchNetworks
    space: FaceSpace
    weights: Floats
    name: str = "patches"

    @cached_property
    def key(self) -> str:
        return f"patches-{digest_of(*self._arrays().values(), load_meter().key)}"

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.load(CALIBRATION_FILE)

    def describe(self, face: Face) -> Template:
        return self.template(self.networks.record(face))

    def template(self, record: Floats) -> Template:
        return np.concatenate([self.space.position(record), self.networks.local_part(record)], dtype=np.float16)

    def score(self, a: Template, b: Template) -> float:
        size = len(self.space.projection) + 1
        whole = whole_face_features(a[:size].astype(np.float32), b[:size].astype(np.float32))
        inner, outer = self.networks.similarities(a[size:], b[size:])
        return float(np.concatenate([whole, inner.ravel(), [outer, 1]]) @ self.weights)

    def evidence(self, a: Face, b: Face) -> Agreement:
        size = len(self.space.projection) + 1
        values, _ = self.networks.similarities(template_of(a, self)[size:], template_of(b, self)[size:])
        x, y = (float(PAPER_GRID.starts(side)[0] + PAPER_GRID.size / 2) for side in PAPER_CROP.size)
        return Agreement(values, PAPER_CROP, (x, y), PAPER_GRID.step, scored=True)

    def save(self, path: Path) -> None:
        """The two large matrices are rounded to bytes, with a scale for each row."""
        arrays = self._arrays()
        for name in _IN_BYTES:
            arrays[f"{name}_scale"] = scale = np.abs(arrays[name]).max(-1, keepdims=True) / 127 + 1e-30
            arrays[name] = np.round(arrays[name] / scale).astype(np.int8)
        arrays |= {name: arrays[name].astype(np.float16) for name in ("prototypes", "places")}
        np.savez(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Patches:
        with np.load(path) as stored:
            arrays = {name: stored[name].astype(np.float64 if name == "weights" else np.float32) for name in stored}
        for name in _IN_BYTES:
            arrays[name] *= arrays[f"{name}_scale"]
        networks = PatchNetworks(Multiscale(arrays["centres"], arrays["axes"]), arrays["prototypes"])
        return cls(networks, FaceSpace(*(arrays[name] for name in FaceSpace._fields)), arrays["weights"])

    def _arrays(self) -> dict[str, Floats]:
        label_free = {**vars(self.networks.descriptor), "prototypes": self.networks.prototypes}
        return {**label_free, **self.space._asdict(), "weights": self.weights}


@cache
def load_patches() -> Patches:
    return Patches.load(NUMBERS_FILE)
