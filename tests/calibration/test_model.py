"""Fitting and verdicts on scores whose distribution is known."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

import facegraph
from facegraph import Calibration, InvalidInputError, ModelError
from facegraph.calibration.pairs import ScoredPairs
from facegraph.faces.quality import Quality
from facegraph.fitting.rates import fit_calibration

CLEAR, MASKED = Quality(), Quality(mouth_covered=1)


def scored(seed, count, mean, a=CLEAR, b=CLEAR):
    return ScoredPairs(
        np.random.default_rng(seed).normal(mean, 1, count), np.tile(a, (count, 1)), np.tile(b, (count, 1))
    )


@pytest.fixture(scope="module")
def calibration():
    """Strangers at 0, or 0.5 in a crowded group, or 2 when both are masked. True pairs at 7, or 5 with a mask."""
    strangers = [
        scored(0, 200_000, 0),
        scored(1, 50_000, 0.5),
        scored(2, 30_000, 2, MASKED, MASKED),
        scored(3, 30_000, 0, MASKED),
    ]
    return fit_calibration("toy", "toy-1", strangers, [scored(4, 5000, 7), scored(5, 5000, 5, MASKED)])


@pytest.mark.parametrize("rate", [0.3, 1e-2, 1e-3, 1e-4, 1e-6])
def test_rates_hold_in_the_worst_group_and_condition(calibration, rate):
    assert 0.1 < norm.sf(calibration.threshold(rate), 0.5) / rate < 1.6
    assert norm.sf(calibration.threshold(rate, MASKED, MASKED), 2) / rate < 1.6
    assert calibration.false_match_rate(calibration.threshold(rate, MASKED), MASKED) == pytest.approx(rate)


def test_repeats_among_unlabelled_strangers_do_not_set_the_tail():
    strangers = scored(0, 300_000, 0)
    strangers.scores[:30] = 8
    calibration = fit_calibration("toy", "toy-1", [], [scored(1, 500, 7)], unlabelled=[strangers])
    assert calibration.threshold(1e-4) == pytest.approx(norm.isf(1e-4), abs=0.2)


def test_one_group_with_many_repeats_does_not_steepen_the_tail():
    groups = [scored(seed, 50_000, 0) for seed in range(6)]
    groups[0].scores[:100] = 3.5
    calibration = fit_calibration("toy", "toy-1", [], [scored(9, 500, 7)], unlabelled=groups)
    rise = calibration.threshold(1e-4) - calibration.threshold(1e-3)
    assert rise == pytest.approx(norm.isf(1e-4) - norm.isf(1e-3), abs=0.1)


def test_one_wrong_photo_in_a_small_condition_does_not_move_the_bar_for_different():
    small = scored(2, 300, 7)
    small.scores[:4] = 0
    calibration = fit_calibration("toy", "toy-1", [scored(0, 50_000, 0)], [scored(1, 5000, 7), small])
    assert calibration.is_different(1.5)


def test_verdicts(calibration):
    assert [calibration.judge(score, CLEAR, CLEAR).verdict for score in (-50, 1, 3, 4)] == [
        "different",
        "different",
        "inconclusive",
        "same",
    ]
    masked = calibration.judge(4, MASKED, MASKED)
    assert masked.verdict == "inconclusive"
    assert "covered" in masked.reason


def test_flaws_only_move_a_verdict_to_inconclusive(calibration):
    rng = np.random.default_rng(0)
    for score in rng.uniform(-2, 8, 200):
        a, b = Quality(*rng.random(len(CLEAR))), Quality(*rng.random(len(CLEAR)))
        verdict = calibration.judge(score, a, b).verdict
        assert verdict in ("inconclusive", calibration.judge(score, CLEAR, CLEAR).verdict)
        assert verdict == calibration.judge(score, b, a).verdict


def test_a_rate_beyond_the_data_is_a_bound(calibration):
    judgement = calibration.judge(40, CLEAR, CLEAR)
    assert judgement.rate_is_bound
    assert judgement.false_match_rate == pytest.approx(1e-4)


def test_saving_and_loading(calibration, tmp_path):
    calibration.save(path := tmp_path / "mine.json")
    assert Calibration.load(path) == calibration
    fields = json.loads(path.read_text())
    for damaged in [
        "",
        "[]",
        *(json.dumps(fields | change) for change in ({"format": 9}, {"true_drop": [1]}, {"tail_decade": "x"})),
    ]:
        path.write_text(damaged)
        with pytest.raises(ModelError, match=r"mine\.json"):
            Calibration.load(path)


def test_too_few_pairs_are_refused():
    with pytest.raises(InvalidInputError, match="at least"):
        fit_calibration("toy", "toy-1", [scored(0, 100, 0)], [scored(1, 100, 7)])


def test_an_unrecognisable_face_gets_no_verdict_and_is_no_evidence(calibration):
    lost = Quality(indistinct=1)
    for score in (-50, 50):
        assert calibration.judge(score, CLEAR, lost)[:2] == ("inconclusive", 1)
        assert calibration.false_match_rate(score, [CLEAR, lost], CLEAR)[1] == 1
        assert calibration.likelihood_ratio(score, lost, CLEAR) == 1
        assert not calibration.is_different(score, lost, CLEAR)


def test_a_child_and_an_adult_are_never_called_different(calibration):
    child = Quality(young=0.7)
    assert calibration.judge(-5, child, child).verdict == "different"
    judgement = calibration.judge(-5, child, CLEAR)
    assert judgement.verdict == "inconclusive"
    assert "child" in judgement.reason
    assert calibration.likelihood_ratio(-5, child, CLEAR) == 1
    assert calibration.judge(9, child, CLEAR).verdict == "same"


def test_relatives_raise_the_default_threshold_and_not_that_of_a_large_search():
    plain, guarded = (
        fit_calibration("toy", "toy-1", [scored(0, 200_000, 0)], [scored(1, 2000, 7)], relatives=relatives)
        for relatives in (None, scored(2, 20_000, 1.5))
    )
    assert 0.005 < norm.sf(guarded.threshold(1e-3), 1.5) < 0.01 < norm.sf(plain.threshold(1e-3), 1.5)
    assert guarded.threshold(1e-8) == plain.threshold(1e-8)
    for rate in (0.3, 1e-2, 1e-3, 1e-5, 1e-8, 1e-14):
        assert guarded.false_match_rate(guarded.threshold(rate)) == pytest.approx(rate)
    between = guarded.judge(3.5, CLEAR, CLEAR)
    assert (between.verdict, between.rate_is_bound) == ("inconclusive", True)
    assert "relatives" in between.reason


def test_the_likelihood_ratio_is_the_ratio_of_the_densities_within_its_bounds():
    rates = fit_calibration("toy", "toy-1", [scored(0, 200_000, 0)], [scored(1, 3000, 3)])
    scores = np.linspace(0, 3, 7)
    assert rates.likelihood_ratio(scores) == pytest.approx(norm.pdf(scores, 3) / norm.pdf(scores), rel=0.25)
    assert rates.likelihood_ratio([-99, 99]) == pytest.approx([1e-3, 1e4])


def test_format_1_opens_with_its_flaws_in_place_and_is_refused_with_the_command_that_renews_it(orl_face):
    path = Path(__file__).with_name("format-1.json")
    stored, old = json.loads(path.read_text()), Calibration.load(path)
    # Format 1 listed each of five flaws, then their products. Both faces masked: the first of each.
    rise = old.threshold(1e-3, MASKED, MASKED) - old.threshold(1e-3)
    assert rise == pytest.approx(stored["stranger_rise"][0] + stored["stranger_rise"][5])
    assert old.stranger_scores == tuple(stored["stranger_scores"])
    with pytest.raises(ModelError, match=r"facegraph calibrate FOLDER --method fused --output .*format-1.json"):
        facegraph.compare(orl_face(1, 1), orl_face(1, 2), calibration=path)


def test_saving_replaces_a_calibration_and_nothing_else(calibration, tmp_path):
    (tmp_path / "mine.json").write_bytes(Path(__file__).with_name("format-1.json").read_bytes())
    replace(calibration, fitted_on="more").save(tmp_path / "mine.json")
    assert Calibration.load(tmp_path / "mine.json").fitted_on == "more"
    (tmp_path / "notes.json").write_text("{}")
    with pytest.raises(InvalidInputError):
        calibration.save(tmp_path / "notes.json")


def test_an_indistinct_face_can_match_but_rules_nobody_out(calibration):
    ruined = Quality(indistinct=0.6)
    assert calibration.judge(50, CLEAR, ruined).verdict == "same"
    judgement = calibration.judge(-50, CLEAR, ruined)
    assert (judgement.verdict, calibration.likelihood_ratio(-50, CLEAR, ruined)) == ("inconclusive", 1)
    assert "second face seems indistinct" in judgement.reason


def test_two_indistinct_faces_say_nothing_however_high_they_score(calibration):
    ruined = Quality(indistinct=0.6)
    assert calibration.judge(50, ruined, ruined).verdict == "inconclusive"
    assert calibration.false_match_rate(50, ruined, ruined) == calibration.likelihood_ratio(50, ruined, ruined) == 1
