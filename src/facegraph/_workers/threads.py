"""Spreading per-photo work over the cores that this process may use."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


def cores() -> int:
    """The number of cores in this process's CPU affinity."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_ordered[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], most_threads: int | None = None, ahead: int = 8
) -> Generator[Result]:
    """Like `map`, on every core. Only `ahead` items a thread are in flight, so memory stays flat."""
    workers = min(cores(), most_threads or cores())
    if workers == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= ahead * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def chunks_of[Item](items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(itertools.islice(remaining, size)), [])


class Stages[Result]:
    """Work in steps, each of which takes what the one before gave.

    A chunk goes through one step before the next, so that each step's code and weights stay in the processor's cache.
    """

    def __init__(self, *steps: Callable[[Any], Any]) -> None:
        self.steps = steps

    def __call__(self, item: object) -> Result:
        return map_chunk(self, [item])[0]


def map_chunk[Item, Result](work: Callable[[Item], Result], chunk: list[Item]) -> list[Result]:
    """One task for a thread or another process."""
    values: list[Any] = chunk
    for step in work.steps if isinstance(work, Stages) else [work]:
        values = [step(value) for value in values]
    return values
