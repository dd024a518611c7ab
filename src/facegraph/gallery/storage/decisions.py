"""What users have decided about faces, and the steps by which it can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from facegraph.gallery.storage.faces import delete_faces
from facegraph.gallery.storage.people import delete_steps
from facegraph.gallery.storage.store import Store, as_json

_STEPS_KEPT = 1000
_AMONG = "IN (SELECT value FROM json_each(?1))"


@dataclass(frozen=True)
class Step:
    """One change that `undo` can take back. It changed `faces`, and a split or merge gave them this `group`."""

    id: int
    description: str
    faces: list[int]
    group: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def confirm(store: Store, faces: Sequence[int], person: int) -> None:
    """A face that had another name is thereby not that person."""
    ids = as_json(faces)
    store.rows(
        f"INSERT OR IGNORE INTO rejections SELECT id, person FROM faces WHERE id {_AMONG} AND person != ?2", ids, person
    )
    store.rows(f"DELETE FROM rejections WHERE face {_AMONG} AND person = ?2", ids, person)
    store.rows(f"UPDATE faces SET person = ?2, mark = NULL WHERE id {_AMONG}", ids, person)


def reject(store: Store, faces: Sequence[int], person: int) -> None:
    ids = as_json(faces)
    store.rows(f"INSERT OR IGNORE INTO rejections SELECT id, ?2 FROM faces WHERE id {_AMONG}", ids, person)
    store.rows(f"UPDATE faces SET person = NULL WHERE id {_AMONG} AND +person = ?2", ids, person)


def set_mark(store: Store, faces: Sequence[int], mark: str | None) -> None:
    store.rows(f"UPDATE faces SET person = NULL, mark = ?2 WHERE id {_AMONG}", as_json(faces), mark)


def clear(store: Store, faces: Sequence[int]) -> None:
    set_mark(store, faces, None)
    store.rows(f"DELETE FROM rejections WHERE face {_AMONG}", as_json(faces))


def merge_people(store: Store, person: int, into: int) -> None:
    store.rows("UPDATE faces SET person = ? WHERE person = ?", into, person)
    store.rows("INSERT OR IGNORE INTO rejections SELECT face, ? FROM rejections WHERE person = ?", into, person)
    store.rows("DELETE FROM rejections WHERE person = ?", person)
    store.rows("DELETE FROM rejections WHERE person = ?1 AND face IN (SELECT id FROM faces WHERE person = ?1)", into)


def inherit(store: Store, face: int, giver: int) -> None:
    """Give a face the decisions on another, where it has none of its own."""
    store.rows(
        """INSERT OR IGNORE INTO rejections SELECT ?1, person FROM rejections
           WHERE face = ?2 AND person IS NOT (SELECT person FROM faces WHERE id = ?1)""",
        *(face, giver),
    )
    store.rows(
        """UPDATE faces SET person = giver.person, mark = giver.mark FROM faces AS giver
           WHERE faces.id = ?1 AND giver.id = ?2 AND faces.person IS NULL AND faces.mark IS NULL
               AND NOT EXISTS (SELECT 1 FROM rejections WHERE face = ?1 AND person = giver.person)""",
        *(face, giver),
    )


def set_original(store: Store, face: int, original: int) -> None:
    query = "UPDATE faces SET original = ?2, cluster = (SELECT cluster FROM faces WHERE id = ?2) WHERE id = ?1"
    store.rows(query, face, original)


def imported_name(store: Store, face: int) -> bytes | None:
    """The hash of the name that the face's XMP held when it was last read or written."""
    found: bytes | None = store.value("SELECT imported FROM faces WHERE id = ?", face)
    return found


def note_imported(store: Store, face: int, name_hash: bytes) -> None:
    store.rows("UPDATE faces SET imported = ? WHERE id = ?", name_hash, face)


def begin_step(store: Store, description: str, renamed: int | None = None) -> int:
    step: int = store.value(
        """INSERT INTO steps SELECT NULL, ?, people.id, name, key FROM state LEFT JOIN people ON people.id = ?
           RETURNING id""",
        *(description, renamed),
    )
    delete_steps(store, store.column("SELECT id FROM steps WHERE id <= ?", step - _STEPS_KEPT))
    return step


def remember(store: Store, step: int, faces: Sequence[int], created: bool = False) -> None:
    """Note how the faces stand before the step first changes them."""
    store.rows(
        f"""INSERT OR IGNORE INTO step_faces SELECT ?2, id, person, mark, cluster,
                (SELECT json_group_array(person) FROM rejections WHERE face = faces.id), ?3
            FROM faces WHERE id {_AMONG}""",
        *(as_json(faces), step, created),
    )


def steps(store: Store, limit: int, only: int | None = None) -> list[Step]:
    """The newest first."""
    rows = store.rows(
        "SELECT id, description FROM steps WHERE id = coalesce(?, id) ORDER BY id DESC LIMIT ?", only, limit
    )
    return [Step(step, words, store.column("SELECT face FROM step_faces WHERE step = ?", step)) for step, words in rows]


def is_overtaken(store: Store, step: int) -> bool:
    """Whether a later step changed the same faces or name, or somebody has since taken the old name."""
    return bool(
        store.value(
            """SELECT 1 FROM step_faces AS own JOIN step_faces AS later USING (face)
                   WHERE own.step = ?1 AND later.step > ?1
               UNION ALL SELECT 1 FROM steps AS own JOIN steps AS later USING (person)
                   WHERE own.id = ?1 AND later.id > ?1
               UNION ALL SELECT 1 FROM steps JOIN people USING (key) WHERE steps.id = ?1 AND people.id != person
               LIMIT 1""",
            step,
        )
    )


def take_back(store: Store, step: int) -> None:
    """Copies that were indexed after the step follow their originals."""
    before = """SELECT id, person, mark, cluster, rejected FROM (
                    SELECT face AS id, * FROM step_faces WHERE step = ?1
                    UNION ALL SELECT faces.id, step_faces.* FROM step_faces JOIN faces ON original = face
                    WHERE step = ?1)
                GROUP BY id"""
    store.rows(f"DELETE FROM rejections WHERE face IN (SELECT id FROM ({before}))", step)
    store.rows(f"INSERT INTO rejections SELECT was.id, value FROM ({before}) AS was, json_each(rejected)", step)
    store.rows(
        f"""UPDATE faces SET person = was.person, mark = was.mark, cluster = iif(in_index, was.cluster, NULL)
            FROM ({before}) AS was WHERE faces.id = was.id""",
        step,
    )
    store.rows(
        "UPDATE people SET name = steps.name, key = steps.key FROM steps WHERE steps.id = ? AND people.id = person",
        step,
    )
    delete_faces(store, store.column("SELECT face FROM step_faces WHERE step = ? AND created", step))
    delete_steps(store, [step])
