"""What a search scans, packed 256 faces to a row, so that a million faces are read at the speed of the disk.

Triggers note each changed face in `unpacked`. Every transaction ends by packing those.
"""

import itertools
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

FACES_A_BLOCK = 256
TAG = np.dtype([("person", "<i4"), ("indexed", "?"), ("copy", "?")])


class Block(NamedTuple):
    """Face `number * FACES_A_BLOCK + i` is entry i. `codes` may end early, and is None if it has not changed."""

    number: int
    tags: bytes
    codes: bytes | None


def pack_changes(connection: sqlite3.Connection) -> None:
    [(now, code_bytes)] = connection.execute("SELECT changes, code_bytes FROM state")
    changed = connection.execute(
        """SELECT face, iif(faces.id IS NULL, zeroblob(?), code), coalesce(person, 0),
               coalesce(in_index, 0), original IS NOT NULL
           FROM unpacked LEFT JOIN faces ON faces.id = face ORDER BY face""",
        (code_bytes,),
    )
    for number, rows in itertools.groupby(changed, lambda row: row[0] // FACES_A_BLOCK):
        before = connection.execute("SELECT tags, codes_changed FROM blocks WHERE id = ?", (number,)).fetchone()
        tags = np.frombuffer(before[0], TAG).copy() if before else np.zeros(FACES_A_BLOCK, TAG)
        codes = {}
        for face, code, *tag in rows:
            tags[face % FACES_A_BLOCK] = tuple(tag)
            if code:
                codes[face % FACES_A_BLOCK] = code
        if codes:
            _write_codes(connection, number, codes, code_bytes)
        values = (number, now, before[1] if before and not codes else now, tags.tobytes())
        connection.execute("REPLACE INTO blocks VALUES (?, ?, ?, ?)", values)
    connection.execute("DELETE FROM unpacked")


def changed_blocks(connection: sqlite3.Connection, since: int) -> Iterator[Block]:
    query = """SELECT id, tags, iif(codes_changed > ?1, coalesce((SELECT codes FROM codes WHERE block = id), x''), NULL)
               FROM blocks INDEXED BY blocks_changed WHERE changed > ?1"""
    return itertools.starmap(Block, connection.execute(query, (since,)))


def block_count(connection: sqlite3.Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(id) + 1, 0) FROM blocks").fetchone()[0])


def _write_codes(connection: sqlite3.Connection, number: int, codes: dict[int, bytes], code_bytes: int) -> None:
    before = connection.execute("SELECT codes FROM codes WHERE block = ?", (number,)).fetchone()
    packed = bytearray(before[0] if before else b"").ljust((max(codes) + 1) * code_bytes, b"\0")
    for place, code in codes.items():
        packed[place * code_bytes : (place + 1) * code_bytes] = code
    connection.execute("INSERT INTO codes VALUES (?1, ?2) ON CONFLICT DO UPDATE SET codes = ?2", (number, packed))
