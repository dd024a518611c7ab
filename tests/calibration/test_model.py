"""Fitting and verdicts on scores whose distribution is known."""

import json

import numpy as np
import pytest
from scipy.stats import norm

from facegraph import Calibration, InvalidInputError, ModelError
from facegraph.faces.quality import Quality
from facegraph.fitting.rates import ScoredPairs, fit_calibration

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
        a, b = Quality(*rng.random(5)), Quality(*rng.random(5))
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
