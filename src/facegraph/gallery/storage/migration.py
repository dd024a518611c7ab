"""From format 1 to format 2, in one transaction: a program that is killed meanwhile leaves format 1 as it was."""

import sqlite3

from facegraph.gallery.storage import schema

_KEPT = ("people", "faces", "crops", "files")
_SET_ASIDE = (
    "DROP TRIGGER file_removed",
    "DROP TRIGGER face_removed",
    "DROP INDEX faces_of_person",
    *(f"DROP TABLE {table}" for table in ("templates", "orphans", "state")),
    *(f"ALTER TABLE {table} RENAME TO old_{table}" for table in _KEPT),
)
_COPY = (
    "INSERT INTO people (id, name, key) SELECT id, name, key FROM old_people",
    """INSERT INTO contents SELECT digest, row_number() OVER (ORDER BY digest)
       FROM (SELECT digest FROM old_faces UNION SELECT digest FROM old_files)""",
    """INSERT INTO photos (id, searched)
       SELECT photo, EXISTS (SELECT 1 FROM old_files WHERE digest = contents.digest) FROM contents""",
    # A stamp now ends with the sidecar's, so the next `index` reads each photo's date and names.
    "INSERT INTO files (path, photo, stamp) SELECT path, photo, stamp FROM old_files JOIN contents USING (digest)",
    # Format 1 stored a face that was both indexed and enrolled twice. The enrolled one stays.
    """CREATE TABLE twins AS SELECT copy.id AS unnamed, min(own.id) AS named
       FROM old_faces AS own JOIN old_faces AS copy USING (digest, page)
       WHERE own.person IS NOT NULL AND copy.person IS NULL
           AND abs(copy.x - own.x) < own.width / 4 AND abs(copy.y - own.y) < own.height / 4
       GROUP BY copy.id""",
    """INSERT INTO faces (id, photo, number, page, x, y, width, height, in_index, source, digest, unscreened, person)
       SELECT id, photo, number, page, x, y, width, height, person IS NULL OR id IN (SELECT named FROM twins), path,
           digest, person IS NOT NULL, person
       FROM old_faces JOIN contents USING (digest)
       WHERE id NOT IN (SELECT unnamed FROM twins)
           AND (person IS NOT NULL OR digest IN (SELECT digest FROM old_files))""",
    "INSERT INTO crops SELECT face, x'', x'', geometry, jpeg FROM old_crops WHERE face IN (SELECT id FROM faces)",
    "DELETE FROM sqlite_sequence WHERE name IN ('people', 'faces')",
    "INSERT INTO sqlite_sequence SELECT substr(name, 5), seq FROM sqlite_sequence WHERE name LIKE 'old%'",
    "UPDATE state SET needs_scrub = 1",  # which gives back the old tables' room
    "DROP TABLE twins",
    *(f"DROP TABLE old_{table}" for table in _KEPT),
)


def bring_up_to_date(connection: sqlite3.Connection) -> None:
    """Make the tables of an empty file, or migrate those of format 1. Another program may have been quicker."""
    [(version,)] = connection.execute("PRAGMA user_version")
    for statement in {0: schema.STATEMENTS, 1: (*_SET_ASIDE, *schema.STATEMENTS, *_COPY)}.get(version, ()):
        connection.execute(statement)
