"""CSV lists of photos to enrol."""

import re
from pathlib import Path

from facegraph._support.tables import Record, as_typed, listed_path, read_records
from facegraph.errors import InvalidInputError
from facegraph.gallery.people.enrolment import Entry
from facegraph.gallery.people.names import name_key

LIST_SUFFIXES = (".csv", ".tsv", ".txt")
_COLUMNS = {
    "name": ("person", "full name", "person name", "names", "label", "identity", "who"),
    "file": ("path", "photo", "image", "picture", "filename", "file name", "file path", "photo path", "image path"),
    "face": ("face number",),
    "cluster": (),
    "confirmed": (),
}


def read_list(path: Path, encoding: str | None = None) -> list[Entry]:
    """Columns `name` and `file`, and perhaps `face`. With a `cluster` column, a name typed in serves its group."""
    rows = read_records(path, _COLUMNS, ("face", "cluster", "confirmed"), encoding)
    group_names: dict[str, dict[str, str]] = {}
    for _, row in rows:
        if row["cluster"] and row["name"] not in ("", row["confirmed"]):
            group_names.setdefault(row["cluster"], {}).setdefault(name_key(row["name"]), row["name"])
    entries = []
    for record in rows:
        line, row = record
        names = list(group_names.get(row["cluster"], {}).values())
        if not row["name"] and len(names) > 1:
            raise InvalidInputError(f"{path}, line {line}: has no name, and its group has several. Name or delete it.")
        if (name := row["name"] or "".join(names)) or not row["cluster"]:
            entries.append(_entry(path, record, name))
    if not entries:
        raise InvalidInputError(f"{path}: names nobody. Fill in its name column.")
    return entries


def _entry(path: Path, record: Record, name: str) -> Entry:
    line, row = record
    if not name or not row["file"]:
        raise InvalidInputError(f"{path}, line {line}: has no {'file' if name else 'name'}. Fill it in or delete it.")
    number = re.fullmatch(r"(\d{1,6})(?:[.,]0+)?(?:[eE]\+?0+)?", row["face"])
    if row["face"] and not number:
        raise InvalidInputError(f'{path}, line {line}: "{row["face"]}" is no face number. Count from 1, largest first.')
    return Entry(as_typed(name), listed_path(path, as_typed(row["file"])), int(number[1]) if number else None)
