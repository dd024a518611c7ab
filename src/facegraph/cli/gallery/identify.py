"""`facegraph identify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph.cli.gallery.common import (
    BOX_COLUMNS,
    CSV,
    CsvFile,
    ExplainFolder,
    OutputFolder,
    Scheduler,
    check_result_file,
    no_photos,
    open_gallery,
    span_in_words,
    write_table,
)
from facegraph.cli.gallery.people import report_problems
from facegraph.cli.options import AsJson, CalibrationFile, Exclude, Force, MethodName, Photos
from facegraph.cli.output import ERROR, notice, say, say_json
from facegraph.errors import InvalidInputError, UnreadableImageError
from facegraph.methods import DEFAULT_METHOD

if TYPE_CHECKING:
    from facegraph.gallery import Gallery, Identification, IdentifiedPhoto

_COLUMNS = (
    "file",
    "face",
    "name",
    "nearest",
    "score",
    "false_match_rate",
    "rate_is_bound",
    *BOX_COLUMNS,
    "note",
    "time",
    "end",
)


def identify(
    gallery: Annotated[Path, typer.Argument(metavar="GALLERY", help="A gallery, or a folder of known people.")],
    photos: Photos,
    method: MethodName = DEFAULT_METHOD,
    fmr: Annotated[float, typer.Option(metavar="RATE", help="The share of strangers that may be named.")] = 0.01,
    candidates: Annotated[int, typer.Option(metavar="N", help="How many people to list for each face.")] = 3,
    calibration: CalibrationFile = None,
    annotate: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write copies of the photos with boxes and names.")
    ] = None,
    explain: ExplainFolder = None,
    csv: CsvFile = None,
    exclude: Exclude = None,
    force: Force = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Name the faces in photos and films. Strangers come back unknown.

    With --json, each face is one line, and so is each photo without a face (its box is null).
    """
    from facegraph.gallery.search.matches import judge_for

    rates = judge_for(method, calibration, fmr).calibration
    check_result_file(csv, CSV, force, [gallery, *photos])
    is_folder, passed_over = gallery.is_dir(), list[str]()
    with open_gallery(None if is_folder else gallery) as opened:
        failed = is_folder and not _enroll_folder(opened, gallery, scheduler)
        if not is_folder and not opened.has_people():
            notice(f"warning: nobody is enrolled in {gallery}, so every face is unknown.")
        annotated, explained = (OutputFolder(folder, force) if folder else None for folder in (annotate, explain))
        results = opened.identify_all(
            photos,
            method=method,
            fmr=fmr,
            calibration=rates,
            candidates=candidates if as_json else min(candidates, 1),  # only JSON lists more than the nearest
            exclude=exclude,
            scheduler=scheduler,
            on_notice=passed_over.append,
        )
        photo, rows, closed = None, [], None
        for photo in results:
            rows += _rows(photo) if csv else []
            try:
                if photo.error is None and closed is None:
                    _print(photo, as_json)
            except SystemExit as stop:  # nobody reads any more, but the files that were asked for must be whole
                if not (csv or annotate or explain):
                    raise
                closed = stop
            if error := photo.error or _draw(photo, annotated, explained):
                notice(f"error: {error}")
                failed = True
    notice(*passed_over)
    if photo is None:
        raise no_photos(photos)
    write_table(csv, _COLUMNS, rows, force)
    raise closed or typer.Exit(ERROR if failed else 0)


def _enroll_folder(gallery: Gallery, folder: Path, scheduler: str | None) -> bool:
    """Whether every file could be read."""
    from facegraph.gallery import Outcome, plan_enrolment

    all_read = True
    for result in gallery.enroll_all(plan_enrolment(folder), scheduler=scheduler):
        report_problems(result)
        all_read &= result.outcome != Outcome.FAILED
    if not gallery.has_people():
        raise InvalidInputError(f"{folder}: holds no usable photos of people. Lay them out as known/Ada/1.jpg.")
    return all_read


def _print(photo: IdentifiedPhoto, as_json: bool) -> None:
    if not photo.faces:
        nothing = {"file": photo.file, **dict.fromkeys(("name", "face", "box", "landmarks"))}
        say_json({**nothing, "candidates": []}) if as_json else say(f"{photo.file}: no face")
    for number, found in enumerate(photo.faces, 1):
        if as_json:
            say_json({**found.to_dict(), "file": photo.file, "face": number})
        else:
            span = span_in_words(found.time, found.end)
            say(f"{photo.file}: {f'face {number}{span}: ' if span or len(photo.faces) > 1 else ''}{_in_words(found)}")


def _in_words(found: Identification) -> str:
    if found.reason:
        return f"unknown. {found.reason}"
    if not found.candidates:
        return "unknown"
    best = found.candidates[0]
    if found.name is None:
        return f"unknown (nearest: {best.name}, {best.chance_in_words})"
    return f"{found.name} ({best.chance_in_words})"


def _rows(photo: IdentifiedPhoto) -> list[list[object]]:
    rows: list[list[object]] = []
    for number, found in enumerate(photo.faces, 1):
        best = [(each.name, each.score, each.false_match_rate, each.rate_is_bound) for each in found.candidates]
        nearest = best[0] if best else [None] * 4
        place = [found.face.page, *found.face.box]
        rows.append([photo.file, number, found.name, *nearest, *place, found.reason or None, found.time, found.end])
    return rows or [[photo.file, *[None] * (len(_COLUMNS) - 4), photo.error or "no face", None, None]]


def _draw(photo: IdentifiedPhoto, annotated: OutputFolder | None, explained: OutputFolder | None) -> str | None:
    """Write the pictures that were asked for, and return why one could not be made."""
    for number, found in enumerate(photo.faces, 1):
        if explained and found.name is not None:
            explained.write(photo.file, f"face{number}.evidence.png", found.candidates[0].comparison().to_png())
    if annotated and photo.faces:
        from facegraph.gallery.export.annotation import annotated_pictures

        try:
            for part, jpeg in annotated_pictures(photo.file, photo.faces):
                annotated.write(photo.file, f"{part}identified.jpg", jpeg)
        except UnreadableImageError as error:
            return str(error)
    return None
