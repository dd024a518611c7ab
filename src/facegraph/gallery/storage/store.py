"""The SQLite file: recognising it, transactions, and errors in users' terms. docs/gallery-format.md describes it."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from facegraph._support.databases import keep_unopened
from facegraph._support.files import PathLike
from facegraph.errors import GalleryError
from facegraph.gallery.storage.blocks import pack_changes
from facegraph.gallery.storage.migration import bring_up_to_date
from facegraph.gallery.storage.schema import APPLICATION_ID, FORMAT

_MARKS = ("application_id", "user_version")
_PATIENCE = 120  # seconds to wait for another program's transaction
# Temporary tables and statement journals hold crops, so they stay in memory.
_SETTINGS = ("secure_delete = ON", "synchronous = EXTRA", "trusted_schema = OFF", "temp_store = MEMORY")
_CACHE_KIB = 32_768
_REWRITE_ENDING = "-rewrite"
_NO_ROOM = "cannot be written ({}). Free some disk space and run again. What was reported as done is kept."
_NO_GALLERY = "is not a facegraph gallery, and was left as it is. Name a gallery, or a new file to start one."
_EXPLANATIONS = {
    sqlite3.SQLITE_NOTADB: _NO_GALLERY,
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: _NO_ROOM,
    sqlite3.SQLITE_BUSY: "is kept busy by another program ({}). Run again when that has finished.",
    sqlite3.SQLITE_READONLY: "cannot be changed ({}). Check the permissions of the file and its folder.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened ({}). Check the permissions of the file and its folder.",
}
_DAMAGED = "is damaged ({}). Restore it from a backup, or enrol into a new gallery."

# Closing a connection that came through a fork would release this process's own locks on the file.
_inherited: list[sqlite3.Connection | None] = []


class NotInGalleryError(GalleryError):
    """The gallery holds no such person, face, photo or group."""


class State(NamedTuple):
    """`model` has described every face, or only those up to the id `described_to`."""

    changes: int
    model: str | None
    code_bytes: int
    lighting_values: int
    described_to: int | None
    grouping: str | None


def as_json(ids: Iterable[int]) -> str:
    """Any number of ids as one parameter, for `json_each`."""
    return json.dumps(list(map(int, ids)))


def address_of(path: PurePath) -> str:
    """An absolute path as SQLite's URI. That takes no host, so a network path follows an empty one."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), safe='/:')}"


class Store:
    """One connection, shared by threads and renewed after a fork. With no `path`, it lives in memory.

    The rollback journal is kept, not the write-ahead log: between transactions, all there is lies in the one file.
    """

    def __init__(self, path: PathLike | None, create: bool = False) -> None:
        self.path = None if path is None else Path(path).absolute()
        self.name = "The temporary gallery" if path is None else os.fsdecode(path)
        self._pid, self._lock = os.getpid(), threading.RLock()
        self._in_memory = path is None
        with self._explained():
            if self.path is not None:
                keep_unopened(self.path, owner=self)
                self._inspect(self.path, create)
            self._connection: sqlite3.Connection | None = self._connect()
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def __reduce__(self) -> tuple[type[Store], tuple[Path]]:
        if self.path is None:
            raise GalleryError("A temporary gallery cannot go to another process. Use a gallery file.")
        return Store, (self.path,)

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.connection() as connection:
            return connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def run_for_each(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        with self.connection() as connection:
            connection.executemany(query, rows)

    def state(self) -> State:
        rows = self.rows(f"SELECT {', '.join(State._fields)} FROM state")
        if not rows:
            raise self.damaged("its state is missing")
        return State(*rows[0])

    def damaged(self, cause: object) -> GalleryError:
        return GalleryError(f"{self.name}: {_DAMAGED.format(cause)}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep this process's other threads out."""
        if self._pid != os.getpid():
            self._pid, self._lock = os.getpid(), threading.RLock()
            if not self._in_memory:
                _inherited.append(self._connection)
                self._connection = None
        with self._lock:
            yield

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with self.locked(), self._explained():
            if self._connection is None:
                if self.path is None:
                    raise GalleryError("The temporary gallery is closed. Use it inside its `with` block.")
                self._connection = self._connect()
                self._prepare()
            yield self._connection

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The block's queries see one state of the file."""
        with self.connection() as connection:
            if connection.in_transaction:
                yield
                return
            with connection:
                connection.execute("BEGIN")
                yield

    @contextmanager
    def writing(self, derived: bool = False) -> Iterator[None]:
        """All of the block is on disk when it ends, or none of it.

        What is `derived` can be worked out again. If the file is read-only, it goes to a copy in memory instead.
        """
        with self._transaction(derived) as connection:
            connection.execute("UPDATE state SET changes = changes + 1")
            yield
            pack_changes(connection)

    def request_scrub(self) -> None:
        self.rows("UPDATE state SET needs_scrub = needs_scrub + 1")

    def scrub(self) -> None:
        """Rewrite the file if a deletion asked for it. Zeroing alone misses the copies left when pages were split.

        Plain VACUUM would build the new file in the system's temporary folder, or all of it in memory.
        """
        with self.connection() as connection:
            requests = self.value("SELECT needs_scrub FROM state")
            if self.path is None or self._is_read_only() or not requests:
                return
            spare = Path(os.path.realpath(self.path) + _REWRITE_ENDING)
            connection.execute("BEGIN EXCLUSIVE")
            try:
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # nobody may write between the two copies
                connection.execute("COMMIT")
                spare.unlink(missing_ok=True)
                spare.touch(0o600, exist_ok=False)
                connection.execute("VACUUM INTO ?", (address_of(spare),))
                with closing(sqlite3.connect(spare)) as rewritten:
                    rewritten.backup(connection)
            finally:
                spare.unlink(missing_ok=True)
                connection.execute("PRAGMA locking_mode = NORMAL")
                self.state()  # the lock goes with the next read
            connection.execute("UPDATE state SET needs_scrub = 0 WHERE needs_scrub = ?", (requests,))

    def close(self) -> None:
        with self.locked():
            if self._connection is not None:
                self._connection.close()
                self._connection, self._in_memory = None, self.path is None

    @contextmanager
    def _transaction(self, derived: bool) -> Iterator[sqlite3.Connection]:
        with self.connection() as connection:
            if self._is_read_only() and not derived:
                raise GalleryError(f"{self.name}: {_EXPLANATIONS[sqlite3.SQLITE_READONLY].format('it is read-only')}")
            if self._is_read_only() and not self._in_memory:
                self._in_memory = True
                with closing(connection) as original:
                    connection = self._connection = self._connect()
                    original.backup(connection)
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection

    def _is_read_only(self) -> bool:
        if self.path is None:
            return False
        real = Path(os.path.realpath(self.path))
        return self._in_memory or not (os.access(real, os.W_OK) and os.access(real.parent, os.W_OK))

    def _connect(self) -> sqlite3.Connection:
        address = ":memory:" if self._in_memory or self.path is None else f"{address_of(self.path)}?mode=rw"
        connection = sqlite3.connect(
            address, timeout=_PATIENCE, isolation_level=None, check_same_thread=False, uri=True
        )
        for setting in (*_SETTINGS, f"cache_size = -{_CACHE_KIB}"):
            connection.execute(f"PRAGMA {setting}")
        return connection

    def _inspect(self, path: Path, create: bool) -> None:
        """Refuse other files without taking a lock or replaying a journal, either of which could change them."""
        if create:
            with suppress(FileExistsError):
                os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        elif not path.exists():
            raise GalleryError(f"{self.name}: there is no such gallery. Check the path, or start one with `enroll`.")
        if not path.is_file():
            raise GalleryError(f"{self.name}: is a folder or device, not a gallery. Name a file, such as people.db.")
        if path.stat().st_size == 0:
            path.chmod(0o600)
            return
        with closing(sqlite3.connect(f"{address_of(path)}?immutable=1", uri=True)) as connection:
            connection.execute("PRAGMA writable_schema = ON")  # reads the header even of a file caught mid-write
            self._check_format([connection.execute(f"PRAGMA {mark}").fetchone()[0] for mark in _MARKS])

    def _check_format(self, marks: Sequence[int]) -> None:
        application, version = marks
        if application != APPLICATION_ID:
            raise GalleryError(f"{self.name}: {_NO_GALLERY}")
        if version > FORMAT:
            raise GalleryError(
                f"{self.name}: is from a newer version of facegraph (format {version}; this one reads {FORMAT}), "
                "and was left as it is. Upgrade facegraph."
            )

    def _prepare(self) -> None:
        if self.value("PRAGMA user_version") < FORMAT:
            with self._transaction(derived=True) as connection:
                bring_up_to_date(connection)
        self._check_format([self.value(f"PRAGMA {mark}") for mark in _MARKS])
        with suppress(GalleryError):  # a full disk must not keep anyone from reading; `forget` reports it
            self.scrub()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            explanation = _EXPLANATIONS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _DAMAGED)
            raise GalleryError(f"{self.name}: {explanation.format(error)}") from error
        except OSError as error:
            raise GalleryError(f"{self.name}: cannot be opened ({error.strerror}). Check the path.") from error
