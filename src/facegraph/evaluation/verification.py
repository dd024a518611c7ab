"""Cross-validated verification, from photos to accuracy."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from facegraph._support.arrays import Array, Bools, Floats, Ints
from facegraph._support.files import PathLike
from facegraph._support.plots import new_figure, save_figure
from facegraph._support.progress import Progress, silent
from facegraph._workers.threads import map_ordered
from facegraph.errors import InvalidInputError
from facegraph.evaluation import metrics
from facegraph.evaluation.pairs import LabelledPair, photos_of
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.fitting.refitters import refitter_for
from facegraph.fitting.refitting import IndexedPairs, Unfitted
from facegraph.methods import DEFAULT_METHOD, get_method
from facegraph.methods.protocol import Method


@dataclass(frozen=True, eq=False)
class Verification:
    """`margins` is each pair's score less its fold's threshold, and NaN where a face was not found."""

    method: str
    protocol: str
    fold_accuracies: list[float]
    margins: Floats = field(repr=False)
    same: Bools = field(repr=False)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.fold_accuracies))

    @property
    def standard_error(self) -> float:
        return float(np.std(self.fold_accuracies, ddof=1) / np.sqrt(len(self.fold_accuracies)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "protocol": self.protocol,
            "pairs": len(self.same),
            "pairs_without_face": int(np.isnan(self.margins).sum()),
            "accuracy": self.accuracy,
            "standard_error": self.standard_error,
            "auc": metrics.auc(self.margins, self.same),
            "true_accepts": {
                str(rate): metrics.true_accepts_at(self.margins, self.same, rate) for rate in (0.01, 0.001)
            },
            "fold_accuracies": self.fold_accuracies,
        }

    def __str__(self) -> str:
        figures = self.to_dict()
        return "\n".join(
            [
                f"{self.method}: {len(self.same):,} pairs in {len(self.fold_accuracies)} folds",
                f"protocol: {self.protocol}",
                f"accuracy: {self.accuracy:.2%} (standard error {self.standard_error:.2%})",
                f"AUC: {figures['auc']:.4f}",
                *(
                    f"true accepts at {float(rate):.1%} false matches: {share:.2%}"
                    for rate, share in figures["true_accepts"].items()
                ),
                f"pairs without a face, counted as errors: {figures['pairs_without_face']}",
            ]
        )

    def save_plot(self, path: PathLike, *, force: bool = False) -> None:
        """Draw the ROC curve."""
        save_roc([[self]], path, force)


@dataclass(frozen=True, eq=False)
class Trial:
    """All pairs' labels and folds, which of them were `found` to show two faces, and those as `usable` pairs."""

    same: Bools
    fold: Ints
    found: Bools
    usable: IndexedPairs

    @classmethod
    def of(cls, pairs: Sequence[LabelledPair], with_faces: Iterable[Path]) -> Trial:
        same, fold = np.array([pair.same for pair in pairs]), np.array([pair.fold for pair in pairs])
        place = {photo: index for index, photo in enumerate(with_faces)}
        a, b = np.array([(place.get(pair.a, -1), place.get(pair.b, -1)) for pair in pairs]).T
        found = (a >= 0) & (b >= 0)
        if any(len(set(same[found & (fold != held_out)])) < 2 for held_out in np.unique(fold)):
            raise InvalidInputError(f"Faces were found in only {len(place)} of the photos: too few to test.")
        return cls(same, fold, found, IndexedPairs(a[found], b[found], same[found], fold[found]))

    @property
    def folds(self) -> list[int]:
        return sorted(set(self.fold.tolist()))

    def result(self, method: str, protocol: str, by_fold: Iterable[Floats]) -> Verification:
        return cross_validated(method, protocol, by_fold, self.same, self.fold, self.found)


def check_folds(pairs: Sequence[LabelledPair]) -> None:
    kinds = {(pair.fold, pair.same) for pair in pairs}
    if any(sum(same == wanted for _, same in kinds) < 2 for wanted in (True, False)):
        raise InvalidInputError("Verification needs two folds or more, with both true pairs and strangers in them.")


def verify(
    pairs: Sequence[LabelledPair],
    method: str | Method = DEFAULT_METHOD,
    progress: Progress = silent,
    find_face: Callable[[Path], Face | None] = central_face,
    refit: bool = True,
) -> Verification:
    """Test on each fold in turn, with the threshold and all that is learned from pairs fitted on the others.

    Without `refit`, the method is tested as it is, and only the threshold is fitted.
    """
    photos = photos_of(pairs)
    check_folds(pairs)
    scorer = get_method(method)
    refitter = refitter_for(scorer) if refit else Unfitted(scorer)

    def describe(photo: Path) -> Array | None:
        face = find_face(photo)
        return None if face is None else refitter.describe(face)

    with threadpool_limits(1):  # the work is already spread over the cores
        results = progress(map_ordered(describe, photos), "Describing faces", len(photos))
        described = {photo: result for photo, result in zip(photos, results, strict=True) if result is not None}
        trial = Trial.of(pairs, described)
        by_fold = refitter.fold_scores(list(described.values()), trial.usable, trial.folds)
        return trial.result(scorer.name, refitter.protocol, progress(by_fold, "Fitting folds", len(trial.folds)))


def cross_validated(
    method: str, protocol: str, by_fold: Iterable[Floats], same: Bools, fold: Ints, found: Bools
) -> Verification:
    """`by_fold` gives, for each fold in rising order, the scores of the `found` pairs from a fit without it."""
    margins, accuracies = np.full(len(same), np.nan), []
    for held_out, found_scores in zip(np.unique(fold), by_fold, strict=True):
        scores = np.full(len(same), np.nan)
        scores[found] = found_scores
        test = fold == held_out
        threshold = metrics.best_threshold(scores[~test], same[~test])
        threshold = float(np.clip(threshold, np.nanmin(scores) - 1, np.nanmax(scores) + 1))
        margins[test] = scores[test] - threshold
        accuracies.append(metrics.accuracy(scores[test], same[test], threshold))
    return Verification(method, protocol, accuracies, margins, same)


def save_roc(groups: Sequence[Sequence[Verification]], path: PathLike, force: bool) -> None:
    """One chart for each group, with a curve for each of its results."""
    columns = min(len(groups), 2)
    rows = -(-len(groups) // columns)
    figure = new_figure(5.5 * columns, 5 * rows)
    for number, results in enumerate(groups, 1):
        chart = figure.add_subplot(rows, columns, number)
        for result in results:
            chart.plot(*metrics.roc(result.margins, result.same), label=f"{result.method}: {result.accuracy:.1%}")
        chart.set(xlabel="False match rate", ylabel="True accept rate", xlim=(0, 1), ylim=(0, 1.005))
        chart.legend(loc="lower right", fontsize="small")
    save_figure(figure, path, force)
