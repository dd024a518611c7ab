import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from facegraph.graphs.linkage import agglomerate, group_means, pair_products, sampled_members


def mean_cosine_distance(vectors):
    def cost_of(groups, pairs):
        means, places = group_means(vectors.astype(np.float32), groups, pairs)
        return 1 - pair_products(means, places, vectors.shape[1])

    return cost_of


def at_angles(*angles):
    return np.c_[np.cos(angles), np.sin(angles)]


@pytest.mark.parametrize("seed", range(5))
def test_average_linkage_agrees_with_scipy(seed):
    vectors = np.random.default_rng(seed).normal(size=(80, 5))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    groups = agglomerate(np.arange(80), np.argwhere(np.ones((80, 80))), mean_cosine_distance(vectors), 0.45)
    expected = fcluster(linkage(vectors, "average", "cosine"), 0.45, "distance")
    assert 3 < len(set(expected)) < 60
    assert ((groups[:, None] == groups) == (expected[:, None] == expected)).all()


def test_a_refused_merge_leaves_room_for_the_next_best():
    cost_of, edges = mean_cosine_distance(at_angles(0, 0.1, 0.25)), np.array([[0, 1], [1, 2]])
    assert agglomerate(np.arange(3), edges, cost_of, 0.1, lambda pairs: ~(pairs == 0).any(1)).tolist() == [0, 1, 1]


def test_groups_to_start_from_stay_whole():
    cost_of = mean_cosine_distance(at_angles(0, 3, 0.1, 0.2))
    assert agglomerate(np.array([0, 0, 2, 3]), np.array([[0, 2], [2, 3]]), cost_of, 0.1).tolist() == [0, 0, 2, 2]


def test_many_identical_faces_make_one_group():
    edges = np.c_[np.arange(1, 600), np.arange(599) // 2]
    assert len(set(agglomerate(np.arange(600), edges, mean_cosine_distance(at_angles(*[0] * 600)), 0.5))) == 1


def test_samples_are_members_of_their_groups():
    samples = sampled_members(np.array([0, 1, 0, 0, 1, 5]), np.array([[0, 5], [1, 0]]), np.array([0, 0.9]))
    assert samples.tolist() == [[[0, 3], [5, 5]], [[1, 4], [0, 3]]]
