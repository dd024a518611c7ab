"""OpenCV is the oracle."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facegraph.images import operations

sizes = st.tuples(st.integers(1, 40), st.integers(1, 40))


@st.composite
def pictures(draw, channels=((), (3,), (2,))):
    shape = (*draw(sizes), *draw(st.sampled_from(channels)))
    values = np.random.default_rng(0).integers(0, 256, shape).astype(draw(st.sampled_from(["u1", "f4"])))
    return values[::-1] if draw(st.booleans()) else values


def assert_close(ours, theirs, levels=1):
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert abs(ours.astype(float) - theirs).max() <= (levels if ours.dtype == np.uint8 else 0.05)


@given(pictures(((), (3,))), sizes, st.floats(-180, 180), st.floats(0.3, 3))
def test_warp(picture, size, angle, zoom):
    by_index = cv2.getRotationMatrix2D((7, 5), angle, zoom)
    by_corner = by_index.copy()
    by_corner[:, 2] += 0.5 - by_index[:, :2].sum(1) / 2
    expected = cv2.warpAffine(picture, by_index, size, borderMode=cv2.BORDER_REPLICATE)
    assert_close(operations.warp_affine(picture, by_corner, size), expected)


@pytest.mark.parametrize("wild", [np.nan, 1e30, -np.inf])
def test_a_wild_matrix_reads_nothing_outside_the_picture(wild):
    warped = operations.warp_affine(np.full((5, 4, 3), 7, np.uint8), np.array([[1, 0, wild], [0, 1, wild]]), (9, 9))
    assert (warped == 7).all()


@given(pictures(), sizes)
def test_resize(picture, size):
    assert_close(operations.resize(picture, size), cv2.resize(picture, size))


@given(pictures())
def test_halving_takes_the_mean_of_four(picture):
    doubled = np.random.default_rng(1).permuted(picture.repeat(2, 0).repeat(2, 1))
    expected = cv2.resize(doubled, picture.shape[1::-1], interpolation=cv2.INTER_AREA)
    assert_close(operations.halve(doubled), expected)


def test_shrinking_leaves_no_moire():
    stripes = np.tile(np.uint8([0, 255]), (200, 100))
    assert abs(operations.shrink(stripes, (23, 23)).astype(int) - 128).max() <= 1


@given(pictures(), sizes)
def test_cell_means(picture, size):
    size = min(size[0], picture.shape[1]), min(size[1], picture.shape[0])
    expected = cv2.resize(picture.astype("f4"), size, interpolation=cv2.INTER_AREA)
    assert_close(operations.cell_means(picture, size), expected)


@given(pictures(), st.sampled_from([1.0, 2.0, 3.0]))
def test_blur(picture, sigma):
    assert_close(operations.blur(picture, sigma), cv2.GaussianBlur(picture, (0, 0), sigma), 2)


@given(pictures())
def test_filtered(picture):
    expected = cv2.sepFilter2D(picture, cv2.CV_32F, np.array([-1.0, 0, 1]), np.array([1.0, 4, 6, 2, 1]))
    assert_close(operations.filtered(picture, (-1, 0, 1), (1, 4, 6, 2, 1)), expected)


@given(pictures(((3,),)))
def test_grey(picture):
    assert_close(operations.to_grey(picture), cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))


def test_polygon():
    corners = np.array([(-5, 3), (30, 3), (30, 38)])
    expected = cv2.fillConvexPoly(np.zeros((30, 40), np.uint8), corners, 1) > 0
    assert (operations.polygon_mask(corners, (40, 30)) == expected).all()
