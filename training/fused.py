"""Fit the fused method's bank, in-face weights and calibration to the built-in network.

usage: python training/fused.py DATA

DATA holds lfw/ and fairface/ (labels.csv and train/). The shipped numbers used 40,000 training crops.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from facegraph.cli.output import progress
from facegraph.descriptors.network import BUILT_IN
from facegraph.evaluation.fairface import fairface_groups
from facegraph.evaluation.lfw import lfw_halves
from facegraph.fitting.fused import fit_fused, record_of, with_templates
from facegraph.fitting.samples import CLEAN, calibrate_method, describe_people
from facegraph.methods.fused import CALIBRATION_FILE, NUMBERS_FILE

BANK_A_GROUP = 1100
STRANGERS_A_GROUP = 1200
PAIRS_A_GROUP = 200_000
PHOTOS_A_PERSON = 6


def main(data: Path) -> None:
    describe = partial(describe_people, describe=partial(record_of, BUILT_IN), progress=progress)
    rng = np.random.default_rng(0)
    fitting_half = [photos[:PHOTOS_A_PERSON] for photos in lfw_halves(data / "lfw")[0].values() if len(photos) > 1]
    people = describe([fitting_half[index] for index in rng.permutation(len(fitting_half))])
    bank, groups = [], []
    for photos in fairface_groups(data / "fairface", "train").values():
        crops, in_bank = [[photo] for photo in photos], min(BANK_A_GROUP, len(photos) // 2)
        bank += describe(crops[:in_bank], degraded_share=0)[CLEAN].values
        groups.append(describe(crops[in_bank:][:STRANGERS_A_GROUP], degraded_share=0.2))

    method = fit_fused(BUILT_IN, bank, people, groups)
    calibration = calibrate_method(
        method,
        with_templates(method, people),
        [with_templates(method, group) for group in groups],
        PAIRS_A_GROUP,
        "LFW's fitting half and FairFace's training crops, clean and with drawn flaws",
    )
    method.numbers.save(BUILT_IN.folder)
    calibration.save(BUILT_IN.folder / CALIBRATION_FILE)
    for name in (NUMBERS_FILE, CALIBRATION_FILE):
        (BUILT_IN.folder / name).chmod(0o644)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
