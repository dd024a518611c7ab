"""Lists as spreadsheets and people save them: any usual separator or encoding, titles, empty rows."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from facegraph._support.files import PathLike
from facegraph.errors import InvalidInputError

MAX_BYTES = 256 * 2**20
_SEPARATORS = "\t;,|"


class Row(NamedTuple):
    line: int
    cells: list[str]


class Record(NamedTuple):
    line: int
    values: dict[str, str]


def read_rows(path: PathLike) -> list[Row]:
    """The rows that hold anything, each cell stripped, without empty cells at the end."""
    text = _read_text(Path(path))
    try:
        # The separator is the one that splits the most rows: titles and notes defeat csv.Sniffer.
        sample = text[:65536]
        separator = max(_SEPARATORS, key=lambda mark: sum(len(row.cells) > 1 for row in _split(sample, mark)))
        return _split(text, separator)
    except csv.Error as error:
        raise InvalidInputError(f"{path}: cannot be read as a table ({error}). Save it as CSV.") from error


def read_records(
    path: PathLike, columns: Mapping[str, Collection[str]], optional: Collection[str] = ()
) -> list[Record]:
    """The rows below the header, by column. `columns` gives each column's accepted headings, in lower case.

    Other columns, and whatever stands above the header, are ignored. Missing cells are empty strings.
    """
    rows = read_rows(path)
    for position, row in enumerate(rows):
        headings = [re.sub(r"[\s_-]+", " ", cell.casefold()) for cell in row.cells]
        places = {
            column: next((headings.index(name) for name in (column, *accepted) if name in headings), None)
            for column, accepted in columns.items()
        }
        if all(place is not None or column in optional for column, place in places.items()):
            below = (other for other in rows[position + 1 :] if other.cells != row.cells)
            return [Record(line, {key: _cell(cells, place) for key, place in places.items()}) for line, cells in below]
    needed = ", ".join(column for column in columns if column not in optional)
    raise InvalidInputError(f"{path}: has no header row. Add one that names these columns: {needed}.")


def listed_path(table: PathLike, cell: str, root: PathLike | None = None) -> Path:
    """The file that a cell names, relative to `root` or else to the table. Windows' backslashes work anywhere."""
    folder = Path(table).parent if root is None else Path(root)
    slashed = cell.replace("\\", "/")
    # macOS stores an accent apart from its letter, and other systems join them.
    spellings = (cell, slashed, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    return next((folder / name for name in spellings if os.path.exists(folder / name)), folder / slashed)  # noqa: PTH110 (Path.exists raises on overlong names)


def _cell(cells: list[str], place: int | None) -> str:
    return cells[place] if place is not None and place < len(cells) else ""


def _split(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = []
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(reader.line_num, cells))
    return rows


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
    if len(data) > MAX_BYTES:
        raise InvalidInputError(f"{path}: is over the limit of {MAX_BYTES // 2**20} MB for a list. Split it.")
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InvalidInputError(f'{path}: is not text in UTF-8, UTF-16 or Windows-1252. Save it as "CSV UTF-8".')
    return str(text)
