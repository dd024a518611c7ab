"""What the routes share: the cores, the gallery and the user's calibration."""

import threading
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar

import anyio.to_thread
from fastapi import Depends, Request

from facegraph._support.files import PathLike
from facegraph._support.home import data_folder
from facegraph._workers.threads import cores
from facegraph.calibration.model import Calibration
from facegraph.gallery import Gallery
from facegraph.methods import get_method
from facegraph.methods.calibrations import calibration_for

Result = TypeVar("Result")


class Service:
    """A named gallery and a calibration are checked at once. The default gallery is made only when first used."""

    def __init__(self, gallery: PathLike | None = None, calibration: PathLike | None = None) -> None:
        self._calibration = None if calibration is None else Calibration.load(calibration)
        self.default_method = self._calibration.method if self._calibration else "fused"
        calibration_for(get_method(self.default_method), calibration)
        self.gallery_path = Path(gallery or data_folder() / "gallery.db").absolute()
        self._gallery = None if gallery is None else Gallery(gallery)
        self._opening = threading.Lock()
        self.cores = anyio.CapacityLimiter(cores())

    @property
    def gallery(self) -> Gallery:
        with self._opening:
            if self._gallery is None:
                self.gallery_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._gallery = Gallery(self.gallery_path)
            return self._gallery

    def scoring(self, method: str | None) -> dict[str, Any]:
        """The library's `method` and `calibration` arguments. The user's calibration serves its own method only."""
        name = get_method(method or self.default_method).name
        return {"method": name, "calibration": self._calibration if name == self.default_method else None}

    def close(self) -> None:
        if self._gallery is not None:
            self._gallery.close()


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service_of)]


def on_a_core(route: Callable[..., Result]) -> Callable[..., Awaitable[Result]]:
    """Queue a route that takes `service` for a free core, so that only that many photos are decoded at once."""

    @wraps(route)
    async def queued(service: Service, **arguments: Any) -> Result:
        return await anyio.to_thread.run_sync(partial(route, service=service, **arguments), limiter=service.cores)

    return queued
