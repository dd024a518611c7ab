"""Taking single faces out, and erasing a person without a trace."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from facegraph.errors import GalleryError, InvalidInputError
from facegraph.gallery.people.labels import Label, changing
from facegraph.gallery.people.names import Who, display_name, known_person
from facegraph.gallery.people.neighbours import crops_without, neighbours_of
from facegraph.gallery.search.finding import search_for
from facegraph.gallery.search.matches import judge_for
from facegraph.gallery.storage import faces as face_rows
from facegraph.gallery.storage import groups, people, photos
from facegraph.gallery.storage.faces import StoredFace, stored_faces, with_copies
from facegraph.gallery.storage.store import Store
from facegraph.gallery.storage.suggestions import choose_suggestions
from facegraph.gallery.vectors.references import References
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
    faces, _ = _faces_of(workspace, person)
    confirmed, crops = sum(face.person == person for face in faces), len(neighbours_of(workspace.store, faces))
    name, ids = display_name(workspace.store, who), [face.id for face in faces]
    return Erasure(name, confirmed, len(faces) - confirmed, ids, crops, list(_BEYOND_REACH))


def erase_person(workspace: Workspace, who: Who) -> int:
    """Returns the number of faces that were erased."""
    store = workspace.store
    store.scrub()  # finishes an earlier call that was cut short
    person = known_person(store, who, hidden_too=True)
    found, references = _faces_of(workspace, person)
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


def _faces_of(workspace: Workspace, person: int) -> tuple[list[StoredFace], References | None]:
    """Those that are confirmed, suggested or matching, or in a group of such, but none known to be another's.

    The matches join a second search, which finds what the person's own photos alone would miss.
    """
    store, judge = workspace.store, judge_for(risk=_RISK)
    confirmed, rejected = people.confirmed_faces(store, person, copies=True), set(people.rejected_faces(store, person))
    rates: dict[int, float] = {}

    def theirs(faces: Iterable[int]) -> list[int]:
        found = stored_faces(store, sorted(set(faces) - rejected))
        return [face.id for face in found if not face.is_anothers(person, rates.get(face.id, math.inf))]

    matching, references = confirmed, None
    for _ in range(2):
        if references := workspace.references_among(workspace.codes(judge.search), matching, judge.search):
            trials, _, limit = search_for(workspace, references, judge, everywhere=True)
            rates |= {face.id: min(trial.rate, rates.get(face.id, math.inf)) for face, trial in trials}
            matching = theirs([*matching, *(face.id for face, trial in trials if trial.rate <= limit)])
    members: dict[int | None, list[int]] = {}
    for member in groups.with_their_groups(store, matching):
        members.setdefault(member.group, []).append(member.face)
    owners, known = groups.owners(store, filter(None, members)), set(matching)
    likely = people.suggested_faces(store, person)
    for group, faces in members.items():
        if owners.get(group or 0) == person or 2 * len(known.intersection(faces)) >= len(faces):
            likely += faces
    return stored_faces(store, with_copies(store, [*confirmed, *matching, *theirs(likely)])), references


def _delete(store: Store, faces: Sequence[StoredFace], remember_person: bool) -> None:
    """Each leaves a blank, so that indexing or enrolling the same photos again does not bring it back."""
    for face in faces:
        face_rows.leave_blank(store, face, face.person if remember_person else None)
    face_rows.delete_faces(store, [face.id for face in faces])
    choose_suggestions(store, [face.id for face in face_rows.faces_in(store, {face.photo for face in faces})])
