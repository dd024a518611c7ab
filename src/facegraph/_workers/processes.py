"""Spreading long batches over processes. On small photos, threads spend much of their time passing the GIL around.

The standard pools run the program's main module again. They and loky's hang if a worker dies while answering, and
loky's workers outlive a killed parent.
"""

import contextlib
import multiprocessing
import os
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from facegraph._workers.own_process import tune_own_process
from facegraph._workers.threads import chunks_of, map_chunk, map_ordered
from facegraph.errors import FaceGraphError

_MOST_WORKERS = 16  # each holds the networks, and the parent cannot keep up with more
_PHOTOS_A_TASK = 8
_WORKER = (
    "import sys; sys.path[:] = sys.argv[2:]; from facegraph._workers.processes import serve; serve(int(sys.argv[1]))"
)


def map_in_processes[File: Path | None, Result](
    work: Callable[[File], Result], photos: Iterable[File]
) -> Iterator[Result]:
    """Like `map_ordered`. A worker's warnings are raised again here, where the program's own filters apply."""
    workers: dict[int, _Worker] = {}

    def run(chunk: list[File]) -> list[Result]:
        if _stays_here(chunk):
            return map_chunk(work, chunk)
        if (thread := threading.get_ident()) not in workers:
            workers[thread] = _Worker()
        return workers[thread].run(work, chunk)

    tasks = map_ordered(run, chunks_of(photos, _PHOTOS_A_TASK), _MOST_WORKERS)
    try:
        for results in tasks:
            yield from results
    finally:
        tasks.close()  # waits for the threads, so that none starts a worker after this
        for worker in workers.values():
            worker.stop()


def serve(descriptor: int) -> None:
    """A worker's life."""
    tune_own_process()
    pipe = Connection(descriptor)
    with contextlib.suppress(EOFError, OSError):  # the parent has gone
        while True:
            work, chunk = pipe.recv()
            with warnings.catch_warnings(record=True) as caught:
                try:
                    answer: list[Any] | Exception = map_chunk(work, chunk)
                except Exception as error:
                    answer = error
            pipe.send((answer, [warning.message for warning in caught]))


def may_start_workers() -> bool:
    """Not inside somebody else's pool, nor where Python is embedded and `sys.executable` is another program."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    return os.name == "posix" and is_python and multiprocessing.parent_process() is None


def _stays_here(chunk: Iterable[Path | None]) -> bool:
    """None stands for a photo that is known already. A name like /dev/stdin means another file in another process."""
    files = [str(file) for file in chunk if file is not None]
    return not files or any(file.startswith(("/dev/fd/", "/dev/stdin", "/proc/self/")) for file in files)


class _Worker:
    """A process that serves the one thread which started it."""

    def __init__(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _WORKER, str(theirs.fileno()), *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )

    def run[File, Result](self, work: Callable[[File], Result], chunk: list[File]) -> list[Result]:
        try:
            self._pipe.send((work, chunk))
            reply: tuple[list[Result] | Exception, list[Warning]] = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise FaceGraphError("A worker process was stopped, perhaps for lack of memory. Run again.") from error
        answer, caught = reply
        for warning in caught:
            warnings.warn(warning, stacklevel=1)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()
