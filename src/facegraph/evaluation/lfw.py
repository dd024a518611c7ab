"""Labeled Faces in the Wild: its pair lists."""

import re
from pathlib import Path

from facegraph._support.tables import Row, read_rows
from facegraph.errors import InvalidInputError
from facegraph.evaluation.pairs import LabelledPair


def read_lfw_pairs(folder: Path, listing: Path | None = None, encoding: str | None = None) -> list[LabelledPair]:
    """A list in LFW's format, by default the folder's pairs.txt. Folds count from 0.

    The list may lie beside `folder`, and the people in a subfolder of it, as LFW's archives leave them.
    """
    listing = listing or _listing(folder, "pairs.txt")
    counts: list[int] = []
    entries: list[tuple[str, int, str, int]] = []
    for row in read_rows(listing, encoding=encoding):
        if entry := lfw_entry(row):
            entries.append(entry)
        elif entries:
            raise InvalidInputError(f"{listing}, line {row.line}: expected 'name 1 2' or 'name 1 other_name 2'.")
        elif len(numbers := [_number(field) for field in _fields(row)]) <= 2 and None not in numbers:
            counts = [number for number in numbers if number]
    if not entries:
        raise InvalidInputError(f"{listing}: holds no pairs in LFW's format.")
    folds, size = ([1, *counts] if counts else [1, len(entries)])[-2:]
    if counts and len(entries) != 2 * folds * size:
        raise InvalidInputError(
            f"{listing}: its first line promises {2 * folds * size:,} pairs, but it holds {len(entries):,}. "
            "Use the whole list, or correct that line."
        )
    first = entries[0][0]
    root = next((place for place in (folder, *folder.glob("lfw*")) if (place / first).is_dir()), folder)
    return [
        LabelledPair(_photo(root, name, one), _photo(root, other_name, other), name == other_name, index // (2 * size))
        for index, (name, one, other_name, other) in enumerate(entries)
    ]


def lfw_entry(row: Row) -> tuple[str, int, str, int] | None:
    """The two names and photo numbers of a row in LFW's format, or None for any other row."""
    fields = _fields(row)
    if len(fields) == 3:
        fields = [*fields[:2], fields[0], fields[2]]
    if len(fields) == 4 and (one := _number(fields[1])) and (other := _number(fields[3])):
        return fields[0], one, fields[2], other
    return None


def development_pairs(folder: Path) -> list[LabelledPair]:
    """LFW's two development lists, as two folds."""
    listings = [_listing(folder, name) for name in ("pairsDevTrain.txt", "pairsDevTest.txt")]
    return [pair._replace(fold=fold) for fold, each in enumerate(listings) for pair in read_lfw_pairs(folder, each)]


def _listing(folder: Path, name: str) -> Path:
    beside = folder.absolute().parent / name
    return beside if folder.is_dir() and beside.is_file() and not (folder / name).exists() else folder / name


def _fields(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell] if len(row.cells) > 1 else row.cells[0].split()


def _number(field: str) -> int | None:
    """Spreadsheets may have made 4 into 4.0."""
    found = re.fullmatch(r"([0-9]{1,9})(?:[.,]0{1,2})?", field)
    return int(found[1]) if found else None


def _photo(root: Path, name: str, number: int) -> Path:
    usual = root / name / f"{name}_{number:04}.jpg"
    others = (usual.with_suffix(suffix) for suffix in (".jpg", ".png", ".jpeg", ".JPG", ".PNG", ".pgm"))
    return next((path for path in others if path.is_file()), usual)
