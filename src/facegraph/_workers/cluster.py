"""Spreading per-photo work over a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from facegraph._workers.threads import chunks_of, map_chunk
from facegraph.errors import InvalidInputError, needs_extra

_PHOTOS_A_TASK = 8  # a task costs the scheduler about as much as a small photo costs a worker
_TASKS_A_THREAD = 3
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120


def map_on_cluster[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], address: str
) -> Iterator[Result]:
    """Like `map_ordered`, on the workers of the scheduler at `address`. Dask redoes a lost worker's tasks."""
    with needs_extra("dask", "--scheduler"):
        import distributed
    dask: Any = distributed  # its functions are not annotated

    if not address.strip():  # Dask would pick one of its own
        raise InvalidInputError("The scheduler's address is empty. Give the one that `dask scheduler` prints.")
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InvalidInputError(
            f"{address}: no Dask scheduler answers there ({error}). Give the address that `dask scheduler` prints."
        ) from error
    tasks = chunks_of(items, _PHOTOS_A_TASK)
    pending: deque[Any] = deque()
    with client:
        try:
            while True:
                while len(pending) >= _TASKS_A_THREAD * max(sum(client.nthreads().values()), 1):
                    yield from _result(client, pending.popleft())
                if (task := next(tasks, None)) is None:
                    break
                pending.append(client.submit(map_chunk, work, task, pure=False))
            while pending:
                yield from _result(client, pending.popleft())
        except (dask.KilledWorker, dask.CancelledError, OSError) as error:
            raise InvalidInputError(
                f"{address}: the Dask cluster failed ({error}). Check its scheduler and workers, and run again."
            ) from error


def _result(client: Any, future: Any) -> Any:
    while True:
        try:
            return future.result(timeout=1)
        except TimeoutError:
            if future.done() and future.exception() is not None:
                raise
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
