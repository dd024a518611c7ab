"""Taking single faces out, and erasing a person without a trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from facegraph.errors import GalleryError, InvalidInputError
from facegraph.gallery.people.labels import Label, changing
from facegraph.gallery.people.names import Who, display_name, known_person
from facegraph.gallery.people.neighbours import crops_without, neighbours_of
from facegraph.gallery.search.finding import search_for
from facegraph.gallery.search.matches import judge_for
from facegraph.gallery.search.references import References
from facegraph.gallery.storage import faces as face_rows
from facegraph.gallery.storage import groups, people, photos
from facegraph.gallery.storage.faces import StoredFace, stored_faces, with_copies
from facegraph.gallery.storage.store import Store
from facegraph.gallery.storage.suggestions import choose_suggestions
from facegraph.gallery.workspace import Workspace

_RISK = 0.05  # laxer than a search: a stranger's unnamed face is a smaller loss than the person's face is if left
_BEYOND_REACH = (
    "The photos themselves are untouched, and so are names in their file names, folders and XMP.",
    "A path stays in the gallery while its photo shows somebody else, or no face.",
    "Faces too unclear to match stay, unnamed. A new photo of the person is indexed like any other.",
    "Exports, backups and snapshots of the gallery, and freed disk blocks, are beyond its reach.",
)


@dataclass(frozen=True)
class Erasure:
    """What `forget` takes: `faces` by id, of which some are `confirmed` and the others `matching`.

    The person is also painted out of at least that many `crops` of others. `beyond_reach` says what stays.
    """

    name: str
    confirmed: int
    matching: int
    faces: list[int]
    crops: int
    beyond_reach: list[str]

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def remove_faces(store: Store, ids: Sequence[int], keep_person: bool) -> None:
    with store.writing():
        faces = face_rows.known_faces(store, ids)
        named = [face for face in faces if face.indexed and face.person]
        if named:
            with changing(store, f"Took the names from {len(named):,} faces") as change:
                for face in named:
                    change.apply([face.id], Label(not_name=face.name))
        _delete(store, [face for face in faces if not (face.indexed and face.person)], remember_person=True)
        for person, name in {face.person: face.name for face in faces if face.person}.items():
            if not people.has_faces(store, person):
                if keep_person:
                    raise InvalidInputError(f'That is the last face of "{name}". Forget the person instead.')
                if not people.rejected_faces(store, person):
                    people.delete_person(store, person)


def preview(workspace: Workspace, who: Who) -> Erasure:
    person = known_person(workspace.store, who, hidden_too=True)
    faces = _faces_of(workspace, person, _references(workspace, person))
    confirmed, crops = sum(face.person == person for face in faces), len(neighbours_of(workspace.store, faces))
    name, ids = display_name(workspace.store, who), [face.id for face in faces]
    return Erasure(name, confirmed, len(faces) - confirmed, ids, crops, list(_BEYOND_REACH))


def erase_person(workspace: Workspace, who: Who) -> int:
    """Returns the number of faces that were erased."""
    store = workspace.store
    store.scrub()  # finishes an earlier call that was cut short
    person = known_person(store, who, hidden_too=True)
    references = _references(workspace, person)
    found = _faces_of(workspace, person, references)
    crops, alone = crops_without(store, found, references, judge_for())
    with store.writing():
        faces = stored_faces(store, {*(face.id for face in found), *people.confirmed_faces(store, person, copies=True)})
        for face, jpeg in crops.items():
            face_rows.replace_crop(store, face, jpeg)
        face_rows.set_unscreened(store, alone, False)
        _delete(store, faces, remember_person=False)
        people.delete_person(store, person)
        people.clear_history(store)
        # A path can hold the name. It stays only while it leads to somebody else's face.
        emptied = [photo for photo in {face.photo for face in faces} if not photos.count_faces(store, photo)]
        photos.take_out_of_index(store, emptied, keep_decided=True)
        store.request_scrub()
    try:
        store.scrub()
    except GalleryError as error:
        raise GalleryError(f"{error} The person is deleted, but traces may remain until it is next opened.") from error
    return len(faces)


def _references(workspace: Workspace, person: int) -> References | None:
    method = judge_for().search
    return workspace.references(workspace.codes(method), person, method)


def _faces_of(workspace: Workspace, person: int, references: References | None) -> list[StoredFace]:
    """Those that are confirmed, suggested, in the person's groups or matching, but none known to be another's."""
    store = workspace.store
    confirmed = people.confirmed_faces(store, person, copies=True)
    owners = groups.owners(store, groups.groups_of(store, confirmed))
    likely = people.suggested_faces(store, person)
    likely += groups.members(store, [group for group, owner in owners.items() if owner == person])
    rates: dict[int, float] = {}
    if references is not None:
        trials, _, limit = search_for(workspace, references, judge_for(risk=_RISK), everywhere=True)
        rates = {face.id: trial.rate for face, trial in trials}
        likely += [face for face, rate in rates.items() if rate <= limit]
    rejected = set(people.rejected_faces(store, person))
    matching = [
        face.id
        for face in stored_faces(store, set(likely) - rejected)
        if not face.is_anothers(person, rates.get(face.id, np.inf))
    ]
    return stored_faces(store, with_copies(store, [*confirmed, *matching]))


def _delete(store: Store, faces: Sequence[StoredFace], remember_person: bool) -> None:
    """Each leaves a blank, so that indexing or enrolling the same photos again does not bring it back."""
    for face in faces:
        face_rows.leave_blank(store, face, face.person if remember_person else None)
    face_rows.delete_faces(store, [face.id for face in faces])
    choose_suggestions(store, [face.id for face in face_rows.faces_in(store, {face.photo for face in faces})])
