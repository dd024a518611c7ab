"""The answers for many pairs, as rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from facegraph._support.arrays import Array, Ints
from facegraph._support.files import PathLike, write_output
from facegraph._support.tables import csv_bytes
from facegraph.calibration.model import Verdict
from facegraph.comparison.pairs.records import Place
from facegraph.comparison.words import RELATIVES
from facegraph.faces.face import Box

if TYPE_CHECKING:
    import pandas


class PairRow(NamedTuple):
    """One pair. The figures mean what they do in a `Comparison`, and are None where a photo gave no face.

    `verdict` is None if a photo could not be read, and `reason` then says why. With `one_picture`, the two are the
    same picture or near-copies of it. `face_a` counts a photo's faces from 1, as `detect` lists them. `index_a` counts
    the given photos from 0, which tells apart those that have no file.
    """

    file_a: str
    file_b: str
    verdict: Verdict | None
    score: float | None
    false_match_rate: float | None
    rate_is_bound: bool | None
    likelihood_ratio: float | None
    one_picture: bool
    reason: str
    face_a: int | None
    face_b: int | None
    page_a: int | None
    page_b: int | None
    box_a: Box | None
    box_b: Box | None
    index_a: int
    index_b: int

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values: a line of `facegraph pairs --json`."""
        boxes = {"box_a": self.box_a and list(self.box_a), "box_b": self.box_b and list(self.box_b)}
        return {**self._asdict(), **boxes, "caution": RELATIVES if self.verdict is Verdict.SAME else ""}


@dataclass(frozen=True, eq=False)
class PairTable(Sequence[PairRow]):
    """A sequence of `PairRow`, which are made as they are read.

    Attributes:
        tried: How many pairs of faces were compared.
        errors: Why each unreadable photo could not be read.
        notices: What else was passed over.
    """

    places: Sequence[Place] = field(repr=False)
    first: Ints = field(repr=False)
    second: Ints = field(repr=False)
    columns: Mapping[str, Array] = field(repr=False)
    tried: int
    errors: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each pair and a column for each field of `PairRow`. It needs pandas."""
        import pandas

        return pandas.DataFrame(list(self), columns=PairRow._fields)

    def save(self, path: PathLike, *, force: bool = False, inputs: Iterable[object] = ()) -> None:
        """Write a CSV file. It replaces a user's own file only with `force`, and never a photo or one of `inputs`."""
        rows = ([_cell(value) for value in row] for row in self)
        inputs = [*inputs, *(place.file for place in self.places)]
        write_output(path, csv_bytes([PairRow._fields, *rows]), force=force, inputs=inputs)

    def __len__(self) -> int:
        return len(self.first)

    def __iter__(self) -> Iterator[PairRow]:
        return map(self._row, range(len(self)))

    @overload
    def __getitem__(self, index: int) -> PairRow: ...
    @overload
    def __getitem__(self, index: slice) -> list[PairRow]: ...
    def __getitem__(self, index: int | slice) -> PairRow | list[PairRow]:
        return list(map(self._row, range(len(self))[index])) if isinstance(index, slice) else self._row(index)

    def _row(self, index: int) -> PairRow:
        a, b = self.places[self.first[index]], self.places[self.second[index]]
        return PairRow(
            **{name: column.item(index) for name, column in self.columns.items()},
            **{f"{name}_a": value for name, value in vars(a).items()},
            **{f"{name}_b": value for name, value in vars(b).items()},
        )


def _cell(value: object) -> object:
    return " ".join(map(str, value)) if isinstance(value, Box) else value
