from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from facegraph.descriptors.grid import grey_crop
from facegraph.fitting.patches import PatchesRefitter, fit_networks, fit_patches
from facegraph.fitting.refitting import IndexedPairs
from facegraph.methods.patches import Patches, load_patches

PERSON = np.arange(12).repeat(3)
A, B = np.array([(a, b) for a, b in combinations(range(36), 2) if PERSON[a] // 4 == PERSON[b] // 4]).T
PAIRS = IndexedPairs(A, B, PERSON[A] == PERSON[B], PERSON[A] // 4)


@pytest.fixture(scope="module")
def faces(orl_face):
    return [orl_face(person, photo) for person in range(1, 13) for photo in (1, 2, 3)]


@pytest.fixture(scope="module")
def records(faces):
    return [PatchesRefitter().describe(face) for face in faces]


def scores_of(method, records):
    templates = [method.template(record) for record in records]
    return np.array([method.score(templates[a], templates[b]) for a, b in zip(A, B, strict=True)])


def test_the_shipped_numbers_tell_unseen_people_apart_and_match_their_calibration(records):
    method = load_patches()
    assert roc_auc_score(PAIRS.same, scores_of(method, records)) > 0.97
    assert method.calibration.method_key == method.key


def test_no_network_describes_the_face(orl_face, monkeypatch):
    face = orl_face(20, 1)
    monkeypatch.setattr("facegraph.models.session.Session.run", None)
    assert np.isfinite(load_patches().describe(face)).all()


def test_a_held_out_fold_does_not_shape_the_model(records):
    (before,) = PatchesRefitter().fold_scores(records, PAIRS, [0])
    spoiled = [np.roll(record, 1, 1) if person < 4 else record for person, record in zip(PERSON, records, strict=True)]
    (after,) = PatchesRefitter().fold_scores(
        spoiled, IndexedPairs(A, B, PAIRS.same ^ (PAIRS.fold == 0), PAIRS.fold), [0]
    )
    assert np.allclose(before[PAIRS.fold != 0], after[PAIRS.fold != 0], atol=1e-3)
    assert roc_auc_score(PAIRS.same[PAIRS.fold == 0], before[PAIRS.fold == 0]) > 0.85


def test_the_evaluated_fit_is_the_method_that_is_saved(records, tmp_path):
    (evaluated,) = PatchesRefitter().fold_scores(records, PAIRS, [0])
    train = PAIRS.fold != 0
    known = IndexedPairs(A[train], B[train], PAIRS.same[train], PAIRS.fold[train])
    fit_patches(load_patches().networks, records, known).save(tmp_path / "numbers.npz")
    assert np.allclose(scores_of(Patches.load(tmp_path / "numbers.npz"), records)[~train], evaluated[~train], atol=0.03)


def test_new_networks_can_be_learned_without_labels(faces):
    networks = fit_networks([grey_crop(face) for face in faces[3:15]])
    one, again, stranger = (networks.local_part(networks.record(faces[index])) for index in (0, 2, 30))
    assert networks.similarities(one, again)[0].mean() > networks.similarities(one, stranger)[0].mean()
