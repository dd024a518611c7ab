import numpy as np
import pytest
from sample_photos import portrait

import facegraph
from facegraph._support.products import unit_length
from facegraph.faces import lighting
from facegraph.methods.fused import Constants, position_from
from facegraph.methods.protocol import rough_score


@pytest.mark.parametrize("strength", [1, 0.6, 0])
def test_a_weak_faces_scores_shrink_towards_the_neutral_one(strength):
    vectors, constants = unit_length(np.random.default_rng(0).normal(size=(20, 8))), Constants(neutral=0.2)
    weak, clear = (position_from(vectors, 0, np.zeros(20), np.full(20, each), constants) for each in (strength, 1))
    np.testing.assert_allclose(rough_score(weak, clear), 0.2 + strength * (vectors @ vectors.T - 0.2), atol=1e-5)


def test_lighting_is_alike_for_one_photo_and_not_under_other_light():
    crop = facegraph.detect(portrait())[0].aligned()
    blue, shaded = (np.uint8(crop * light) for light in ((0.6, 0.8, 1), np.linspace(0.1, 1, 112)[:, None]))
    own, *others = map(lighting.lighting_of, (crop, blue, shaded))
    assert lighting.likeness(own, own) == 1
    assert lighting.likeness(own, np.array(others)).max() < 0.5
