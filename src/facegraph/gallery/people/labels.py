"""Users' decisions about faces, groups and names. Each is one step that can be undone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from facegraph.errors import InvalidInputError
from facegraph.gallery.people.names import NameTakenError, Who, display_name, ensure_person, known_person, name_key
from facegraph.gallery.storage import decisions, groups, people
from facegraph.gallery.storage.decisions import Step
from facegraph.gallery.storage.faces import is_id, known_faces, stored_faces, with_copies
from facegraph.gallery.storage.listings import unnamed_in
from facegraph.gallery.storage.store import NotInGalleryError, Store
from facegraph.gallery.storage.suggestions import choose_suggestions

IGNORED, NO_FACE = "ignored", "no face"


class Label(NamedTuple):
    """What a user says of faces: exactly one of these."""

    name: Who | None = None
    not_name: Who | None = None
    ignore: bool = False
    no_face: bool = False
    clear: bool = False

    def check(self) -> None:
        if sum(part is not None and part is not False for part in self) != 1:
            raise InvalidInputError("Give exactly one of --name, --not, --ignore, --no-face and --clear.")

    def in_words(self, store: Store, count: int) -> str:
        faces = _counted(count)
        if self.name is not None:
            return f"Named {faces} {display_name(store, self.name)}"
        if self.not_name is not None:
            return f"Marked {faces} as not {display_name(store, self.not_name)}"
        return (
            f"Ignored {faces}" if self.ignore else f"Marked {faces} as no face" if self.no_face else f"Cleared {faces}"
        )


@dataclass
class Change:
    """A step under way. Faces are changed with all their copies, once `touch` has noted how they stand."""

    store: Store
    step: int
    description: str
    faces: list[int] = field(default_factory=list)

    def touch(self, faces: Iterable[int]) -> list[int]:
        touched = with_copies(self.store, faces)
        decisions.remember(self.store, self.step, touched)
        self.faces += touched
        return touched

    def apply(self, faces: Iterable[int], label: Label) -> None:
        if not (touched := self.touch(faces)):
            return
        if label.name is not None:
            decisions.confirm(self.store, touched, ensure_person(self.store, label.name))
        elif label.not_name is not None:
            decisions.reject(self.store, touched, known_person(self.store, label.not_name, hidden_too=True))
        elif label.clear:
            decisions.clear(self.store, touched)
        else:
            decisions.set_mark(self.store, touched, IGNORED if label.ignore else NO_FACE)

    def done(self, group: int | None = None) -> Step:
        return Step(self.step, self.description, list(dict.fromkeys(self.faces)), group)


@contextmanager
def changing(store: Store, description: str, renamed: int | None = None) -> Iterator[Change]:
    """Inside a transaction."""
    change = Change(store, decisions.begin_step(store, description, renamed), description)
    yield change
    settle(store, change.faces, change.step)


def settle(store: Store, faces: Sequence[int], step: int | None = None) -> None:
    """After decisions on `faces`: part those from their groups that belong to somebody else, and suggest anew."""
    for group, owner in groups.owners(store, groups.groups_of(store, faces)).items():
        leaving: dict[int | None, list[int]] = {}
        for face, person in groups.strays(store, group, owner):
            leaving.setdefault(person, []).append(face)
        for strays in leaving.values():
            if step is not None:
                decisions.remember(store, step, strays)
            [new] = groups.new_groups(store, 1, fixed=True)
            groups.move_faces(store, [(face, new) for face in strays])
    choose_suggestions(store, faces)


def label_faces(store: Store, faces: Iterable[int], label: Label) -> Step:
    label.check()
    ids = [face.id for face in known_faces(store, faces)]
    with changing(store, label.in_words(store, len(ids))) as change:
        change.apply(ids, label)
    return change.done()


def review(store: Store, confirm: Sequence[tuple[int, Who]], reject: Sequence[tuple[int, Who]]) -> Step:
    known_faces(store, [face for face, _ in (*confirm, *reject)])
    labelled: dict[Label, list[int]] = {}
    for face, who in confirm:
        labelled.setdefault(Label(name=who), []).append(face)
    for face, who in reject:
        labelled.setdefault(Label(not_name=who), []).append(face)
    words = [f"{verb} {_counted(len(some))}" for verb, some in (("confirmed", confirm), ("rejected", reject)) if some]
    with changing(store, " and ".join(words).capitalize() or "Changed nothing") as change:
        for label, faces in labelled.items():
            change.apply(faces, label)
    return change.done()


def label_group(store: Store, number: int, label: Label) -> Step:
    """Only its unnamed faces, and none that was rejected for that name."""
    label.check()
    faces = list(unnamed_in(store, known_group(store, number)))
    if label.name is not None:
        rejected = set(people.rejected_faces(store, ensure_person(store, label.name))) if faces else set()
        faces = [face for face in faces if face not in rejected]
    return label_faces(store, faces, label)


def split_group(store: Store, faces: Iterable[int]) -> Step:
    leaving = known_faces(store, faces)
    if not leaving or not all(face.group for face in leaving):
        raise InvalidInputError("Only faces that are in a group can be split off. Give the ids of some.")
    with changing(store, f"Split off {_counted(len(leaving))}") as change:
        groups.fix_groups(store, {face.group or 0 for face in leaving})
        [new] = groups.new_groups(store, 1, fixed=True)
        groups.move_faces(store, [(face, new) for face in change.touch(face.id for face in leaving)])
    return change.done(new)


def merge_groups(store: Store, numbers: Iterable[int]) -> Step:
    members = {number: groups.members(store, [known_group(store, number)]) for number in numbers}
    if len(members) < 2:
        raise InvalidInputError("Merging needs the numbers of two or more groups.")
    if len(set(groups.owners(store, members).values())) > 1:
        raise InvalidInputError("These groups have different names. Merge the people instead, with `rename --merge`.")
    kept = int(max(members, key=lambda number: len(members[number])))
    with changing(store, f"Merged {len(members)} groups") as change:
        groups.fix_groups(store, [kept])
        joining = change.touch(face for number, faces in members.items() if number != kept for face in faces)
        groups.move_faces(store, [(face, kept) for face in joining])
    return change.done(kept)


def rename(store: Store, who: Who, new_name: str, merge: bool) -> Step:
    person, other = known_person(store, who), people.person_with_key(store, name_key(new_name))
    old_name = display_name(store, person)
    if other is None or other == person:
        with changing(store, f"Renamed {old_name} to {new_name.strip()}", renamed=person) as change:
            people.set_name(store, person, new_name.strip(), name_key(new_name))
        return change.done()
    name, is_taken = display_name(store, other), people.has_faces(store, other)
    if is_taken and not merge:
        error = NameTakenError(
            f'{store.name}: already has somebody called "{name}". '
            "Choose another name, or make the two one person with --merge (merge=True in Python)."
        )
        error.name = name
        raise error
    with changing(store, f"Merged {old_name} into {name}" if is_taken else f"Renamed {old_name} to {name}") as change:
        change.touch([*people.confirmed_faces(store, person), *people.rejected_faces(store, person)])
        change.touch(people.suggested_faces(store, person))
        decisions.merge_people(store, person, other)
        decisions.set_mark(store, change.touch(_enrolled_twice(store, other)), None)
    return change.done()


def undo(store: Store, step: int | None) -> Step:
    found = decisions.steps(store, 1, step and int(step)) if step is None or is_id(step) else []
    if not found:
        raise NotInGalleryError(f"{store.name}: has {'nothing' if step is None else f'no step {step}'} to undo.")
    if decisions.is_overtaken(store, found[0].id):
        raise InvalidInputError(
            f'"{found[0].description}" cannot be undone, since a later step builds on it. Undo that first.'
        )
    decisions.take_back(store, found[0].id)
    choose_suggestions(store, found[0].faces)
    return found[0]


def known_group(store: Store, number: int) -> int:
    if not is_id(number) or not groups.members(store, [number]):
        raise NotInGalleryError(f"{store.name}: has no group {number}. `facegraph cluster` lists today's groups.")
    return int(number)


def _enrolled_twice(store: Store, person: int) -> list[int]:
    """Faces that the person has twice, since they had been enrolled under both of two merged names."""
    seen: Counter[object] = Counter()
    twice = []
    for face in sorted(stored_faces(store, people.confirmed_faces(store, person)), key=lambda face: not face.indexed):
        seen[face.photo, face.place] += 1
        if seen[face.photo, face.place] > 1 and not face.indexed:
            twice.append(face.id)
    return twice


def _counted(faces: int) -> str:
    return f"{faces:,} face{'s' * (faces != 1)}"
