"""Measure how strangers and true pairs score under `method="cliques"`. The score itself has nothing to train.

usage: python training/cliques.py DATA

DATA holds lfw/, fairface/ and yale/. Of the first two, only the fitting half and the training crops are read.
"""

import sys
from pathlib import Path

from facegraph.evaluation.fairface import fairface_groups
from facegraph.evaluation.lfw import lfw_halves
from facegraph.evaluation.yale import yale_split
from facegraph.fitting.samples import calibrate_method, describe_people
from facegraph.methods.cliques import CALIBRATION_FILE, load_cliques

PHOTOS_A_PERSON = 4
PHOTOS_A_GROUP = 700
PAIRS_A_GROUP = 20_000


def main(data: Path) -> None:
    method = load_cliques()
    people = [photos[:PHOTOS_A_PERSON] for photos in lfw_halves(data / "lfw")[0].values() if len(photos) > 1]
    groups = [
        describe_people([[photo] for photo in photos[:PHOTOS_A_GROUP]], method.describe, 0.1)
        for photos in fairface_groups(data / "fairface", "train").values()
    ]
    # Frontal photos from one studio share more points than any demographic group's snapshots.
    references, probes = yale_split(data / "yale")
    groups.append(describe_people([[*references[name], *probes[name]] for name in references], method.describe, 0.5))
    fitted_on = "LFW's fitting half, FairFace's training crops and Yale A"
    calibration = calibrate_method(
        method, describe_people(people, method.describe, 0.5), groups, PAIRS_A_GROUP, fitted_on
    )
    calibration.save(CALIBRATION_FILE)
    CALIBRATION_FILE.chmod(0o644)
    print(f"1 in 1,000 strangers reach {calibration.threshold(1e-3):.0f} pairs of points")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
