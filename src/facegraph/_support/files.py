"""Writing files that may hold faces: private, and whole or not at all."""

import os
import tempfile
from pathlib import Path
from typing import TypeAlias

from facegraph.errors import InvalidInputError

PathLike: TypeAlias = str | os.PathLike[str]


def write_private(path: PathLike, data: bytes) -> None:
    """Replace `path` with `data`, readable by its owner only. A failed write leaves the old file as it was."""
    target = Path(path)
    try:
        handle, temporary = tempfile.mkstemp(dir=target.parent, prefix=".facegraph-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
            Path(temporary).replace(target)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInputError(f"{target}: cannot be written ({error.strerror}). Choose another place.") from error
