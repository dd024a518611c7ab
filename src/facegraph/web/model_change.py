"""Changing the network from the page: a download, and then describing every stored face again, in the background."""

import threading
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from facegraph.errors import FaceGraphError, InvalidInputError
from facegraph.gallery import Gallery
from facegraph.models.adding import add_model
from facegraph.models.registry import active_model, known_models, list_models, use_model

STRONGER = "mobileface"


class ModelChange:
    def __init__(self) -> None:
        self._running = threading.Lock()
        self._target: str | None = None
        self._error: str | None = None

    def start(self, name: str, gallery: Gallery) -> None:
        if not self._running.acquire(blocking=False):
            raise InvalidInputError(f"The change to {self._target} is still under way. Wait for it to end.")
        self._target, self._error = name, None
        threading.Thread(target=self._change, args=(name, gallery), daemon=True).start()

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": active_model("descriptor").name,
            "stronger": STRONGER,
            "download": None if _is_installed(STRONGER) else _download_in_words(),
            "changing_to": self._target,
            "error": self._error,
        }

    def _change(self, name: str, gallery: Gallery) -> None:
        try:
            if not _is_installed(name):
                add_model(name)
            use_model(name, "descriptor")
            gallery.organise()
        except FaceGraphError as error:
            self._error = str(error)
        finally:
            self._target = None
            self._running.release()


def _is_installed(name: str) -> bool:
    return any(model.name == name for model in list_models())


@cache
def _download_in_words() -> str:
    source = next(model.source for model in known_models() if model.name == STRONGER)
    host = urlsplit(source).hostname
    return f"This downloads one file from {host}: Espressif's network, 3.5 MB, under the MIT licence."
