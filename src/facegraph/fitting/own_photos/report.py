"""What `calibrate` found: the new rates, and how old and new held on people left out of the fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from facegraph._support.arrays import Floats
from facegraph._support.files import PathLike
from facegraph._support.plots import new_figure, save_figure
from facegraph.calibration.checks import STATED_RATES, RateCheck, check_rate_on, draw_rates
from facegraph.calibration.model import DEFAULT_FMR, Calibration, one_in
from facegraph.fitting.own_photos.people import ENOUGH_PEOPLE

_MOST_PANELS = 12


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rates that "old" and "new" state for pairs of held-out people. A new network has no "old"."""

    people: int
    strangers: dict[str, Floats] = field(repr=False)
    true_pairs: dict[str, Floats] = field(repr=False)

    def check(self, which: str, rate: float = DEFAULT_FMR) -> RateCheck:
        return check_rate_on(self.strangers[which], rate)

    def accepted(self, which: str) -> float | None:
        """The share of true pairs that are "same" at the default rate."""
        stated = self.true_pairs[which]
        return float((stated <= DEFAULT_FMR).mean()) if len(stated) else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "people": self.people,
            "stranger_pairs": len(self.strangers["new"]),
            "true_pairs": len(self.true_pairs["new"]),
            "rates": [
                {"stated": rate, "conclusive": self.check("new", rate).conclusive}
                | {which: self.check(which, rate).observed for which in self.strangers}
                for rate in STATED_RATES
            ],
            "true_pairs_accepted": {which: self.accepted(which) for which in self.strangers},
        }

    def lines(self, title: str) -> Iterator[str]:
        yield f"{title}: {self.people:,} people, {len(self.strangers['new']):,} pairs of strangers"
        yield _row("", *(f"{which} rates" for which in self.strangers))
        for rate in STATED_RATES:
            checks = [self.check(which, rate) for which in self.strangers]
            cells = [one_in(check.observed) if check.errors else "none" for check in checks]
            yield _row(f"stated {one_in(rate)}", *cells, "" if checks[0].conclusive else "(too few pairs to tell)")
        if len(self.true_pairs["new"]):
            yield _row('true pairs "same"', *(f"{self.accepted(which):.1%}" for which in self.strangers))


@dataclass(frozen=True, eq=False)
class CalibrationReport:
    """`calibration` is fitted on everyone. `held_out` and `groups` judge each half of the people by the other's fit.

    `supported_rate` is the lowest that this folder can measure. `fitted_model` names the network whose bank and
    rates were stored, if any. `unreadable` has a message for each file that could not be read.
    """

    calibration: Calibration = field(repr=False)
    photos: int
    supported_rate: float
    held_out: HeldOut
    groups: dict[str, HeldOut]
    fitted_model: str | None
    notices: tuple[str, ...]
    unreadable: tuple[str, ...]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the calibration, for `--calibration` or `calibration=`."""
        self.calibration.save(path, force=force)

    def save_plot(self, path: PathLike) -> None:
        """Stated against observed rates, for everyone and for the largest groups. Needs the `plots` extra."""
        largest = sorted(self.groups.items(), key=lambda item: -item[1].people)[: _MOST_PANELS - 1]
        panels = [("Everyone", self.held_out), *largest]
        columns = min(len(panels), 3)
        rows = math.ceil(len(panels) / columns)
        figure = new_figure(4.6 * columns, 4 * rows)
        for index, (title, part) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, index)
            curves = {f"{which} rates": part.strangers[which] for which in reversed(part.strangers)}
            draw_rates(axes, curves, min(STATED_RATES), ("-", "--"))
            axes.set_title(f"{title[:30]}: {part.people:,} people, held out", parse_math=False)
        save_figure(figure, path)

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.calibration.method,
            "people": self.held_out.people,
            "photos": self.photos,
            "supported_rate": self.supported_rate,
            "held_out": self.held_out.to_dict(),
            "groups": {name: part.to_dict() for name, part in self.groups.items()},
            "fitted_model": self.fitted_model,
            "notices": list(self.notices),
            "unreadable": list(self.unreadable),
        }

    def lines(self) -> Iterator[str]:
        yield f"{self.calibration.method}: fitted on {self.photos:,} photos of {self.held_out.people:,} people."
        yield f"They support rates down to {one_in(self.supported_rate)}. Lower ones come from a fitted tail."
        if self.supported_rate > DEFAULT_FMR:
            yield (f"That is too little for the default, {one_in(DEFAULT_FMR)}: {ENOUGH_PEOPLE} people are enough.")
        if not self.groups:
            yield "They hold for this mix of people. To make them hold within each group, give the groups."
        yield from ("", "Strangers accepted, with each half of the people held out in turn", "")
        yield from self.held_out.lines("Everyone")
        for name, part in self.groups.items():
            yield ""
            yield from part.lines(name)

    def __str__(self) -> str:
        return "\n".join(self.lines())


def _row(label: str, *cells: str) -> str:
    return f"  {label:<22}{''.join(f'{cell:<15}' for cell in cells)}".rstrip()
