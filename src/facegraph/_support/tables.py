"""Lists as spreadsheets and people save them: any usual separator, titles, empty rows. And CSV for them to open."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from facegraph._support.encodings import decoded, is_garbled
from facegraph._support.files import PathLike
from facegraph.errors import InvalidInputError

MAX_BYTES = 256 * 2**20
_SEPARATORS = "\t;,|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NAME_PARTS = {
    "first": ("first name", "firstname", "first names", "first", "given name", "given names", "forename", "vorname"),
    "middle": ("middle name", "middlename", "middle names", "middle", "middle initial"),
    "last": ("surname", "last name", "lastname", "last", "family name", "familyname", "second name", "nachname"),
}
# A spreadsheet runs a cell that starts like this. An apostrophe before it makes it text, and `as_typed` takes that off.
_FORMULA = re.compile(r"'*[\s]*[=+\-@＝＋－＠]|'*[\t\r]")  # noqa: RUF001
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Record(NamedTuple):
    line: int
    values: dict[str, str]


def read_rows(path: PathLike, encoding: str | None = None) -> list[Row]:
    """The rows that hold anything, each cell stripped, without empty cells at the end."""
    text = _read_text(Path(path), encoding)
    try:
        # The separator is the one that splits the most rows: titles and notes defeat csv.Sniffer.
        sample = text[:65536]
        separator = max(_SEPARATORS, key=lambda mark: sum(len(row.cells) > 1 for row in _split(sample, mark)))
        return _split(text, separator)
    except csv.Error as error:
        raise InvalidInputError(f"{path}: cannot be read as a table ({error}). Save it as CSV.") from error


def read_records(
    path: PathLike, columns: Mapping[str, Collection[str]], optional: Collection[str] = (), encoding: str | None = None
) -> list[Record]:
    """The rows below the header, by column. `columns` gives each column's accepted headings, in lower case.

    Other columns, and whatever stands above the header, are ignored. Missing cells are empty strings. A column called
    "name" holds a person's, and is joined from first and last names where the list keeps them apart.
    """
    rows = read_rows(path, encoding)
    for position, row in enumerate(rows):
        headings = [re.sub(r"[\s_-]+", " ", cell.casefold()) for cell in row.cells]
        places = {column: _place(headings, (column, *accepted)) for column, accepted in columns.items()}
        parts = {part: _place(headings, accepted) for part, accepted in _NAME_PARTS.items() if "name" in columns}
        found = {column for column, place in places.items() if place is not None}
        if parts and None not in (parts["first"], parts["last"]):
            found.add("name")
        if not found.issuperset(set(columns) - set(optional)):
            continue
        for place in places.values():
            if place is not None and headings.count(headings[place]) > 1:
                raise InvalidInputError(f'{path}: has several columns called "{row.cells[place]}". Keep only one.')
        records = []
        for line, cells in (other for other in rows[position + 1 :] if other.cells != row.cells):
            values = {column: _cell(cells, place) for column, place in places.items()}
            if parts:
                name = values["name"] = _whole_name(values["name"], *(_cell(cells, place) for place in parts.values()))
                if is_garbled(name):
                    raise InvalidInputError(
                        f'{path}, line {line}: "{name}" was garbled when the list was saved in another encoding. '
                        'Type it again, and save the list as "CSV UTF-8".'
                    )
            records.append(Record(line, values))
        return records
    needed = ", ".join(column for column in columns if column not in optional)
    raise InvalidInputError(f"{path}: has no header row. Add one that names these columns: {needed}.")


def csv_line(cells: Iterable[object]) -> str:
    """One row that is safe to open in a spreadsheet, without its line end."""
    line = io.StringIO()
    csv.writer(line).writerow(f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells)
    return line.getvalue().removesuffix("\r\n")


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """A whole table, marked as UTF-8 for Excel. The bytes of a path that is not UTF-8 are spelled as escapes."""
    return "".join(f"{csv_line(cells)}\r\n" for cells in rows).encode("utf-8-sig", "backslashreplace")


def as_typed(cell: str) -> str:
    """A cell without the apostrophe that `csv_line` gave it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def listed_path(table: PathLike, cell: str, root: PathLike | None = None) -> Path:
    """The file that a cell names, relative to `root` or else to the table. Windows' backslashes work anywhere."""
    folder = Path(table).parent if root is None else Path(root)
    slashed = cell.replace("\\", "/")
    # macOS stores an accent apart from its letter, and other systems join them.
    with_bytes = _ESCAPED_BYTE.sub(lambda found: chr(int(found[1], 16)), cell)  # as `csv_bytes` wrote it
    spellings = (cell, with_bytes, slashed, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    return next((folder / name for name in spellings if os.path.exists(folder / name)), folder / slashed)  # noqa: PTH110 (Path.exists raises on overlong names)


def _place(headings: list[str], accepted: Iterable[str]) -> int | None:
    return next((headings.index(heading) for heading in accepted if heading in headings), None)


def _whole_name(name: str, first: str, middle: str, last: str) -> str:
    """Beside a surname or a first name, "Name" is the other part, unless it holds the whole name already."""
    words, given = (set(re.findall(r"\w+", text.casefold())) for text in (name, f"{first} {last}"))
    if name and (given < words or (first and last and not words <= given)):
        return name
    parts = (first, middle, last) if first and last else (first, middle, name) if first else (name, middle, last)
    return " ".join(filter(None, parts))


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


def _read_text(path: Path, encoding: str | None) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error
    if len(data) > MAX_BYTES:
        raise InvalidInputError(f"{path}: is over the limit of {MAX_BYTES // 2**20} MB for a list. Split it.")
    if data.startswith(_WORKBOOKS):
        raise InvalidInputError(f'{path}: is a workbook, not a text file. Save it as "CSV UTF-8".')
    return decoded(data, str(path), encoding)
