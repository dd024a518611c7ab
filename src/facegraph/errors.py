"""The errors that facegraph raises. Each message names the file, the cause and the remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


class FaceGraphError(Exception):
    """Base of every error that facegraph raises on purpose."""


class UnreadableImageError(FaceGraphError):
    """A picture is missing, damaged, too large or no picture at all."""


class NoFaceError(FaceGraphError):
    """A face was needed and the picture shows none."""


class SeveralFacesError(FaceGraphError):
    """One face was needed and none of several clearly dominates."""


class InvalidInputError(FaceGraphError, ValueError):
    """A setting, list or data folder cannot be used as given."""


class ModelError(FaceGraphError):
    """A network or calibration is damaged, missing or made for something else."""


class GalleryError(FaceGraphError):
    """A gallery cannot be opened, read or changed as asked."""


class MissingExtraError(FaceGraphError, ImportError):
    """An optional part of facegraph is not installed."""


class DamagedImageWarning(UserWarning):
    """A picture was used although a part of it is lost."""


def is_lack_of_memory(error: Exception) -> bool:
    """Decoders and ONNX Runtime report it in their own exceptions, and only their words tell."""
    words = re.search("out of memory|bad_alloc|allocate memory|insufficient memory", str(error), re.IGNORECASE)
    return isinstance(error, MemoryError) or words is not None


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, to say how to install it when it is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra ({error.name} is not installed). "
            f'In the facegraph source folder, run: pip install ".[{extra}]"'
        ) from error
