"""`facegraph identify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph.cli.gallery.common import (
    BOX_COLUMNS,
    CsvFile,
    ExplainFolder,
    OutputFolder,
    Scheduler,
    no_photos,
    open_gallery,
    table,
)
from facegraph.cli.gallery.people import report_problems
from facegraph.cli.options import AsJson, CalibrationFile, MethodName, Photos
from facegraph.cli.output import ERROR, notice, say, say_json
from facegraph.errors import InvalidInputError, UnreadableImageError

if TYPE_CHECKING:
    from facegraph.gallery import Gallery, Identification, IdentifiedPhoto

_COLUMNS = ("file", "face", "name", "nearest", "score", "false_match_rate", "rate_is_bound", *BOX_COLUMNS, "note")


def identify(
    gallery: Annotated[Path, typer.Argument(metavar="GALLERY", help="A gallery, or a folder of known people.")],
    photos: Photos,
    method: MethodName = "fused",
    fmr: Annotated[float, typer.Option(metavar="RATE", help="The share of strangers that may be named.")] = 0.01,
    candidates: Annotated[int, typer.Option(metavar="N", help="How many people to list for each face.")] = 3,
    calibration: CalibrationFile = None,
    annotate: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write copies of the photos with boxes and names.")
    ] = None,
    explain: ExplainFolder = None,
    csv: CsvFile = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Name the faces in photos. Strangers come back unknown.

    With --json, each face is one line, and so is each photo without a face (its box is null).
    """
    from facegraph.gallery.scoring import judge_for

    rates = judge_for(method, calibration, fmr).calibration
    is_folder = gallery.is_dir()
    with table(csv, _COLUMNS) as add_row, open_gallery(None if is_folder else gallery) as opened:
        failed = is_folder and not _enroll_folder(opened, gallery, scheduler)
        if not is_folder and not opened.has_people():
            notice(f"warning: nobody is enrolled in {gallery}, so every face is unknown.")
        annotated, explained = (OutputFolder(folder) if folder else None for folder in (annotate, explain))
        photo = None
        for photo in opened.identify_all(
            photos, method=method, fmr=fmr, calibration=rates, candidates=candidates, scheduler=scheduler
        ):
            for row in _rows(photo):
                add_row(row)
            if photo.error is None:
                _print(photo, as_json)
            if error := photo.error or _draw(photo, annotated, explained):
                notice(f"error: {error}")
                failed = True
        if photo is None:
            raise no_photos(photos)
    raise typer.Exit(ERROR if failed else 0)


def _enroll_folder(gallery: "Gallery", folder: Path, scheduler: str | None) -> bool:
    """Whether every file could be read."""
    from facegraph.gallery import Outcome, plan_enrolment

    all_read = True
    for result in gallery.enroll_all(plan_enrolment(folder), scheduler=scheduler):
        report_problems(result)
        all_read &= result.outcome != Outcome.FAILED
    if not gallery.has_people():
        raise InvalidInputError(f"{folder}: holds no usable photos of people. Lay them out as known/Ada/1.jpg.")
    return all_read


def _print(photo: "IdentifiedPhoto", as_json: bool) -> None:
    if not photo.faces:
        nothing = {"file": photo.file, **dict.fromkeys(("name", "face", "box", "landmarks"))}
        say_json({**nothing, "candidates": []}) if as_json else say(f"{photo.file}: no face")
    for number, found in enumerate(photo.faces, 1):
        if as_json:
            say_json({**found.to_dict(), "file": photo.file, "face": number})
        else:
            say(f"{photo.file}: {f'face {number}: ' if len(photo.faces) > 1 else ''}{_in_words(found)}")


def _in_words(found: "Identification") -> str:
    if not found.candidates:
        return "unknown"
    best = found.candidates[0]
    if found.name is None:
        return f"unknown (nearest: {best.name}, {best.chance_in_words})"
    return f"{found.name} ({best.chance_in_words})"


def _rows(photo: "IdentifiedPhoto") -> list[list[object]]:
    rows: list[list[object]] = []
    for number, found in enumerate(photo.faces, 1):
        best = [(each.name, each.score, each.false_match_rate, each.rate_is_bound) for each in found.candidates]
        nearest = best[0] if best else [None] * 4
        rows.append([photo.file, number, found.name, *nearest, found.face.page, *found.face.box, None])
    return rows or [[photo.file, *[None] * (len(_COLUMNS) - 2), photo.error or "no face"]]


def _draw(photo: "IdentifiedPhoto", annotated: OutputFolder | None, explained: OutputFolder | None) -> str | None:
    """Write the pictures that were asked for, and return why one could not be made."""
    for number, found in enumerate(photo.faces, 1):
        if explained and found.name is not None:
            found.candidates[0].comparison().save(explained.path_for(photo.file, f"face{number}.evidence.png"))
    if annotated and photo.faces:
        from facegraph._support.files import write_private
        from facegraph.gallery.annotation import annotated_pages

        try:
            for jpeg in annotated_pages(photo.file, photo.faces):
                write_private(annotated.path_for(photo.file, "identified.jpg"), jpeg)
        except UnreadableImageError as error:
            return str(error)
    return None
