"""Users' lists of pairs: a table of two photos and a label, or LFW's format."""

import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facegraph._support.tables import Record, Row, listed_path, read_records
from facegraph.comparison.pairs.lists import PAIR_COLUMNS, rows_of_paths
from facegraph.errors import InvalidInputError
from facegraph.evaluation.lfw import lfw_entry, read_lfw_pairs
from facegraph.evaluation.pairs import FOLDS, LabelledPair
from facegraph.fitting.folds import people_of

_LABELS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "same", "match", "genuine", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("0", "-1", "false", "f", "no", "n", "different", "diff", "mismatch", "no match"), False),
    **dict.fromkeys(("non-match", "impostor", "falsch", "faux", "falso"), False),
}

_COLUMNS = {
    **PAIR_COLUMNS,
    "same": ["label", "is same", "issame", "same person", "match", "is match", "genuine", "target", "decision"],
    "fold": [],
}


class PairList(NamedTuple):
    pairs: list[LabelledPair]
    is_lfw: bool


def read_pairs(listing: Path, root: Path | None = None, encoding: str | None = None) -> PairList:
    """Photos are looked for from `root`, or else from the list's folder. A list without folds is dealt into some."""
    rows, encoding = rows_of_paths(listing, encoding)
    folder = listing.parent if root is None else root
    # A row that starts with a file is a table's, even where numbers follow.
    entries = [entry for row in rows if (entry := lfw_entry(row)) and not (folder / entry[0]).is_file()]
    is_lfw = 3 * len(entries) > len(rows)
    pairs = (
        read_lfw_pairs(folder, listing, encoding)
        if is_lfw
        else _table_pairs(listing, _records(listing, rows, encoding), folder)
    )
    for same, kind in ((True, "one person"), (False, "strangers")):
        if sum(pair.same == same for pair in pairs) < 2:
            raise InvalidInputError(f"{listing}: needs at least two pairs of {kind}. Add some.")
    return PairList(pairs if len({pair.fold for pair in pairs}) > 1 else _dealt(pairs), is_lfw)


def _table_pairs(listing: Path, records: list[Record], folder: Path) -> list[LabelledPair]:
    folds: dict[str, int] = {}
    pairs = []
    for line, cells in records:
        if (same := _label(cells["same"])) is None or not cells["a"] or not cells["b"]:
            raise InvalidInputError(
                f"{listing}, line {line}: expected two photos and a label such as 1, 0, same or different, "
                f"not {cells['a']!r}, {cells['b']!r} and {cells['same']!r}. Correct or remove that line."
            )
        fold = folds.setdefault(cells["fold"], len(folds))
        if "" in folds and len(folds) > 1:
            raise InvalidInputError(f"{listing}, line {line}: some pairs have a fold and some none. Give all or none.")
        pairs.append(
            LabelledPair(listed_path(listing, cells["a"], folder), listed_path(listing, cells["b"], folder), same, fold)
        )
    return pairs


def _records(listing: Path, rows: list[Row], encoding: str | None) -> list[Record]:
    try:
        return read_records(listing, _COLUMNS, optional=["fold"], encoding=encoding)
    except InvalidInputError:  # three columns say what they are without a header that we know
        split = [Row(line, cells if len(cells) > 1 else cells[0].split()) for line, cells in rows]
        start = next(
            (at for at, row in enumerate(split) if len(row.cells) == 3 and _label(row.cells[2]) is not None), None
        )
        if start is None or any(len(cells) > 2 and "." in cells[0] and "." in cells[1] for _, cells in split[:start]):
            raise
    return [
        Record(line, {**dict(zip(("a", "b"), [*cells, ""], strict=False)), "same": " ".join(cells[2:]), "fold": ""})
        for line, cells in split[start:]
    ]


def _label(cell: str) -> bool | None:
    return _LABELS.get(re.sub(r"(?<=\d)([.,]0*)?(e[+-]?0+)?$", "", cell.casefold()))


def _dealt(pairs: list[LabelledPair]) -> list[LabelledPair]:
    """Each person's true pairs go to one fold, and strangers follow their first photo, while every fold gets both."""
    place = dict(zip({photo: None for pair in pairs for photo in pair[:2]}, count()))
    a, b = np.array([(place[pair.a], place[pair.b]) for pair in pairs]).T
    same = np.array([pair.same for pair in pairs])
    person = people_of(a, b, same)
    repeated = np.unique(person[a[same]])
    folds = max(min(FOLDS, len(repeated), int((~same).sum())), 2)
    order = np.r_[repeated, np.setdiff1d(person, repeated)]
    fold = np.argsort(order)[person[a]] % folds
    for kind in (same, ~same):
        if len(set(fold[kind])) < folds:
            fold[kind] = np.arange(kind.sum()) % folds
    return [pair._replace(fold=int(number)) for pair, number in zip(pairs, fold, strict=True)]
