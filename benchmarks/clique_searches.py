"""Rank-1 accuracy of the three clique searches, on Yale A and in the paper's experiment of 100 people on LFW.

DATA holds yale/ and lfw/. The people are drawn from LFW's reporting half, with seed 0.
"""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.support.datasets import lfw_halves
from facegraph._support.arrays import Array
from facegraph.evaluation.identification import FaceMatcher, WholeImageMatcher, identify_with, sample_people
from facegraph.evaluation.yale import yale_split
from facegraph.graphs.clique_random import RandomSearch
from facegraph.methods import METHOD_NAMES, get_method
from facegraph.methods.cliques import load_cliques
from facegraph.methods.whole_image import FieldSearch, Search

RANDOM = {
    "uniform, N = P = 100": RandomSearch("uniform", 100, 100),
    "guided, N = P = 20": RandomSearch("guided", 20, 20),
}


@dataclass(frozen=True, kw_only=True)
class AlignedMatcher(FaceMatcher):
    """Another search on the templates of method="cliques"."""

    search: Search

    def score(self, reference: Array, candidate: Array) -> float:
        return len(self.search(reference, candidate))


def main(data: Path) -> None:
    yale, hundred = yale_split(data / "yale"), sample_people(lfw_halves(data / "lfw")[1])
    for name, search in {**RANDOM, "field": FieldSearch()}.items():
        aligned = AlignedMatcher(load_cliques(), search=RANDOM.get(name, load_cliques().match))
        for title, split, matcher in (
            ("Yale A, whole images", yale, WholeImageMatcher(search, whiten=False)),
            ("Yale A, whole images, references whitened", yale, WholeImageMatcher(search)),
            ("Yale A, aligned", yale, aligned),
            ("LFW, whole images, references whitened", hundred, WholeImageMatcher(search)),
        ):
            print(f"{name}; {title}: {identify_with(split, matcher).rank1:.1%}", flush=True)
    for method in METHOD_NAMES:
        cmc = identify_with(hundred, FaceMatcher(get_method(method))).cmc
        print(f'method="{method}"; LFW, aligned: {cmc[0]:.1%}, within rank 10 {cmc[9]:.1%}')
