"""Groups as users see them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from facegraph._support.arrays import Ints
from facegraph.gallery.storage import listings
from facegraph.gallery.storage.faces import StoredFace, stored_faces, with_copies
from facegraph.gallery.storage.listings import Window
from facegraph.gallery.storage.photos import listed_files
from facegraph.gallery.storage.store import Store
from facegraph.gallery.vectors.codes import Codes


@dataclass(frozen=True, eq=False)
class Group:
    """Faces that seem to be one person's, the most typical first. Its `number` lasts, and is never another's.

    `faces` may be only a part of the `size` faces. `name` is the confirmed name of its faces, if they have one, and
    `suggested` the name that is suggested for most of them.
    """

    number: int
    size: int
    faces: list[StoredFace]
    name: str | None = None
    suggested: str | None = None

    @property
    def title(self) -> str:
        whose = f" ({self.name})" if self.name else f" (perhaps {self.suggested})" if self.suggested else ""
        return f"Group {self.number}{whose}"

    def places(self) -> list[tuple[str, StoredFace]]:
        """Each face with its file, once for every copy of that photo."""
        return [
            (file, copy)
            for face in self.faces
            for copy in stored_faces(face.store, with_copies(face.store, [face.id]))
            for file in listed_files(face.store, copy.photo)
        ]

    def to_dict(self) -> dict[str, Any]:
        faces = [{**face.to_dict(), "file": file} for file, face in self.places()]
        names = {"name": self.name, "suggested": self.suggested}
        return {"cluster": self.number, "number": self.number, "size": self.size, **names, "faces": faces}


def all_groups(store: Store, codes: Codes) -> list[Group]:
    """With their named faces too, the largest first."""
    members: dict[int, dict[int, StoredFace]] = {}
    for face in stored_faces(store, codes.held(listings.shown_in_groups(store))):
        members.setdefault(face.group or 0, {})[face.id] = face
    groups = []
    for number, faces in sorted(members.items(), key=lambda item: (-len(item[1]), item[0])):
        ordered = [faces[face] for face in _typical_first(codes, np.fromiter(faces, int))]
        name = next((face.name for face in ordered if face.name), None)
        suggested = None if name else _prevailing([face.suggested for face in ordered])
        groups.append(Group(number, len(faces), ordered, name, suggested))
    return groups


def unnamed_group(store: Store, codes: Codes, number: int, window: Window) -> Group:
    limit, offset = window.bounds()
    suggested = listings.unnamed_in(store, number)
    faces = _typical_first(codes, codes.held(suggested))
    shown = faces[offset:] if limit < 0 else faces[offset : offset + limit]
    return Group(number, len(faces), stored_faces(store, shown), None, _prevailing(list(suggested.values())))


def _prevailing(names: Sequence[str | None]) -> str | None:
    """The name that at least a third of the faces have."""
    counts = Counter(filter(None, names)).most_common(1)
    return counts[0][0] if counts and 3 * counts[0][1] >= len(names) else None


def _typical_first(codes: Codes, faces: Ints) -> list[int]:
    if len(faces) > 2:
        middle = codes.positions(faces[:: len(faces) // 64 + 1]).mean(0)
        faces = faces[(-codes.scores(faces, middle)).argsort(kind="stable")]
    return [int(face) for face in faces]
