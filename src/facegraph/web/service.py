"""What the routes share: the cores, the gallery, its folders and the user's calibration."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import anyio
from fastapi import Depends, Request

from facegraph._support.files import PathLike
from facegraph._support.home import data_folder
from facegraph._workers.threads import cores
from facegraph.calibration.model import Calibration
from facegraph.errors import InvalidInputError
from facegraph.gallery import BackgroundScan, Counts, Gallery
from facegraph.methods import DEFAULT_METHOD, get_method
from facegraph.methods.calibrations import calibration_for
from facegraph.web.model_change import ModelChange

_PATIENCE = 5.0  # seconds


class Census(NamedTuple):
    revision: int
    counts: Counts
    time: float


class Service:
    """The folders, a named gallery and a calibration are checked at once. The default gallery is made when used."""

    def __init__(
        self,
        gallery: PathLike | None = None,
        calibration: PathLike | None = None,
        folders: Sequence[PathLike] = (),
        exclude: Sequence[str] = (),
    ) -> None:
        self.folders = [_checked_folder(folder) for folder in folders]
        self._exclude = exclude
        self._calibration = None if calibration is None else Calibration.load(calibration)
        self.default_method = self._calibration.method if self._calibration else DEFAULT_METHOD
        calibration_for(get_method(self.default_method), calibration)
        self.gallery_path = Path(gallery or data_folder() / "gallery.db").absolute()
        self._gallery = None if gallery is None else Gallery(gallery)
        self._lock = threading.RLock()
        self.cores = anyio.CapacityLimiter(cores())
        self.scan: BackgroundScan | None = None
        self._census: Census | None = None
        self.model_change = ModelChange()

    @property
    def gallery(self) -> Gallery:
        with self._lock:
            if self._gallery is None:
                self.gallery_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._gallery = Gallery(self.gallery_path)
            return self._gallery

    def census(self, is_patient: bool) -> Census:
        """Counted only after a change. A scan makes those all the time, so a patient caller gets them less often."""
        last, gallery = self._census, self.gallery
        may_wait = is_patient and self.scan is not None and self.scan.is_running
        if last and (last.revision == gallery.changes() or (may_wait and time.monotonic() < last.time + _PATIENCE)):
            return last
        revision = gallery.changes()
        self._census = Census(revision, gallery.counts(), time.monotonic())
        return self._census

    def start_scan(self) -> BackgroundScan:
        """Go on with a paused scan, or look through the folders anew if none is under way."""
        if not self.folders:
            raise InvalidInputError("There is no folder to scan. Name one at the start: facegraph serve FOLDER")
        with self._lock:
            if self.scan is None or not self.scan.is_running:
                self.scan = self.gallery.scan(self.folders, exclude=self._exclude)
            else:
                self.scan.resume()
            return self.scan

    def served_file(self, files: Sequence[str]) -> Path | None:
        """The first of a photo's `files` that exists within the folders. A link that leads out of them does not."""
        roots = [folder.resolve() for folder in self.folders]
        real = (Path(file).resolve() for file in files if Path(file).is_absolute())
        return next((path for path in real if any(map(path.is_relative_to, roots)) and path.is_file()), None)

    def scoring(self, method: str | None) -> dict[str, Any]:
        """The library's `method` and `calibration` arguments. The user's calibration serves its own method only."""
        name = get_method(method or self.default_method).name
        return {"method": name, "calibration": self._calibration if name == self.default_method else None}

    def close(self) -> None:
        if self._gallery is not None:
            self._gallery.close()


def _checked_folder(folder: PathLike) -> Path:
    if not Path(folder).is_dir():
        raise InvalidInputError(f"{folder}: is not a folder. Name a folder of photos; a gallery goes after --gallery.")
    return Path(folder).absolute()


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service_of)]
