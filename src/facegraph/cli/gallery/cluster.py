"""`facegraph cluster`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph.cli.gallery.common import (
    BOX_COLUMNS,
    CSV,
    HTML,
    CsvFile,
    HtmlFile,
    Scheduler,
    check_result_file,
    counted,
    open_gallery,
    place_in_words,
    write_page,
    write_table,
)
from facegraph.cli.gallery.people import report_problems
from facegraph.cli.options import AsJson, CalibrationFile, Exclude, Force
from facegraph.cli.output import ERROR, notice, say, say_json
from facegraph.errors import InvalidInputError

if TYPE_CHECKING:
    from facegraph.gallery import Gallery, Group, StoredFace

_COLUMNS = ("cluster", "name", "file", "face", *BOX_COLUMNS, "id", "confirmed", "suggested")


def cluster(
    sources: Annotated[
        list[Path], typer.Argument(metavar="GALLERY|PHOTOS...", help="A gallery with an index, or photos and folders.")
    ],
    html: HtmlFile = None,
    csv: CsvFile = None,
    enroll: Annotated[
        list[str] | None, typer.Option(metavar="N=NAME", help="Give a gallery's group N a name. Repeatable.")
    ] = None,
    min_size: Annotated[int, typer.Option(metavar="N", min=1, help="Leave out groups of fewer faces.")] = 1,
    looseness: Annotated[
        float, typer.Option(metavar="X", help="Above 1 merges more groups, below 1 fewer. Try steps of 0.1.")
    ] = 1.0,
    calibration: CalibrationFile = None,
    exclude: Exclude = None,
    force: Force = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Group faces by person, the largest group first. No photo is moved or changed.

    A gallery's groups keep their numbers. To name them, give --enroll, or fill in the name column of the --csv table
    and pass that to `enroll`.
    """
    from facegraph.gallery import contact_sheet
    from facegraph.gallery.archive.grouping import check_looseness
    from facegraph.gallery.search.matches import judge_for

    check_result_file(html, HTML, force, sources)
    check_result_file(csv, CSV, force, sources)
    check_looseness(looseness)
    rates = judge_for(calibration=calibration).calibration
    names = [_numbered_name(text) for text in enroll or ()]
    is_gallery = len(sources) == 1 and not _shows_photos(sources[0])
    if names and not is_gallery:
        raise InvalidInputError("--enroll needs a gallery to enrol into. Run `facegraph index` first, or use --csv.")
    with open_gallery(sources[0] if is_gallery else None) as opened:
        failed = not is_gallery and not _index_photos(opened, sources, exclude, scheduler)
        if names:  # first, so that the numbers mean the groups that were last listed
            _enroll_groups(opened, names)
            if not (csv or html or as_json):
                return
        groups = [group for group in opened.cluster(looseness=looseness, calibration=rates) if group.size >= min_size]
        write_page(html, lambda: contact_sheet(groups), force)
        write_table(csv, _COLUMNS, _rows(groups), force)
        for group in groups:
            if as_json:
                say_json(group.to_dict())
            elif not names:
                lines = (f"  {file}: {place_in_words(face)}{_standing(face)}" for file, face in group.places())
                say(f"{group.title}: {counted(group.size, 'face')}", *lines)
    notice(f"{counted(sum(group.size for group in groups), 'face')} in {counted(len(groups), 'group')}.")
    raise typer.Exit(ERROR if failed else 0)


def _shows_photos(path: Path) -> bool:
    """Whether a single argument is a folder or a picture, and so no gallery."""
    from facegraph._support.databases import is_database
    from facegraph.images.formats import HEAD_BYTES, format_by_name, format_of

    if not path.is_file():
        return path.is_dir() or format_by_name(path.name) is not None
    if is_database(path):
        return False
    with path.open("rb") as file:
        return bool(format_by_name(path.name) or format_of(file.read(HEAD_BYTES), path.name))


def _rows(groups: list[Group]) -> Iterator[list[object]]:
    for group in groups:
        for file, face in group.places():
            yield [group.number, face.name, file, face.number, face.page, *face.box, face.id, face.name, face.suggested]


def _standing(face: StoredFace) -> str:
    return f": {face.name}" if face.name else f": {face.suggested}?" if face.suggested else ""


def _index_photos(gallery: Gallery, photos: list[Path], exclude: list[str] | None, scheduler: str | None) -> bool:
    """Whether every file could be read."""
    results = gallery.index(photos, exclude=exclude, scheduler=scheduler, on_notice=notice)
    errors = [f"error: {result.reason}" for result in results if result.reason is not None]
    notice(*errors)
    if not gallery.count_indexed():
        raise InvalidInputError(f"no faces in {', '.join(map(str, photos))}. Check the path.")
    return not errors


def _numbered_name(text: str) -> tuple[int, str]:
    from facegraph.gallery import name_key

    number, _, name = text.partition("=")
    if not number.strip().isdecimal() or not name:
        raise InvalidInputError(f'--enroll takes a group\'s number and a name, such as 3=Ada, not "{text}".')
    name_key(name)
    return int(number), name


def _enroll_groups(gallery: Gallery, names: list[tuple[int, str]]) -> None:
    """Every number is checked before any group is named."""
    for group, name in [(gallery.group(number), name) for number, name in names]:
        results = gallery.enroll_indexed(name, group.faces)
        for result in results:
            report_problems(result)
        added = counted(sum(result.id is not None for result in results), "photo")
        remedy = "" if results else " It has no unnamed faces: `rename` and `label` change names."
        notice(f"Enrolled group {group.number} as {name}: {added}.{remedy}")
