"""`facegraph detect`."""

from pathlib import Path
from typing import Any

import typer

from facegraph.cli.options import AsJson, Exclude, Photos
from facegraph.cli.output import ERROR, notice, progress, say, say_json
from facegraph.errors import UnreadableImageError

commands = typer.Typer()


@commands.command()
def detect(photos: Photos, exclude: Exclude = None, as_json: AsJson = False) -> None:
    """List the faces in photos, largest first, and who appears when in films.

    With --json, each face is one line, and so is each file without a face (its box is null). A face from a film is the
    best of one appearance, and has its `time`, `start` and `end` in seconds.
    """
    from facegraph._workers.batches import map_photos
    from facegraph.images.folders import Scan

    scan = Scan(photos, exclude, films=True)
    files = list(scan)
    failed = not files
    if not files:
        notice(f"error: no photos in {', '.join(map(str, photos))}.")
    for rows in progress(map_photos(_rows, files, len(files)), "Detecting", len(files)):
        if isinstance(rows, UnreadableImageError):
            notice(f"error: {rows}")
            failed = True
            continue
        for row in rows:
            say_json(row) if as_json else say(_in_words(row))
    notice(*scan.notices())
    raise typer.Exit(ERROR if failed else 0)


def _rows(file: Path) -> list[dict[str, Any]] | UnreadableImageError:
    try:
        rows = [{**fields, "face": number} for number, fields in enumerate(_faces_in(file), 1)]
    except UnreadableImageError as error:
        return error
    return rows or [{"file": str(file), "box": None, "landmarks": None, "face": None}]


def _faces_in(file: Path) -> list[dict[str, Any]]:
    from facegraph.faces import detection
    from facegraph.images.video import is_film

    if not is_film(file):
        return [face.to_dict() for face in detection.detect(file)]
    from facegraph.methods.films import appearances

    return sorted((appearance.to_dict() for appearance in appearances(file)), key=lambda fields: fields["start"])


def _in_words(row: dict[str, Any]) -> str:
    from facegraph.images.video import clock

    if row["box"] is None:
        return f"{row['file']}: no face"
    left, top, width, height = row["box"]
    where = f" on page {row['page']}" if row["page"] > 1 else ""
    if "time" in row:
        where = f" from {clock(row['start'])} to {clock(row['end'])}, best at {clock(row['time'])}"
    return f"{row['file']}: face {row['face']}{where}, {width}x{height} at ({left}, {top})"
