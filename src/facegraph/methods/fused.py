"""The default method: the network's embedding, scaled by its out-face neighbourhood, plus the in-face vector."""

import hashlib
import io
import math
import zipfile
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Floats
from facegraph._support.files import write_private
from facegraph.calibration.model import Calibration
from facegraph.descriptors.network import Description, Network, active_network
from facegraph.errors import ModelError
from facegraph.faces import lighting as setting
from facegraph.faces.face import Face
from facegraph.graphs.in_face import in_face
from facegraph.graphs.neighbourhood import nearest, project
from facegraph.methods.protocol import Agreement, Template, template_of

NUMBERS_FILE = "fused.npz"
CALIBRATION_FILE = "fused.json"
# Chosen on LFW's fitting half and FairFace's training crops. A larger exponent trades accuracy for more even groups.
NEIGHBOURS = 20
SCALE_EXPONENT = 1.2
LOCAL_CENTRING = 0.3
# How much longer a distance counts between photos of identical light and colour.
SETTING_MARGIN = 0.2


@dataclass(frozen=True, eq=False)
class FusedNumbers:
    """What is fitted to one network."""

    centre: Floats  # the reference faces' mean embedding
    axes: Floats  # D x embedding values: the directions in which embeddings vary
    bank: Floats  # reference faces x D
    patch_centres: Floats  # rows x columns x channels
    patch_axes: Floats  # C x channels
    weights: Floats  # rows x columns: what each in-face value adds, in units of the scaled distance

    def __post_init__(self) -> None:
        for field in fields(self):  # rounded as on disk, so that saving changes neither a score nor the method's key
            object.__setattr__(
                self, field.name, np.ascontiguousarray(getattr(self, field.name).astype(np.float16), np.float32)
            )

    def save(self, folder: Path) -> None:
        file = io.BytesIO()
        np.savez(file, **{field.name: getattr(self, field.name).astype(np.float16) for field in fields(self)})
        write_private(folder / NUMBERS_FILE, file.getvalue())

    @classmethod
    def load(cls, folder: Path) -> "FusedNumbers":
        path = folder / NUMBERS_FILE
        try:
            with np.load(path) as stored:
                return cls(**{field.name: stored[field.name] for field in fields(cls)})
        except FileNotFoundError as error:
            raise ModelError(
                f"{folder}: this network has no bank or calibration yet, so it gives no verdicts. "
                "Run `facegraph calibrate FOLDER` on a folder of people."
            ) from error
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise ModelError(f"{path}: is damaged ({error}). Install or calibrate the model again.") from error


@dataclass(frozen=True, eq=False)
class Fused:
    """A template is flat: the face's `position`, its patch map, then its photo's setting."""

    network: Network
    numbers: FusedNumbers
    name: str = "fused"

    @cached_property
    def key(self) -> str:
        digest = hashlib.sha256(
            repr((self.network.key, NEIGHBOURS, SCALE_EXPONENT, LOCAL_CENTRING, SETTING_MARGIN)).encode()
        )
        for field in fields(self.numbers):
            digest.update(getattr(self.numbers, field.name).tobytes())
        return f"fused-{digest.hexdigest()[:16]}"

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.load(self.network.folder / CALIBRATION_FILE)

    def describe(self, face: Face) -> Template:
        return self.template(self.network.describe_both_ways(face), setting.setting_of(face))

    def template(self, description: Description, photo_setting: Floats) -> Template:
        return np.concatenate(
            [self.place(description.embedding), self.patch_map(description.patches).ravel(), photo_setting]
        )

    def position(self, face: Face) -> Floats:
        """D + 1 values for searching: a vector v and its scale r. Most of a score is -|va - vb| / sqrt(ra rb)."""
        return template_of(face, self)[: self._size + 1]

    def place(self, embedding: Floats) -> Floats:
        vector = project((embedding - self.numbers.centre)[None], self.numbers.axes)[0]
        neighbours, distances = nearest(vector, self.numbers.bank, NEIGHBOURS)
        # Where reference faces crowd together, a small distance means little: the paper's sigma, made local.
        scale = max(float(distances.mean()) ** SCALE_EXPONENT, 1e-6)
        # What a face shares with its look-alikes says less about who it is.
        vector -= LOCAL_CENTRING * self.numbers.bank[neighbours].mean(0)
        return np.append(vector, np.float32(scale))

    def patch_map(self, patches: Floats) -> Floats:
        """Centred by location, reduced to the main axes and scaled to unit length."""
        centred = (patches - self.numbers.patch_centres).reshape(-1, patches.shape[2])
        reduced = project(centred, self.numbers.patch_axes)
        reduced /= np.sqrt((reduced * reduced).sum(1, keepdims=True)) + 1e-9
        return reduced.reshape(*patches.shape[:2], -1)

    def score(self, a: Template, b: Template) -> float:
        return float(np.vdot(self.in_face(a, b), self.numbers.weights)) - self.distance(a, b)

    def distance(self, a: Template, b: Template) -> float:
        likeness = setting.likeness(a[-setting.SIZE :], b[-setting.SIZE :])
        return self.scaled_distance(a, b) * (1 + SETTING_MARGIN * likeness)

    def scaled_distance(self, a: Template, b: Template) -> float:
        size = self._size
        difference = a[:size] - b[:size]
        return math.sqrt(float(difference @ difference) / (float(a[size]) * float(b[size])))

    def in_face(self, a: Template, b: Template) -> Floats:
        shape, patches = (*self.numbers.weights.shape, -1), slice(self._size + 1, -setting.SIZE)
        return in_face(a[patches].reshape(shape), b[patches].reshape(shape))

    def evidence(self, a: Face, b: Face) -> Agreement:
        values = self.in_face(template_of(a, self), template_of(b, self))
        step = self.network.layout.size[0] / values.shape[1]
        return Agreement(values, self.network.layout, (step / 2, step / 2), step, scored=True)

    @property
    def _size(self) -> int:
        return len(self.numbers.axes)


def load_fused(network: Network | None = None) -> Fused:
    return _load(network or active_network())


@cache
def _load(network: Network) -> Fused:
    return Fused(network, FusedNumbers.load(network.folder))
