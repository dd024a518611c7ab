"""Who is in which photo, as a table."""

from facegraph._support.tables import csv_bytes
from facegraph.gallery.storage.listings import named_or_suggested
from facegraph.gallery.storage.store import Store

_COLUMNS = ("name", "suggested", "file", "face", "id", "taken", "time", "page", "left", "top", "width", "height")


def names_table(store: Store) -> bytes:
    rows = [
        (face.name, face.suggested, face.file, face.number, face.id, face.taken, face.time, face.page, *face.box)
        for face in named_or_suggested(store)
    ]
    return csv_bytes([_COLUMNS, *rows])
