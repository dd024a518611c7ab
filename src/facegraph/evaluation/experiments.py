"""The experiments of Lu, Zhao and Tang 2013: any measure on any descriptor, cross-validated."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from facegraph._support.arrays import Floats
from facegraph._workers.threads import map_ordered
from facegraph.errors import InvalidInputError
from facegraph.evaluation.pairs import LabelledPair, photos_of
from facegraph.evaluation.patch_maps import DESCRIPTORS, LEARNED_FROM_BANK, PatchMaps
from facegraph.evaluation.verification import Trial, Verification, check_folds
from facegraph.fitting.folds import training_pairs
from facegraph.fitting.svm import fit_fusion, fit_svm, learn_alpha
from facegraph.graphs.in_face import in_face
from facegraph.graphs.out_face import OUT_FACE_Z, OutFaceNetwork
from facegraph.graphs.random_path import series_terms
from facegraph.methods.baselines import BASELINES

MEASURES = (*BASELINES, "in-face", "out-face", "fusion")
_CHUNK = 100


@dataclass(frozen=True)
class Settings:
    """The paper's parameters. `reach` 1 is its 8 neighbours. Without `alpha`, each fold's training pairs decide it."""

    k_in: int = 4
    k_out: int = 40
    r_nn: int = 30
    alpha: float | None = None
    z: float = OUT_FACE_Z
    reach: int = 1

    def __post_init__(self) -> None:
        series_terms(self.z)
        for name in ("k_in", "k_out", "r_nn", "reach"):
            if getattr(self, name) < 1:
                raise InvalidInputError(f"{name} must be 1 or more, not {getattr(self, name)}.")
        if self.alpha is not None and not 0 <= self.alpha <= 1:
            raise InvalidInputError(f"alpha must be from 0 to 1, not {self.alpha}.")


PAPER_SETTINGS = Settings()


def needs_bank(descriptors: Sequence[str], measures: Sequence[str]) -> bool:
    """Also refuses names that do not exist."""
    for kind, names, known in (("descriptor", descriptors, DESCRIPTORS), ("measure", measures, MEASURES)):
        if unknown := [name for name in names if name not in known]:
            raise InvalidInputError(f"There is no {kind} {unknown[0]!r}. Choose from: {', '.join(known)}.")
    return bool({*descriptors} & {*LEARNED_FROM_BANK} or {*measures} & {"out-face", "fusion"})


class Experiment:
    """One descriptor on one list of pairs. Similarities are kept, so further measures and settings cost less."""

    def __init__(self, pairs: Sequence[LabelledPair], maps: PatchMaps, descriptor: str = "lbp") -> None:
        check_folds(pairs)
        photos = maps.with_faces(photos_of(pairs))
        self._trial = Trial.of(pairs, photos)
        self._source, self._descriptor = maps, descriptor
        self._maps = maps.describe(descriptor, photos)
        self._inner: dict[tuple[float, ...], Floats] = {}
        self._outer: dict[tuple[float, ...], Floats] = {}

    def run(self, measure: str = "fusion", settings: Settings = PAPER_SETTINGS) -> Verification:
        uses_bank = needs_bank([self._descriptor], [measure])
        alphas: list[float] = []
        by_fold = list(self._fold_scores(measure, settings, alphas))
        protocol = "restricted: only the other folds' pair labels are used"
        if uses_bank:
            protocol += f", and an unlabelled bank of {len(self._source.bank):,} outside faces"
        if alphas:
            protocol += f"; alpha {' to '.join(map(str, sorted({min(alphas), max(alphas)})))}"
        return self._trial.result(f"{measure} on {self._descriptor}", protocol, by_fold)

    def _fold_scores(self, measure: str, settings: Settings, alphas: list[float]) -> Iterator[Floats]:
        pairs = self._trial.usable
        if measure in BASELINES:
            scores = -self._baseline(measure, settings)
            yield from (scores for _ in self._trial.folds)
            return
        for held_out in self._trial.folds:
            train = training_pairs(pairs, held_out)
            if measure == "fusion":
                inner, outer = self.in_face(settings), self.out_face(settings)
                known = inner[train], outer[train], pairs.same[train]
                alphas.append(learn_alpha(*known) if settings.alpha is None else settings.alpha)
                yield fit_fusion(*known, alphas[-1])(inner, outer)
            else:
                similarities = self.in_face(settings) if measure == "in-face" else self.out_face(settings)
                yield fit_svm([similarities[train]], pairs.same[train])(similarities)

    def in_face(self, settings: Settings) -> Floats:
        """Equation 7 for each pair with two faces."""
        if (key := (settings.k_in, settings.z, settings.reach)) not in self._inner:
            self._inner[key] = self._of_maps(partial(in_face, k=settings.k_in, z=settings.z, reach=settings.reach))
        return self._inner[key]

    def out_face(self, settings: Settings) -> Floats:
        """Equation 9 for each pair with two faces."""
        if (key := (settings.k_out, settings.r_nn, settings.z, settings.reach)) not in self._outer:
            network = OutFaceNetwork.build(self._bank, settings.k_out, settings.z)
            selected = network.select(self._maps, settings.r_nn, settings.reach)
            self._outer[key] = self._of_pairs(lambda a, b: network.similarity(selected[a], selected[b]))
        return self._outer[key]

    @cached_property
    def _bank(self) -> Floats:
        return self._source.describe(self._descriptor, self._source.bank)

    def _baseline(self, measure: str, settings: Settings) -> Floats:
        options = {"elastic": {"reach": settings.reach}, "shortest-path": {"k": settings.k_in, "reach": settings.reach}}
        return self._of_maps(partial(BASELINES[measure], **options.get(measure, {})))

    def _of_maps(self, measure: Callable[[Floats, Floats], Floats | float]) -> Floats:
        return self._of_pairs(lambda a, b: measure(self._maps[a].astype(np.float32), self._maps[b].astype(np.float32)))

    def _of_pairs(self, measure: Callable[[int, int], Floats | float]) -> Floats:
        pairs = np.c_[self._trial.usable.a, self._trial.usable.b]
        chunks = np.array_split(pairs, len(pairs) // _CHUNK + 1)
        values = map_ordered(lambda chunk: np.array([measure(a, b) for a, b in chunk]), chunks)
        return np.concatenate(list(self._source.progress(values, f"Comparing pairs ({self._descriptor})", len(chunks))))


def check_bank(maps: PatchMaps, descriptors: Sequence[str], measures: Sequence[str], settings: Settings) -> None:
    """Refuse a missing or small bank before the long work."""
    if needs_bank(descriptors, measures):
        faces = len(maps.bank)
        if {*measures} & {"out-face", "fusion"} and (faces <= settings.k_out or faces < settings.r_nn):
            raise InvalidInputError(
                f"The bank has {faces} faces: too few for K_out = {settings.k_out} and r_NN = {settings.r_nn}. "
                "Give a larger bank, or lower --k-out and --r-nn."
            )
