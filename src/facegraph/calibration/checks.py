"""Stated false match rates against observed ones."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from facegraph._support.arrays import Floats
from facegraph.calibration.model import Calibration
from facegraph.calibration.pairs import ScoredPairs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STATED_RATES = (1e-2, 1e-3, 1e-4)
ENOUGH_ERRORS = 10  # with fewer expected, an observed rate is mostly chance
TOLERATED = 2.0  # times the stated rate
_CHUNK = 100_000


class RateCheck(NamedTuple):
    """Of `pairs` strangers, `errors` were accepted at the `stated` rate."""

    stated: float
    pairs: int
    errors: int

    @property
    def observed(self) -> float:
        return self.errors / max(self.pairs, 1)

    @property
    def conclusive(self) -> bool:
        return self.stated * self.pairs >= ENOUGH_ERRORS

    @property
    def holds(self) -> bool:
        return self.observed <= TOLERATED * self.stated


def stated_rates(calibration: Calibration, pairs: ScoredPairs) -> Floats:
    """The rate that the calibration states for each pair."""
    chunks = ([column[at : at + _CHUNK] for column in pairs] for at in range(0, len(pairs.scores), _CHUNK))
    return np.concatenate([np.empty(0), *(calibration.false_match_rate(*chunk) for chunk in chunks)])


def check_rate_on(stated: Floats, rate: float) -> RateCheck:
    """`stated` holds the stated rates of pairs of strangers."""
    return RateCheck(rate, len(stated), int((stated <= rate).sum()))


def draw_rates(axes: Axes, curves: Mapping[str, Floats], lowest: float, styles: Sequence[str] = ()) -> None:
    """One curve for each set of strangers' stated rates, as far as a few errors are expected."""
    span = np.array([lowest, 0.1])
    axes.fill_between(span, TOLERATED * span, 1, color="#E66100", alpha=0.08, linewidth=0)
    axes.text(0.03, 0.97, f"stated over {TOLERATED:g}x too low", transform=axes.transAxes, va="top", color="#A04400")
    axes.plot(span, span, color="grey", linewidth=0.8, linestyle=":")
    for index, (label, stated) in enumerate(curves.items()):
        checks = [check_rate_on(stated, rate) for rate in np.geomspace(lowest, span[1], 41)]
        shown = [(check.stated, check.observed) for check in checks if check.errors and check.stated * check.pairs >= 3]
        axes.plot(*np.reshape(shown, (-1, 2)).T, *styles[index : index + 1], label=label)
    axes.set(xscale="log", yscale="log", xlim=span, ylim=(lowest / 10, 0.3))
    axes.set(xlabel="stated false match rate", ylabel="observed")
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", fontsize="small")
