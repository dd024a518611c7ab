"""The positions of a gallery's faces, held in memory and kept in step with the file and the model in use."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Floats, Ints
from facegraph._support.progress import Progress
from facegraph._workers.threads import map_ordered
from facegraph.errors import GalleryError, UnreadableImageError
from facegraph.faces.face import Box
from facegraph.gallery.batches import fused_with_key, in_groups
from facegraph.gallery.records import FLOAT, Crop, Description, damaged_crop, describe, unpack
from facegraph.gallery.store import Store
from facegraph.methods.fused import load_fused

_ROWS_AT_ONCE = 8192
_ENROLLED = "faces INDEXED BY faces_enrolled WHERE person IS NOT NULL"
_INDEXED = "faces WHERE person IS NULL"


class Snapshot(NamedTuple):
    """Face ids in rising order, each one's person (0 for none), and their N x (D + 1) positions."""

    ids: Ints
    people: Ints
    positions: Floats


class Positions:
    """Either the enrolled faces or the indexed ones. New faces are appended; a removal starts afresh."""

    def __init__(self, store: Store, enrolled: bool, progress: Progress) -> None:
        self._store, self._progress = store, progress
        self._source = _ENROLLED if enrolled else _INDEXED
        self.clear()

    def clear(self) -> None:
        self._state: tuple[str, int] | None = None
        self._room = Snapshot(np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 0), np.float32))
        self._count = self._newest = 0

    def current(self, model: str | None = None) -> Snapshot:
        """`model` is the key of the default method, if the caller has looked it up already."""
        model = model or load_fused().key
        with self._store.locked():
            [(removals, newest)] = self._store.rows("SELECT removals, (SELECT max(id) FROM faces) FROM state")
            if self._state != (model, removals):
                self.clear()
                self._state = (model, removals)
            if newest is not None and newest > self._newest:
                self._load(model, newest)
            ids, people, positions = self._room
            return Snapshot(ids[: self._count], people[: self._count], positions[: self._count])

    def _load(self, model: str, newest: int) -> None:
        # Reading in parts lets other programs write in between.
        query = f"SELECT id, coalesce(person, 0), iif(model = ?, position, NULL) FROM {self._source} AND id > ? "
        query += f"AND id <= ? ORDER BY id LIMIT {_ROWS_AT_ONCE}"
        while rows := self._store.rows(query, model, self._newest, newest):
            if stale := [face for face, _, position in rows if position is None]:
                renewed = self._describe_again(stale, model)
                rows = [(face, person, position or renewed.get(face)) for face, person, position in rows]
            if kept := [row for row in rows if row[2] is not None]:
                self._append(kept, newest)
            self._newest = rows[-1][0]
        self._newest = newest

    def _append(self, rows: list[tuple[int, int, bytes]], newest: int) -> None:
        ids, people, blobs = zip(*rows, strict=True)
        width = self._room.positions.shape[1] or len(blobs[0]) // FLOAT.itemsize
        if set(map(len, blobs)) != {width * FLOAT.itemsize}:
            raise GalleryError(f"{self._store.name}: is damaged (positions differ in length). Restore a backup.")
        end = self._count + len(ids)
        if end > len(self._room.ids):
            # A full part means that more follow: make room for them at once. Untouched room takes no memory.
            size = 2 * end + (newest - ids[-1] if len(ids) == _ROWS_AT_ONCE else 0)
            room = Snapshot(np.empty(size, np.int64), np.empty(size, np.int64), np.empty((size, width), np.float32))
            for old, new in zip(self._room, room, strict=True) if self._count else ():
                new[: self._count] = old[: self._count]
            self._room = room
        self._room.ids[self._count : end], self._room.people[self._count : end] = ids, people
        self._room.positions[self._count : end] = np.frombuffer(b"".join(blobs), FLOAT).reshape(-1, width)
        self._count = end

    def _describe_again(self, faces: list[int], model: str) -> dict[int, bytes]:
        """Describe faces of another model from their crops. A file that cannot be written can still be searched."""
        query = "SELECT face, geometry, jpeg FROM crops WHERE face = ?"
        crops = (row for face in faces for row in self._store.rows(query, face))
        results = self._progress(
            map_ordered(partial(_described, model), crops), "Describing faces with the new model", len(faces)
        )
        positions: dict[int, bytes] = {}
        for group in in_groups(results):
            described = {face: description for face, description in group if description is not None}
            if len(described) < len(group):
                raise damaged_crop(self._store, next(face for face, _ in group if face not in described))
            positions |= {face: description.position for face, description in described.items()}
            with suppress(GalleryError), self._store.writing():
                for face, (*columns, template) in described.items():
                    self._store.rows(
                        "UPDATE faces SET model = ?, position = ?, quality = ? WHERE id = ?", *columns, face
                    )
                    self._store.rows("UPDATE templates SET template = ? WHERE face = ?", template.tobytes(), face)
        return positions


def _described(model: str, row: tuple[int, bytes, bytes]) -> tuple[int, Description | None]:
    try:
        face = unpack(Crop(*row[1:]), Box(0, 0, 0, 0))  # a description does not depend on the box
    except (UnreadableImageError, ValueError):
        return row[0], None
    return row[0], describe(face, fused_with_key(model))
