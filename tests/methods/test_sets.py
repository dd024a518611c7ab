from dataclasses import replace

import numpy as np
import pytest
from sample_photos import orl

import facegraph
from facegraph.faces.quality import Quality
from facegraph.methods import METHOD_NAMES, get_method, search_method
from facegraph.methods.protocol import quality_of, rough_score, template_of
from facegraph.methods.sets import are_copies, pool, score_sets


def side(method, faces):
    return [template_of(face, method) for face in faces], [quality_of(face, method) for face in faces]


def scored(method, one, other):
    return score_sets(method, method.calibration, *side(method, one), *side(method, other))


@pytest.mark.parametrize("name", METHOD_NAMES)
def test_one_face_a_side_is_the_plain_score_and_a_repeat_adds_nothing(name, orl_face):
    method, a, b, questioned = get_method(name), orl_face(1, 1), orl_face(1, 2), orl_face(1, 3)
    plain = method.score(template_of(a, method), template_of(questioned, method))
    assert scored(method, [a], [questioned]).score == plain
    assert scored(method, [a, a], [questioned]).score == pytest.approx(plain, abs=1e-4)
    once, thrice = (scored(method, known, [questioned]).score for known in ([a, b], [a, a, a, b]))
    assert thrice == pytest.approx(once, abs=1e-4) == scored(method, [questioned], [a, b]).score


def test_a_resized_copy_is_a_copy_and_another_person_is_not(orl_face):
    method = search_method()
    faces = [orl_face(1, 1), facegraph.detect(orl(1, 1).repeat(2, 0).repeat(2, 1))[0], orl_face(2, 1)]
    positions = np.array([method.position(template) for template in side(method, faces)[0]])
    assert are_copies(positions[:1], positions).tolist() == [[True, True, False]]


def test_pooling_raises_the_persons_score_and_not_strangers():
    rng, rates = np.random.default_rng(0), replace(search_method().calibration, pooling_rise=0.0)

    def photos(person, count):
        vectors = person + rng.normal(size=(count, 256))
        return np.c_[vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.zeros(count)].astype(np.float32)

    person = rng.normal(size=256)
    known, own, strangers = photos(person, 5), photos(person, 2000), photos(0, 2000)
    pooled = pool(known, [Quality()] * 5, rates).position
    # Each photo is half the person and half noise: cosines of 1/2 alone, and sqrt(1/2 * 5/6) against five.
    assert rough_score(pooled, own).mean() == pytest.approx(np.sqrt(5 / 12), abs=0.04)
    assert rough_score(pooled, strangers).std() == pytest.approx(rough_score(known[0], strangers).std(), rel=0.1)


def test_an_unrecognisable_face_counts_for_nothing_and_a_set_of_them_stays_unrecognisable():
    positions, rates = np.eye(3, 9, dtype=np.float32), search_method().calibration
    lost = Quality(indistinct=1.0)
    assert pool(positions, [Quality(), Quality(indistinct=0.5), lost], rates).weights == pytest.approx(
        [2 / 3, 1 / 3, 0]
    )
    assert not pool(positions, [lost] * 3, rates).quality.recognisable
