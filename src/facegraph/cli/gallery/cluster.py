"""`facegraph cluster`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph._support.files import write_private
from facegraph.cli.gallery.common import BOX_COLUMNS, CsvFile, Scheduler, check_output, counted, open_gallery, table
from facegraph.cli.gallery.people import report_problems
from facegraph.cli.options import AsJson, CalibrationFile
from facegraph.cli.output import ERROR, notice, say, say_json
from facegraph.errors import InvalidInputError

if TYPE_CHECKING:
    from facegraph.gallery import Gallery, Group


def cluster(
    sources: Annotated[
        list[Path], typer.Argument(metavar="GALLERY|PHOTOS...", help="A gallery with an index, or photos and folders.")
    ],
    html: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a contact sheet of the groups.")] = None,
    csv: CsvFile = None,
    enroll: Annotated[
        list[str] | None, typer.Option(metavar="N=NAME", help="Enrol a gallery's group N under a name. Repeatable.")
    ] = None,
    min_size: Annotated[int, typer.Option(metavar="N", min=1, help="Leave out groups of fewer faces.")] = 1,
    looseness: Annotated[
        float, typer.Option(metavar="X", help="Above 1 merges more groups, below 1 fewer. Try steps of 0.03.")
    ] = 1.0,
    calibration: CalibrationFile = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Group faces by person, the largest group first. No photo is moved or changed.

    To enrol groups, give --enroll, or fill in the name column of the --csv table and pass that to `enroll`.
    """
    from facegraph.gallery.clustering import check_looseness
    from facegraph.gallery.contact_sheet import contact_sheet
    from facegraph.gallery.scoring import judge_for

    check_output(html, ".html", ".htm")
    check_looseness(looseness)
    rates = judge_for(calibration=calibration).calibration
    names = [_numbered_name(text) for text in enroll or ()]
    is_gallery = len(sources) == 1 and not sources[0].is_dir()
    if names and not is_gallery:
        raise InvalidInputError("--enroll needs a gallery to enrol into. Run `facegraph index` first, or use --csv.")
    with (
        table(csv, ("cluster", "name", "file", "face", *BOX_COLUMNS)) as add_row,
        open_gallery(sources[0] if is_gallery else None) as opened,
    ):
        failed = not is_gallery and not _index_photos(opened, sources, scheduler)
        everyone = opened.cluster(looseness=looseness, calibration=rates)
        groups = [group for group in everyone if len(group.faces) >= min_size]
        if html is not None:
            write_private(html, contact_sheet(groups).encode(errors="backslashreplace"))
        for group in groups:
            places = group.places()
            for file, face in places:
                add_row([group.number, None, file, face.number, face.page, *face.box])
            if as_json:
                say_json(group.to_dict())
            elif not names:
                heading = f"Group {group.number}: {counted(len(group.faces), 'face')}"
                say(heading, *(f"  {file}: face {face.number}" for file, face in places))
        _enroll_groups(opened, groups, names)
    notice(f"{counted(sum(len(group.faces) for group in groups), 'face')} in {counted(len(groups), 'group')}.")
    raise typer.Exit(ERROR if failed else 0)


def _index_photos(gallery: "Gallery", photos: list[Path], scheduler: str | None) -> bool:
    """Whether every file could be read."""
    results = gallery.index(photos, scheduler=scheduler)
    errors = [f"error: {result.reason}" for result in results if result.reason is not None]
    notice(*errors)
    if not gallery.count_indexed():
        raise InvalidInputError(f"no faces in {', '.join(map(str, photos))}. Check the path.")
    return not errors


def _numbered_name(text: str) -> tuple[int, str]:
    from facegraph.gallery.names import name_key

    number, _, name = text.partition("=")
    if not number.strip().isdecimal() or not name:
        raise InvalidInputError(f'--enroll takes a group\'s number and a name, such as 3=Ada, not "{text}".')
    name_key(name)
    return int(number), name


def _enroll_groups(gallery: "Gallery", groups: list["Group"], names: list[tuple[int, str]]) -> None:
    for number, _ in names:
        if not 1 <= number <= len(groups):
            raise InvalidInputError(f"There is no group {number}. They are numbered from 1 to {len(groups)}.")
    for number, name in names:
        results = gallery.enroll_indexed(name, groups[number - 1].faces)
        for result in results:
            report_problems(result)
        notice(f"Enrolled group {number} as {name}: {counted(len(results), 'photo')}.")
