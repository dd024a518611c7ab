"""The numbers of `method="patches"`: LE, the patch networks, the SVM and the calibration."""

from dataclasses import replace
from functools import partial

import numpy as np

from facegraph import data
from facegraph.calibration.model import Calibration
from facegraph.descriptors.grid import grey_crop
from facegraph.descriptors.le import LearnedDescriptor
from facegraph.fitting.patches import fit_networks, fit_patches
from facegraph.fitting.refitting import IndexedPairs
from facegraph.fitting.samples import CLEAN, FaceSet, Views, stranger_pairs, true_pairs
from facegraph.methods.patches import NUMBERS_FILE, Patches, PatchNetworks
from training.material import Material, calibrate_method

_UNLABELLED, _LE_FACES = 2200, 500
_HELD_OUT = 0.3  # of the people; it takes in all whose photos were degraded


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


def fit_and_calibrate(material: Material, pairs_a_group: int) -> Calibration:
    crops = [grey_crop(face) for face in material.bank[CLEAN].values[:_UNLABELLED]]
    le = LearnedDescriptor.fit(crops[:_LE_FACES])
    np.savez(data.METHODS / "patches_le.npz", **vars(le.encoder), mean=le.mean, axes=le.axes)
    networks = fit_networks(crops)
    records = material.without_bank().described(networks.record)
    fitted(networks, records.people[CLEAN]).save(NUMBERS_FILE)
    method = Patches.load(NUMBERS_FILE)  # with its numbers rounded as users get them
    rates = calibrate_method(method, records.changed(partial(templates, method)), pairs_a_group)

    # True pairs that a model was fitted on score too high, so theirs come from a model fitted without them.
    held_out = int(_HELD_OUT * records.people[CLEAN].person.max())
    unaware = fitted(networks, records.people[CLEAN], held_out)
    unseen = replace(
        records, people={name: before(faces, held_out) for name, faces in records.people.items()}, groups={}
    )
    honest = calibrate_method(unaware, unseen.changed(partial(templates, unaware)), pairs_a_group // 6)
    return replace(rates, **{name: getattr(honest, name) for name in ("true_scores", "true_drop", "odds_weights")})
