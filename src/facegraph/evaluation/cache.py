"""Crops and descriptors on disk, known by the content and the settings that they came from."""

import hashlib
import io
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from facegraph import __version__
from facegraph._support.arrays import Array
from facegraph._support.files import write_private
from facegraph._support.home import cache_folder
from facegraph.errors import InvalidInputError

MAX_BYTES = 2 * 2**30


class DescriptorCache:
    """Private files, of which the least recently used go when there are over `max_bytes`. 0 turns it off.

    A cache that is damaged or cannot be written costs time, never a result.
    """

    def __init__(self, folder: Path | None = None, max_bytes: int = MAX_BYTES) -> None:
        self.folder = folder or cache_folder() / "descriptors"
        self._max_bytes = max_bytes
        self._room = 0
        self._lock = threading.Lock()

    def get(self, content: bytes, settings: str, compute: Callable[[], Array]) -> Array:
        if not self._max_bytes:
            return compute()
        digest = hashlib.sha256(f"{__version__} {settings}\0".encode() + content).hexdigest()
        path = self.folder / f"{digest[:40]}.npy"
        with suppress(OSError, ValueError, EOFError):
            stored: Array = np.load(path)
            os.utime(path)
            return stored
        value, file = compute(), io.BytesIO()
        np.save(file, value)
        with suppress(OSError, InvalidInputError):
            self._make_room(file.tell())
            write_private(path, file.getvalue())
        return value

    def _make_room(self, size: int) -> None:
        with self._lock:
            if self._room < size:
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                stats = {path: path.stat() for path in self.folder.glob("*.npy")}
                files = sorted((stat.st_mtime, stat.st_size, path) for path, stat in stats.items())
                self._room = self._max_bytes - sum(length for _, length, _ in files)
                for _, length, path in files:
                    if self._room >= size + self._max_bytes // 10:  # a margin, so that the folder is seldom listed
                        break
                    path.unlink(missing_ok=True)
                    self._room += length
            self._room -= size
