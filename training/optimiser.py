"""The training loop that the networks share. It can be killed at any time, and started again."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

_SAVE_EVERY = 60  # seconds
_WARM_UP = 40  # steps
_ADAM_SHARE = 0.15  # of Muon's rate
_DECAY = 0.04
_SAMPLES = "samples"

Losses = dict[str, Tensor]


@dataclass(frozen=True)
class Round:
    """Training from the weights in `weights`, if that file exists, until they have seen `samples` in all.

    The rate falls to zero over the last `decay` share of the round, so `weights` is worth measuring only at its end.
    """

    weights: Path
    work: Path
    samples: int
    batch: int
    rate: float
    decay: float = 0.7


class Optimiser:
    """Muon (orthogonalised momentum) on the inner convolutions, AdamW on the rest."""

    def __init__(self, net: nn.Module) -> None:
        self.net = net
        # Weights of one shape are updated as one batch.
        self.by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        rest: list[Tensor] = []
        for weights in net.parameters():
            inner = weights.dim() == 4 and min(weights.shape[:2]) >= 16
            (self.by_shape[weights.shape] if inner else rest).append(weights)
        self.momenta = [torch.zeros(len(same), *shape) for shape, same in self.by_shape.items()]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True)

    def step(self, loss: Tensor, rate: float) -> None:
        self.net.zero_grad()
        loss.backward()
        self.adam.param_groups[0]["lr"] = _ADAM_SHARE * rate
        self.adam.step()
        with torch.no_grad():
            for same, momentum in zip(self.by_shape.values(), self.momenta, strict=True):
                gradient = torch.stack([weights.grad for weights in same])
                ahead = gradient.lerp(momentum.lerp_(gradient, 0.07), 0.93)
                for weights, update in zip(same, _orthogonalised(ahead.flatten(2)), strict=True):
                    weights.mul_(1 - rate * _DECAY).add_(update.reshape(weights.shape), alpha=-rate)


def _orthogonalised(x: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring every singular value near 1. On the small Gram matrix, a CPU can afford them."""
    if x.shape[1] > x.shape[2]:
        return _orthogonalised(x.mT).mT
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    gram, identity = x @ x.mT, torch.eye(x.shape[1])
    total = identity
    for _ in range(5):
        step = 3.4445 * identity - 4.775 * gram + 2.0315 * gram @ gram
        total, gram = step @ total, step @ gram @ step
    return total @ x


def read_weights(net: nn.Module, path: Path) -> int:
    """Load half-precision weights, and return how many samples they have seen."""
    with np.load(path) as stored:
        net.load_state_dict({name: torch.tensor(stored[name]) for name in stored if name != _SAMPLES})
        return int(stored[_SAMPLES])


def write_weights(net: nn.Module, path: Path, samples: int) -> None:
    values = {name: (each.half() if each.dim() > 1 else each).numpy() for name, each in net.state_dict().items()}
    np.savez_compressed(draft := path.with_suffix(".draft.npz"), **values, **{_SAMPLES: samples})
    draft.replace(path)


def fit(net: nn.Module, next_losses: Callable[[Generator], Losses], plan: Round) -> list[float]:
    """Lower the sum of the losses, and return it for every step. `WORK` keeps what an interrupted round needs."""
    net.to(memory_format=torch.channels_last)
    optimiser, checkpoint = Optimiser(net), plan.work / f"{plan.weights.stem}.checkpoint.pt"
    first = seen = read_weights(net, plan.weights) if plan.weights.exists() else 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        net.load_state_dict(state["net"])
        optimiser.adam.load_state_dict(state["adam"])
        optimiser.momenta, first, seen = state["momenta"], state["first"], state["seen"]
    rng, totals, recent, saved = np.random.default_rng(seen), [], defaultdict(list), time.monotonic()
    while seen < plan.samples:
        losses = next_losses(rng)
        rise, fall = (
            (seen - first + plan.batch) / (_WARM_UP * plan.batch),
            (plan.samples - seen) / (plan.samples - first),
        )
        optimiser.step(total := sum(losses.values()), plan.rate * min(rise, 1, fall / plan.decay))
        seen += plan.batch
        totals.append(total.item())
        for name, loss in losses.items():
            recent[name].append(loss.item())
        if time.monotonic() - saved > _SAVE_EVERY:
            print(f"{seen:,} samples:", *(f"{name} {np.mean(each):.4f}" for name, each in recent.items()), flush=True)
            state = {"net": net.state_dict(), "adam": optimiser.adam.state_dict(), "momenta": optimiser.momenta}
            torch.save({**state, "first": first, "seen": seen}, draft := checkpoint.with_suffix(".draft"))
            draft.replace(checkpoint)
            recent, saved = defaultdict(list), time.monotonic()
    write_weights(net, plan.weights, seen)
    checkpoint.unlink(missing_ok=True)
    return totals


def read_round(description: str | None, source: str, batch: int, rate: float) -> tuple[Path, Round]:
    """The command line of a recipe: the path that it calls `source`, and its round."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("source", metavar=source, type=Path)
    parser.add_argument("work", type=Path, help="the folder that prepare.py wrote")
    parser.add_argument("weights", type=Path, help="the .npz file to carry on from, and to write at the end")
    parser.add_argument("--samples", type=int, required=True, help="stop when the weights have seen this many in all")
    parser.add_argument("--batch", type=int, default=batch)
    parser.add_argument("--rate", type=float, default=rate)
    parser.add_argument("--decay", type=float, default=Round.decay)
    parser.add_argument("--threads", type=int, default=1)
    arguments = vars(parser.parse_args())
    torch.set_num_threads(arguments.pop("threads"))
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    return arguments.pop("source"), Round(**arguments)
