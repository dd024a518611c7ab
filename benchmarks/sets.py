"""Five known photos against one questioned photo, on CFP's reporting people; and the likelihood ratio's Cllr.

DATA holds cfp/ and lfw/. Each person's first five frontal photos are the known ones. The other five and the four
profiles are questioned, and every second profile is mirrored. A questioned photo without a face counts as a miss.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import facegraph
from benchmarks.support.datasets import cfp_people
from facegraph._support.arrays import Floats
from facegraph.calibration.model import DEFAULT_FMR
from facegraph.evaluation.lfw import read_lfw_pairs
from facegraph.evaluation.metrics import true_accepts_at
from facegraph.evaluation.pairs import photos_of
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.graphs.random_path import knn_graph, path_centrality, random_path_measure
from facegraph.images import read_image
from facegraph.methods import search_method
from facegraph.methods.protocol import quality_of, rough_score, template_of
from facegraph.methods.sets import score_sets

KNOWN = 5
NEIGHBOURS = 10  # with the paper's 4, five photos of one person would link only to each other
METHOD = search_method()


class Trial(NamedTuple):
    known: list[Face]
    questioned: Face
    same: bool


def positions(faces: list[Face]) -> Floats:
    return np.array([METHOD.position(template_of(face, METHOD)) for face in faces])


def judged(trials: list[Trial]) -> tuple[Floats, Floats, Floats]:
    """Each trial's score, false match rate and likelihood ratio, as `compare` gives them."""
    found = []
    for known, questioned, _ in trials:
        sides = [
            [read(face, METHOD) for face in side]
            for side in (known, [questioned])
            for read in (template_of, quality_of)
        ]
        found.append(score_sets(METHOD, METHOD.calibration, *sides)[:3])
    columns = [np.array(column) for column in zip(*found, strict=True)]
    return columns[0], METHOD.calibration.false_match_rate(*columns), METHOD.calibration.likelihood_ratio(*columns)


def cllr(ratios: Floats, same: Floats) -> float:
    """The cost of the log likelihood ratios (Brummer and du Preez): 0 is perfect, and 1 is saying nothing."""
    return float(np.log2(1 + 1 / ratios[same]).mean() + np.log2(1 + ratios[~same]).mean()) / 2


def other_measures(outside: Floats) -> dict[str, Callable[[Floats, Floats], float]]:
    """Measures between two sets of positions. The paper's runs on one graph over both sets and `outside` faces."""

    def graph_of(a: Floats, b: Floats) -> tuple:
        nodes = np.concatenate([a, b, outside])
        distances = np.pad(among_outside, (len(a) + len(b), 0))
        distances[: len(a) + len(b)] = edge = np.maximum(1 - rough_score(nodes[: len(a) + len(b)], nodes), 0)
        distances[:, : len(a) + len(b)] = edge.T
        return knn_graph(distances, NEIGHBOURS), np.arange(len(a)), len(a) + np.arange(len(b))

    def paths_gained(a: Floats, b: Floats) -> float:
        graph, first, second = graph_of(a, b)
        both, one, other = (len(each) * path_centrality(graph, each) for each in (np.r_[first, second], first, second))
        return both - one - other

    among_outside = np.maximum(1 - rough_score(outside, outside), 0)
    return {
        "plain pooling: the mean score": lambda a, b: rough_score(a, b).mean(),
        "the best of the five scores": lambda a, b: rough_score(a, b).max(),
        "the 2013 paper's measure, as written": lambda a, b: random_path_measure(*graph_of(a, b)),
        "the same, with each set weighed by its size": paths_gained,
    }


def print_view(
    title: str, known: list[list[Face]], asked: list[list[Face | None]], strangers: int, outside: Floats
) -> None:
    rng, total = np.random.default_rng(0), sum(map(len, asked))
    found = [(person, face) for person, faces in enumerate(asked) for face in faces if face]
    trials = [Trial(known[person], face, True) for person, face in found]
    for draw in rng.permutation(len(found) * (len(known) - 1))[:strangers]:
        (person, face), step = found[draw % len(found)], 1 + draw // len(found)
        trials.append(Trial(known[(person + step) % len(known)], face, False))
    same = np.array([trial.same for trial in trials])
    singles = [trial._replace(known=[trial.known[at % len(trial.known)]]) for at, trial in enumerate(trials)]

    print(f"\n{title}: {total} true pairs ({total - len(found)} without a face), {(~same).sum():,} of strangers")
    print('| Known | True pairs "same" | Strangers "same" | Cllr | True pairs at 0.1% of strangers |')
    for label, each in (("one photo", singles), ("five photos, as `compare` pools them", trials)):
        scores, rates, ratios = judged(each)
        accepted = rates <= DEFAULT_FMR
        figures = f"{accepted[same].sum() / total:.1%} | {accepted[~same].mean():.3%} | {cllr(ratios, same):.3f}"
        print(f"| {label} | {figures} | {true_accepts_at(scores, same, DEFAULT_FMR):.1%} |", flush=True)
    sets = [(positions(trial.known), positions([trial.questioned])) for trial in trials]
    for label, measure in other_measures(outside).items():
        scores = np.array([measure(a, b) for a, b in sets])
        print(f"| {label} | | | | {true_accepts_at(scores, same, DEFAULT_FMR):.1%} |", flush=True)


def print_intruders(known: list[list[Face]], asked: list[list[Face | None]]) -> None:
    clean, mixed = [], []
    for person, faces in enumerate(known):
        if intruder := asked[person - 1][0]:
            clean.append(facegraph.compare(faces, intruder))
            mixed.append(facegraph.compare([*faces[1:], known[person - 1][0]], intruder))
    named = np.mean(["someone else" in result.faces_a[-1].remark for result in mixed])
    alarms = np.mean([any("someone else" in each.remark for each in result.faces_a) for result in clean])
    print(f"\nAn intruder among five is named in {named:.0%} of {len(mixed)} sets, and a right one in {alarms:.0%}.")
    print(f'Against that stranger, {sum(map(bool, mixed))} of those sets are "same".')


def print_lfw(data: Path, most: int) -> None:
    pairs = [pair for pair in read_lfw_pairs(data / "lfw") if pair.fold >= 5]
    pairs = pairs[:: max(len(pairs) // most, 1)]
    faces = {photo: central_face(photo) for photo in photos_of(pairs)}
    trials = [Trial([faces[a]], faces[b], same) for a, b, same, _ in pairs if faces[a] and faces[b]]
    same = np.array([trial.same for trial in trials])
    print(f"Cllr on {len(trials):,} single pairs of LFW's reporting half: {cllr(judged(trials)[2], same):.3f}")


def main(data: Path, strangers: int = 30_000, lfw_pairs: int = 3000) -> None:
    people = cfp_people(data / "cfp", reporting=True)
    known = [[face for face in map(central_face, frontal[:KNOWN]) if face] for frontal, _ in people]
    outside = positions(
        [face for own, _ in cfp_people(data / "cfp", reporting=False) if (face := central_face(own[0]))]
    )
    frontal = [list(map(central_face, photos[KNOWN:])) for photos, _ in people]
    profiles = [
        [central_face(read_image(photo)[:, :: (-1) ** at]) for at, photo in enumerate(photos)] for _, photos in people
    ]
    print_view("Frontal", known, frontal, strangers, outside)
    print_view("Profile", known, profiles, strangers, outside)
    print_intruders(known, frontal)
    print_lfw(data, lfw_pairs)
