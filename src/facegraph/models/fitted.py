"""Files of fitted numbers. Each carries the key of what it was fitted to, and is refused under any other."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from facegraph._support.arrays import Array
from facegraph._support.files import write_private
from facegraph.errors import ModelError

_KEY = "fitted_to"


def digest_of(*parts: str | Array) -> str:
    """A short key that changes with any of `parts`."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.encode() if isinstance(part, str) else part.tobytes())
    return digest.hexdigest()[:16]


def write_fitted(path: Path, fitted_to: str, arrays: Mapping[str, Array]) -> None:
    np.savez(file := io.BytesIO(), allow_pickle=False, **arrays, **{_KEY: np.array(fitted_to)})
    write_private(path, file.getvalue())


def read_fitted(path: Path, fitted_to: str, remedy: str) -> dict[str, Array]:
    """The arrays in `path`. `remedy` ends the ModelError for a file that is damaged or was fitted to another key."""
    try:
        with np.load(path) as stored:
            arrays = dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise ModelError(f"{path}: is missing or damaged ({error}). {remedy}") from error
    if str(arrays.pop(_KEY, "")) != fitted_to:
        raise ModelError(f"{path}: was fitted to another network, or by an earlier facegraph. {remedy}")
    return arrays
