"""The default method: the network's embedding, set against its out-face neighbourhood, plus the in-face vector."""

import math
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from facegraph._support.arrays import Array, Floats
from facegraph._support.products import project, unit_length
from facegraph.calibration.model import Calibration
from facegraph.errors import ModelError
from facegraph.faces import lighting
from facegraph.faces.alignment import FRAMINGS
from facegraph.faces.face import Face
from facegraph.faces.quality import Lengths, Quality, load_meter, measured_quality
from facegraph.graphs.in_face import in_face
from facegraph.methods.protocol import Agreement, Template, template_of
from facegraph.models.fitted import digest_of, read_fitted, write_fitted
from facegraph.models.manifest import RATES_FILE
from facegraph.models.network import Features, Network, active_network
from facegraph.models.registry import Model

NUMBERS_FILE = "fused.npz"
BANK_STEPS = 500  # of a reference face's bytes, to the length of 1
_FAINTEST = 0.5  # the strength of an unrecognisable face, where the network's own lengths do not tell it


class Constants(NamedTuple):
    """How a face is set against its `neighbours` nearest reference faces.

    A share `centring` of their mean is taken off its vector. Its scores fall by `crowding` times the amount by which
    its mean cosine to them exceeds `usual_cosine`. Two photos of identical lighting lose a further `margin`.
    A weak face's scores shrink towards `neutral`, which speaks neither for one person nor for two.
    """

    neighbours: float = 20
    centring: float = 0.0
    crowding: float = 0.0
    usual_cosine: float = 0.0
    margin: float = 0.0
    neutral: float = 0.0


@dataclass(frozen=True, eq=False)
class FusedNumbers:
    """What is fitted to one network."""

    centre: Floats  # the mean of the reference faces' unit embeddings
    bank: Array  # reference faces x embedding values: centred unit vectors, in bytes
    constants: Floats  # `Constants`
    lengths: Floats  # `Lengths`, or none if they do not tell a clear face from a ruined one
    patch_centres: Floats  # rows x columns x channels
    patch_axes: Floats  # C x channels
    weights: Floats  # rows x columns: what each in-face value adds to the score
    usual_in_face: Floats  # rows x columns: strangers' mean, which adds nothing

    def __post_init__(self) -> None:
        for name, values in self.arrays().items():  # as on disk, so that saving changes neither a score nor the key
            object.__setattr__(self, name, np.ascontiguousarray(values, np.int8 if name == "bank" else np.float32))

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def save(self, model: Model) -> None:
        write_fitted(model.folder / NUMBERS_FILE, model.key, self.arrays())

    @classmethod
    def load(cls, model: Model) -> FusedNumbers:
        remedy = f"Run `facegraph calibrate FOLDER --model {model.name}` on a folder of people."
        if not model.ready:
            raise ModelError(f"{model.name} has no bank or calibration yet, so it gives no verdicts. {remedy}")
        return cls(**read_fitted(model.fitted_folder / NUMBERS_FILE, model.key, remedy))


@dataclass(frozen=True, eq=False)
class Fused:
    """A template is flat: the face's `position`, its photo's lighting, then its patch map."""

    network: Network
    numbers: FusedNumbers
    name: str = "fused"

    @cached_property
    def key(self) -> str:
        return f"fused-{digest_of(self.network.key, load_meter().key, *self.numbers.arrays().values())}"

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.load(self.network.model.fitted_folder / RATES_FILE)

    @cached_property
    def constants(self) -> Constants:
        return Constants(*self.numbers.constants.tolist())

    def describe(self, face: Face) -> Template:
        crop = face.crop_for(self.network)
        return self.template(face.seen_by(self.network), lighting.lighting_of(crop), measured_quality(face))

    def template(self, features: Features, light: Floats, measured: Quality) -> Template:
        position = self.place(features.embedding, self.strength(features.embedding, measured))
        parts = [position, light, self.patch_map(features.patches).ravel()]
        return np.concatenate(parts, dtype=np.float16).astype(np.float32)

    def quality(self, face: Face) -> Quality:
        return self.own_quality(face.seen_by(self.network).embedding, measured_quality(face))

    def own_quality(self, embedding: Floats, measured: Quality) -> Quality:
        own = self._lengths.indistinctness(embedding) if self._lengths else 0.0
        return measured._replace(indistinct=max(measured.indistinct, own))

    def strength(self, embedding: Floats, measured: Quality) -> float:
        """Ruined faces all land in one place. Shortening their vectors keeps them from matching each other."""
        if self._lengths:
            return min(math.sqrt(embedding @ embedding) / self._lengths.clear, 1.0)
        return 1 - (1 - _FAINTEST) * measured.indistinct

    def position(self, template: Template) -> Floats:
        return template[: self._size + 1]

    def lighting(self, template: Template) -> Floats:
        return template[self._size + 1 : self._size + 1 + lighting.SIZE]

    def lighting_loss(self, a: Floats, b: Floats) -> Floats:
        return self.constants.margin * lighting.likeness(a, b)

    def place(self, embedding: Floats, strength: float = 1.0) -> Floats:
        """The position of an embedding."""
        vector = unit_length(unit_length(embedding) - self.numbers.centre)
        return position_from(vector, *self.neighbourhood(vector), strength, self.constants)

    def neighbourhood(self, vector: Floats) -> tuple[Floats, float]:
        """The mean of the reference faces nearest to a unit vector, and their mean cosine to it."""
        bank = self.numbers.bank
        count = min(int(self.constants.neighbours), len(bank))
        nearest = np.argpartition(project(vector[None], bank)[0], -count)[-count:]
        mean: Floats = bank[nearest].sum(0, np.float32) / np.float32(count * BANK_STEPS)
        return mean, float(mean @ vector)

    def patch_map(self, patches: Floats) -> Floats:
        """Centred by location, reduced to the main axes and scaled to unit length."""
        centred = (patches - self.numbers.patch_centres).reshape(-1, patches.shape[2])
        reduced = project(centred, self.numbers.patch_axes)
        reduced /= np.sqrt((reduced * reduced).sum(1, keepdims=True)) + 1e-9
        return reduced.reshape(*patches.shape[:2], -1)

    def score(self, a: Template, b: Template) -> float:
        agreement = np.vdot(self.in_face(a, b) - self.numbers.usual_in_face, self.numbers.weights)
        return self.whole_face_score(a, b) + float(agreement)

    def whole_face_score(self, a: Template, b: Template) -> float:
        size = self._size
        rough = float(a[:size] @ b[:size]) - float(a[size] + b[size])
        return rough - float(self.lighting_loss(self.lighting(a), self.lighting(b)))

    def in_face(self, a: Template, b: Template) -> Floats:
        shape, start = (*self.numbers.weights.shape, -1), self._size + 1 + lighting.SIZE
        return in_face(a[start:].reshape(shape), b[start:].reshape(shape))

    def evidence(self, a: Face, b: Face) -> Agreement:
        values, layout = self.in_face(template_of(a, self), template_of(b, self)), FRAMINGS[self.network.model.framing]
        step = layout.size[0] / values.shape[1]
        return Agreement(values, layout, (step / 2, step / 2), step, scored=True)

    @cached_property
    def _lengths(self) -> Lengths | None:
        return Lengths(*self.numbers.lengths.tolist()) if len(self.numbers.lengths) else None

    @cached_property
    def _size(self) -> int:
        return len(self.numbers.centre)


def position_from(
    vector: Floats, look_alike: Floats, cosine: ArrayLike, strength: ArrayLike, constants: Constants
) -> Floats:
    """For one face or a row of them: its unit vector, and what `Fused.neighbourhood` and `Fused.strength` give."""
    # What a face shares with its look-alikes says less about who it is. Where they crowd, so does a high cosine.
    strength = np.asarray(strength, np.float32)
    own = unit_length(vector - np.float32(constants.centring) * look_alike) * strength[..., None]
    # A face unlike all reference faces is more often no proper face than a rare one, so it gains little.
    crowded = np.maximum(np.subtract(cosine, constants.usual_cosine), -constants.usual_cosine / 4)
    offset = constants.crowding * crowded - constants.neutral * (1 - strength)
    return np.concatenate([own, offset[..., None]], -1, dtype=np.float32)


def load_fused(network: Network | None = None) -> Fused:
    return _load(network or active_network())


@lru_cache(maxsize=8)
def _load(network: Network) -> Fused:
    return Fused(network, FusedNumbers.load(network.model))
