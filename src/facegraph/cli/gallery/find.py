"""`facegraph find`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph.cli.gallery.common import (
    BOX_COLUMNS,
    CSV,
    HTML,
    CsvFile,
    ExplainFolder,
    FaceNumber,
    GalleryFile,
    HtmlFile,
    OutputFolder,
    check_result_file,
    counted,
    open_gallery,
    place_in_words,
    write_page,
    write_table,
)
from facegraph.cli.options import AsJson, CalibrationFile, Force, MethodName
from facegraph.cli.output import notice, say, say_json
from facegraph.methods import DEFAULT_METHOD

if TYPE_CHECKING:
    from facegraph.gallery import Hit

_FIGURES = ("accepted", "score", "false_match_rate", "rate_is_bound")
_DETAILS = ("id", "name", "taken", "time", "end")


def find(
    gallery: GalleryFile,
    photo: Annotated[Path | None, typer.Argument(metavar="[PHOTO]", help="A photo of the person.")] = None,
    name: Annotated[
        list[str] | None, typer.Option("--name", metavar="NAME", help="Or a known person. Several mean all of them.")
    ] = None,
    face: FaceNumber = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Taken in or after 1987, or 1987-06-21.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Taken in or before that year or day.")] = None,
    method: MethodName = DEFAULT_METHOD,
    fmr: Annotated[float, typer.Option(metavar="RATE", help="The share of matches that may be strangers.")] = 0.01,
    top: Annotated[int | None, typer.Option(metavar="N", help="List the best N photos, matches or not.")] = None,
    calibration: CalibrationFile = None,
    explain: ExplainFolder = None,
    csv: CsvFile = None,
    html: HtmlFile = None,
    copy_to: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Copy the matching photos there.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """List the indexed photos and films that show a person, or several together, best first."""
    from facegraph.faces.choice import choose_face
    from facegraph.gallery import copy_photos, hit_sheet
    from facegraph.gallery.people.enrolment import PICK_A_FACE

    check_result_file(csv, CSV, force, [gallery, photo])
    check_result_file(html, HTML, force, [gallery, photo])
    with open_gallery(gallery) as opened:
        wanted = photo and choose_face(photo, face, PICK_A_FACE)
        if wanted and wanted.notice:
            notice(wanted.notice)
        probe = wanted.face if wanted else None
        hits = opened.find(
            probe, name=name, since=since, until=until, method=method, fmr=fmr, calibration=calibration, top=top
        )
        write_table(csv, ("file", "face", *_FIGURES, *BOX_COLUMNS, *_DETAILS), map(_row, hits), force)
        write_page(html, lambda: hit_sheet(hits, f"Photos of {' and '.join(name or [str(photo)])}"), force)
        explained = explain and OutputFolder(explain, force)
        for hit in hits if explained else ():
            explained.write(hit.file, f"face{hit.photo.number}.evidence.png", hit.comparison().to_png())  # type: ignore[union-attr]
        copies = None if copy_to is None else copy_photos(hits, copy_to)
        for hit in hits:
            say_json(hit.to_dict()) if as_json else say(_in_words(hit))
    if copies is not None:
        missing = len({hit.file for hit in hits if hit.accepted and hit.missing})
        notice(f"Copied {counted(len(copies), 'photo')} to {copy_to}." + f" Not there: {missing:,}." * bool(missing))
    if since or until:
        notice("Photos without a date are left out.")
    if not hits:
        notice("No indexed photo matches. --top 10 lists the nearest all the same.")


def _row(hit: Hit) -> list[object]:
    face = hit.photo
    figures, details = (getattr(hit, name) for name in _FIGURES), (getattr(face, name) for name in _DETAILS)
    return [hit.file, face.number, *figures, face.page, *face.box, *details]


def _in_words(hit: Hit) -> str:
    why = f"confirmed as {hit.photo.name}" if hit.confirmed else f"score {hit.score:.3g}"
    remarks = ("" if hit.accepted else "; no match") + ("; moved, deleted or away" if hit.missing else "")
    return f"{hit.file}: {place_in_words(hit.photo)} ({why}{remarks})"
