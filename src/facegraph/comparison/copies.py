"""Whether two faces are one picture, though resized, recompressed, brightened or mirrored.

It goes by the pixels. A network cannot tell, since it is trained to give two shots of one person the same answer.
"""

from collections.abc import Sequence

import numpy as np

from facegraph._support.arrays import Array, Bools, Floats, Ints
from facegraph.faces.alignment import square_layout
from facegraph.faces.face import Face
from facegraph.images.operations import blur, cell_means, to_grey, warp_affine

_SIDE = 40
_LAYOUT = square_layout(2 * _SIDE, -0.08)  # the inner face, which even a tight crop of the photo keeps
_COARSE = 10
_ROUGHLY_ALIKE = 0.85  # the correlation of coarse outlines from which the detail is looked at
_EXPLAINED = 0.975  # the share of one face's detail that a copy accounts for
_LEAST_AT_STEP = (0.7, 0.85, 0.9, 0.9)  # below these, further steps are not worth their time
_PAIRS_AT_ONCE = 2**14
_INNER = np.s_[..., 4:-4, 4:-4]


def thumbnail(face: Face) -> Array:
    """All that the test needs of a face: a small grey crop, as bytes."""
    return face.cached("thumbnail", lambda _: _thumbnail(face))


def _outlines(thumbnails: Array) -> Floats:
    """For N thumbnails, N x 2 x values: each one coarse and at unit length, then its mirror image."""
    step = _SIDE // _COARSE
    coarse = thumbnails.reshape(-1, _COARSE, step, _COARSE, step).sum((2, 4), dtype=np.float32)
    coarse -= coarse.mean((1, 2), keepdims=True)
    coarse /= np.linalg.norm(coarse, axis=(1, 2), keepdims=True) + 1e-6
    return np.stack([coarse, coarse[..., ::-1]], 1).reshape(len(coarse), 2, _COARSE**2)


def are_one_picture(thumbnails: Sequence[Array | None], first: Ints, second: Ints) -> Bools:
    """For each pair of `thumbnails[first[i]]` and `thumbnails[second[i]]`. One that is None matches nothing."""
    blank = np.zeros((_SIDE, _SIDE), np.uint8)
    pixels = np.array([blank if each is None else each for each in thumbnails], np.uint8)
    coarse, found = _outlines(pixels), np.zeros(len(first), bool)
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        a, b = first[start : start + _PAIRS_AT_ONCE], second[start : start + _PAIRS_AT_ONCE]
        alike = np.einsum("nv,nmv->nm", coarse[a, 0], coarse[b]) >= _ROUGHLY_ALIKE
        for pair, mirrored in zip(*alike.nonzero(), strict=True):
            one, other = pixels[a[pair]], pixels[b[pair]][:, :: -1 if mirrored else 1]
            found[start + pair] = found[start + pair] or _explained(one, other) >= _EXPLAINED
    return found


def _thumbnail(face: Face) -> Array:
    return cell_means(to_grey(face.aligned(_LAYOUT)), (_SIDE, _SIDE)).round().astype(np.uint8)


def _explained(one: Array, other: Array) -> float:
    """The share of `other`'s detail that `one` gives, once moved onto it by the steps of Lucas and Kanade."""
    a, b = _detail(one), _detail(other)
    y, x = np.indices(a.shape, np.float32) + 0.5
    moved, move, share = a, np.eye(2, 3), 0.0
    for least in _LEAST_AT_STEP:
        down, across = np.gradient((moved + b) / 2)
        shifts = [slope * place for slope in (across, down) for place in (x, y, 1)]
        terms = np.array([*shifts, moved, blur(moved, 1), np.ones_like(a)])[_INNER].reshape(9, -1).T
        factors = np.linalg.lstsq(terms, b[_INNER].ravel())[0]
        share = float((terms @ factors).var() / (b[_INNER].var() + 1e-6))
        if not least <= share < _EXPLAINED:
            break
        move -= factors[:6].reshape(2, 3)
        moved = warp_affine(a, move, (_SIDE, _SIDE))
    return share


def _detail(grey: Array) -> Floats:
    detail: Floats = blur(grey.astype(np.float32), 0.8) - blur(grey.astype(np.float32), 3)
    detail /= detail[_INNER].std() + 1e-3
    return detail
