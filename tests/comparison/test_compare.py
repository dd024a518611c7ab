import itertools
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from sample_photos import orl

import facegraph
from facegraph.faces.degradation import DEGRADATIONS, degraded_face
from facegraph.methods import get_method
from facegraph.models.session import Session


def test_verdicts_on_orl(orl_face):
    true_pairs = [facegraph.compare(orl_face(person, 1), orl_face(person, 2)).verdict for person in range(1, 41)]
    strangers = [
        facegraph.compare(orl_face(a, 1), orl_face(b, 2)).verdict for a, b in itertools.combinations(range(1, 41), 2)
    ]
    assert true_pairs.count("same") >= 37
    assert "different" not in true_pairs
    assert strangers.count("same") <= 3
    assert strangers.count("different") > 0.7 * len(strangers)


@pytest.mark.parametrize("condition", DEGRADATIONS)
def test_flaws_do_not_lead_to_wrong_verdicts(orl_face, condition):
    rng = np.random.default_rng(0)
    faces = {
        person: face
        for person in range(1, 31)
        if (face := degraded_face(orl_face(person, 1), DEGRADATIONS[condition], rng))
    }
    assert len(faces) > (3 if condition == "two tones" else 25)  # in pure black and white, most show no face at all
    matches = sum(facegraph.compare(a, b).verdict == "same" for a, b in itertools.combinations(faces.values(), 2))
    assert matches <= (4 if condition == "sunglasses" else 3)  # of 435 pairs from one studio
    assert (
        sum(facegraph.compare(face, orl_face(person, 2)).verdict == "different" for person, face in faces.items()) <= 1
    )


def test_a_face_keeps_its_template(monkeypatch):
    a, b = facegraph.detect(orl(1, 1))[0], facegraph.detect(orl(1, 3))[0]
    score = facegraph.compare(a, b).score
    monkeypatch.setattr(Session, "run", None)
    assert facegraph.compare(b, a).score == score


def test_only_same_is_true(orl_face):
    assert facegraph.compare(orl_face(1, 1), orl_face(1, 3))
    assert not facegraph.compare(orl_face(1, 1), orl_face(10, 1))
    assert not facegraph.compare(orl_face(1, 1), orl_face(1, 3), fmr=1e-200)


@pytest.mark.parametrize(
    "options", [{"fmr": 0}, {"fmr": 1}, {"fmr": float("nan")}, {"fmr": "1%"}, {"method": "x"}, {"face_a": 0}]
)
def test_bad_settings(orl_face, options):
    with pytest.raises(facegraph.InvalidInputError):
        facegraph.compare(orl_face(1, 1), orl_face(1, 2), **options)


def test_another_methods_calibration_is_refused(orl_face):
    with pytest.raises(facegraph.ModelError, match="another method"):
        facegraph.compare(orl_face(1, 1), orl_face(1, 2), calibration=get_method("cliques").calibration)


def score_of(person):
    return facegraph.compare(orl(person, 1).repeat(5, 0).repeat(5, 1), orl(person, 2)).score


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_processes_agree_with_the_parent():
    expected = [score_of(person) for person in range(1, 7)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(score_of, range(1, 7))) == expected
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        assert list(pool.map(score_of, range(1, 7), timeout=120)) == expected


def test_onnxruntime_loads_with_its_telemetry_off():
    program = """
import os, sys
seen = []
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
import facegraph
facegraph.compare
assert seen == ["1"], seen
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
