"""Faces from resized, recompressed or retouched copies of a photo. They count once, and share users' decisions."""

import numpy as np

from facegraph._support.arrays import Ints
from facegraph.errors import GalleryError
from facegraph.faces.alignment import square_layout
from facegraph.faces.face import Face
from facegraph.gallery.storage import decisions
from facegraph.gallery.storage.faces import StoredFace, delete_faces, source_of, stored_faces, with_copies
from facegraph.gallery.storage.photos import files_of
from facegraph.gallery.storage.store import Store
from facegraph.gallery.vectors.codes import Codes, Nearest
from facegraph.gallery.workspace import Workspace
from facegraph.methods.sets import are_copies

_PAIRS_AT_ONCE = 64
_SKETCH = square_layout(24)
# Resized or recompressed copies nearly always reach this, and shots that were taken moments apart seldom do.
_COPY_CORRELATION = 0.99


def look_identical(one: Face, other: Face) -> bool:
    """Whether two faces are the same pixels, but for size, exposure and compression."""
    a, b = (grey - grey.mean() for grey in (face.aligned(_SKETCH).mean(2).ravel() for face in (one, other)))
    return bool(a @ b >= _COPY_CORRELATION * np.sqrt((a @ a) * (b @ b)))


def link_copies(workspace: Workspace, codes: Codes, faces: Ints, neighbours: Nearest) -> list[int]:
    """Tie each new face that is a copy of its nearest earlier one to that. Returns those faces."""
    pairs = np.stack([faces, neighbours.faces[:, 0]], 1)[neighbours.faces[:, 0] >= 0]
    copied = [
        pair
        for part in np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
        for pair in part[are_copies(codes.positions(part[:, 0]), codes.positions(part[:, 1])).diagonal()].tolist()
    ]
    store = workspace.store
    found = [both for pair in copied if len(both := stored_faces(store, pair)) == 2 and _is_copy(store, *both)]
    if not found:
        return []
    with store.writing(derived=True):  # read again, since one link can bear on the next
        current = (stored_faces(store, [face.id, earlier.id]) for face, earlier in found)
        return [both[0].id for both in current if len(both) == 2 and _link(store, *both)]


def _is_copy(store: Store, face: StoredFace, earlier: StoredFace) -> bool:
    try:
        return face.group is None and (_replaces(store, face, earlier) or look_identical(face.face, earlier.face))
    except GalleryError:  # a crop has just been removed, or is damaged
        return False


def _replaces(store: Store, face: StoredFace, earlier: StoredFace) -> bool:
    """Whether the earlier face's file has been overwritten with this face's photo, as by cropping or turning it."""
    if earlier.indexed or earlier.photo == face.photo:
        return False
    return source_of(store, earlier.id) in {file.path for file in files_of(store, face.photo)}


def _link(store: Store, face: StoredFace, earlier: StoredFace) -> bool:
    if face.person and earlier.person and face.person != earlier.person:
        return False
    decisions.inherit(store, face.id, earlier.id)
    if not earlier.indexed:
        if _replaces(store, face, earlier) and stored_faces(store, [face.id])[0].person == earlier.person:
            delete_faces(store, [earlier.id])
        return False
    for other in with_copies(store, [earlier.id]) if face.person or face.mark else ():
        decisions.inherit(store, other, face.id)
    if len({(one.person, one.mark) for one in stored_faces(store, [face.id, earlier.id])}) > 1:
        return False
    decisions.set_original(store, face.id, earlier.original or earlier.id)
    return True
