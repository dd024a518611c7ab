"""What the gallery commands share."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph._support.files import check_output, write_output
from facegraph._support.home import cache_folder
from facegraph.cli.output import progress
from facegraph.errors import InvalidInputError

if TYPE_CHECKING:
    from facegraph.gallery import Gallery, StoredFace

GalleryFile = Annotated[Path, typer.Argument(metavar="GALLERY", help="The gallery's file, such as people.db.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="A name that `people` lists.")]
FaceNumber = Annotated[
    int | None, typer.Option("--face", metavar="N", help="Which face of the photo: 1 is the largest.")
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Read the photos on this Dask cluster's workers.")
]
CsvFile = Annotated[Path | None, typer.Option("--csv", metavar="FILE.csv", help="Also write the results as a table.")]
ExplainFolder = Annotated[
    Path | None, typer.Option("--explain", metavar="FOLDER", help="Write a picture of the evidence for each match.")
]
HtmlFile = Annotated[Path | None, typer.Option("--html", metavar="FILE.html", help="Also write a contact sheet.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done, and change nothing.")]
CSV, HTML = (".csv",), (".html", ".htm")
BOX_COLUMNS = ("page", "left", "top", "width", "height")


def open_gallery(path: Path | None, create: bool = False) -> Gallery:
    from facegraph.gallery import Gallery

    return Gallery(path, create=create, progress=progress)


def check_result_file(path: Path | None, suffixes: tuple[str, ...], force: bool, inputs: Iterable[object]) -> None:
    """Before any work. Asking for the suffix also keeps a slip of the hand from naming a photo."""
    if path is not None:
        if path.suffix.lower() not in suffixes and not (path.exists() and not path.is_file()):
            raise InvalidInputError(
                f"{path}: is where results would be written. Give a name that ends in {suffixes[0]}."
            )
        check_output(path, force=force, inputs=inputs)


def write_table(path: Path | None, columns: Sequence[str], rows: Iterable[Iterable[object]], force: bool) -> None:
    from facegraph._support.tables import csv_bytes

    if path is not None:
        write_output(path, csv_bytes([columns, *rows]), force=force)


def write_page(path: Path | None, page: Callable[[], str], force: bool) -> None:
    if path is not None:
        write_output(path, page().encode(errors="backslashreplace"), force=force)


class OutputFolder:
    """Names files after their photos. A name that another photo's result has, from any run, gets a mark."""

    def __init__(self, folder: Path, force: bool) -> None:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._folder, self._force = folder, force

    def write(self, photo: str, ending: str, picture: bytes) -> None:
        stem, source = Path(photo).stem[:50], os.path.realpath(photo)
        target = self._folder / f"{stem}.{ending}"
        # The note says whose result has the plain name. It is named by a hash, since paths hold names.
        note = cache_folder() / "results" / _hash_of(os.path.realpath(target))
        with suppress(OSError):
            if not os.path.lexists(target):
                note.parent.mkdir(0o700, parents=True, exist_ok=True)
                note.write_text(_hash_of(source))
        if os.path.lexists(target) and not (note.is_file() and note.read_text() == _hash_of(source)):
            target = self._folder / f"{stem}-{_hash_of(source)[:8]}.{ending}"
        write_output(target, picture, force=self._force, inputs=[photo])


def _hash_of(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()


def place_in_words(face: StoredFace) -> str:
    """Which face of its file it is, and its id."""
    return f"face {face.number}{span_in_words(face.time, face.end)}, id {face.id}"


def span_in_words(time: float | None, end: float | None) -> str:
    from facegraph.images.video import clock

    return "" if time is None or end is None else f" from {clock(time)} to {clock(end)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tally(outcomes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())


def check_any_exists(paths: Sequence[Path]) -> None:
    """A command whose every path is mistyped must not leave a new gallery behind."""
    if not any(map(os.path.exists, paths)):
        raise no_photos(paths)


def no_photos(paths: Iterable[Path]) -> InvalidInputError:
    return InvalidInputError(f"no photos in {', '.join(map(str, paths))}. Check the path.")
