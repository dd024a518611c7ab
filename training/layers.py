"""The building blocks of the networks."""

import torch
from torch import Tensor, nn

from facegraph._support.arrays import Pixels
from training.winograd import Convolution

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Processors with bfloat16 instructions train twice as fast in it. The others would only emulate it.
FAST_FLOAT = torch.bfloat16 if DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported() else torch.float


def conv(inputs: int, outputs: int, stride: int = 1, size: int = 3, relu: bool = True) -> nn.Sequential:
    layers = [Convolution(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)]
    return nn.Sequential(*layers, *([nn.ReLU(inplace=True)] if relu else []))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        last = conv(width, width, relu=False)
        nn.init.constant_(last[1].weight, 0.2)  # each block starts near the identity
        self.body = nn.Sequential(conv(width, width), last)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.body(x))


def stage(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    """Halve the resolution, then apply `blocks` residual blocks."""
    return nn.Sequential(conv(inputs, outputs, 2), *[Residual(outputs) for _ in range(blocks)])


def as_batch(pictures: Tensor | Pixels) -> Tensor:
    """n x 3 x height x width values from 0 to 255, with the channels last in memory."""
    return torch.as_tensor(pictures).permute(0, 3, 1, 2).float()


def run_network(net: nn.Module, pictures: Tensor) -> list[Tensor]:
    """The outputs in single precision, however they were computed."""
    with torch.autocast(DEVICE, torch.bfloat16, enabled=torch.bfloat16 == FAST_FLOAT):
        return [output.float() for output in net(as_batch(pictures))]
