from types import SimpleNamespace

import numpy as np
import pytest

from facegraph.calibration.model import RARE_FOR_TRUE_PAIRS
from facegraph.faces.quality import Quality
from facegraph.fitting.own_photos.rates import fit_rates
from facegraph.fitting.samples import CLEAN, FaceSet

# Made-up people are points, and their photos lie around them: the true rates can be simulated.
METHOD = SimpleNamespace(name="points", key="points", score=lambda a, b: -float(np.abs(a - b).sum()))
SIZE = 24


def photographed(spreads, rng, photos=3):
    person = np.repeat(np.arange(len(spreads)), photos)
    centres = rng.normal(0, 1, (len(spreads), SIZE)) * np.array(spreads)[:, None]
    values = centres[person] + rng.normal(0, 0.2, (len(person), SIZE))
    return {CLEAN: FaceSet(list(values), np.zeros((len(person), len(Quality._fields))), person, np.arange(len(person)))}


def simulated(spread, rng):
    return -abs(rng.normal(0, np.sqrt(2 * (spread**2 + 0.2**2)), (200_000, SIZE))).sum(1)


@pytest.mark.parametrize("seed", range(3))
def test_a_hundred_people_give_the_default_rate(seed):
    rng = np.random.default_rng(seed)
    rates = fit_rates(METHOD, photographed([1] * 100, rng), [], None)
    assert 2e-4 < (simulated(1, rng) >= rates.stranger_threshold(1e-3)).mean() < 2e-3
    assert (rates.true_pair_share(simulated(0, rng)) <= RARE_FOR_TRUE_PAIRS).mean() < 0.01


def test_a_crowded_group_is_protected_only_when_named():
    rng = np.random.default_rng(0)
    views, crowded = photographed([0.5] * 25 + [1] * 75, rng), simulated(0.5, rng)
    pooled, grouped = (fit_rates(METHOD, views, groups, None) for groups in ([], [np.arange(25), np.arange(25, 100)]))
    assert (crowded >= grouped.threshold(1e-2)).mean() < 2e-2 < (crowded >= pooled.threshold(1e-2)).mean()
