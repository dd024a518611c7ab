"""The kernels against the paper's dense formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from facegraph import InvalidInputError
from facegraph._support.products import project
from facegraph.graphs.in_face import in_face
from facegraph.graphs.random_path import knn_graph, path_centrality, random_path_measure

seeds = st.integers(0, 2**32 - 1)
dampings = st.sampled_from([0.01, 0.1, 0.5, 0.9])


def transitions(points, k):
    """Equation 11."""
    squared = cdist(points, points, "sqeuclidean") + np.diag(np.full(len(points), np.inf))
    is_edge = squared.argsort(1).argsort(1) < k
    weights = np.where(is_edge, np.exp(-squared / squared[is_edge].mean()), 0)
    return weights / weights.sum(1, keepdims=True)


def centrality(matrix, nodes, z):
    """Definition 1."""
    return np.linalg.inv(np.eye(len(nodes)) - z * matrix[np.ix_(nodes, nodes)]).sum() / len(nodes)


def measure(matrix, first, second, z):
    """Definition 2."""
    return (
        centrality(matrix, np.union1d(first, second), z) - centrality(matrix, first, z) - centrality(matrix, second, z)
    )


@given(seeds, st.integers(1, 8), dampings)
def test_centrality_and_measure(seed, k, z):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(20, 4))
    graph, matrix = knn_graph(cdist(points, points, "sqeuclidean"), k), transitions(points, k)
    first, second = rng.permutation(20)[:9], rng.permutation(20)[:6]
    assert path_centrality(graph, first, z) == pytest.approx(centrality(matrix, first, z), abs=1e-4)
    assert random_path_measure(graph, first, second, z) == pytest.approx(measure(matrix, first, second, z), abs=1e-4)


@given(seeds, st.integers(1, 4), st.integers(1, 4), st.integers(1, 7), dampings, st.integers(1, 2))
def test_in_face(seed, rows, columns, k, z, reach):
    a, b = np.random.default_rng(seed).normal(size=(2, rows, columns, 6))
    expected = np.empty((rows, columns))
    for row, column in np.ndindex(rows, columns):
        around = np.s_[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1]
        points = np.concatenate([a[around].reshape(-1, 6), b[around].reshape(-1, 6)])
        matrix = transitions(points, min(k, len(points) - 1))
        expected[row, column] = measure(matrix, *np.split(np.arange(len(points)), 2), z)
    assert np.allclose(in_face(a, b, k, z, reach), expected, atol=1e-4)


@given(seeds, st.integers(1, 3))
def test_in_face_is_finite_and_symmetric_under_ties(seed, levels):
    a, b = np.random.default_rng(seed).integers(levels, size=(2, 4, 3, 2)).astype(float)
    assert np.isfinite(in_face(a, b)).all()
    assert np.array_equal(in_face(a, b), in_face(b, a))


@pytest.mark.parametrize("options", [{"k": 0}, {"z": 1}, {"z": 0}, {"b": np.ones((2, 3, 4))}])
def test_bad_settings(options):
    with pytest.raises(InvalidInputError):
        in_face(**{"a": np.ones((3, 3, 4)), "b": np.ones((3, 3, 4)), **options})


@given(seeds, st.sampled_from([np.float32, np.int8]))
def test_small_products_are_numpys(seed, kind):
    rng = np.random.default_rng(seed)
    rows, axes = rng.normal(size=(5, 37)), rng.normal(0, 30, (9, 37)).astype(kind)
    assert np.allclose(project(rows, axes), rows @ axes.T, atol=1e-3)
