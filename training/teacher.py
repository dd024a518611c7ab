"""Espressif's MobileFaceNet in torch, with the inner maps that the descriptor learns to predict."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from facegraph.models.espdl import read_espdl
from training.layers import DEVICE, FAST_FLOAT, as_batch

TAPS = {73: (256, 14, 14), 90: (256, 7, 7), 94: (64, 7, 7)}  # nodes by their number, and the shapes of their maps
_AT_ONCE = {"cpu": 16, "cuda": 1024}[DEVICE]


class Teacher:
    def __init__(self, path: Path) -> None:
        self._nodes, weights = read_espdl(path.read_bytes())
        self._weights = {name: torch.tensor(values).to(DEVICE, FAST_FLOAT) for name, values in weights.items()}
        head, self._bias = (torch.tensor(weights[name]).to(DEVICE) for name in self._nodes[-1].inputs[1:])
        self.head = head.flatten(1)

    def embed(self, last_map: Tensor) -> Tensor:
        return functional.linear(last_map.float().flatten(1), self.head, self._bias)

    @torch.no_grad()
    def maps(self, crops: Tensor) -> list[Tensor]:
        """The maps of `TAPS`, for n x 112 x 112 x 3 RGB bytes."""
        parts = [self._maps(batch) for batch in as_batch(crops).split(_AT_ONCE)]
        return [torch.cat(same) for same in zip(*parts, strict=True)]

    def _maps(self, batch: Tensor) -> list[Tensor]:
        values = {**self._weights, self._nodes[0].inputs[0]: (batch / 127.5 - 1).to(FAST_FLOAT)}
        for operator, inputs, output, settings in self._nodes[: max(TAPS) + 1]:
            x, *rest = (values[name] for name in inputs)
            if operator == "Conv":
                values[output] = functional.conv2d(
                    x, *rest, settings["strides"], settings["pads"][:2], 1, *settings["group"]
                )
            else:
                values[output] = {"PRelu": functional.prelu, "Add": torch.add}[operator](x, *rest)
        return [values[self._nodes[tap].output] for tap in TAPS]
