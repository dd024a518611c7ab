"""Reading a table that has two columns of photos."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from facegraph._support.files import PathLike
from facegraph._support.tables import Row, as_typed, listed_path, read_records, read_rows
from facegraph.errors import InvalidInputError

_NOUNS = ("photo", "image", "img", "file", "filename", "path", "face", "picture")
_FILE_ENDING = re.compile(r"\w\.[A-Za-z]\w{1,3}$")
_SAMPLED_ROWS = 200


def _headings(*marks: str) -> list[str]:
    return [f"{noun}{gap}{mark}" for mark in marks for noun in _NOUNS for gap in ("", " ")]


PAIR_COLUMNS = {"a": ["first", "left", *_headings("a", "1", "x")], "b": ["second", "right", *_headings("b", "2", "y")]}


def rows_of_paths(table: PathLike, encoding: str | None) -> tuple[list[Row], str | None]:
    """The rows, and the encoding that read them. Windows-1252 is safe to guess: a misread path leads to no file."""
    try:
        return read_rows(table, encoding=encoding), encoding
    except InvalidInputError:
        with suppress(InvalidInputError):
            if encoding is None:
                return read_rows(table, encoding="cp1252"), "cp1252"
        raise


def read_listed_pairs(table: PathLike, root: PathLike | None, encoding: str | None) -> list[tuple[Path, Path]]:
    """Under other headings, or none, the two columns that name files are taken."""
    rows, encoding = rows_of_paths(table, encoding)
    try:
        cells = [
            Row(line, list(values.values())) for line, values in read_records(table, PAIR_COLUMNS, encoding=encoding)
        ]
    except InvalidInputError:
        cells = _file_columns(table, rows, root)
    for line, pair in cells:
        if any(pair) and not all(pair):
            raise InvalidInputError(f"{table}, line {line}: names only one photo. Correct or remove that line.")
    return [(listed_path(table, as_typed(a), root), listed_path(table, as_typed(b), root)) for _, (a, b) in cells if a]


def _file_columns(table: PathLike, rows: list[Row], root: PathLike | None) -> list[Row]:
    def is_file(cell: str) -> bool:
        return bool(_FILE_ENDING.search(cell)) or os.path.isfile(listed_path(table, cell, root))  # noqa: PTH113 (Path.is_file raises on overlong names)

    counts = Counter(place for row in rows[:_SAMPLED_ROWS] for place, cell in enumerate(row.cells) if is_file(cell))
    most = max(counts.values(), default=0)
    columns = sorted(place for place, count in counts.items() if 2 * count >= most)
    pairs = [Row(line, [cells[place] if place < len(cells) else "" for place in columns]) for line, cells in rows]
    start = next((at for at, row in enumerate(pairs) if all(map(is_file, row.cells))), None)
    if len(columns) != 2 or start is None:
        raise InvalidInputError(f"{table}: needs two columns of photos. Give them the headings a and b.")
    return pairs[start:]
