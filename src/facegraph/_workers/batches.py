"""The one way to run work on many files: on threads, in processes or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import cast

from facegraph._workers.cluster import map_on_cluster
from facegraph._workers.processes import map_in_processes, may_start_workers
from facegraph._workers.threads import Stages, chunks_of, cores, map_chunk, map_ordered

LONG_BATCH = 600  # fewer photos are done as soon by threads, which need not load the networks again
_MOST_AT_ONCE = 24


def map_photos[File: Path | None, Result](
    work: Callable[[File], Result], photos: Iterable[File], count: int, scheduler: str | None = None
) -> Iterator[Result]:
    """Like `map`, for `count` files and work that another process can import. `scheduler` is a Dask cluster's address.

    None among the files stands for a photo that is known already.
    """
    if scheduler is not None:  # its workers have their own working folders
        absolute = (cast(File, file.absolute()) if isinstance(file, Path) else file for file in photos)
        return map_on_cluster(work, absolute, scheduler)
    if count >= LONG_BATCH and cores() > 1 and may_start_workers():
        return map_in_processes(work, photos)
    size = min(count // (4 * cores()) + 1, _MOST_AT_ONCE) if isinstance(work, Stages) else 1
    return (result for chunk in map_ordered(partial(map_chunk, work), chunks_of(photos, size)) for result in chunk)
