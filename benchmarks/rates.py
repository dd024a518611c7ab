"""Stated against observed false match rates, on people that nothing was fitted to.

DATA holds fairface/, lfw/ and orl/. Exits with 1 if a stated rate is over 2x too low where ten errors are expected.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.support.datasets import fairface_groups, lfw_halves
from facegraph._support.arrays import Floats
from facegraph._support.plots import new_figure, save_figure
from facegraph.calibration.checks import STATED_RATES, check_rate_on, draw_rates, stated_rates
from facegraph.calibration.model import one_in
from facegraph.cli.output import progress
from facegraph.fitting.samples import CLEAN, describe_people, score_pairs, stranger_pairs
from facegraph.images.folders import people_in
from facegraph.methods import DEFAULT_METHOD, get_method
from facegraph.methods.protocol import quality_of

MOST_PAIRS = 400_000
LFW_PHOTOS_A_PERSON = 2


def main(data: Path, plot: Path | None = None, method_name: str = DEFAULT_METHOD) -> None:
    method = get_method(method_name)

    def stated_for(people: list[list[Path]]) -> Floats:
        faces = describe_people(
            people, method.describe, 0, progress=progress, quality_of=partial(quality_of, method=method)
        )[CLEAN]
        return stated_rates(method.calibration, score_pairs(method, stranger_pairs(faces, faces, MOST_PAIRS)))

    groups = fairface_groups(data / "fairface", "val").values()
    curves = {
        "FairFace validation, within groups": np.concatenate([stated_for([[p] for p in group]) for group in groups]),
        "LFW, reporting half": stated_for([own[:LFW_PHOTOS_A_PERSON] for own in lfw_halves(data / "lfw")[1].values()]),
        "ORL": stated_for(list(people_in(data / "orl").values())),
    }
    all_hold = True
    for name, stated in curves.items():
        print(f"{name}: {len(stated):,} pairs of strangers")
        for check in (check_rate_on(stated, rate) for rate in STATED_RATES):
            remark = "under ten errors expected" if not check.conclusive else "holds" if check.holds else "TOO LOW"
            ratio = check.observed / check.stated
            print(f"  {one_in(check.stated):<12}{check.errors:>6} errors, {ratio:.2f} times the stated rate: {remark}")
            all_hold &= check.holds or not check.conclusive
    if plot is not None:
        figure = new_figure()
        axes = figure.add_subplot(title=f"Strangers accepted by the {method.name} method")
        draw_rates(axes, curves, min(STATED_RATES), ("-", "--", "-."))
        save_figure(figure, plot)
    sys.exit(0 if all_hold else 1)
