"""Writing files that may hold faces: private, whole or not at all, and never over what a user made."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from facegraph._support.databases import is_database
from facegraph._support.home import cache_folder
from facegraph.errors import InvalidInputError

type PathLike = str | os.PathLike[str]


def file_hash(file: PathLike | IO[bytes]) -> str:
    """The SHA-256 of a whole file, in hex. Raises OSError if it cannot be read."""
    if isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as opened:
            return file_hash(opened)
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(2**18):
        digest.update(block)
    return digest.hexdigest()


def check_output(path: PathLike, *, force: bool = False, inputs: Iterable[object] = ()) -> None:
    """Raise InvalidInputError unless `write_output` may write to `path`. Call it before long work, to refuse early.

    A file may be replaced if it is empty, or if facegraph wrote it there and it is unchanged. `force` allows any other
    but a gallery or one of `inputs`, of which only the paths count.
    """
    target = Path(path)
    with _writing(target):
        try:
            status = target.stat()
        except FileNotFoundError:
            target.resolve().parent.stat()
            return
        if stat.S_ISDIR(status.st_mode):
            raise InvalidInputError(f"{target}: is a folder. Name a file inside it.")
        if not stat.S_ISREG(status.st_mode):
            return
        if any(_is_same_file(status, source) for source in inputs):
            raise InvalidInputError(f"{target}: is also an input, and would be destroyed. Choose another name.")
        if is_database(target):
            raise InvalidInputError(f"{target}: is a gallery or another database, and is kept. Choose another name.")
        if not (force or status.st_size == 0 or _is_as_we_left_it(target)):
            raise InvalidInputError(
                f"{target}: exists, and facegraph did not write it or it was changed since. "
                "Choose another name, or replace it with --force (force=True in Python)."
            )


def write_output(path: PathLike, data: bytes, *, force: bool = False, inputs: Iterable[object] = ()) -> None:
    """Write a file that a user asked for, if `check_output` allows it. A pipe or device is written to as it is."""
    check_output(path, force=force, inputs=inputs)
    target = Path(path)
    if target.exists() and not target.is_file():
        with _writing(target):
            target.write_bytes(data)
        return
    write_private(target, data)
    with suppress(OSError):  # without a receipt, replacing this file only needs `force`
        receipt = _receipt_for(target)
        receipt.parent.mkdir(0o700, parents=True, exist_ok=True)
        receipt.write_text(hashlib.sha256(data).hexdigest())


def write_private(path: PathLike, data: bytes, mode: int = 0o600) -> None:
    """Replace `path` with `data`, readable by its owner only. A failed write leaves the old file as it was."""
    with _writing(Path(path)):
        target = Path(os.path.realpath(path))  # a link stays a link
        handle, temporary = tempfile.mkstemp(dir=target.parent, prefix=".facegraph-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                if target.exists():  # or a power cut could leave neither the old content nor the new
                    file.flush()
                    os.fsync(handle)
            with suppress(OSError):  # memory cards and many network shares have no modes
                Path(temporary).chmod(mode)
            Path(temporary).replace(target)
        finally:
            Path(temporary).unlink(missing_ok=True)


def _is_same_file(status: os.stat_result, source: object) -> bool:
    try:
        return isinstance(source, str | os.PathLike) and os.path.samestat(status, Path(source).stat())
    except OSError:
        return False


def _receipt_for(target: Path) -> Path:
    """Holds the hash of what was last written to `target`. It is named by a hash too, since paths hold names."""
    place = os.fsencode(os.path.normcase(os.path.realpath(target)))
    return cache_folder() / "written" / hashlib.sha256(place).hexdigest()


def _is_as_we_left_it(target: Path) -> bool:
    try:
        return _receipt_for(target).read_bytes() == file_hash(target).encode()
    except OSError:
        return False


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"{target}: cannot be written ({error.strerror}). Choose another place.") from error
