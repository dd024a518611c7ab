"""The tables of today's format. docs/gallery-format.md explains them."""

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"FGal")

# The faces that a list shows to be named. Queries repeat these words, so that SQLite uses the index on them.
UNNAMED = "in_index AND original IS NULL AND person IS NULL AND mark IS NULL"

_FACE_CHANGED = """
    INSERT OR IGNORE INTO unpacked (face) VALUES ({face}.id);
    UPDATE people SET stale = stale + 1 WHERE id IN ({people});"""

STATEMENTS = (
    """CREATE TABLE state (
        changes INTEGER NOT NULL DEFAULT 0, needs_scrub INTEGER NOT NULL DEFAULT 0, model TEXT,
        code_bytes INTEGER NOT NULL DEFAULT 0, template_bytes INTEGER NOT NULL DEFAULT 0,
        lighting_values INTEGER NOT NULL DEFAULT 0, described_to INTEGER, grouping TEXT)""",
    "INSERT INTO state DEFAULT VALUES",
    """CREATE TABLE people (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, key TEXT NOT NULL UNIQUE,
        stale INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX people_stale ON people (id) WHERE stale",
    """CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT, searched INTEGER NOT NULL DEFAULT 0, taken TEXT,
        width INTEGER, height INTEGER)""",
    "CREATE TABLE contents (digest BLOB PRIMARY KEY, photo INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE INDEX contents_of_photo ON contents (photo)",
    """CREATE TABLE files (
        path BLOB PRIMARY KEY, photo INTEGER NOT NULL, stamp TEXT NOT NULL, away INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID""",
    "CREATE INDEX files_of_photo ON files (photo, away)",
    """CREATE TABLE faces (
        id INTEGER PRIMARY KEY AUTOINCREMENT, photo INTEGER NOT NULL, number INTEGER NOT NULL, page INTEGER NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL, time REAL, until REAL,
        in_index INTEGER NOT NULL, source BLOB, digest BLOB NOT NULL, unscreened INTEGER NOT NULL DEFAULT 0,
        drawn INTEGER NOT NULL DEFAULT 0, original INTEGER, person INTEGER, mark TEXT, imported BLOB,
        cluster INTEGER, suggested INTEGER, rate REAL)""",
    "CREATE INDEX faces_of_photo ON faces (photo)",
    "CREATE INDEX faces_of_person ON faces (person, original) WHERE person IS NOT NULL",
    "CREATE INDEX faces_suggested ON faces (suggested, original, rate) WHERE suggested IS NOT NULL",
    "CREATE INDEX faces_copied ON faces (original) WHERE original IS NOT NULL",
    "CREATE INDEX faces_of_cluster ON faces (cluster, original, person, mark, in_index) WHERE in_index",
    "CREATE INDEX faces_marked ON faces (id) WHERE mark IS NOT NULL",
    """CREATE TABLE crops (
        face INTEGER PRIMARY KEY, qualities BLOB NOT NULL, templates BLOB NOT NULL, geometry BLOB NOT NULL,
        jpeg BLOB NOT NULL)""",
    """CREATE TABLE rejections (
        face INTEGER NOT NULL, person INTEGER NOT NULL, PRIMARY KEY (face, person)) WITHOUT ROWID""",
    "CREATE INDEX rejections_of_person ON rejections (person)",
    """CREATE TABLE blanks (
        photo INTEGER NOT NULL, page INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL, width INTEGER NOT NULL,
        height INTEGER NOT NULL, time REAL, until REAL, person INTEGER)""",
    "CREATE INDEX blanks_of_photo ON blanks (photo)",
    "CREATE TABLE clusters (id INTEGER PRIMARY KEY AUTOINCREMENT, fixed INTEGER NOT NULL)",
    """CREATE TABLE likenesses (
        face INTEGER NOT NULL, person INTEGER NOT NULL, rate REAL NOT NULL, PRIMARY KEY (face, person)
    ) WITHOUT ROWID""",
    "CREATE INDEX likenesses_of_person ON likenesses (person)",
    "CREATE TABLE unmatched (face INTEGER PRIMARY KEY)",
    """CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL, person INTEGER, name TEXT, key TEXT)""",
    """CREATE TABLE step_faces (
        step INTEGER NOT NULL, face INTEGER NOT NULL, person INTEGER, mark TEXT, cluster INTEGER,
        rejected TEXT NOT NULL, created INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (step, face)) WITHOUT ROWID""",
    "CREATE INDEX steps_of_face ON step_faces (face)",
    """CREATE TABLE blocks (
        id INTEGER PRIMARY KEY, changed INTEGER NOT NULL, codes_changed INTEGER NOT NULL, tags BLOB NOT NULL)""",
    "CREATE INDEX blocks_changed ON blocks (changed)",
    "CREATE TABLE codes (block INTEGER PRIMARY KEY, codes BLOB NOT NULL)",
    "CREATE TABLE unpacked (face INTEGER PRIMARY KEY, code BLOB)",
    f"""CREATE TRIGGER face_added AFTER INSERT ON faces BEGIN
        {_FACE_CHANGED.format(face="new", people="new.person")}
        INSERT INTO unmatched SELECT new.id WHERE new.in_index;
    END""",
    f"""CREATE TRIGGER face_changed AFTER UPDATE OF person, in_index, original ON faces
        WHEN (old.person, old.in_index, old.original) IS NOT (new.person, new.in_index, new.original) BEGIN
        {_FACE_CHANGED.format(face="new", people="old.person, new.person")}
        INSERT OR IGNORE INTO unmatched SELECT new.id WHERE new.in_index AND new.person IS NULL;
    END""",
    f"""CREATE TRIGGER face_removed AFTER DELETE ON faces BEGIN
        {_FACE_CHANGED.format(face="old", people="old.person")}
        DELETE FROM crops WHERE face = old.id;
        DELETE FROM rejections WHERE face = old.id;
        DELETE FROM likenesses WHERE face = old.id;
        DELETE FROM unmatched WHERE face = old.id;
        DELETE FROM step_faces WHERE face = old.id;
    END""",
    """CREATE TRIGGER rejection_added AFTER INSERT ON rejections BEGIN
        UPDATE people SET stale = stale + 1 WHERE id = new.person;
    END""",
    """CREATE TRIGGER rejection_removed AFTER DELETE ON rejections BEGIN
        UPDATE people SET stale = stale + 1 WHERE id = old.person;
    END""",
    """CREATE TRIGGER person_removed AFTER DELETE ON people BEGIN
        DELETE FROM rejections WHERE person = old.id;
        DELETE FROM likenesses WHERE person = old.id;
        DELETE FROM blanks WHERE person = old.id;
        UPDATE faces SET suggested = NULL, rate = NULL WHERE suggested = old.id;
    END""",
    """CREATE TRIGGER photo_removed AFTER DELETE ON photos BEGIN
        DELETE FROM contents WHERE photo = old.id;
    END""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
