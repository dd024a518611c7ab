"""The search codes and their scan, against plain NumPy."""

import numpy as np
import pytest

from facegraph.gallery.storage.blocks import FACES_A_BLOCK, TAG, Block
from facegraph.gallery.storage.records import FLAWS, Points, codes_of
from facegraph.gallery.vectors.codes import Codes
from facegraph.methods.protocol import rough_score

FACES = 8 * FACES_A_BLOCK


def packed(values):
    """Faces in fours, each four one person. Those with an odd id are named."""
    random = np.random.default_rng(values)
    vectors = random.normal(size=(FACES // 4, values)).repeat(4, 0) + 0.7 * random.normal(size=(FACES, values))
    positions = np.c_[vectors / np.linalg.norm(vectors, axis=1, keepdims=True), random.uniform(0, 0.05, FACES)]
    rows = codes_of(Points(positions, np.zeros((FACES, FLAWS)), np.zeros((FACES, 3))))
    tags = np.zeros(FACES, TAG)
    tags["person"] = np.arange(FACES) % 2
    blocks = (Block(n, *(np.split(each, 8)[n].tobytes() for each in (tags, rows))) for n in range(8))
    return positions.astype(np.float32), Codes(rows.itemsize, 3).updated(blocks, 8)


@pytest.mark.parametrize("values", [100, 512, 600])
def test_a_small_search_is_exact(values):
    positions, codes = packed(values)
    exact = rough_score(positions[:20], positions[1::2])
    faces, scores = codes.named.nearest(positions[:20], 5)
    assert np.allclose(scores, -np.sort(-exact)[:, :5], atol=0.004)
    assert np.allclose(scores, np.take_along_axis(exact, faces // 2, 1), atol=0.004)


@pytest.mark.parametrize("values", [100, 512, 600])
def test_signs_find_each_faces_earlier_photos(values):
    positions, codes = packed(values)
    faces, scores = codes.every.nearest_by_signs(positions, 3, 32, np.arange(FACES))
    assert (faces < np.arange(FACES)[:, None]).all()
    assert (np.sort(faces[3::4]) == np.arange(FACES).reshape(-1, 4)[:, :3]).mean() > 0.99
    assert (faces[1].tolist(), np.isinf(scores[1]).tolist()) == ([0, -1, -1], [False, True, True])
    assert (codes.named.nearest_by_signs(positions[:9], 8, 8, np.full(9, FACES)).faces % 2 == 1).all()
