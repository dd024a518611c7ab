"""Whether the evidence is true: does it point at a pasted part, and does the score depend on what it marks?

DATA holds lfw/ and orl/. The pairs are from LFW's reporting half and ORL; nothing was fitted on either.
"""

from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.support.alterations import SEAMS, random_fifth, top_fifth, with_cells_covered, with_part_of
from benchmarks.support.datasets import lfw_halves
from facegraph import compare
from facegraph.evidence.grid import PARTS, on_grid, part_means
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.images.folders import people_in
from facegraph.methods import METHOD_NAMES

PASTED_PAIRS, COVERED_PAIRS = 240, 150

type Pair = tuple[Face, Face]


def true_pairs(photos: list[list[Path]]) -> list[Pair]:
    """Neighbours in the result are different people."""
    found = ((central_face(a), central_face(b)) for a, b in photos)
    return [(a, b) for a, b in found if a and b]


def pasting(title: str, pairs: list[Pair]) -> None:
    """The parts' values are the same under every method. The raw map is the fused method's."""
    rng, rows = np.random.default_rng(0), []
    for index, part in product(range(len(pairs)), range(len(PARTS))):
        (a, b), donor, seam = pairs[index], pairs[index - 1][0], (index + part) % 3
        if altered := with_part_of(b, donor, list(PARTS)[part], SEAMS[seam], rng):
            evidence = compare(a, altered).evidence
            views = (
                [*evidence.parts.values()],
                part_means(evidence.map),
                part_means(on_grid(evidence.agreement, a, altered)),
            )
            rows.append((part, seam, *(np.argmin(values) == part for values in views)))
    parts, seams, hit, by_map, by_raw_map = np.array(rows).T
    print(f"{title}: the pasted part is the weakest in {hit.mean():.1%} of {len(hit)}")
    for names, kinds in ((PARTS, parts), (SEAMS, seams)):
        print("  " + ", ".join(f"{name} {hit[kinds == kind].mean():.1%}" for kind, name in enumerate(names)))
    print(f"  by the map {by_map.mean():.1%}, by the raw in-face map {by_raw_map.mean():.1%}", flush=True)


def covering(method: str, pairs: list[Pair]) -> None:
    """Drops are shares of the gap between the mean scores of true pairs and of strangers."""
    rng, rows = np.random.default_rng(0), []
    for index, (a, b) in enumerate(pairs):
        result = compare(a, b, method=method)
        fifths = top_fifth(result.evidence.map), random_fifth(rng), top_fifth(-result.evidence.map)
        others = [*(with_cells_covered(b, cells) for cells in fifths), pairs[index - 1][1]]
        rows.append([result.score - compare(a, other, method=method).score for other in others])
    most, random, least, gap = np.array(rows).T
    print(
        f"{method}: covering the most agreeing fifth costs {most.mean() / gap.mean():.0%} of the gap, a random fifth "
        f"{random.mean() / gap.mean():.0%}, the least agreeing {least.mean() / gap.mean():.0%}; "
        f"more than the random one in {(most > random).mean():.0%} of {len(pairs)} pairs",
        flush=True,
    )


def main(data: Path, pasted_pairs: int = PASTED_PAIRS, orl_too: bool = True, cover: bool = True) -> None:
    lfw = true_pairs([photos[:2] for photos in lfw_halves(data / "lfw")[1].values() if len(photos) > 1][:pasted_pairs])
    orl = true_pairs([photos[at : at + 2] for at in (0, 2, 4) for photos in people_in(data / "orl").values()])
    pasting("LFW", lfw)
    if orl_too:
        pasting("ORL", orl)
    for method in METHOD_NAMES if cover else ():
        covering(method, lfw[:COVERED_PAIRS])
