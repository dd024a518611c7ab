"""The SQLite file: recognising it, transactions, and errors in users' terms. docs/gallery-format.md describes it."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from facegraph._support.files import PathLike
from facegraph.errors import GalleryError

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"FGal")
_MARKS = ("application_id", "user_version")
_PATIENCE = 120  # seconds to wait for another program's transaction

_SCHEMA = (
    "CREATE TABLE state (removals INTEGER NOT NULL, needs_scrub INTEGER NOT NULL)",
    "INSERT INTO state VALUES (0, 0)",
    "CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, key TEXT NOT NULL UNIQUE)",
    """CREATE TABLE faces (
        id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER REFERENCES people, model TEXT NOT NULL,
        position BLOB NOT NULL, quality BLOB NOT NULL, digest BLOB NOT NULL, path BLOB, page INTEGER NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL,
        follows_file INTEGER NOT NULL, number INTEGER NOT NULL)""",
    "CREATE INDEX faces_enrolled ON faces (id) WHERE person IS NOT NULL",
    "CREATE INDEX faces_of_person ON faces (person, path) WHERE person IS NOT NULL",
    "CREATE INDEX faces_by_digest ON faces (digest)",
    "CREATE TABLE crops (face INTEGER PRIMARY KEY, geometry BLOB NOT NULL, jpeg BLOB NOT NULL)",
    "CREATE TABLE templates (face INTEGER PRIMARY KEY, template BLOB NOT NULL)",
    "CREATE TABLE files (path BLOB PRIMARY KEY, digest BLOB NOT NULL, stamp TEXT NOT NULL) WITHOUT ROWID",
    "CREATE INDEX files_by_digest ON files (digest)",
    "CREATE TABLE orphans (digest BLOB PRIMARY KEY) WITHOUT ROWID",
    """CREATE TRIGGER file_removed AFTER DELETE ON files
        WHEN NOT EXISTS (SELECT 1 FROM files WHERE digest = old.digest)
        BEGIN INSERT OR IGNORE INTO orphans VALUES (old.digest); END""",
    """CREATE TRIGGER face_removed AFTER DELETE ON faces BEGIN
        DELETE FROM crops WHERE face = old.id;
        DELETE FROM templates WHERE face = old.id;
        DELETE FROM people WHERE id = old.person AND NOT EXISTS (SELECT 1 FROM faces WHERE person = old.person);
        UPDATE state SET removals = removals + 1;
    END""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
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
    """The gallery holds no such person or photo."""


class Store:
    """One connection, shared by threads and renewed after a fork. With no `path`, it vanishes when closed.

    The rollback journal is kept, not the write-ahead log: between transactions, all there is lies in the one file.
    """

    def __init__(self, path: PathLike | None, create: bool = False) -> None:
        self.path = None if path is None else Path(path).absolute()
        self.name = "The temporary gallery" if path is None else os.fsdecode(path)
        self._pid, self._lock = os.getpid(), threading.RLock()
        with self._explained():
            if self.path is not None:
                self._inspect(self.path, create)
            self._connection: sqlite3.Connection | None = self._connect()
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def __reduce__(self) -> tuple[type["Store"], tuple[Path]]:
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

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep this process's other threads out."""
        if self._pid != os.getpid():
            self._pid, self._lock = os.getpid(), threading.RLock()
            if self.path is not None:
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
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of the block is on disk when it ends, or none of it."""
        with self.connection() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def scrub(self) -> None:
        """Rewrite the file if a deletion asked for it. Zeroing alone misses the copies left when pages were split."""
        if self.value("SELECT needs_scrub FROM state"):
            removals = self.value("SELECT removals FROM state")
            self.rows("VACUUM")
            self.rows("UPDATE state SET needs_scrub = 0 WHERE removals = ?", removals)

    def close(self) -> None:
        with self.locked():
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    def _connect(self) -> sqlite3.Connection:
        address = "" if self.path is None else f"{self.path.as_uri()}?mode=rw"
        connection = sqlite3.connect(address, _PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
        for setting in ("page_size = 8192", "secure_delete = ON", "synchronous = EXTRA", "trusted_schema = OFF"):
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
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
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
        if not self.value("PRAGMA application_id"):
            with self.writing():
                if not self.value("SELECT count(*) FROM sqlite_master"):  # another program may have been quicker
                    for statement in _SCHEMA:
                        self.rows(statement)
        self._check_format([self.value(f"PRAGMA {mark}") for mark in _MARKS])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            explanation = _EXPLANATIONS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _DAMAGED)
            raise GalleryError(f"{self.name}: {explanation.format(error)}") from error
        except OSError as error:
            raise GalleryError(f"{self.name}: cannot be opened ({error.strerror}). Check the path.") from error
