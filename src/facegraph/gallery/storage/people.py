"""People. One without a confirmed face is hidden, and is kept only for the sake of corrections and undo."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from facegraph.gallery.storage.store import Store, as_json

_HAS_FACES = "EXISTS (SELECT 1 FROM faces WHERE person = people.id)"


@dataclass(frozen=True)
class Person:
    """Somebody with a name, their numbers of `confirmed` and `suggested` faces, and the id of a `cover` face."""

    id: int
    name: str
    confirmed: int
    suggested: int
    cover: int

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def everyone(store: Store, only: int | None = None) -> list[Person]:
    rows = store.rows(
        f"""SELECT id, name, (SELECT count(*) FROM faces WHERE person = people.id AND original IS NULL),
                (SELECT count(*) FROM faces WHERE suggested = people.id AND original IS NULL),
                (SELECT min(id) FROM faces WHERE person = people.id AND original IS NULL)
            FROM people WHERE {_HAS_FACES} AND {"? IS NULL" if only is None else "id = ?"}""",
        only,
    )
    return [Person(*row) for row in rows]


def has_people(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM faces WHERE person IS NOT NULL LIMIT 1"))


def has_faces(store: Store, person: int) -> bool:
    return bool(store.value(f"SELECT {_HAS_FACES} FROM people WHERE id = ?", person))


def person_with_key(store: Store, key: str) -> int | None:
    found: int | None = store.value("SELECT id FROM people WHERE key = ?", key)
    return found


def name_of_person(store: Store, person: int) -> str | None:
    name: str | None = store.value("SELECT name FROM people WHERE id = ?", person)
    return name


def add_person(store: Store, name: str, key: str) -> int:
    return int(store.value("INSERT INTO people (name, key) VALUES (?, ?) RETURNING id", name, key))


def set_name(store: Store, person: int, name: str, key: str) -> None:
    store.rows("UPDATE people SET name = ?, key = ? WHERE id = ?", name, key, person)


def delete_person(store: Store, person: int) -> None:
    """With the steps that would bring them back."""
    steps = store.column(
        """SELECT id FROM steps WHERE person = ?1 UNION SELECT step FROM step_faces
           WHERE person = ?1 OR ?1 IN (SELECT value FROM json_each(rejected))""",
        person,
    )
    delete_steps(store, steps)
    store.rows("DELETE FROM people WHERE id = ?", person)


def delete_steps(store: Store, steps: Iterable[int]) -> None:
    ids = as_json(steps)
    store.rows("DELETE FROM steps WHERE id IN (SELECT value FROM json_each(?))", ids)
    store.rows("DELETE FROM step_faces WHERE step IN (SELECT value FROM json_each(?))", ids)


def clear_history(store: Store) -> None:
    """With the earlier names that only it held."""
    store.rows("DELETE FROM steps")
    store.rows("DELETE FROM step_faces")
    store.rows(f"DELETE FROM people WHERE NOT {_HAS_FACES} AND id NOT IN (SELECT person FROM rejections)")


def confirmed_faces(store: Store, person: int, copies: bool = False) -> list[int]:
    return store.column("SELECT id FROM faces WHERE person = ? AND (? OR original IS NULL) ORDER BY id", person, copies)


def suggested_faces(store: Store, person: int) -> list[int]:
    return store.column("SELECT id FROM faces WHERE suggested = ?", person)


def rejected_faces(store: Store, person: int) -> list[int]:
    return store.column("SELECT face FROM rejections WHERE person = ?", person)


def rejected_people(store: Store, face: int) -> list[int]:
    return store.column("SELECT person FROM rejections WHERE face = ?", face)
