"""The training loop that the networks share. It can be killed at any time, and started again."""

import argparse
import copy
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from training.batches import Source, batches, repeated
from training.layers import DEVICE

_SAVE_EVERY = 60  # seconds
_WARM_UP = 40  # steps
_ADAM_SHARE = 0.15  # of Muon's rate
_DECAY = 0.04
_SAMPLES = "samples"

type Losses = dict[str, Tensor]
type Lesson[Net: nn.Module] = Callable[[Net, list[Tensor]], Losses]


@dataclass(frozen=True)
class Round:
    """Training from the weights in `weights`, if that file exists, until they have seen `samples` or `minutes` are up.

    The rate falls to zero over the last `decay` share of the round, so `weights` is worth measuring only at its end.
    """

    weights: Path
    work: Path
    samples: int
    batch: int
    rate: float
    decay: float = 0.7
    threads: int = 1
    workers: int = 0
    repeats: int = 1
    minutes: float = math.inf

    def share_left(self, first: int, seen: int, seconds: float) -> float:
        return min((self.samples - seen) / max(self.samples - first, 1), 1 - seconds / 60 / self.minutes)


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
        self.momenta = [torch.zeros(len(same), *shape, device=DEVICE) for shape, same in self.by_shape.items()]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True)

    def step(self, learner: nn.Module, rate: float) -> None:
        """Follow the gradients of `learner`, a copy of the network, and then bring that copy up to date."""
        for own, its in zip(self.net.parameters(), learner.parameters(), strict=True):
            own.grad, its.grad = its.grad, None
        self.adam.param_groups[0]["lr"] = _ADAM_SHARE * rate
        self.adam.step()
        with torch.no_grad():
            for same, momentum in zip(self.by_shape.values(), self.momenta, strict=True):
                if same[0].grad is None:
                    continue
                gradient = torch.stack([weights.grad for weights in same])
                ahead = gradient.lerp(momentum.lerp_(gradient, 0.07), 0.93)
                for weights, update in zip(same, _orthogonalised(ahead.flatten(2)), strict=True):
                    weights.mul_(1 - rate * _DECAY).add_(update.reshape(weights.shape), alpha=-rate)
            for own, its in zip(self.net.buffers(), learner.buffers(), strict=True):
                own.copy_(its)
            torch._foreach_copy_(list(learner.parameters()), list(self.net.parameters()))


def _orthogonalised(x: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring every singular value near 1. On the small Gram matrix, a CPU can afford them."""
    if x.shape[1] > x.shape[2]:
        return _orthogonalised(x.mT).mT
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    gram, identity = x @ x.mT, torch.eye(x.shape[1], device=x.device)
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
    values = {name: (each.half() if each.dim() > 1 else each).cpu().numpy() for name, each in net.state_dict().items()}
    np.savez_compressed(draft := path.with_suffix(".draft.npz"), **values, **{_SAMPLES: samples})
    draft.replace(path)


def _learners[Net: nn.Module](
    net: Net, losses_of: Lesson[Net], feeds: list[Iterator[list[Tensor]]]
) -> Iterator[tuple[Net, Losses]]:
    """Copies of `net`, one a thread, each as soon as it has the gradients of a batch. None waits for another."""

    def learn(learner: Net, feed: Iterator[list[Tensor]]) -> Losses:
        losses = losses_of(learner, next(feed))
        torch.autograd.backward(list(losses.values()))
        return losses

    with ThreadPoolExecutor(len(feeds)) as pool:
        running = {pool.submit(learn, *each): each for each in [(copy.deepcopy(net), feed) for feed in feeds]}
        while True:
            each = running.pop(done := next(as_completed(running)))
            yield each[0], done.result()
            running[pool.submit(learn, *each)] = each


def fit[Net: nn.Module](net: Net, source: Source, losses_of: Lesson[Net], plan: Round) -> list[float]:
    """Lower the sum of the losses, and return it for every step. `WORK` keeps what an interrupted round needs."""
    net.to(DEVICE, memory_format=torch.channels_last)
    optimiser, checkpoint = Optimiser(net), plan.work / f"{plan.weights.stem}.checkpoint.pt"
    first = seen = read_weights(net, plan.weights) if plan.weights.exists() else 0
    spent = 0.0
    if checkpoint.exists():
        state = torch.load(checkpoint, DEVICE, weights_only=True)
        net.load_state_dict(state["net"])
        optimiser.adam.load_state_dict(state["adam"])
        optimiser.momenta, (first, seen, spent) = state["momenta"], state["progress"]
    feeds = [batches(source, rng, plan.workers) for rng in np.random.default_rng(seen).spawn(plan.threads)]
    feeds = [repeated(feed, plan.repeats) for feed in feeds] if plan.repeats > 1 else feeds
    learners, history, logged = _learners(net, losses_of, feeds), [], 0
    started, saved = time.monotonic() - spent, time.monotonic()
    while (left := plan.share_left(first, seen, time.monotonic() - started)) > 0:
        learner, losses = next(learners)
        seen += plan.batch
        optimiser.step(learner, plan.rate * min((seen - first) / (_WARM_UP * plan.batch), 1, left / plan.decay))
        history.append(torch.stack(list(losses.values())).detach())  # reading them now would stall a GPU
        if time.monotonic() - saved > _SAVE_EVERY:
            means = zip(losses, torch.stack(history[logged:]).mean(0), strict=True)
            print(f"{seen:,} samples:", *(f"{name} {mean:.4f}" for name, mean in means), flush=True)
            state = {"net": net.state_dict(), "adam": optimiser.adam.state_dict(), "momenta": optimiser.momenta}
            state["progress"] = first, seen, time.monotonic() - started
            torch.save(state, draft := checkpoint.with_suffix(".draft"))
            draft.replace(checkpoint)
            logged, saved = len(history), time.monotonic()
    write_weights(net, plan.weights, seen)
    checkpoint.unlink(missing_ok=True)
    return [each.sum().item() for each in history]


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
    parser.add_argument("--threads", type=int, default=Round.threads, help="learners, for a CPU with several cores")
    parser.add_argument("--workers", type=int, default=Round.workers, help="processes that make batches, for a GPU")
    parser.add_argument("--repeats", type=int, default=Round.repeats, help="of an example; not for the descriptor")
    parser.add_argument("--minutes", type=float, default=Round.minutes, help="end the round sooner, by the clock")
    arguments = vars(parser.parse_args())
    torch.set_num_threads(1)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    cv2.setNumThreads(1)
    return arguments.pop("source"), Round(**arguments)
