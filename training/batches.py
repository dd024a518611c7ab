"""Endless batches on the training device, made by worker processes or by the learner itself."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from facegraph._support.arrays import Array
from training.layers import DEVICE

_KEPT_BATCHES = 400
_BATCHES_A_REPEAT = 20  # repeats begin slowly, or the first examples would be learned by heart

type Source = Callable[[Generator], Iterator[tuple[Array, ...]]]


class _Sources(IterableDataset):
    def __init__(self, source: Source, rngs: list[Generator]) -> None:
        self._source, self._rngs = source, rngs

    def __iter__(self) -> Iterator[tuple[Array, ...]]:
        return self._source(self._rngs[worker.id if (worker := get_worker_info()) else 0])


def batches(source: Source, rng: Generator, workers: int) -> Iterator[list[Tensor]]:
    """Each worker runs `source` on random numbers of its own, and its batches arrive in the order that it made them."""
    loader = DataLoader(
        _Sources(source, rng.spawn(max(workers, 1))),
        batch_size=None,
        num_workers=workers,
        pin_memory=torch.cuda.is_available(),
        multiprocessing_context="fork" if workers else None,  # so that they share the photos
        in_order=not workers,
    )
    for batch in loader:
        yield [part.to(DEVICE, non_blocking=True) if isinstance(part, Tensor) else part for part in batch]


def repeated(feed: Iterator[list[Tensor]], times: int) -> Iterator[list[Tensor]]:
    """After each new batch, `times - 1` that are drawn from recent examples. A GPU learns faster than they are made."""
    first = next(feed)
    size, kept = len(first[0]), [part.new_empty(_KEPT_BATCHES * len(part), *part.shape[1:]) for part in first]
    for made, batch in enumerate(chain([first], feed)):
        for store, part in zip(kept, batch, strict=True):
            store[made % _KEPT_BATCHES * size :][:size] = part
        yield batch
        for _ in range(min(times - 1, made // _BATCHES_A_REPEAT)):
            rows = torch.randint(min(made, _KEPT_BATCHES) * size, (size,), device=DEVICE)
            yield [store[rows] for store in kept]


def stacked(example: Callable[[Generator], tuple[Array, ...]], count: int) -> Source:
    """A source whose batches are `count` independent examples."""

    def source(rng: Generator) -> Iterator[tuple[Array, ...]]:
        while True:
            yield tuple(map(np.stack, zip(*(example(rng) for _ in range(count)), strict=True)))

    return source
