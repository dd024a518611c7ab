"""Fit LE, the numbers of `method="patches"` and its calibration.

usage: python training/patches.py DATA

DATA holds lfw/ and fairface/. Only LFW's fitting half and FairFace's training crops are read.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from facegraph.descriptors.grid import grey_crop
from facegraph.descriptors.le import LearnedDescriptor
from facegraph.evaluation.fairface import fairface_groups
from facegraph.evaluation.lfw import lfw_halves
from facegraph.fitting.patches import fit_networks, fit_patches
from facegraph.fitting.refitting import IndexedPairs
from facegraph.fitting.samples import (
    CLEAN,
    FaceSet,
    Views,
    calibrate_method,
    describe_people,
    stranger_pairs,
    true_pairs,
)
from facegraph.methods.patches import CALIBRATION_FILE, NUMBERS_FILE, Patches, PatchNetworks

UNLABELLED_A_GROUP = 280
LE_FACES = 500
STRANGERS_A_GROUP = 700
PAIRS_A_GROUP = 40_000
PHOTOS_A_PERSON = 8
HELD_OUT = 0.35


def fitted(networks: PatchNetworks, faces: FaceSet, first_person: int = 0) -> Patches:
    true, false = true_pairs(faces, faces), stranger_pairs(faces, faces, 6000)
    a, b = np.r_[true.a, false.a], np.r_[true.b, false.b]
    a, b = (side[np.minimum(faces.person[a], faces.person[b]) >= first_person] for side in (a, b))
    return fit_patches(networks, faces.values, IndexedPairs(a, b, faces.person[a] == faces.person[b], np.zeros_like(a)))


def templates(method: Patches, views: Views) -> Views:
    return {name: replace(faces, values=list(map(method.template, faces.values))) for name, faces in views.items()}


def before(faces: FaceSet, person: int) -> FaceSet:
    end = np.searchsorted(faces.person, person)
    return FaceSet(faces.values[:end], faces.quality[:end], faces.person[:end], faces.photo[:end])


def main(data: Path) -> None:
    rng = np.random.default_rng(0)
    groups = [[[photo] for photo in photos] for photos in fairface_groups(data / "fairface", "train").values()]
    unlabelled = [photo for group in groups for photo in group[:UNLABELLED_A_GROUP]]
    crops = list(rng.permutation(np.array(describe_people(unlabelled, grey_crop, 0)[CLEAN].values)))
    le = LearnedDescriptor.fit(crops[:LE_FACES])
    np.savez(data.METHODS / "patches_le.npz", **vars(le.encoder), mean=le.mean, axes=le.axes)
    networks = fit_networks(crops)

    repeated = [photos[:PHOTOS_A_PERSON] for photos in lfw_halves(data / "lfw")[0].values() if len(photos) > 1]
    people = describe_people([repeated[index] for index in rng.permutation(len(repeated))], networks.record, HELD_OUT)
    fitted(networks, people[CLEAN]).save(NUMBERS_FILE)
    method = Patches.load(NUMBERS_FILE)  # with its numbers rounded as users get them

    strangers = (
        describe_people(group[UNLABELLED_A_GROUP:][:STRANGERS_A_GROUP], method.describe, 0.1) for group in groups
    )
    fitted_on = "LFW's fitting half and FairFace's training crops, clean and with drawn flaws"
    rates = calibrate_method(method, templates(method, people), list(strangers), PAIRS_A_GROUP, fitted_on)
    # True pairs that a model was fitted on score too high, so theirs come from a model fitted without them.
    held_out = int(HELD_OUT * len(repeated))
    unaware = fitted(networks, people[CLEAN], held_out)
    unseen = templates(unaware, {name: before(faces, held_out) for name, faces in people.items()})
    honest = calibrate_method(unaware, unseen, [], 2000, fitted_on)
    replace(rates, true_scores=honest.true_scores, true_drop=honest.true_drop).save(CALIBRATION_FILE)
    CALIBRATION_FILE.chmod(0o644)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
