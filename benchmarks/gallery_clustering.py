"""Ways to group LFW's faces by person, each tuned on the fitting half and scored on the reporting half."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._workers.threads import map_ordered
from benchmarks.support.datasets import lfw_halves
from facegraph.faces.choice import central_face
from facegraph.faces.quality import Quality, quality_of
from facegraph.gallery.clustering import FORGIVEN_SPREAD, Neighbours, group_faces, neighbour_graph
from facegraph.graphs.linkage import agglomerate, average_linkage
from facegraph.graphs.random_path import path_sum, series_terms, to_transitions
from facegraph.methods.fused import load_fused


class Half:
    """The faces' templates and qualities, and whose they are."""

    def __init__(self, templates: Floats, qualities: Floats, people: Ints) -> None:
        self.templates, self.qualities, self.people = templates, qualities, people
        self.positions = templates[:, : len(load_fused().numbers.axes) + 1].copy()
        self.graph = neighbour_graph(self.positions)


def bcubed(groups: Ints, people: Ints) -> tuple[float, float, float]:
    """Precision, recall and F1 (Bagga and Baldwin's measure)."""

    def sizes(labels: Ints) -> Ints:
        _, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
        return counts[places]

    both = sizes(groups * (people.max() + 1) + people)
    precision, recall = float((both / sizes(groups)).mean()), float((both / sizes(people)).mean())
    return precision, recall, 2 * precision * recall / (precision + recall)


def chinese_whispers(half: Half, limit: float) -> Ints:
    links: list[set[int]] = [{node} for node in range(len(half.people))]
    for node, other in half.graph.edges(limit).tolist():
        links[node].add(other)
        links[other].add(node)
    groups = list(range(len(links)))
    random = np.random.default_rng(0)
    for _ in range(20):
        for node in random.permutation(len(links)).tolist():
            votes = [groups[other] for other in links[node]]
            groups[node] = max(set(votes), key=votes.count)
    return np.array(groups)


def random_paths(half: Half, limit: float, least: float, k: int, z: float = 0.1) -> Ints:
    """Merge by the paths that joining two groups adds to each, over edges shorter than `limit`.

    That is the random path measure with each group's centrality weighed by its size, and the gain shared among the
    smaller group.
    """
    neighbours, weights = half.graph.others[:, :k].copy(), half.graph.distances[:, :k] ** 2
    to_transitions(weights)
    scratch, terms = np.zeros((2, len(neighbours))), series_terms(z, 1e-4)

    def paths(nodes: Ints) -> float:
        return path_sum(neighbours, weights, nodes, z, terms, scratch)

    def cost_of(groups: Ints, pairs: Ints) -> Floats:
        order = groups.argsort().astype(np.int32)
        starts = groups[order].searchsorted(np.arange(len(groups) + 1))
        members = {group: order[starts[group] : starts[group + 1]] for group in np.unique(pairs).tolist()}
        own = {group: paths(nodes) for group, nodes in members.items()}
        gains = [
            (paths(np.concatenate([members[a], members[b]])) - own[a] - own[b]) / min(len(members[a]), len(members[b]))
            for a, b in pairs.tolist()
        ]
        return np.array(gains, float) / -z

    edges = Neighbours(neighbours, half.graph.distances[:, :k]).edges(limit)
    return agglomerate(len(neighbours), edges, cost_of, -least)


def linkage(half: Half, limit: float, forgiven: float) -> Ints:
    edges = half.graph.edges(1.15 * limit)
    return agglomerate(len(half.people), edges, average_linkage(half.positions, forgiven), limit)


def as_shipped(half: Half) -> Ints:
    fused = load_fused()

    def score(one: int, other: int) -> float:
        return fused.score(half.templates[one], half.templates[other])

    return group_faces(half.positions, half.qualities, score, fused.calibration)


def compare_rules(fitting: Half, reporting: Half) -> None:
    middle = float(np.median(fitting.graph.distances[:, 0]))
    limits = (middle * np.arange(0.94, 1.25, 0.02)).round(3).tolist()
    paths = [(limit, least, k) for limit in limits[:10] for least, k in ((0.1, 10), (0.2, 10), (0.2, 5))]
    rules: dict[str, tuple[Callable[..., Ints], Sequence[tuple[float, ...]]]] = {
        "Chinese whispers": (chinese_whispers, [(limit,) for limit in limits[:10]]),
        "Random path measure": (random_paths, paths),
        "Average linkage": (linkage, [(limit, 0) for limit in limits]),
        "Average linkage, less part of the spread": (linkage, [(limit, FORGIVEN_SPREAD) for limit in limits]),
        "`cluster`": (as_shipped, [()]),
    }
    print("| Rule | Setting | F1, fitting half | Precision | Recall | F1 |")
    for name, (rule, settings) in rules.items():
        fitted, best = max((bcubed(rule(fitting, *each), fitting.people)[2], each) for each in settings)
        figures = (fitted, *bcubed(rule(reporting, *best), reporting.people))
        print(f"| {name} | {best} |", *(f"{figure:.3f} |" for figure in figures), flush=True)


def described(photo: Path) -> tuple[Floats, Quality] | None:
    face = central_face(photo)
    return None if face is None else (load_fused().describe(face), quality_of(face))


def read_half(people: dict[str, list[Path]]) -> Half:
    labels = [number for number, photos in enumerate(people.values()) for _ in photos]
    faces = map_ordered(described, [photo for photos in people.values() for photo in photos])
    found = [(*face, label) for face, label in zip(faces, labels, strict=True) if face is not None]
    print(f"{len(people):,} people, {len(labels):,} photos, {len(labels) - len(found)} without a face")
    return Half(*map(np.array, zip(*found, strict=True)))


def main(data: Path) -> None:
    compare_rules(*map(read_half, lfw_halves(data / "lfw")))
