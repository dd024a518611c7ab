"""A fast, deterministic search for a large matching clique between two aligned images. It is not the paper's.

One displacement for each block of pixels proposes every partner at once. Pairs then join in a fixed order, and
those that break one of the paper's conditions are dropped.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from facegraph._support.arrays import Array, Ints
from facegraph._support.jit import kernel
from facegraph.errors import InvalidInputError
from facegraph.graphs.cliques import (
    PAPER_TOLERANCES,
    Clique,
    Tolerances,
    angles_agree,
    checked_directions,
    directions_agree,
    fits_nearest,
)

BLOCK = 12
_NEAR = 8  # the nearest member is looked for on the map this far, and beyond that in the list


def field_clique(
    a: Array, b: Array, tolerances: Tolerances = PAPER_TOLERANCES, shift: int = 6, slack: int = 4
) -> Clique:
    """A clique between two direction maps, laid one on the other by their top left corners.

    The whole of `a` may move `shift` pixels each way, and each block `slack` pixels more.
    """
    height, width = map(max, checked_directions(a).shape, checked_directions(b).shape, (1, 1), strict=True)
    if shift < 0 or slack < 0:
        raise InvalidInputError(f"shift and slack must be 0 or more, not {shift} and {slack}.")
    grid = (-(-height // BLOCK), -(-width // BLOCK))
    reach = shift + slack
    margin = max(reach, _NEAR)
    padded = np.zeros((2, grid[0] * BLOCK + 2 * margin, grid[1] * BLOCK + 2 * margin), np.uint8)
    for layer, image in zip(padded, (a, b), strict=True):
        layer[margin : margin + image.shape[0], margin : margin + image.shape[1]] = image
    blocks = grid[0] * grid[1]
    counts = np.zeros((2 * reach + 1, 2 * reach + 1, blocks), np.uint8)
    inner, outer = padded[0, margin:, margin:], padded[1, margin - reach :, margin - reach :]
    _count_agreeing(
        _interleaved(inner, grid, BLOCK),
        _interleaved(outer, grid, BLOCK + 2 * reach),
        tolerances.gradient_steps,
        np.empty(BLOCK * blocks, np.uint8),
        counts,
    )
    moves = _best_moves(counts, shift, slack)
    members = np.empty((4, a.size), np.int32)
    found = _grow(
        padded.reshape(2, -1),
        _joining_order(grid, margin),
        moves,
        _spiral(padded.shape[2]),
        padded.shape[2],
        tolerances.gradient_steps,
        tolerances.least_cosine,
        np.zeros((2, padded[0].size), np.int32),
        np.empty(BLOCK * BLOCK * blocks + 1, np.int32),
        members,
    )
    points = members[:, :found] - margin
    return Clique(points[:2].T, points[2:].T)


def _interleaved(image: Array, grid: tuple[int, int], side: int) -> Array:
    """A window of `side` pixels at each block, with the block as the fastest axis: all are then compared at once."""
    row = image.strides[0]
    return as_strided(image, (side, side, *grid), (row, 1, BLOCK * row, BLOCK)).copy().reshape(side, -1)


@kernel
def _count_agreeing(a: Array, b: Array, steps: int, columns: Array, counts: Array) -> None:
    blocks = counts.shape[2]
    for down in range(counts.shape[0]):
        for across in range(counts.shape[1]):
            for place in range(len(columns)):
                columns[place] = 0
            for row in range(0, BLOCK, 2):
                own, other = a[row], b[row + down, across * blocks :]
                own_below, other_below = a[row + 1], b[row + 1 + down, across * blocks :]
                for place in range(len(columns)):
                    columns[place] += np.uint8(directions_agree(own[place], other[place], steps)) + np.uint8(
                        directions_agree(own_below[place], other_below[place], steps)
                    )
            total = counts[down, across]
            for block in range(blocks):
                count = 0
                for column in range(BLOCK):
                    count += columns[np.uint64(column * blocks + block)]
                total[block] = count


def _best_moves(counts: Array, shift: int, slack: int) -> Ints:
    """Each block's (x, y) displacement. Among equals the smallest move wins."""
    side = len(counts)
    flat = counts.reshape(side * side, -1)
    centre = side * side // 2
    places = centre + _square(shift) @ (1, side)
    overall = flat[places].sum(1, dtype=np.int32).argmax()
    own = flat[places[overall] + _square(slack) @ (1, side)].argmax(0)
    moves: Ints = _square(shift)[overall] + _square(slack)[own]
    return moves


@lru_cache(maxsize=16)
def _square(reach: int) -> Ints:
    """Every (x, y) within `reach` each way, nearest first."""
    steps = np.indices((2 * reach + 1, 2 * reach + 1)).reshape(2, -1).T - reach
    return steps[np.argsort((steps**2).sum(1), kind="stable")]


@lru_cache(maxsize=16)
def _spiral(width: int) -> Ints:
    """Rows of (x, y, step in the flat image, squared distance) around a pixel, nearest first."""
    steps = _square(_NEAR)[1:]
    table = np.column_stack([steps, steps @ (1, width), (steps**2).sum(1)])
    return table[table[:, 3] <= _NEAR**2].astype(np.int32)


@lru_cache(maxsize=16)
def _joining_order(grid: tuple[int, int], margin: int) -> Ints:
    """Rows of (x, y, block). Blocks grow from their middles, so the nearest member mostly shares a pixel's move."""
    y, x = np.indices((grid[0] * BLOCK, grid[1] * BLOCK)).reshape(2, -1)
    from_middle = np.hypot(x % BLOCK - (BLOCK - 1) / 2, y % BLOCK - (BLOCK - 1) / 2)
    table = np.column_stack([x + margin, y + margin, y // BLOCK * grid[1] + x // BLOCK])
    return np.array(table[np.argsort(from_middle, kind="stable")], np.int32)


@kernel
def _grow(
    images: Array,
    order: Ints,
    moves: Ints,
    spiral: Ints,
    width: int,
    steps: int,
    least_cosine: float,
    joined: Ints,
    agreeing: Ints,
    members: Ints,
) -> int:
    """`joined` holds, for each pixel of either image, its block's number plus one once it is a member."""
    candidates = 0
    for index in range(len(order)):  # a pass of its own, since it needs no branch
        x, y, block = order[index, 0], order[index, 1], order[index, 2]
        partner = (y + moves[block, 1]) * width + x + moves[block, 0]
        agreeing[candidates] = index
        candidates += directions_agree(images[0, y * width + x], images[1, partner], steps)
    count = 0
    for candidate in range(candidates):
        index = agreeing[candidate]
        x, y, block = order[index, 0], order[index, 1], order[index, 2]
        move_x, move_y = moves[block, 0], moves[block, 1]
        pixel, partner = y * width + x, (y + move_y) * width + x + move_x
        if joined[1, partner]:
            continue
        nearest, fits = 0, True
        for step in range(len(spiral)):
            if nearest and spiral[step, 3] > nearest:
                break
            other = joined[0, pixel + spiral[step, 2]]
            if other:
                across, down, nearest = spiral[step, 0], spiral[step, 1], spiral[step, 3]
                if other - 1 != block:
                    across_b, down_b = across + moves[other - 1, 0] - move_x, down + moves[other - 1, 1] - move_y
                    fits &= angles_agree(across, down, across_b, down_b, least_cosine)
        if not nearest:
            fits = fits_nearest(members, count, x, y, x + move_x, y + move_y, least_cosine)
        if fits:
            members[0, count], members[1, count], members[2, count], members[3, count] = x, y, x + move_x, y + move_y
            joined[0, pixel] = joined[1, partner] = block + 1
            count += 1
    return count
