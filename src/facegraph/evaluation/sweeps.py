"""Figure 5 of Lu, Zhao and Tang 2013: one parameter varied at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from facegraph._support.files import PathLike
from facegraph._support.plots import new_figure, save_figure
from facegraph.errors import InvalidInputError
from facegraph.evaluation.experiments import PAPER_SETTINGS, Experiment, Settings, check_bank
from facegraph.evaluation.pairs import LabelledPair, photos_of
from facegraph.evaluation.patch_maps import PatchMaps

# Each parameter's values, and the measures that it moves.
SWEEPS: dict[str, tuple[tuple[Any, ...], tuple[str, ...]]] = {
    "k_in": ((1, 2, 3, 4, 5, 6, 8, 12, 17), ("in-face", "fusion")),
    "k_out": ((10, 20, 30, 40, 50, 60), ("out-face", "fusion")),
    "r_nn": ((10, 20, 30, 40, 50, 60), ("out-face", "fusion")),
    "alpha": (tuple(step / 10 for step in range(11)), ("fusion",)),
}


@dataclass(frozen=True)
class Sweeps:
    """`accuracies` by parameter, then measure, then the parameter's value."""

    descriptor: str
    accuracies: dict[str, dict[str, dict[float, float]]]

    def to_dict(self) -> dict[str, Any]:
        best = max(max(curves["fusion"].values()) for curves in self.accuracies.values())
        return {"descriptor": self.descriptor, "accuracy": best, "sweeps": self.accuracies}

    def __str__(self) -> str:
        lines = [f"Accuracy in percent on {self.descriptor}"]
        for parameter, curves in self.accuracies.items():
            lines += ["", f"{parameter:<9}" + "".join(f"{value:>6}" for value in curves["fusion"])]
            for measure, curve in curves.items():
                lines.append(f"{measure:<9}" + "".join(f"{100 * accuracy:6.1f}" for accuracy in curve.values()))
        return "\n".join(lines)

    def save_plot(self, path: PathLike, *, force: bool = False) -> None:
        figure = new_figure(3.4 * len(self.accuracies), 3.2)
        charts = figure.subplots(1, len(self.accuracies), sharey=True, squeeze=False)[0]
        for chart, (parameter, curves) in zip(charts, self.accuracies.items(), strict=True):
            for measure, curve in reversed(curves.items()):
                chart.plot(list(curve), [100 * accuracy for accuracy in curve.values()], "o-", label=measure)
            chart.set_xlabel(parameter)
            chart.legend()
        charts[0].set_ylabel(f"Accuracy on {self.descriptor} (%)")
        save_figure(figure, path, force)


def run_sweeps(
    pairs: Sequence[LabelledPair],
    maps: PatchMaps,
    parameters: Sequence[str] = tuple(SWEEPS),
    descriptor: str = "lbp",
    settings: Settings = PAPER_SETTINGS,
) -> Sweeps:
    """The other parameters stay as in `settings`. Values that the bank is too small for are left out."""
    if unknown := [name for name in parameters if name not in SWEEPS]:
        raise InvalidInputError(f"{unknown[0]!r} cannot be swept. Choose from: {', '.join(SWEEPS)}.")
    photos_of(pairs)

    def curves(parameter: str) -> dict[str, dict[float, float]]:
        values, measures = SWEEPS[parameter]
        usable = [value for value in values if parameter == "k_in" or value < len(maps.bank)]
        varied = {value: replace(settings, **{parameter: value}) for value in usable or [getattr(settings, parameter)]}
        return {
            name: {value: experiment.run(name, each).accuracy for value, each in varied.items()} for name in measures
        }

    with threadpool_limits(1):  # the work is already spread over the cores
        check_bank(maps, [descriptor], ["fusion"], settings)
        experiment = Experiment(pairs, maps, descriptor)
        return Sweeps(descriptor, {parameter: curves(parameter) for parameter in parameters})
