"""The descriptor's accuracy on LFW and CFP, and what each term of the fused score adds.

DATA holds lfw/, cfp/ and fairface/. Every threshold is chosen on the other folds. A pair without a face is an error.
"""

from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.support.datasets import cfp_pairs, fairface_groups
from facegraph._support.arrays import Array, Bools, Floats, Ints
from facegraph.calibration.model import DEFAULT_FMR
from facegraph.evaluation.lfw import read_lfw_pairs
from facegraph.evaluation.pairs import photos_of
from facegraph.evaluation.verification import cross_validated
from facegraph.faces.choice import central_face
from facegraph.faces.degradation import degraded_face, with_mask
from facegraph.faces.face import Face
from facegraph.faces.quality import Quality
from facegraph.methods.fused import load_fused
from facegraph.methods.protocol import quality_of, rough_score

_A_GROUP = 180
type Described = tuple[Floats, Array, Quality] | None  # the embedding, the template and the quality


def describe(face: Face | None) -> Described:
    method = load_fused()
    return face and (face.embedding, method.describe(face), quality_of(face, method))


def stages() -> dict[str, Callable[[Described, Described], float]]:
    method = load_fused()
    return {
        "cosine": lambda a, b: a[0] @ b[0],
        "out-face": lambda a, b: rough_score(method.position(a[1]), method.position(b[1])),
        "lighting": lambda a, b: method.whole_face_score(a[1], b[1]),
        "in-face": lambda a, b: method.score(a[1], b[1]),
    }


def print_accuracy(title: str, pairs: list[tuple[Described, Described]], same: Bools, fold: Ints) -> None:
    found = np.array([None not in pair for pair in pairs])
    seen = [pair for pair in pairs if None not in pair]
    cells = []
    for name, score in stages().items():
        scores = np.array([score(*pair) for pair in seen])
        result = cross_validated(name, "", [scores] * len(set(fold)), same, fold, found)
        cells.append(f"{name} {result.accuracy:.2%} ± {result.standard_error:.2%}")
    print(f"{title} ({(~found).sum()} without a face):", *cells, sep=" | ")
    rates, qualities = load_fused().calibration, [np.array([pair[side][2] for pair in seen]) for side in (0, 1)]
    accepted = rates.false_match_rate(scores, *qualities) <= DEFAULT_FMR
    rejected = ~accepted & rates.is_different(scores, *qualities)
    for kind, wanted in (("true pairs", same & (fold >= 5)), ("strangers", ~same & (fold >= 5))):
        shares = (verdict[wanted[found]].sum() / wanted.sum() for verdict in (accepted, rejected))
        print("  folds 6 to 10, {}: {:.2%} same, {:.2%} different".format(kind, *shares), flush=True)


def print_even_rate(groups: list[list[Described]], true_pairs: list[tuple[Described, Described]]) -> None:
    """With each score's threshold set so that the worst group of strangers passes 1 time in 1,000."""
    cells = []
    for name, score in stages().items():
        threshold = max(np.quantile([score(*pair) for pair in combinations(group, 2)], 0.999) for group in groups)
        cells.append(f"{name} {np.mean([None not in pair and score(*pair) > threshold for pair in true_pairs]):.1%}")
    print("True pairs of folds 6 to 10, at an even false match rate:", *cells, sep=" | ", flush=True)


def main(data: Path) -> None:
    pairs, rng = read_lfw_pairs(data / "lfw"), np.random.default_rng(0)
    same, fold = np.array([pair.same for pair in pairs]), np.array([pair.fold for pair in pairs])
    to_mask, clean, masked = {pair.a for pair in pairs if pair.fold >= 5}, {}, {}
    for photo in photos_of(pairs):
        clean[photo] = describe(face := central_face(photo))
        if photo in to_mask:
            masked[photo] = describe(face and degraded_face(face, with_mask, rng))
    print_accuracy("LFW", [(clean[pair.a], clean[pair.b]) for pair in pairs], same, fold)
    late = [pair for pair in pairs if pair.fold >= 5]
    with_masks = [(masked[pair.a], clean[pair.b]) for pair in late]
    print_accuracy("LFW's folds 6 to 10, a mask on the first face", with_masks, same[fold >= 5], fold[fold >= 5])
    groups = [photos[:_A_GROUP] for photos in fairface_groups(data / "fairface", "val").values()]
    print_even_rate(
        [[describe(face) for face in map(central_face, photos) if face] for photos in groups],
        [(clean[pair.a], clean[pair.b]) for pair in late if pair.same],
    )

    cfp = cfp_pairs(data / "cfp")
    faces = {photo: describe(central_face(photo)) for photo in photos_of(cfp)}
    same, fold = np.array([pair.same for pair in cfp]), np.array([pair.fold for pair in cfp])
    print_accuracy("CFP, frontal against profile", [(faces[pair.a], faces[pair.b]) for pair in cfp], same, fold)
