"""Fitting the fused method to a network: the bank from reference faces, the in-face weights from pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from facegraph._support.arrays import Array, Bools, Floats
from facegraph.descriptors.network import Description, Network
from facegraph.faces import lighting as setting
from facegraph.faces.face import Face
from facegraph.fitting.refitting import IndexedPairs
from facegraph.fitting.samples import Views, condition_pairs, stranger_pairs, true_pairs
from facegraph.methods.fused import Fused, FusedNumbers, load_fused
from facegraph.methods.protocol import Template

_VARIANCE_KEPT = 0.999
_PATCH_AXES = 64
_FACES_FOR_PATCHES = 2000
_IN_FACE_PENALTY = 100.0


def record_of(network: Network, face: Face) -> Array:
    """All that fitting needs of a face, as one compact NumPy record."""
    embedding, patches = network.describe_both_ways(face)
    layout = [("embedding", "f4", embedding.shape), ("patches", "f2", patches.shape), ("setting", "f4", setting.SIZE)]
    return np.array((embedding, patches, setting.setting_of(face)), layout)


def with_templates(method: Fused, views: Views) -> Views:
    """Turn views of `record_of` records into views of the method's templates."""

    def template(record: Array) -> Template:
        return method.template(
            Description(record["embedding"], record["patches"].astype(np.float32)), record["setting"]
        )

    return {name: replace(faces, values=[template(record) for record in faces.values]) for name, faces in views.items()}


def fit_fused(network: Network, bank: Sequence[Array], people: Views, groups: Sequence[Views] = ()) -> Fused:
    """The method for `network`, from `record_of` records. Nobody in `bank` may be among `people` or `groups`.

    True pairs come from `people`, and strangers from `people` and from within each of `groups`.
    """
    unweighted = Fused(network, fit_bank(bank))
    people, groups = with_templates(unweighted, people), [with_templates(unweighted, group) for group in groups]
    same = [true_pairs(*sets) for sets in condition_pairs(people)]
    strangers = [stranger_pairs(pairs.first, pairs.second, 2 * len(pairs.a)) for pairs in same]
    strangers += [stranger_pairs(*sets, 200) for group in groups for sets in condition_pairs(group)]
    features = [
        pair_features(unweighted, first.values[one], second.values[other])
        for first, second, a, b in same + strangers
        for one, other in zip(a, b, strict=True)
    ]
    is_same = np.arange(len(features)) < sum(len(pairs.a) for pairs in same)
    weights = fit_weights(np.array(features), is_same)[1:].reshape(unweighted.numbers.weights.shape)
    return Fused(network, replace(unweighted.numbers, weights=weights))


def fit_bank(records: Sequence[Array]) -> FusedNumbers:
    """Everything that needs no pairs. The in-face weights are zero."""
    embeddings = np.array([record["embedding"] for record in records])
    centre = embeddings.mean(0)
    variances, axes = _main_axes(embeddings - centre)
    axes = axes[: np.searchsorted(variances.cumsum() / variances.sum(), _VARIANCE_KEPT) + 1]

    patches = np.array([record["patches"] for record in records[:: -(-len(records) // _FACES_FOR_PATCHES)]], np.float32)
    patch_centres = patches.mean(0)
    variances, patch_axes = (
        part[:_PATCH_AXES] for part in _main_axes((patches - patch_centres).reshape(-1, patches.shape[3]))
    )
    whitened = patch_axes / np.sqrt(variances / (variances[0] or 1) + 1e-4)[:, None]
    return FusedNumbers(
        centre, axes, (embeddings - centre) @ axes.T, patch_centres, whitened, np.zeros(patches.shape[1:3])
    )


def pair_features(method: Fused, a: Template, b: Template) -> Floats:
    """The negated distance, then the in-face vector."""
    return np.append(-method.distance(a, b), method.in_face(a, b))


def fit_weights(features: Floats, same: Bools) -> Floats:
    """One linear model for all conditions, scaled so that the first feature's weight is 1.

    The distance enters already scaled, so the model cannot learn to drop the scale, as it would on LFW's strangers.
    """
    # The distance is stretched so that the penalty falls on the in-face weights alone.
    spread = np.r_[features[:, 0].std() / 10, np.full(features.shape[1] - 1, features[:, 1:].std(0).mean())] + 1e-12
    model = LogisticRegression(C=1 / _IN_FACE_PENALTY, max_iter=1000).fit((features - features.mean(0)) / spread, same)
    weights: Floats = model.coef_[0] / spread
    return weights / float(weights[0]) if weights[0] > 0 else np.eye(1, len(weights)).ravel()


def _main_axes(centred: Floats) -> tuple[Floats, Floats]:
    variances, vectors = np.linalg.eigh(centred.T.astype(np.float64) @ centred / len(centred))
    return variances[::-1].clip(0), vectors.T[::-1]


@dataclass(frozen=True)
class FusedRefitter:
    method: Fused = field(default_factory=load_fused)
    protocol: str = "in-face weights and threshold fitted on the other folds; network and bank from outside data"

    def describe(self, face: Face) -> Array:
        return self.method.describe(face)

    def fold_scores(self, described: Sequence[Array], pairs: IndexedPairs, folds: Sequence[int]) -> Iterator[Floats]:
        features = np.array(
            [pair_features(self.method, described[a], described[b]) for a, b in zip(pairs.a, pairs.b, strict=True)]
        )
        for fold in folds:
            yield features @ fit_weights(features[pairs.fold != fold], pairs.same[pairs.fold != fold])
