"""3 x 3 convolutions by Winograd's minimal filtering, which a CPU learns through two to three times faster.

A tile and a filter are read as polynomials, so convolving them is multiplying their values at a few points. The
results are right to about four digits.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

_POINTS = (0, 1, -1, 2, -2, 0.5, -0.5, -4)  # and infinity
_FEWEST_CHANNELS = 48  # with fewer, the transforms cost more than they save


class Convolution(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        suited = self.kernel_size == (3, 3) and self.stride == (1, 1) and self.in_channels >= _FEWEST_CHANNELS
        if suited and self.training and x.is_cpu and not torch.is_autocast_enabled("cpu"):
            return convolve(x, self.weight)
        return super().forward(x)


def convolve(x: Tensor, weights: Tensor) -> Tensor:
    """As `conv2d` with a padding of 1, for square maps."""
    count, channels, side, _ = x.shape
    of_map, of_filter, back = _transforms(side)
    points = len(of_filter)
    filters = torch.kron(of_filter, of_filter) @ weights.permute(2, 3, 1, 0).reshape(9, -1)
    values = _along_both_sides(of_map, x.permute(2, 3, 0, 1).reshape(side, side, -1))
    tiles = len(values) // points
    by_point = values.view(points, tiles, points, -1).transpose(1, 2).reshape(points**2, -1, channels)
    products = torch.bmm(by_point, filters.view(points**2, channels, -1))
    by_place = products.view(points, points, tiles, -1).transpose(1, 2).reshape(*values.shape[:2], -1)
    result = _along_both_sides(back, by_place).view(side, side, count, -1).permute(2, 3, 0, 1)
    return result.contiguous(memory_format=torch.channels_last)


def _along_both_sides(matrix: Tensor, maps: Tensor) -> Tensor:
    across = torch.bmm(matrix.expand(len(maps), -1, -1), maps)
    return (matrix @ across.flatten(1)).view(len(matrix), len(matrix), -1)


@cache
def _transforms(side: int) -> list[Tensor]:
    """Along one side: from a map to its tiles' values at the points, the same for a filter, and back to a map."""
    tile = max(size for size in range(1, len(_POINTS)) if side % size == 0)

    def powers(terms: int) -> np.ndarray:
        return np.vstack([np.vander(_POINTS[: tile + 1], terms, increasing=True), np.eye(terms)[-1]])

    of_map, back = np.zeros((tile + 2, side // tile, side + 2)), np.zeros((side, tile + 2, side // tile))
    for number, start in enumerate(range(0, side, tile)):
        of_map[:, number, start : start + tile + 2] = np.linalg.inv(powers(tile + 2)).T
        back[start : start + tile, :, number] = powers(tile).T
    matrices = of_map[..., 1:-1].reshape(-1, side), powers(3), back.reshape(side, -1)
    return [torch.tensor(matrix, dtype=torch.float) for matrix in matrices]
