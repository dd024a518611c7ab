"""`Gallery`'s calls that list, name, correct and erase people."""

from collections.abc import Iterable, Iterator, Sequence

from facegraph.faces.face import Face
from facegraph.gallery.calls.base import GalleryBase, check_count
from facegraph.gallery.people import erasure, labels
from facegraph.gallery.people.enrolment import Enroller, Enrolment, Entry, Outcome
from facegraph.gallery.people.erasure import Erasure
from facegraph.gallery.people.labels import Label
from facegraph.gallery.people.names import Who, display_name, known_person, person_id, sorting_key
from facegraph.gallery.storage import decisions, people
from facegraph.gallery.storage.decisions import Step
from facegraph.gallery.storage.faces import StoredFace, known_faces, stored_faces
from facegraph.gallery.storage.people import Person
from facegraph.images import ImageSource


class PeopleCalls(GalleryBase):
    def people(self) -> list[str]:
        """Everyone's name, in alphabetical order."""
        return list(self.photo_counts())

    def has_people(self) -> bool:
        """Whether anybody has a name."""
        return people.has_people(self._store)

    def photo_counts(self) -> dict[str, int]:
        """Each person's number of confirmed faces, in alphabetical order."""
        return {person.name: person.confirmed for person in self._everyone()}

    def persons(self) -> list[Person]:
        """Everyone with their id and counts, in alphabetical order."""
        self._freshen()
        return self._everyone()

    def person(self, name: Who) -> Person:
        """One person's id and counts."""
        self._freshen()
        with self._store.reading():
            return people.everyone(self._store, known_person(self._store, name))[0]

    def photos(self, name: Who) -> list[StoredFace]:
        """A person's confirmed faces, in the order in which they were stored."""
        return stored_faces(self._store, people.confirmed_faces(self._store, known_person(self._store, name)))

    def enroll(self, name: Who, photo: ImageSource | Face, *, face: int | None = None, move: bool = False) -> Enrolment:
        """Add a photo of a person. `face` picks one of several, counted from 1, largest first.

        If that very face has another name, it keeps it too, with a warning, unless you `move` it.
        Raises UnreadableImageError, NoFaceError or SeveralFacesError.
        """
        return Enroller(self._workspace).one(name, photo, face, move)

    def enroll_all(self, entries: Sequence[Entry], *, scheduler: str | None = None) -> Iterator[Enrolment]:
        """Enrol what `plan_enrolment` has named, as the results are iterated. Bad files are reported, not raised."""
        return self._workspace.progress(Enroller(self._workspace).many(entries, scheduler), "Enrolling", len(entries))

    def enroll_indexed(self, name: Who, faces: Iterable[StoredFace]) -> list[Enrolment]:
        """Name stored faces, such as a group's, without reading their photos. Unlike `label`, it overrules nothing.

        A face is skipped if it has another name, is ignored, or was rejected for this name.
        """
        store, given = self._store, list(faces)
        if any(face.store is not store and (store.path is None or face.store.path != store.path) for face in given):
            return [self.enroll(name, face.face) for face in given]
        with store.writing():
            person, shown = person_id(store, name), display_name(store, name)
            rejected = set(people.rejected_faces(store, person or 0))
            results = []
            for face in known_faces(store, [face.id for face in given]):
                if face.person and face.person == person:
                    results.append(Enrolment(shown, face.file, Outcome.UNCHANGED, face.id))
                elif decided := face.name or face.mark or (face.id in rejected and f"not {shown}"):
                    reason = f'{face.file}: face {face.id} is labelled "{decided}". Use `label` to change that.'
                    results.append(Enrolment(shown, face.file, Outcome.SKIPPED, reason=reason))
                else:
                    results.append(Enrolment(shown, face.file, Outcome.ADDED, face.id))
            if added := [result.id for result in results if result.id and result.outcome == Outcome.ADDED]:
                labels.label_faces(store, added, Label(name=name))
        return results

    def label(
        self,
        faces: int | Iterable[int],
        name: Who | None = None,
        *,
        not_name: Who | None = None,
        ignore: bool = False,
        no_face: bool = False,
        clear: bool = False,
    ) -> Step:
        """Say one thing of the faces with these ids, and of their copies. It lasts until you say another.

        `name` confirms them, also in place of another name. `not_name` rejects a name, given or suggested. `ignore`
        and `no_face` take them out of groups and suggestions. `clear` takes back all that was said.
        """
        with self._store.writing():
            ids = faces if isinstance(faces, Iterable) else [faces]
            return labels.label_faces(self._store, ids, Label(name, not_name, ignore, no_face, clear))

    def review(self, confirm: Iterable[tuple[int, Who]] = (), reject: Iterable[tuple[int, Who]] = ()) -> Step:
        """Confirm and reject suggestions in one step. Each is a face's id and a name."""
        with self._store.writing():
            return labels.review(self._store, list(confirm), list(reject))

    def label_group(self, number: int, name: Who | None = None, *, ignore: bool = False) -> Step:
        """Name or ignore a group's unnamed faces, except those that were rejected for that name."""
        with self._store.writing():
            return labels.label_group(self._store, number, Label(name, ignore=ignore))

    def split_group(self, faces: Iterable[int]) -> Step:
        """Make the faces with these ids a new group, which stays apart. Its number is the step's `group`."""
        with self._store.writing():
            return labels.split_group(self._store, faces)

    def merge_groups(self, numbers: Iterable[int]) -> Step:
        """Join groups. The largest keeps its number, which is the step's `group`."""
        with self._store.writing():
            return labels.merge_groups(self._store, numbers)

    def rename(self, name: Who, new_name: str, *, merge: bool = False) -> Step:
        """With `merge`, the new name may be another person's, and the two become one. Else that is a NameTakenError."""
        with self._store.writing():
            return labels.rename(self._store, name, new_name, merge)

    def undo(self, step: int | None = None) -> Step:
        """Take back the step with this id, or the last one, and return it. Refused if a later step builds on it."""
        with self._store.writing():
            return labels.undo(self._store, step)

    def history(self, limit: int = 20) -> list[Step]:
        """The steps that can be undone, the newest first. The last 1,000 are kept, until a `forget`."""
        check_count(limit, "limit")
        return decisions.steps(self._store, min(int(limit), 2**31))

    def remove(self, *ids: int, keep_person: bool = False) -> None:
        """Take faces out, all or none. An indexed face that has a name only loses it; any other is deleted for good.

        A person goes with their last face. With `keep_person`, that raises InvalidInputError instead.
        """
        erasure.remove_faces(self._store, ids, keep_person)
        self._workspace.drop_templates()

    def preview_forget(self, name: Who) -> Erasure:
        """What `forget` would erase, and what it cannot reach."""
        self._organise()
        return erasure.preview(self._workspace, name)

    def forget(self, name: Who) -> int:
        """Erase a person from the file for good, and return the number of faces erased.

        That is their name, every face that is tied to them or matches them, and their pixels in other faces' crops.
        Indexing the same photos again does not bring those faces back. The history of steps ends too.
        """
        self._organise()
        try:
            return erasure.erase_person(self._workspace, name)
        finally:
            self._workspace.drop_templates()

    def _everyone(self) -> list[Person]:
        return sorted(people.everyone(self._store), key=lambda person: sorting_key(person.name))
