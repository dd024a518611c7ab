"""Table 1 of Lu, Zhao and Tang 2013: measures by descriptors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from facegraph._support.files import PathLike
from facegraph.evaluation.experiments import MEASURES, PAPER_SETTINGS, Experiment, Settings, check_bank
from facegraph.evaluation.pairs import LabelledPair, photos_of
from facegraph.evaluation.patch_maps import PAPER_DESCRIPTORS, PatchMaps
from facegraph.evaluation.verification import Verification, check_folds, save_roc

# The paper's accuracies in percent: a row for each of MEASURES, a column for each of PAPER_DESCRIPTORS.
_PUBLISHED = {
    "lfw": (
        (66.9, 66.3, 61.4, 73.4),
        (62.2, 68.2, 49.5, 65.2),
        (67.2, 68.4, 50.1, 73.4),
        (50.8, 64.9, 61.8, 51.7),
        (64.3, 65.7, 64.1, 67.4),
        (50.1, 50.7, 52.3, 50.4),
        (77.1, 74.2, 71.5, 84.4),
        (67.4, 69.5, 65.6, 79.5),
        (80.1, 76.3, 74.4, 86.7),
    ),
    "multipie": (
        (70.8, 72.8, 72.1, 80.1),
        (66.9, 76.9, 72.7, 75.8),
        (70.1, 75.9, 49.9, 73.6),
        (61.9, 76.1, 68.9, 57.1),
        (61.4, 69.9, 70.9, 73.8),
        (51.2, 50.3, 52.1, 50.4),
        (81.3, 85.1, 83.6, 88.1),
        (71.8, 77.8, 74.1, 81.3),
        (85.3, 88.6, 87.4, 92.3),
    ),
}


@dataclass(frozen=True, eq=False)
class Table:
    """`cells` by descriptor, then measure. `data_set`, "lfw" or "multipie", adds the paper's figures for that set."""

    cells: dict[str, dict[str, Verification]]
    data_set: str = ""

    def published(self, descriptor: str, measure: str) -> float | None:
        if self.data_set not in _PUBLISHED or descriptor not in PAPER_DESCRIPTORS:
            return None
        return round(_PUBLISHED[self.data_set][MEASURES.index(measure)][PAPER_DESCRIPTORS.index(descriptor)] / 100, 3)

    @property
    def best(self) -> Verification:
        return max((cell for column in self.cells.values() for cell in column.values()), key=lambda cell: cell.accuracy)

    def to_dict(self) -> dict[str, Any]:
        """The best cell's figures, and every cell's under "table"."""
        table = {
            name: {
                measure: {**cell.to_dict(), "paper": self.published(name, measure)} for measure, cell in column.items()
            }
            for name, column in self.cells.items()
        }
        return {**self.best.to_dict(), "table": table}

    def __str__(self) -> str:
        measures = next(iter(self.cells.values()))
        if len(measures) == len(self.cells) == 1:
            return str(self.best)
        rows = [["", *self.cells], *([name, *(self._text(each, name) for each in self.cells)] for name in measures)]
        paper = ", with the paper's in brackets" if self.data_set in _PUBLISHED else ""
        grid = ["".join(f"{cell:<19}" for cell in row).rstrip() for row in rows]
        return "\n".join([f"Accuracy in percent ± standard error{paper}", *grid, "", f"best: {self.best}"])

    def save_plot(self, path: PathLike, *, force: bool = False) -> None:
        """ROC curves, in one chart for each descriptor."""
        save_roc([list(column.values()) for column in self.cells.values()], path, force)

    def _text(self, descriptor: str, measure: str) -> str:
        cell, paper = self.cells[descriptor][measure], self.published(descriptor, measure)
        return f"{100 * cell.accuracy:.1f} ±{100 * cell.standard_error:.1f}" + (
            f" ({100 * paper:.1f})" if paper else ""
        )


def run_table(
    pairs: Sequence[LabelledPair],
    maps: PatchMaps,
    descriptors: Sequence[str] = PAPER_DESCRIPTORS,
    measures: Sequence[str] = MEASURES,
    settings: Settings = PAPER_SETTINGS,
    data_set: str = "",
) -> Table:
    photos_of(pairs)
    check_folds(pairs)

    def column(descriptor: str) -> dict[str, Verification]:
        experiment = Experiment(pairs, maps, descriptor)
        return {measure: experiment.run(measure, settings) for measure in measures}

    with threadpool_limits(1):  # the work is already spread over the cores
        check_bank(maps, descriptors, measures, settings)
        return Table({descriptor: column(descriptor) for descriptor in descriptors}, data_set)
