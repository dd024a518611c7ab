"""Indexing in the background, for a program that shows the faces as they come."""

import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from facegraph._support.progress import Progress
from facegraph.errors import FaceGraphError
from facegraph.gallery.archive.indexing import Change, IndexedPhoto
from facegraph.gallery.storage.listings import newest_faces
from facegraph.gallery.storage.store import Store

type Indexer = Callable[[Progress, Callable[[str], object]], Generator[IndexedPhoto]]

_LATEST = 24
_SORTS_EVERY = 3.0  # seconds at least
_INDEXING_FOR_SORTING = 8  # how many times as long as the last sorting took, indexing goes on before the next


@dataclass(frozen=True)
class ScanStatus:
    """`state` is "listing", "running", "paused", "sorting", "done", "stopped", or "failed" with an `error`.

    Of `total` files, `done` have been seen, with `faces` in them. `latest` are the ids of the newest faces.
    `unreadable` holds files with their reasons, and `passed_over` sentences on what else was left out.
    """

    state: str = "listing"
    done: int = 0
    total: int = 0
    faces: int = 0
    latest: tuple[int, ...] = ()
    unreadable: tuple[tuple[str, str], ...] = ()
    passed_over: tuple[str, ...] = ()
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class BackgroundScan:
    """An `index` that runs in a thread of its own. `Gallery.scan` starts one."""

    def __init__(self, store: Store, indexer: Indexer, organise: Callable[[], None]) -> None:
        self._store, self._indexer, self._organise = store, indexer, organise
        self._status = ScanStatus()
        self._unreadable: list[tuple[str, str]] = []
        self._may_go, self._stopping = threading.Event(), threading.Event()
        self._may_go.set()
        self._thread = threading.Thread(target=self._run, name="facegraph-scan", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def status(self) -> ScanStatus:
        """How far it has come."""
        status = self._status
        state = "paused" if self.is_running and not self._may_go.is_set() else status.state
        latest = tuple(newest_faces(self._store, _LATEST))
        return replace(status, state=state, latest=latest, unreadable=tuple(self._unreadable))

    def pause(self) -> None:
        """Take no further photos until `resume`."""
        if not self._stopping.is_set():
            self._may_go.clear()

    def resume(self) -> None:
        self._may_go.set()

    def stop(self) -> None:
        """End it, and wait for that. What is done is kept, so a new scan goes on from there."""
        self._stopping.set()
        self._may_go.set()
        self.wait()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether it has ended within `timeout` seconds."""
        self._thread.join(timeout)
        return not self.is_running

    def _run(self) -> None:
        try:
            self._index()
            if not self._stopping.is_set():
                self._update(state="sorting")
                self._organise()
            self._update(state="stopped" if self._stopping.is_set() else "done")
        except Exception as error:
            self._update(state="failed", error=str(error) or type(error).__name__)
            if not isinstance(error, FaceGraphError):
                raise

    def _index(self) -> None:
        due, away = time.monotonic() + _SORTS_EVERY, 0
        with closing(self._indexer(self._counted, self._note)) as results:
            for result in results:
                away += result.outcome == Change.AWAY
                if result.reason is not None:
                    self._unreadable.append((result.file, result.reason))
                if result.outcome not in (Change.AWAY, Change.REMOVED):
                    self._update(done=self._status.done + 1, faces=self._status.faces + result.faces)
                if (started := time.monotonic()) > due or not self._may_go.is_set():
                    self._organise()
                    due = time.monotonic() + max(_SORTS_EVERY, _INDEXING_FOR_SORTING * (time.monotonic() - started))
                self._may_go.wait()
                if self._stopping.is_set():
                    return
        if away:
            self._note(f"Indexed photos that are not there, and are kept as away: {away:,}.")

    def _counted[Item](self, items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
        self._update(state="running", total=total or 0)
        return iter(items)

    def _note(self, sentence: str) -> None:
        self._update(passed_over=(*self._status.passed_over, sentence))

    def _update(self, **changes: Any) -> None:
        self._status = replace(self._status, **changes)
