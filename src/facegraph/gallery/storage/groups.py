"""Which group each indexed face is in. A group is `fixed` once a user has shaped it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from facegraph.gallery.storage.store import Store, as_json

_MEMBER = "id, cluster, photo, page, time, person"


class Member(NamedTuple):
    face: int
    group: int | None
    photo: int
    page: int
    time: float | None
    person: int | None


def has_ungrouped(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM faces WHERE in_index AND cluster IS NULL LIMIT 1"))


def ungrouped(store: Store) -> list[int]:
    return sorted(store.column("SELECT id FROM faces WHERE in_index AND cluster IS NULL AND original IS NULL"))


def regroupable(store: Store) -> list[int]:
    fixed = "SELECT id FROM clusters WHERE fixed"
    return sorted(
        store.column(
            f"SELECT id FROM faces WHERE in_index AND original IS NULL AND cluster NOT IN ({fixed}) AND cluster"
        )
    )


def with_their_groups(store: Store, faces: Iterable[int]) -> list[Member]:
    """These faces and all others of their groups, without copies, by rising id."""
    rows = store.rows(
        f"""WITH given AS (SELECT value FROM json_each(?))
            SELECT {_MEMBER} FROM faces WHERE +in_index AND original IS NULL AND id IN (
                SELECT value FROM given UNION ALL SELECT id FROM faces
                WHERE in_index AND cluster IN (SELECT cluster FROM faces WHERE id IN given))
            ORDER BY id""",
        as_json(faces),
    )
    return list(map(Member._make, rows))


def members(store: Store, groups: Iterable[int]) -> list[int]:
    query = "SELECT id FROM faces WHERE in_index AND cluster IN (SELECT value FROM json_each(?)) ORDER BY id"
    return store.column(query, as_json(groups))


def fixed_groups(store: Store) -> set[int]:
    return set(store.column("SELECT id FROM clusters WHERE fixed"))


def new_groups(store: Store, count: int, fixed: bool = False) -> range:
    store.run_for_each("INSERT INTO clusters VALUES (NULL, ?)", [(fixed,)] * count)
    last = store.value("SELECT coalesce(max(id), 0) FROM clusters")
    return range(last - count + 1, last + 1)


def fix_groups(store: Store, groups: Iterable[int]) -> None:
    store.rows("UPDATE clusters SET fixed = 1 WHERE id IN (SELECT value FROM json_each(?))", as_json(groups))


def move_faces(store: Store, moves: Sequence[tuple[int, int]]) -> None:
    """Put each face in its group. Its copies follow."""
    store.run_for_each("UPDATE faces SET cluster = ?2 WHERE id = ?1 AND +in_index", moves)
    store.rows(
        """UPDATE faces SET cluster = first.cluster FROM faces AS first
           WHERE faces.original IS NOT NULL AND first.id = faces.original AND faces.cluster IS NOT first.cluster"""
    )


def set_grouping(store: Store, settings: str) -> None:
    store.rows("UPDATE state SET grouping = ?", settings)


def owners(store: Store, groups: Iterable[int]) -> dict[int, int]:
    """For each group that has one, the person whom most of its named faces show."""
    rows = store.rows(
        """SELECT cluster, person FROM faces INDEXED BY faces_of_cluster
           WHERE in_index AND cluster IN (SELECT value FROM json_each(?)) AND person IS NOT NULL
           GROUP BY cluster, person ORDER BY count(*), -min(id)""",
        as_json(groups),
    )
    return dict(rows)


def strays(store: Store, group: int, owner: int) -> list[tuple[int, int | None]]:
    """The faces of a group that are known not to be its owner's, each with its own person."""
    return store.rows(
        """SELECT id, person FROM faces WHERE in_index AND cluster = ?1
           AND (person != ?2 OR EXISTS (SELECT 1 FROM rejections WHERE face = faces.id AND person = ?2))""",
        *(group, owner),
    )


def groups_of(store: Store, faces: Iterable[int]) -> list[int]:
    query = "SELECT DISTINCT cluster FROM json_each(?) CROSS JOIN faces ON faces.id = value WHERE cluster"
    return store.column(query, as_json(faces))
