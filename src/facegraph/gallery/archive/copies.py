"""Faces from resized, recompressed or retouched copies of a photo. They count once, and share users' decisions."""

import numpy as np

from facegraph._support.arrays import Ints
from facegraph.gallery.search.codes import Codes, Nearest
from facegraph.gallery.storage import decisions
from facegraph.gallery.storage.faces import StoredFace, delete_faces, source_of, stored_faces, with_copies
from facegraph.gallery.storage.photos import files_of
from facegraph.gallery.storage.records import Points
from facegraph.gallery.storage.store import Store
from facegraph.gallery.workspace import Workspace
from facegraph.methods.sets import are_copies

_PAIRS_AT_ONCE = 64


def is_copy(one: Points, other: Points) -> bool:
    return bool(are_copies(one.positions, other.positions).all())


def link_copies(workspace: Workspace, codes: Codes, faces: Ints, neighbours: Nearest) -> list[int]:
    """Tie each new face that is a copy of its nearest earlier one to that. Returns those faces."""
    pairs = np.stack([faces, neighbours.faces[:, 0]], 1)[neighbours.faces[:, 0] >= 0]
    copied = [
        pair
        for part in np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
        for pair in part[are_copies(codes.positions(part[:, 0]), codes.positions(part[:, 1])).diagonal()].tolist()
    ]
    linked = []
    if copied:
        with workspace.store.writing(derived=True):
            for pair in copied:
                found = stored_faces(workspace.store, pair)
                if len(found) == 2 and found[0].group is None and _link(workspace.store, *found):
                    linked.append(pair[0])
    return linked


def _link(store: Store, face: StoredFace, earlier: StoredFace) -> bool:
    if face.person and earlier.person and face.person != earlier.person:
        return False
    decisions.inherit(store, face.id, earlier.id)
    if not earlier.indexed:
        is_replaced = source_of(store, earlier.id) in {file.path for file in files_of(store, face.photo)}
        if is_replaced and earlier.photo != face.photo and stored_faces(store, [face.id])[0].person == earlier.person:
            delete_faces(store, [earlier.id])  # the photo was edited in place, and this is the same face
        return False
    for other in with_copies(store, [earlier.id]) if face.person or face.mark else ():
        decisions.inherit(store, other, face.id)
    if len({(one.person, one.mark) for one in stored_faces(store, [face.id, earlier.id])}) > 1:
        return False
    decisions.set_original(store, face.id, earlier.original or earlier.id)
    return True
