"""Which files are databases. On POSIX, closing a file drops every lock that the process holds on it, SQLite's too."""

import os
import threading
import weakref
from pathlib import Path

_SIGNATURE = b"SQLite format 3\0"
_COMPANION_ENDINGS = ("-wal", "-shm", "-journal")
_lock = threading.Lock()
_open: weakref.WeakKeyDictionary[object, str] = weakref.WeakKeyDictionary()


def keep_unopened(path: str | os.PathLike[str], owner: object) -> None:
    """While `owner` lives, scans and readers of this process know `path` for a database and do not open it."""
    with _lock:
        _open[owner] = os.path.realpath(path)


def is_open_database(path: Path) -> bool:
    """Whether `path` was given to `keep_unopened`, or is one of the files that SQLite keeps beside that one."""
    with _lock:
        held = set(_open.values())
    if not held:
        return False
    real = os.path.realpath(path)
    return any(real.removesuffix(ending) in held for ending in _COMPANION_ENDINGS)


def is_database(path: Path) -> bool:
    """Whether a regular file is an SQLite database. Raises OSError if it cannot be read."""
    if is_open_database(path):
        return True
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE
