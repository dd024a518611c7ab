"""The fused method from photo to verdict, on data that nothing was fitted on.

DATA holds lfw/ and fairface/; about 4 minutes on two cores.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Array
from facegraph.calibration.model import DEFAULT_FMR
from benchmarks.support.datasets import fairface_groups
from facegraph.evaluation.lfw import read_lfw_pairs
from facegraph.evaluation.pairs import LabelledPair, photos_of
from facegraph.evaluation.verification import cross_validated
from facegraph.faces.degradation import blurred, shrunk, with_mask, with_sunglasses
from facegraph.faces.face import Face
from facegraph.faces.lighting import setting_of
from facegraph.fitting.fused import fit_weights, pair_features
from facegraph.fitting.rates import ScoredPairs
from facegraph.fitting.samples import (
    CLEAN,
    FaceSet,
    Pairs,
    Views,
    describe_people,
    joined,
    score_pairs,
    stranger_pairs,
)
from facegraph.methods.fused import load_fused

METHOD = load_fused()
CONDITIONS = {
    "mask": with_mask,
    "sunglasses": with_sunglasses,
    "blur": partial(blurred, strength=0.04),
    "32 pixels": partial(shrunk, width=32),
}
EMBEDDING = 128


def template_and_embedding(face: Face) -> Array:
    description = METHOD.network.describe_both_ways(face)
    return np.r_[METHOD.template(description, setting_of(face)), description.embedding]


def listed(pairs: list[LabelledPair], first: FaceSet, second: FaceSet) -> tuple[Pairs, Array]:
    """The pairs in which both faces were found, and which of the list those are."""
    number = {photo: index for index, photo in enumerate(photos_of(pairs))}
    rows = [dict(zip(faces.photo.tolist(), range(len(faces.photo)), strict=True)) for faces in (first, second)]
    a, b = np.array([(rows[0].get(number[pair.a], -1), rows[1].get(number[pair.b], -1)) for pair in pairs]).T
    found = (a >= 0) & (b >= 0)
    return Pairs(first, second, a[found], b[found]), found


def shares(scored: ScoredPairs) -> tuple[Array, Array]:
    same = METHOD.calibration.false_match_rate(*scored) <= DEFAULT_FMR
    return same, ~same & METHOD.calibration.is_different(*scored)


def stages(a: Array, b: Array) -> Array:
    """The plain and the scaled distance, negated, then the features that are fused."""
    templates = a[:-EMBEDDING], b[:-EMBEDDING]
    plain = np.linalg.norm(a[-EMBEDDING:] - b[-EMBEDDING:])
    return np.r_[-plain, -METHOD.scaled_distance(*templates), pair_features(METHOD, *templates)]


def print_contributions(pairs: list[LabelledPair], views: Views) -> None:
    print("LFW, 10 folds, the first face degraded: distance | out-face scale | setting margin | in-face")
    same, fold = np.array([pair.same for pair in pairs]), np.array([pair.fold for pair in pairs])
    features, found = {}, {}
    for name, faces in views.items():
        (first, second, a, b), found[name] = listed(pairs, faces, views[CLEAN])
        both = [(first.values[one], second.values[other]) for one, other in zip(a, b, strict=True)]
        features[name] = np.array([stages(x, y) for x, y in both])
    every_same, every_fold = (np.concatenate([column[kept] for kept in found.values()]) for column in (same, fold))
    every = np.concatenate(list(features.values()))[:, 2:]
    weights = [fit_weights(every[every_fold != held], every_same[every_fold != held]) for held in range(10)]
    for name, rows in features.items():
        steps = ([rows[:, 0]] * 10, [rows[:, 1]] * 10, [rows[:, 2]] * 10, [rows[:, 2:] @ fitted for fitted in weights])
        results = [cross_validated(name, "", scores, same, fold, found[name]) for scores in steps]
        print(
            f"  {name:12}", *(f"{result.accuracy:.2%} ± {result.standard_error:.2%}" for result in results), sep=" | "
        )


def print_reporting_half(pairs: list[LabelledPair], views: Views) -> None:
    print("LFW's reporting half (folds 6 to 10), the first face degraded: same | different | no face")
    templates = {
        name: FaceSet([value[:-EMBEDDING] for value in faces.values], faces.quality, faces.person, faces.photo)
        for name, faces in views.items()
    }
    for kind, is_same in (("true pairs", True), ("strangers", False)):
        wanted = np.array([pair.fold >= 5 and pair.same == is_same for pair in pairs])
        for name, faces in templates.items():
            (first, second, a, b), found = listed(pairs, faces, templates[CLEAN])
            same, different = shares(score_pairs(METHOD, Pairs(first, second, a[wanted[found]], b[wanted[found]])))
            counts = (same.sum(), different.sum(), (wanted & ~found).sum())
            print(f"  {kind}, {name:12}", *(f"{count / wanted.sum():.2%}" for count in counts), sep=" | ")


def print_strangers(label: str, sets: Iterable[FaceSet], most: int) -> None:
    same, different = shares(joined(score_pairs(METHOD, stranger_pairs(faces, faces, most)) for faces in sets))
    print(f"  {label:18} | {same.mean():.3%} | {different.mean():.1%} | {len(same):,}")


def main(data: Path) -> None:
    pairs = read_lfw_pairs(data / "lfw")
    lfw = describe_people([[photo] for photo in photos_of(pairs)], template_and_embedding, degradations=CONDITIONS)
    print_contributions(pairs, lfw)
    print_reporting_half(pairs, lfw)

    print("FairFace validation, strangers within a group: same | different | pairs")
    groups = {
        name: describe_people([[photo] for photo in photos], METHOD.describe, degradations=CONDITIONS)
        for name, photos in fairface_groups(data / "fairface", "val").items()
    }
    for name, views in groups.items():
        print_strangers(name, [views[CLEAN]], 100_000)
    for name in CONDITIONS:
        print_strangers(f"both {name}", [views[name] for views in groups.values()], 8000)
    print("LFW's reporting half, one photo a person: same | different | pairs")
    people = {pair.a.parent: [pair.a] for pair in pairs if pair.fold >= 5}
    for name, faces in describe_people(list(people.values())[:500], METHOD.describe, degradations=CONDITIONS).items():
        print_strangers(f"both {name}", [faces], 40_000)
