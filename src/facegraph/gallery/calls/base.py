"""What all parts of `Gallery` stand on: opening, closing, and keeping groups and suggestions up to date."""

import threading
from numbers import Integral
from typing import Self

from facegraph._support.files import PathLike
from facegraph._support.progress import Progress, silent
from facegraph.calibration.model import Calibration
from facegraph.errors import GalleryError, InvalidInputError
from facegraph.gallery.archive.grouping import group_faces
from facegraph.gallery.archive.scanning import BackgroundScan
from facegraph.gallery.archive.suggesting import suggest
from facegraph.gallery.storage.faces import StoredFace, known_faces
from facegraph.gallery.storage.listings import has_indexed
from facegraph.gallery.workspace import Workspace
from facegraph.methods import search_method


class GalleryBase:
    def __init__(self, path: PathLike | None, *, create: bool = True, progress: Progress = silent) -> None:
        self._workspace = Workspace(path, create, progress)
        self._store = self._workspace.store
        self._organising = threading.Lock()
        self._scans: list[BackgroundScan] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Gallery({self._store.path and str(self._store.path)!r})"

    def close(self) -> None:
        """Stop any scan, and release the file and the memory. Results that read from the file later open it again."""
        while self._scans:
            self._scans.pop().stop()
        self._workspace.clear()
        self._store.close()

    def changes(self) -> int:
        """A number that rises with every change that any program makes to the gallery."""
        return self._store.state().changes

    def photo(self, id: int) -> StoredFace:
        """The enrolled or indexed face with this id. Raises NotInGalleryError if there is none."""
        return known_faces(self._store, [id])[0]

    def organise(self) -> None:
        """Describe the faces again if the model has changed, group new ones, and bring the suggestions up to date.

        Whatever needs this does it. Call it yourself to have it done at a time, or in a thread, of your choice.
        """
        self._organise()

    def _organise(self, settings: tuple[float, Calibration] | None = None) -> None:
        with self._organising:
            method = search_method()
            self._workspace.use(method)
            group_faces(self._workspace, method, settings)
            suggest(self._workspace, method)

    def _check_indexed(self) -> None:
        if not has_indexed(self._store):
            raise GalleryError(f"{self._store.name}: has no indexed faces. Add photos with `facegraph index`.")

    def _freshen(self) -> None:
        """`organise` for a list that somebody is waiting for. It leaves to other threads what they are at."""
        if self._organising.acquire(blocking=False):
            try:
                method = search_method()
                if is_idle := not any(scan.is_running for scan in self._scans):
                    group_faces(self._workspace, method)
                suggest(self._workspace, method, new_faces=is_idle)
            finally:
                self._organising.release()


def check_count(count: int, name: str) -> None:
    if not isinstance(count, Integral) or count < 1:
        raise InvalidInputError(f"{name} must be a whole number from 1, not {count!r}.")
