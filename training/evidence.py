"""Fit what puts evidence on one scale. Run it again whenever a network or a method's numbers change.

usage: python -m training.evidence DATA [--model NAME]

DATA holds lfw/ and fairface/. Only LFW's fitting half and FairFace's training crops are read. A part's label is
whether it shows the same person in both faces: in true pairs, in strangers, and with a stranger's part pasted in.
"""

from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from scipy.linalg import eigh
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.support.alterations import with_part_of
from benchmarks.support.datasets import fairface_groups, lfw_halves
from benchmarks.support.homes import home_with
from facegraph._support.arrays import Floats, Ints
from facegraph.evidence.cues import CueMeter, Projection, clique_map, fine_patches
from facegraph.evidence.grid import PARTS, on_grid, smoothed
from facegraph.evidence.parts import Vectors, portrait_of, with_each_part
from facegraph.evidence.scale import Norm, Scale
from facegraph.faces.alignment import square_layout
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.methods import METHOD_NAMES, get_method
from facegraph.models.manifest import BUILT_IN_NAME
from facegraph.models.network import Network, active_network

FOLDS = 5
PAIRS_FOR_NORMS = 120
EMBEDDING_AXES, REGION_AXES, TEXTURE_AXES = 64, 64, 24
# Added to the variance within people in every direction, as a multiple of its mean.
EMBEDDING_RIDGE, REGION_RIDGE, TEXTURE_RIDGE = 1.5, 0.1, 0.3


class Effort(NamedTuple):
    """How many people, photos of each, faces with each part swapped and pasted pairs are described."""

    people: int
    photos: int
    swapped: int
    pasted: int


# A larger network takes ten times as long for a crop, and needs fewer.
BUILT_IN_EFFORT, OTHER_EFFORT = Effort(1000, 6, 2600, 1800), Effort(480, 3, 600, 480)


class Example(NamedTuple):
    """`same` has a 1 for each part that shows one person. `owner` is the number of the first face's person."""

    a: Face
    b: Face
    same: Floats
    owner: int


def faces_in(photos: list[Path]) -> list[Face]:
    return [face for face in map(central_face, photos) if face is not None]


def telling_axes(signal: Floats, noise: Floats, count: int, ridge: float) -> Floats:
    """The axes along which the rows of `signal` are longest compared with those of `noise`, which get variance 1."""
    strong, weak = (rows.T.astype(np.float64) @ rows / len(rows) for rows in (signal, noise))
    size = len(weak)
    ratios, axes = eigh(
        strong, weak + ridge * np.trace(weak) / size * np.eye(size), subset_by_index=(size - count, size - 1)
    )
    axes *= np.sqrt(ratios / (1 + ratios))
    return (axes / np.sqrt(np.einsum("ia,ij,ja", axes, weak, axes, optimize=True) / count)).astype(np.float32)


def within(people: list[Floats]) -> Floats:
    """Each person's deviations from their mean, stretched to the size of a difference between two photos."""
    return np.concatenate([(own - own.mean(0)) * np.sqrt(2 * len(own) / (len(own) - 1)) for own in people])


def fit_by_part(people: list[Floats], moves: Floats, count: int, ridge: float) -> Projection:
    """`moves` (faces x parts x values) is how a stranger's part changes a face."""
    noise = within(people)
    axes = [telling_axes(moves[:, part], noise, count, ridge) for part in range(len(PARTS))]
    return Projection(np.concatenate(people).mean(0), np.array(axes))


def fit_texture(people: list[list[Face]], network: Network) -> Projection:
    maps = [np.array([fine_patches(face, network) for face in faces[:2]]) for faces in people]
    centre = np.concatenate(maps).mean(0)
    total, noise = (rows.reshape(-1, centre.shape[-1]) for rows in (np.concatenate(maps) - centre, within(maps)))
    return Projection(centre, telling_axes(total, noise, TEXTURE_AXES, TEXTURE_RIDGE))


def fit_meters(people: list[list[Face]], network: Network, swapped: int) -> tuple[CueMeter, list[CueMeter]]:
    """The meter to ship, and one without each fold's people, since axes flatter the faces that they were fitted to."""
    rng, texture = np.random.default_rng(0), fit_texture(people[:PAIRS_FOR_NORMS], network)
    portraits = [[portrait_of(face, network) for face in faces] for faces in people]
    in_turns = sorted((turn, owner) for owner, own in enumerate(portraits) for turn in range(len(own)))[:swapped]
    moves = []
    for turn, owner in in_turns:
        face, donor = portraits[owner][turn], portraits[stranger_to(owner, len(people), rng)][-1]
        moves.append(Vectors(*map(np.subtract, with_each_part(face, donor, network), face.vectors, strict=True)))

    def without(fold: int | None) -> CueMeter:
        kept = [own for owner, own in enumerate(portraits) if owner % FOLDS != fold]
        kept_moves = [move for move, (_, owner) in zip(moves, in_turns, strict=True) if owner % FOLDS != fold]
        embedding, regions = (
            fit_by_part(
                [np.array([getattr(face.both_ways, name) for face in own]) for own in kept],
                np.array([getattr(move, name) for move in kept_moves]),
                *settings,
            )
            for name, *settings in (
                ("embedding", EMBEDDING_AXES, EMBEDDING_RIDGE),
                ("regions", REGION_AXES, REGION_RIDGE),
            )
        )
        return CueMeter(network, embedding, regions, texture)

    return without(None), [without(fold) for fold in range(FOLDS)]


def stranger_to(owner: int, count: int, rng: np.random.Generator) -> int:
    return int((owner + rng.integers(1, count)) % count)


def pasted_examples(people: list[list[Face]], count: int) -> list[Example]:
    """Without seamless pastes, which the benchmark has as a kind that was never seen. A few are pasted into copies."""
    rng, examples = np.random.default_rng(1), []
    for index in range(count):
        owner, part = index % len(people), rng.integers(len(PARTS))
        pairs = list(combinations(people[owner], 2))
        a, b = pairs[rng.integers(len(pairs))]
        donor, seam = people[stranger_to(owner, len(people), rng)][0], "hard" if rng.random() < 0.5 else "feathered"
        if altered := with_part_of(a if index % 12 == 0 else b, donor, list(PARTS)[part], seam, rng):
            examples.append(Example(a, altered, 1 - np.eye(len(PARTS))[part], owner))
    return examples


def copies(people: list[list[Face]]) -> list[Example]:
    """Each face with itself, or as it is found again in a crop. Such pairs are far more alike than any others."""
    examples = []
    for owner, (face, *_) in enumerate(people):
        if copy := central_face(face.aligned(square_layout(160, 0.25))) if owner % 3 else face:
            examples.append(Example(face, copy, np.ones(len(PARTS)), owner))
    return examples


def fit_weights(cues: Floats, labels: Floats, owners: Ints) -> tuple[Floats, Floats]:
    """A logistic model for each part, with even odds beforehand; and its log odds for people that it has not seen."""
    columns, unseen = [], []
    folds = [(np.flatnonzero(owners % FOLDS != fold), np.flatnonzero(owners % FOLDS == fold)) for fold in range(FOLDS)]
    for same in labels.T:
        model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000, class_weight="balanced"))
        unseen.append(cross_val_predict(model, cues, same, cv=folds, method="decision_function"))
        scaler, logistic = model.fit(cues, same)
        weights = logistic.coef_[0] / scaler.scale_
        columns.append(np.append(weights, logistic.intercept_ - scaler.mean_ @ weights))
    return np.array(columns).T, np.array(unseen).T


def fit_norms(meter: CueMeter, true_pairs: list[Example], strangers: list[Example]) -> dict[str, Norm]:
    measures = {"texture": meter.texture_map, "clique": clique_map}
    for method in map(get_method, METHOD_NAMES):
        measures[method.key] = lambda a, b, method=method: smoothed(on_grid(method.evidence(a, b), a, b))
    norms = {}
    for name, measure in measures.items():
        same, other = (
            np.array([measure(a, b) for a, b, *_ in each[:PAIRS_FOR_NORMS]]) for each in (true_pairs, strangers)
        )
        spread = np.sqrt((same.var(0) + other.var(0)) / 2)
        norms[name] = Norm((same.mean(0) + other.mean(0)) / 2, np.maximum(spread, 0.05 * spread.mean()))
    return norms


def fit(data: Path, network: Network, effort: Effort) -> Scale:
    photos = sorted((own[: effort.photos] for own in lfw_halves(data / "lfw")[0].values()), key=len, reverse=True)
    people = [faces for faces in map(faces_in, photos[: effort.people]) if len(faces) > 1]
    meter, without_fold = fit_meters(people, network, effort.swapped)

    every, plain = np.ones(len(PARTS)), effort.pasted // 4
    true_pairs = [Example(faces[0], faces[1], every, owner) for owner, faces in enumerate(people[:plain])]
    strangers = [Example(people[owner][0], people[owner + FOLDS][1], 0 * every, owner) for owner in range(plain)]
    groups = [faces_in(crops[: plain // 24]) for crops in fairface_groups(data / "fairface", "train").values()]
    look_alikes = [Example(a, b, 0 * every, owner) for faces in groups for owner, (a, b) in enumerate(pairwise(faces))]
    pasted = pasted_examples(people, effort.pasted)
    examples = [*pasted, *true_pairs, *strangers, *look_alikes, *copies(people[: plain // 3])]
    cues = np.array([without_fold[owner % FOLDS].part_cues(a, b, clique_map(a, b)) for a, b, _, owner in examples])
    labels, owners = np.array([each.same for each in examples]), np.array([each.owner for each in examples])
    weights, unseen = fit_weights(cues, labels, owners)
    named = (unseen.argmin(1) == labels.argmin(1))[: len(pasted)].mean()
    print(f"{len(examples):,} pairs of {len(people)} people; a pasted part is named in {named:.1%}, cross-validated")
    return Scale(meter, weights, fit_norms(meter, true_pairs, strangers))


def main(data: Path, model: str = BUILT_IN_NAME) -> None:
    with home_with(model):
        network = active_network()
        if network.model.name != BUILT_IN_NAME and not network.model.known_as:
            raise typer.BadParameter("facegraph ships evidence only for the networks that it knows.")
        fit(data, network, OTHER_EFFORT if network.model.known_as else BUILT_IN_EFFORT).save()


if __name__ == "__main__":
    typer.run(main)
