"""The lists that people page through while they name an archive."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from facegraph.errors import InvalidInputError
from facegraph.gallery.storage.faces import StoredFace, is_id, stored_faces
from facegraph.gallery.storage.photos import StoredPhoto, stored_photos
from facegraph.gallery.storage.schema import UNNAMED
from facegraph.gallery.storage.store import Store

_BY_DATE = "taken IS NULL, taken"


@dataclass(frozen=True)
class Listing[Item]:
    """One page of a list that has `total` entries. Iterating gives its `items`."""

    items: list[Item]
    total: int

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def to_dict(self) -> dict[str, Any]:
        items: list[Any] = self.items
        return {"items": [item.to_dict() for item in items], "total": self.total}


@dataclass(frozen=True)
class Counts:
    """Indexed `photos`, of which some are `away`; indexed `faces`; `people`; and the faces in each state."""

    photos: int
    away: int
    faces: int
    people: int
    confirmed: int
    suggested: int
    unnamed: int
    ignored: int

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class Window(NamedTuple):
    """Which part of a list is wanted."""

    offset: int = 0
    limit: int | None = None

    def bounds(self) -> tuple[int, int]:
        """SQL's LIMIT and OFFSET."""
        if not all(number == 0 or is_id(number) for number in (self.offset, self.limit or 0)):
            raise InvalidInputError(
                f"offset and limit must be whole numbers from 0, not {self.offset!r} and {self.limit!r}."
            )
        return -1 if self.limit is None else int(self.limit), int(self.offset)


def has_indexed(store: Store) -> bool:
    """Or has had, before a `forget`: a search then finds nothing, which is no error."""
    query = "SELECT EXISTS (SELECT 1 FROM faces WHERE in_index) OR EXISTS (SELECT 1 FROM clusters)"
    return bool(store.value(query))


def count_indexed(store: Store) -> int:
    return int(
        store.value("SELECT count(*) FROM faces INDEXED BY faces_of_cluster WHERE in_index AND original IS NULL")
    )


def counts(store: Store) -> Counts:
    def faces(condition: str, index: str) -> int:
        return int(store.value(f"SELECT count(*) FROM faces INDEXED BY faces_{index} WHERE {condition}"))

    with store.reading():
        [(photos, away)] = store.rows(
            "SELECT count(*), total(away) FROM (SELECT min(away) AS away FROM files GROUP BY photo)"
        )
        return Counts(
            photos,
            int(away),
            count_indexed(store),
            store.value("SELECT count(DISTINCT person) FROM faces WHERE person IS NOT NULL"),
            faces("person IS NOT NULL AND original IS NULL", "of_person"),
            faces("suggested IS NOT NULL AND original IS NULL", "suggested"),
            faces(UNNAMED, "of_cluster"),
            faces("mark IS NOT NULL AND original IS NULL", "marked"),
        )


def unnamed_groups(store: Store, min_size: int, window: Window) -> Listing[int]:
    """Their numbers, those with most unnamed faces first."""
    source = f"""(SELECT cluster, count(*) AS size FROM faces INDEXED BY faces_of_cluster
                  WHERE {UNNAMED} AND cluster IS NOT NULL GROUP BY cluster) WHERE size >= ?"""
    return _ids(store, "cluster", source, "size DESC, cluster", window, min_size)


def unnamed_in(store: Store, group: int) -> dict[int, str | None]:
    """A group's unnamed faces, each with the name that is suggested for it."""
    query = (
        f"SELECT faces.id, name FROM faces LEFT JOIN people ON people.id = suggested WHERE {UNNAMED} AND cluster = ?"
    )
    return dict(store.rows(query, group))


def shown_in_groups(store: Store) -> list[int]:
    return store.column("SELECT id FROM faces WHERE +in_index AND cluster AND original IS NULL AND mark IS NULL")


def newest_faces(store: Store, count: int) -> list[int]:
    return store.column("SELECT id FROM faces WHERE +in_index ORDER BY id DESC LIMIT ?", count)


def suggestions(store: Store, person: int | None, window: Window) -> Listing[StoredFace]:
    whose = "suggested IS NOT ? AND suggested IS NOT NULL" if person is None else "suggested = ?"
    return _faces(store, f"faces WHERE {whose} AND original IS NULL", "rate, id", window, person)


def faces_by_date(store: Store, person: int, suggested: bool, window: Window) -> Listing[StoredFace]:
    tie = "suggested" if suggested else "person"
    source = f"faces CROSS JOIN photos ON photos.id = photo WHERE {tie} = ? AND original IS NULL"
    return _faces(store, source, f"{_BY_DATE}, photo, time", window, person)


def marked(store: Store, window: Window) -> Listing[StoredFace]:
    return _faces(store, "faces WHERE mark IS NOT NULL AND original IS NULL", "id DESC", window)


def named_or_suggested(store: Store) -> list[StoredFace]:
    return _faces(store, "faces WHERE coalesce(person, suggested)", "photo, number", Window()).items


def photos_with(store: Store, people: Sequence[int], suggested: bool, window: Window) -> Listing[StoredPhoto]:
    """By date. A photo in which all of these people's faces are copies is left out."""

    def showing(condition: str) -> str:
        ties = ("person", "suggested") if suggested else ("person",)
        return f"id IN ({' UNION '.join(f'SELECT photo FROM faces WHERE {tie} {condition}' for tie in ties)})"

    each = [showing(f"= {int(person)}") for person in people]
    original = showing(f"IN ({', '.join(str(int(person)) for person in people)}) AND original IS NULL")
    condition = " AND ".join([*each, original]) if people else "searched"
    with store.reading():
        found = _ids(store, "id", f"photos WHERE {condition}", f"{_BY_DATE}, id", window)
        return Listing(stored_photos(store, found.items), found.total)


def _faces(store: Store, source: str, order: str, window: Window, *values: object) -> Listing[StoredFace]:
    with store.reading():
        found = _ids(store, "faces.id", source, order, window, *values)
        return Listing(stored_faces(store, found.items), found.total)


def _ids(store: Store, column: str, source: str, order: str, window: Window, *values: object) -> Listing[int]:
    ids = store.column(f"SELECT {column} FROM {source} ORDER BY {order} LIMIT ? OFFSET ?", *values, *window.bounds())
    return Listing(ids, store.value(f"SELECT count(*) FROM {source}", *values))
