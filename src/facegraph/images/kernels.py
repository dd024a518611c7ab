"""The inner loops of `operations`. A picture is height x (width * channels), in bytes or float32.

`bias` is added before a value is stored: 0.5 rounds to the nearest byte. Indices are unsigned where it matters, which
spares numba its test for negative ones.
"""

import numpy as np
from numpy import float32, uint64

from facegraph._support.arrays import Array, Floats, Ints
from facegraph._support.jit import summing_kernel


@summing_kernel
def warp(source: Array, channels: int, to_source: Floats, bias: float32, result: Array) -> None:
    """`to_source` takes a pixel's column and row in `result` to those in `source`."""
    step, stride = uint64(channels), uint64(source.shape[1])
    last_x, last_y = float32(source.shape[1] // channels - 1), float32(source.shape[0] - 1)
    width = result.shape[1] // channels
    values = source.ravel()
    starts, rights, belows = np.empty(width, uint64), np.empty(width, uint64), np.empty(width, uint64)
    across, down = np.empty(width, float32), np.empty(width, float32)
    step_x, step_y = float32(to_source[0, 0]), float32(to_source[1, 0])
    for row in range(result.shape[0]):
        first_x = float32(to_source[0, 1] * row + to_source[0, 2])
        first_y = float32(to_source[1, 1] * row + to_source[1, 2])
        for column in range(width):
            x, y = first_x + step_x * float32(column), first_y + step_y * float32(column)
            x, y = (x if x > 0 else float32(0)), (y if y > 0 else float32(0))  # NaN too ends up inside the picture
            x, y = (x if x < last_x else last_x), (y if y < last_y else last_y)
            left, top = np.int32(x), np.int32(y)
            across[column], down[column] = x - float32(left), y - float32(top)
            starts[column] = uint64(top) * stride + uint64(left) * step
            rights[column] = step if x < last_x else uint64(0)
            belows[column] = stride if y < last_y else uint64(0)
        line = result[row]
        for column in range(width):
            start, right, below = starts[column], rights[column], belows[column]
            u, v, out = across[column], down[column], uint64(column) * step
            if channels == 3:  # written out, since a loop this short costs more than its body
                line[out] = _blend(values, start, right, below, u, v) + bias
                line[out + uint64(1)] = _blend(values, start + uint64(1), right, below, u, v) + bias
                line[out + uint64(2)] = _blend(values, start + uint64(2), right, below, u, v) + bias
            else:
                for channel in range(step):
                    line[out + channel] = _blend(values, start + channel, right, below, u, v) + bias


@summing_kernel
def _blend(values: Array, start: uint64, right: uint64, below: uint64, across: float32, down: float32) -> float32:
    a, b = float32(values[start]), float32(values[start + right])
    c, d = float32(values[start + below]), float32(values[start + below + right])
    upper, lower = a + across * (b - a), c + across * (d - c)
    return upper + down * (lower - upper)


@summing_kernel
def resize(source: Array, channels: int, bias: float32, result: Array) -> None:
    length, width = source.shape[1], source.shape[1] // channels
    lefts, shares = np.empty(result.shape[1], np.uint32), np.empty(result.shape[1], float32)
    for column in range(result.shape[1] // channels):
        x = min(max((column + 0.5) * length / result.shape[1] - 0.5, 0), width - 1)
        for channel in range(channels):
            lefts[column * channels + channel] = int(x) * channels + channel
            shares[column * channels + channel] = x - int(x)
    mixed, stretched = np.zeros(length + channels, float32), np.empty(result.shape[1], float32)
    following = mixed[channels:]
    for row in range(result.shape[0]):
        y = min(max((row + 0.5) * source.shape[0] / result.shape[0] - 0.5, 0), source.shape[0] - 1)
        upper, lower, down = source[int(y)], source[min(int(y) + 1, source.shape[0] - 1)], float32(y - int(y))
        for index in range(length):
            mixed[index] = float32(upper[index]) + down * (float32(lower[index]) - float32(upper[index]))
        for index in range(len(stretched)):
            left = mixed[lefts[index]]
            stretched[index] = left + shares[index] * (following[lefts[index]] - left)
        line = result[row]
        for index in range(len(line)):
            line[index] = stretched[index] + bias


@summing_kernel
def correlate(
    source: Array, down: Floats, across: Floats, rows: Ints, columns: Ints, bias: float32, result: Array
) -> None:
    """A separable filter. `rows` and `columns` index the source as it looks with its borders added."""
    length = source.shape[1]
    margin = (len(columns) - length) // 2
    channels = 2 * margin // max(len(across) - 1, 1)
    padded, total = np.empty(len(columns), float32), np.empty(length, float32)
    middle = padded[margin : margin + length]
    for row in range(source.shape[0]):
        middle[:] = 0
        for tap in range(len(down)):
            line, weight = source[rows[row + tap]], down[tap]
            for index in range(length):
                middle[index] += weight * float32(line[index])
        for index in range(margin):
            padded[index], padded[-1 - index] = middle[columns[index]], middle[columns[-1 - index]]
        total[:] = bias
        for tap in range(len(across)):
            shifted, weight = padded[tap * channels :], across[tap]
            for index in range(length):
                total[index] += weight * shifted[index]
        out = result[row]
        for index in range(length):
            out[index] = total[index]


@summing_kernel
def luma(source: Array, bias: float32, result: Array) -> None:
    values, out = source.ravel(), result.ravel()
    for index in range(len(out)):
        red, green, blue = float32(values[3 * index]), float32(values[3 * index + 1]), float32(values[3 * index + 2])
        out[index] = float32(0.299) * red + float32(0.587) * green + float32(0.114) * blue + bias


@summing_kernel
def halve_rgb(source: Array, result: Array) -> None:
    """What `resize` makes of RGB bytes at exactly half their size, in a third of its time."""
    for row in range(result.shape[0]):
        upper, lower, line = source[2 * row], source[2 * row + 1], result[row]
        for column in range(len(line) // 3):
            for channel in range(3):
                at = 6 * column + channel
                line[3 * column + channel] = np.uint16(upper[at] + upper[at + 3] + lower[at] + lower[at + 3] + 2) >> 2


@summing_kernel
def copy_rgb(view: Array, result: Array) -> None:
    """Copy a turned view, height x width x 3, in strips that stay in the cache."""
    for first in range(0, view.shape[1], 32):
        for row in range(view.shape[0]):
            for column in range(uint64(first), uint64(min(first + 32, view.shape[1]))):
                for channel in range(3):
                    result[row, column, channel] = view[row, column, channel]
