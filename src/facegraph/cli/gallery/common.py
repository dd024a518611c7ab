"""What the gallery commands share."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph._support.files import write_private
from facegraph.cli.output import progress
from facegraph.errors import InvalidInputError

if TYPE_CHECKING:
    from facegraph.gallery import Gallery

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
BOX_COLUMNS = ("page", "left", "top", "width", "height")


def open_gallery(path: Path | None, create: bool = False) -> "Gallery":
    from facegraph.gallery import Gallery

    return Gallery(path, create=create, progress=progress)


def check_output(path: Path | None, *suffixes: str) -> None:
    """Before any work. Asking for the suffix also keeps a slip of the hand from overwriting a photo or gallery."""
    if path is not None and path.suffix.lower() not in suffixes:
        raise InvalidInputError(f"{path}: is where results would be written. Give a name that ends in {suffixes[0]}.")
    if path is not None and not path.parent.is_dir():
        raise InvalidInputError(f"{path}: its folder does not exist. Make it, or choose another place.")


@contextmanager
def table(path: Path | None, columns: Sequence[str]) -> Iterator[Callable[[Iterable[object]], None]]:
    """Gives a function that adds a row. The file is written at the end, also of a run that was cut short."""
    from facegraph.gallery.lists import csv_line

    check_output(path, ".csv")
    lines: list[str] = []

    def write() -> None:
        if path is not None:  # without the byte order mark, Excel misreads UTF-8
            text = "".join(f"{line}\r\n" for line in (csv_line(columns), *lines))
            write_private(path, text.encode("utf-8-sig", "backslashreplace"))

    try:
        yield lambda row: None if path is None else lines.append(csv_line(row))
    except BaseException:
        if lines:
            write()
        raise
    write()


class OutputFolder:
    """Names files after their photos, with a mark that sets them apart from the user's own."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._folder = folder
        self._taken: set[str] = set()
        self._uses: Counter[str] = Counter()

    def path_for(self, photo: str, ending: str) -> Path:
        stem = Path(photo).stem[:50]
        name = f"{stem}.{ending}"
        while name.casefold() in self._taken:
            self._uses[stem] += 1
            name = f"{stem}-{self._uses[stem] + 1}.{ending}"
        self._taken.add(name.casefold())
        return self._folder / name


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
