"""Fitting the fused method to a network: the bank from reference faces, the constants and weights from pairs."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale

from facegraph._support.arrays import Array, Bools, Floats
from facegraph._support.pca import principal_axes
from facegraph._support.products import unit_length
from facegraph.faces import lighting
from facegraph.faces.face import Face
from facegraph.faces.quality import Lengths, Quality
from facegraph.fitting.refitting import IndexedPairs
from facegraph.fitting.samples import CLEAN, FaceSet, Views, condition_pairs, stranger_pairs, true_pairs
from facegraph.methods.fused import BANK_STEPS, Constants, Fused, FusedNumbers, load_fused, position_from
from facegraph.methods.protocol import Template, rough_score
from facegraph.models.network import Features, Network

_PATCH_AXES = 32
_FACES_FOR_PATCHES = 2000
_IN_FACE_PENALTY, _SHARES = 100.0, (0.1, 0.25, 0.5, 1.0)
_NEIGHBOURS, _CENTRINGS, _CROWDINGS = (10, 25), (0, 0.2, 0.4, 0.6), (0, 0.2, 0.35, 0.5, 0.65)
_STRANGERS_SHARE, _RELATIVES_SHARE = 0.002, 0.008  # twice what may pass, as rarer shares rest on too few pairs
_MARGIN = 2.0  # standard deviations of strangers' scores: what photos of one family, studio or camera gain
_RUINS = ("pixelated", "two tones")


def record_of(network: Network, face: Face) -> Array:
    """All that fitting needs of a face, as one compact NumPy record."""
    embedding, patches = face.seen_by(network)
    layout = [("embedding", "f4", embedding.shape), ("patches", "f2", patches.shape), ("light", "f4", lighting.SIZE)]
    return np.array((embedding, patches, lighting.lighting_of(face.crop_for(network))), layout)


def with_templates(method: Fused, views: Views) -> Views:
    """Turn views of `record_of` records and measured qualities into views of the method's templates and qualities."""

    def described(record: Array, flaws: Floats) -> tuple[Template, Quality]:
        features, measured = Features(record["embedding"], record["patches"].astype(np.float32)), Quality(*flaws)
        return method.template(features, record["light"], measured), method.own_quality(features.embedding, measured)

    result = {}
    for name, faces in views.items():
        templates, qualities = zip(*map(described, faces.values, faces.quality, strict=True), strict=True)
        result[name] = replace(faces, values=templates, quality=np.array(qualities))
    return result


def fit_fused(
    network: Network,
    bank: Sequence[Array],
    people: Views,
    groups: Sequence[Views] = (),
    families: FaceSet | None = None,
) -> Fused:
    """The method for `network`, from `record_of` records. Nobody in `bank` may be among `people` or `groups`.

    True pairs come from `people`, and strangers from `people` and from within each of `groups`. Relatives share a
    photo of `families`.
    """
    lengths = fit_lengths({name: _embeddings(faces.values) for name, faces in people.items()})
    plain = Fused(network, replace(fit_bank(bank), lengths=np.array(lengths or ())))
    constants = fit_constants(plain, people[CLEAN], [group[CLEAN] for group in groups], families)
    unweighted = Fused(network, replace(plain.numbers, constants=np.array(constants)))
    people, groups = with_templates(unweighted, people), [with_templates(unweighted, group) for group in groups]
    same = [true_pairs(*sets, most_a_person=3) for sets in condition_pairs(people)]
    strangers = [stranger_pairs(pairs.first, pairs.second, 2 * len(pairs.a)) for pairs in same]
    strangers += [stranger_pairs(*sets, 100) for group in groups for sets in condition_pairs(group)]
    features = np.array(
        [
            pair_features(unweighted, first.values[one], second.values[other])
            for first, second, a, b in same + strangers
            for one, other in zip(a, b, strict=True)
        ]
    )
    is_same, shape = np.arange(len(features)) < sum(len(pairs.a) for pairs in same), plain.numbers.weights.shape
    is_clean = np.concatenate(
        [np.full(len(a), first is second is people[CLEAN]) for first, second, a, _ in same + strangers]
    )
    weights, usual = fit_weights(features, is_same)[1:], features[~is_same, 1:].mean(0)
    is_odd = np.concatenate([first.person[a] % 2 == 1 for first, _, a, _ in same + strangers])
    weights *= _useful_share(features, is_same, is_clean, is_odd)
    numbers = replace(unweighted.numbers, weights=weights.reshape(shape), usual_in_face=usual.reshape(shape))
    return Fused(network, numbers)


def _useful_share(features: Floats, same: Bools, clean: Bools, half: Bools) -> float:
    """How much of the in-face term to keep, judged on each `half` of the people with the other half's weights.

    Most pairs here are degraded, while most that users bring are not, so the clean ones count half.
    """
    whole, in_face = features[:, 0], np.zeros(len(features))
    for rows in (half, ~half):
        if len(np.unique(same[~rows])) == 2:
            in_face[rows] = (features[rows] - features.mean(0))[:, 1:] @ fit_weights(features[~rows], same[~rows])[1:]

    def loss(share: float, rows: Bools) -> float:
        scores = scale((whole + share * in_face)[rows, None])
        return float(log_loss(same[rows], LogisticRegression(alpha=0.01).fit(scores, same[rows]).predict_proba(scores)))

    everything = np.ones_like(clean)
    return min(_SHARES, key=lambda share: sum(loss(share, rows) / loss(0, rows) for rows in (clean, everything)))


def fit_bank(records: Sequence[Array]) -> FusedNumbers:
    """Everything that needs no pairs. The numbers that do are set to change nothing."""
    embeddings = _embeddings(records)
    centre = unit_length(embeddings).mean(0)
    patches = np.array([record["patches"] for record in records[:: -(-len(records) // _FACES_FOR_PATCHES)]], np.float32)
    patch_centres = patches.mean(0)
    axes, variances = principal_axes((patches - patch_centres).reshape(-1, patches.shape[3]), _PATCH_AXES)
    whitened = axes / np.sqrt(variances / (variances[0] or 1) + 1e-4)[:, None]
    nothing = np.zeros(patches.shape[1:3])
    bank = as_bank(embeddings, centre)
    return FusedNumbers(centre, bank, np.array(Constants()), np.empty(0), patch_centres, whitened, nothing, nothing)


def as_bank(embeddings: Floats, centre: Floats) -> Array:
    return np.round(unit_length(unit_length(embeddings) - centre) * BANK_STEPS).clip(-127, 127).astype(np.int8)


def fit_lengths(embeddings: dict[str, Floats]) -> Lengths | None:
    """From embeddings under each condition. None for a network that gives ruined faces much the usual length."""
    lengths = {name: np.linalg.norm(each, axis=1) for name, each in embeddings.items()}
    ruined = np.concatenate([np.empty(0), *(lengths[name] for name in _RUINS if name in lengths)])
    if len(ruined) < 20 or np.median(ruined) > 0.85 * np.median(lengths[CLEAN]):
        return None
    clear = float(np.quantile(lengths[CLEAN], 0.15))
    return Lengths(float(np.clip(np.quantile(ruined, 0.2), 0.55 * clear, 0.8 * clear)), clear)


def fit_constants(plain: Fused, people: FaceSet, groups: Sequence[FaceSet], families: FaceSet | None) -> Constants:
    """Those that put the most true pairs above the highest threshold that any group of strangers or relatives needs."""
    sets, same = [people, *groups], true_pairs(people, people)
    strangers = [faces.person[:, None] < faces.person for faces in sets]
    shares = [max(_STRANGERS_SHARE, 10 / each.sum()) for each in strangers]
    if families is not None:
        strangers.append(np.triu(families.photo[:, None] == families.photo, 1))
        sets.append(families)
        shares.append(_RELATIVES_SHARE)
    vectors = [unit_length(unit_length(_embeddings(faces.values)) - plain.numbers.centre) for faces in sets]
    strengths = [
        np.array(
            [
                plain.strength(record["embedding"], Quality(*flaws))
                for record, flaws in zip(faces.values, faces.quality, strict=True)
            ]
        )
        for faces in sets
    ]
    best, chosen = -1.0, Constants()
    for neighbours in _NEIGHBOURS:
        method = Fused(plain.network, replace(plain.numbers, constants=np.array(Constants(neighbours))))
        around = [[np.array(part) for part in zip(*map(method.neighbourhood, each), strict=True)] for each in vectors]
        usual = float(np.median(np.concatenate([cosines for _, cosines in around])))
        for centring, crowding in itertools.product(_CENTRINGS, _CROWDINGS):
            constants = Constants(neighbours, centring, crowding, usual)
            positions = [
                position_from(own, near[0], near[1], strength, constants)
                for own, near, strength in zip(vectors, around, strengths, strict=True)
            ]
            scores = [rough_score(each, each) for each in positions]
            apart = [each[mask] for each, mask in zip(scores, strangers, strict=True)]
            threshold = max(np.quantile(each, 1 - share) for each, share in zip(apart, shares, strict=True))
            own, spread = scores[0][same.a, same.b], float(apart[0].std())
            if (accepted := np.tanh((own - threshold) / (2 * spread)).mean()) > best:
                best, chosen = accepted, constants._replace(margin=_MARGIN * spread, neutral=_neutral(own, apart[0]))
    return chosen


def _neutral(own: Floats, strangers: Floats) -> float:
    """The score that is as many of their standard deviations from true pairs as from strangers."""
    return float((own.mean() * strangers.std() + strangers.mean() * own.std()) / (strangers.std() + own.std()))


def _embeddings(records: Sequence[Array]) -> Floats:
    return np.array([record["embedding"] for record in records])


def pair_features(method: Fused, a: Template, b: Template) -> Floats:
    """The whole-face score, then the in-face vector."""
    return np.append(method.whole_face_score(a, b), method.in_face(a, b))


def fit_weights(features: Floats, same: Bools) -> Floats:
    """One linear model for all conditions, scaled so that the first feature's weight is 1.

    The first enters whole, so the model cannot learn to drop its corrections, as it would on LFW's strangers.
    """
    # The first is stretched so that the penalty falls on the in-face weights alone.
    spread = np.r_[features[:, 0].std() / 10, np.full(features.shape[1] - 1, features[:, 1:].std(0).mean())] + 1e-12
    model = LogisticRegression(alpha=_IN_FACE_PENALTY, max_iter=1000).fit((features - features.mean(0)) / spread, same)
    weights: Floats = model.coef_[0] / spread
    return weights / float(weights[0]) if weights[0] > 0 else np.eye(1, len(weights)).ravel()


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
