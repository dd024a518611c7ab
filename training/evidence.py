"""Fit what puts evidence on one scale. Run it again whenever a method's numbers change.

usage: python training/evidence.py DATA

DATA holds lfw/ and fairface/. Only LFW's fitting half and FairFace's training crops are read. A part's label is
whether it shows the same person in both faces: in true pairs, in strangers, and with a stranger's part pasted in.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.support.alterations import with_part_of
from benchmarks.support.datasets import fairface_groups, lfw_halves
from facegraph._support.arrays import Floats
from facegraph._workers.threads import map_ordered
from facegraph.evidence.cues import CueMeter, Projection, fine_patches, parts_alone
from facegraph.evidence.grid import PARTS, on_grid, smoothed
from facegraph.evidence.scale import Norm, Scale
from facegraph.faces.alignment import square_layout
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.methods import METHOD_NAMES, get_method

PHOTOS_A_PERSON = 4
STRANGERS_A_GROUP = 40
PAIRS_FOR_NORMS = 400
COPIES = 240
ALONE_AXES, TEXTURE_AXES = 96, 26

Pair = tuple[Face, Face]


def faces_in(photos: list[Path]) -> list[Face]:
    return [face for face in map(central_face, photos) if face is not None]


def fit_projection(people: list[Floats], axes: int) -> Projection:
    """Whiten the variation within a person, then keep the main axes. Values are photos x ... x features."""
    centre = np.concatenate(people).mean(0)
    within, total = (
        np.concatenate([values - middle(values) for values in people]).reshape(-1, centre.shape[-1])
        for middle in (lambda values: values.mean(0), lambda _: centre)
    )
    variances, directions = np.linalg.eigh(within.T @ within / len(within))
    whitening = directions / np.sqrt(variances + 0.3 * variances.mean())
    main = np.linalg.eigh(whitening.T @ (total.T @ total) @ whitening)[1][:, -axes:]
    return Projection(centre, (whitening @ main).astype(np.float32))


def fit_meter(people: list[list[Face]]) -> CueMeter:
    average = np.mean([faces[0].aligned() for faces in people], 0).round().astype(np.float32)
    alone = list(map_ordered(lambda faces: np.array([parts_alone(face, average) for face in faces]), people))
    by_part = [fit_projection([values[:, part] for values in alone], ALONE_AXES) for part in range(len(PARTS))]
    texture = fit_projection([np.array([fine_patches(face) for face in faces]) for faces in people], TEXTURE_AXES)
    return CueMeter(average, Projection(*map(np.array, zip(*by_part, strict=True))), texture)


def fit_norm(true_maps: list[Floats], stranger_maps: list[Floats]) -> Norm:
    same, strangers = np.array(true_maps), np.array(stranger_maps)
    spread = np.sqrt((same.var(0) + strangers.var(0)) / 2)
    return Norm((same.mean(0) + strangers.mean(0)) / 2, np.maximum(spread, 0.05 * spread.mean()))


def fit_weights(cues: Floats, labels: Floats) -> Floats:
    """A logistic model for each part, with both answers equally likely beforehand."""
    scaler = StandardScaler().fit(cues)
    columns = []
    for same in labels.T:
        model = LogisticRegression(max_iter=1000, class_weight="balanced").fit(scaler.transform(cues), same)
        weights = model.coef_[0] / scaler.scale_
        columns.append(np.append(weights, model.intercept_ - scaler.mean_ @ weights))
    return np.array(columns).T


def pasted_pairs(pairs: list[tuple[Pair, int]], people: list[list[Face]]) -> list[tuple[Pair, int]]:
    """From true pairs and their person's number, to altered pairs and their pasted part's number."""
    rng, pasted = np.random.default_rng(0), []
    for index, ((a, b), owner) in enumerate(pairs):
        donor, part = people[(owner + rng.integers(1, len(people))) % len(people)][0], index % len(PARTS)
        if altered := with_part_of(b, donor, list(PARTS)[part], "hard" if index % 2 else "feathered", rng):
            pasted.append(((a, altered), part))
    return pasted


def copies(faces: list[Face]) -> list[Pair]:
    """Each face with itself, or as it is found again in a crop. Such pairs are far more alike than any others."""
    again = (
        central_face(face.aligned(square_layout(160, 0.25))) if index % 3 else face for index, face in enumerate(faces)
    )
    return [(face, copy) for face, copy in zip(faces, again, strict=True) if copy]


def main(data: Path) -> None:
    photos = [photos[:PHOTOS_A_PERSON] for photos in lfw_halves(data / "lfw")[0].values() if len(photos) > 1]
    people = [faces for faces in map_ordered(faces_in, photos) if len(faces) > 1]
    groups = [faces_in(photos[:STRANGERS_A_GROUP]) for photos in fairface_groups(data / "fairface", "train").values()]
    meter = fit_meter(people)

    true_pairs = [(faces[0], faces[1]) for faces in people]
    strangers = [(one[0], other[1]) for one, other in zip(people[:500], people[7:], strict=False)]
    strangers += [pair for faces in groups for pair in pairwise(faces)]
    to_alter = [((faces[at - 1], faces[at]), owner) for owner, faces in enumerate(people) for at in range(len(faces))]
    to_alter += [((faces[0], faces[0]), owner) for owner, faces in enumerate(people[:COPIES])]
    pasted = pasted_pairs(to_alter, people)
    true_pairs += copies([faces[0] for faces in people[:COPIES]])
    same, different, altered = (
        list(map_ordered(lambda pair: meter.measure(*pair), pairs))
        for pairs in (true_pairs, strangers, [pair for pair, _ in pasted])
    )
    every = np.ones(len(PARTS))
    labels = [every] * len(same) + [0 * every] * len(different) + [1 - np.eye(len(PARTS))[part] for _, part in pasted]
    weights = fit_weights(np.array([cues.parts for cues in same + different + altered]), np.array(labels))

    norms = {
        name: fit_norm(*([getattr(cues, name) for cues in pairs[:PAIRS_FOR_NORMS]] for pairs in (same, different)))
        for name in ("texture", "clique")
    }
    for method in map(get_method, METHOD_NAMES):
        norms[method.key] = fit_norm(
            *(
                [smoothed(on_grid(method.evidence(a, b), a, b)) for a, b in pairs[:PAIRS_FOR_NORMS]]
                for pairs in (true_pairs, strangers)
            )
        )
    Scale(meter, weights, norms).save()
    print(f"fitted on {len(same)} true pairs, {len(different)} of strangers and {len(altered)} with a pasted part")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
