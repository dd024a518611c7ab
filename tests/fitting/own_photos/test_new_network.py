"""From `models add` to verdicts, with the built-in descriptor behind SFace's interface."""

from dataclasses import replace

import numpy as np
import pytest
from networks import as_sface
from sample_photos import orl

import facegraph
from facegraph import ModelError, data
from facegraph.fitting.fused import record_of, with_templates
from facegraph.fitting.own_photos.calibrating import calibrate
from facegraph.fitting.own_photos.network import fit_network
from facegraph.fitting.samples import CLEAN, describe_people
from facegraph.images.folders import people_in
from facegraph.methods.fused import Fused
from facegraph.models.adding import add_model
from facegraph.models.network import network_of
from facegraph.models.registry import get_model, use_model


@pytest.fixture(scope="module")
def report(tmp_path_factory, thirty_people):
    folder = tmp_path_factory.mktemp("own")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEGRAPH_HOME", str(folder))
        add_model(as_sface(folder / "wrapped.onnx"))
        yield calibrate(thirty_people, model="wrapped")


@pytest.fixture
def in_use(report):
    use_model("wrapped")
    yield
    use_model("built-in")


def test_calibrating_gives_it_verdicts_of_its_own(report, in_use, orl_face):
    assert (report.fitted_model, list(report.held_out.strangers)) == ("wrapped", ["new"])
    same = [facegraph.compare(orl_face(person, 1), orl_face(person, 2)) for person in range(31, 41)]
    others = [facegraph.compare(orl_face(person, 1), orl_face(person + 1, 2)) for person in range(31, 40)]
    assert sum(map(bool, same)) >= 7
    assert not any(others)
    assert same[0].calibration == report.calibration
    with pytest.raises(ModelError, match="another method or model"):
        facegraph.compare(orl_face(31, 1), orl_face(31, 2), calibration=data.BUILT_IN / "fused.json")


def test_evidence_works_on_its_patch_map(in_use, orl_face):
    same, other = (facegraph.compare(orl_face(31, 1), orl_face(person, 2)).evidence.parts for person in (31, 32))
    assert np.mean(list(same.values())) > np.mean(list(other.values()))


def test_a_gallery_moves_to_it_and_back(report, tmp_path):
    with facegraph.Gallery(tmp_path / "people.db") as gallery:
        for person in (31, 33, 34):
            gallery.enroll(f"s{person}", orl(person, 1))
    scores = []
    for name in ("built-in", "wrapped", "built-in"):
        use_model(name)
        with facegraph.Gallery(tmp_path / "people.db") as gallery:
            best = gallery.identify(orl(33, 2))[0].candidates[0]
            assert (best.name, len(gallery.people())) == ("s33", 3)
            scores.append(best.score)
    assert scores[0] == pytest.approx(scores[2], abs=0.02)
    assert scores[1] != pytest.approx(scores[2], abs=1e-3)


def test_a_pair_is_calibrated_as_if_neither_person_were_in_the_bank(report, thirty_people):
    network = network_of(get_model("wrapped"))
    records = describe_people(people_in(thirty_people).values(), lambda face: record_of(network, face), 0)
    method, left_out, views = fit_network(network, records)
    in_bank = np.repeat(np.arange(30), 2)
    without = Fused(network, replace(method.numbers, bank=method.numbers.bank[~np.isin(in_bank % 10, (0, 4))]))
    plain, ours = with_templates(without, records)[CLEAN].values, views[CLEAN].values
    first, fifth = 0, 4 * 3
    assert left_out.score(ours[first], ours[fifth]) == pytest.approx(without.score(plain[first], plain[fifth]))
    assert left_out.key == method.key
