"""Whom unnamed faces look like, and the one name that is suggested for each."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from facegraph.gallery.storage.store import Store, as_json

# The false match rate of a pair from which one person may appear twice in a photo, as in a mirror or a collage.
NEAR_CERTAIN = 1e-7


def stale_people(store: Store) -> dict[int, int]:
    """Those whose faces have changed since their likenesses were found, each with the number of changes."""
    return dict(store.rows("SELECT id, stale FROM people WHERE stale"))


def unmatched_faces(store: Store) -> list[int]:
    return store.column("SELECT face FROM unmatched")


def save_likenesses(
    store: Store, people: dict[int, int], faces: Sequence[int], likenesses: Iterable[tuple[int, int, float]]
) -> None:
    """Replace those of stale `people` and unmatched `faces`. Each is a face, a person and a rate."""
    outdated = "person IN (SELECT value FROM json_each(?)) OR face IN (SELECT value FROM json_each(?))"
    changed = store.column(f"DELETE FROM likenesses WHERE {outdated} RETURNING face", as_json(people), as_json(faces))
    found = list(likenesses)
    still_there = "SELECT faces.id, people.id, ?3 FROM faces, people WHERE faces.id = ?1 AND people.id = ?2"
    store.run_for_each(f"REPLACE INTO likenesses {still_there}", found)
    store.run_for_each("UPDATE people SET stale = 0 WHERE id = ? AND stale = ?", people.items())
    store.rows("DELETE FROM unmatched WHERE face IN (SELECT value FROM json_each(?))", as_json(faces))
    choose_suggestions(store, {*changed, *(face for face, _, _ in found)})


def choose_suggestions(store: Store, faces: Iterable[int]) -> None:
    """Suggest anew in the photos of these faces. Each name goes to the face that is most like that person."""
    rows = store.rows(
        """WITH asked AS (SELECT value FROM json_each(?))
           SELECT photo, page, time, id, faces.person, suggested, faces.rate, likenesses.person, likenesses.rate
           FROM faces LEFT JOIN likenesses ON face = coalesce(original, id)
               AND faces.person IS NULL AND mark IS NULL AND in_index
               AND NOT EXISTS (SELECT 1 FROM rejections WHERE face = faces.id AND person = likenesses.person)
               AND EXISTS (SELECT 1 FROM faces AS own WHERE own.person = likenesses.person)
           WHERE photo IN (SELECT photo FROM faces WHERE id IN asked
                           UNION SELECT photo FROM faces WHERE original IN asked)
           ORDER BY photo, page, time, likenesses.rate""",
        as_json(faces),
    )
    changes = []
    for _, together in groupby(rows, lambda row: row[:3]):
        scene = [row[3:] for row in together]
        present = {row[1] for row in scene}
        chosen: dict[int, tuple[int, float]] = {}
        for face, *_, person, rate in scene:
            if person is not None and face not in chosen and (person not in present or rate <= NEAR_CERTAIN):
                chosen[face] = person, rate
                present.add(person)
        for face, before in {row[0]: row[2:4] for row in scene}.items():
            if (now := chosen.get(face, (None, None))) != before:
                changes.append((*now, face))
    store.run_for_each("UPDATE faces SET suggested = ?, rate = ? WHERE id = ?", changes)
